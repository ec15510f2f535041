"""Commands that study how models behave over a data set."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import qaviz
from qaviz.cli.common import (
    AlwaysAnswer,
    AsJson,
    Device,
    TableFile,
    check_output,
    give_table,
    progress,
)
from qaviz.data.datasets import DEV, dataset_name, find_data, known_dataset
from qaviz.data.formats import read_examples, squad_document
from qaviz.data.journal import resumable
from qaviz.data.models import add_model, model_version, name_of
from qaviz.files import write_json

Models = Annotated[
    list[str], typer.Argument(help="Names from `qaviz models`, folders, or hf:NAME.")
]


def stress(
    models: Models,
    data: Annotated[str, typer.Option(help="A data set's name, or a data file.")] = DEV,
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = 0,
    questions: Annotated[int, typer.Option(min=1, help="How many to draw.")] = 1000,
    always_answer: AlwaysAnswer = False,
    failures: Annotated[
        Path | None, typer.Option(help="Write the failing cases as SQuAD JSON.")
    ] = None,
    as_json: AsJson = False,
    output: TableFile = None,
    device: Device = "auto",
) -> None:
    """How often a small change breaks an answer that was right, in percent."""
    from qaviz.analysis import store
    from qaviz.analysis.stress import results

    for path in (output, failures):
        check_output(path, find_data(data))
    chosen = results.chosen_questions(read_examples(find_data(data)), questions, seed)
    dataset, cases = dataset_name(data), {}
    for model in models:
        work = partial(
            results.stress, qaviz.load(model, device), seed=seed, always_answer=always_answer
        )
        job = f"stress {seed} {always_answer} {model_version(model)}"
        with progress("Stress tests") as report, resumable(job, chosen, work, report) as rows:
            cases[model] = results.case_table(rows)
            if dataset and not always_answer:
                name = add_model(model, store.system_names())
                results.save_cases(cases[model], store.place_for(name, dataset, "stress"))
    if failures:
        by_id = {example.id: example for example in chosen}
        failed = {
            f"{row['id']}-{row['change']}": results.made_again(row, by_id[row["id"]])
            for table in cases.values()
            for row in table[table["failed"].astype(bool)].to_dict("records")
        }
        write_json(failures, squad_document([replace(e, id=key) for key, e in failed.items() if e]))
    give_table(results.failure_rates(cases).rename(columns={"mean": "failed"}), as_json, output, 1)


def claims(
    models: Models,
    data: Annotated[str, typer.Option(help="A data set's name.")] = DEV,
    again: Annotated[bool, typer.Option("--again", help="Measure even what is stored.")] = False,
    as_json: AsJson = False,
    output: TableFile = None,
    device: Device = "auto",
) -> None:
    """Measure claims about attention on every question."""
    from qaviz.analysis import recording, store
    from qaviz.analysis.claims import claim_table, load_measures

    check_output(output)
    dataset, measured = known_dataset(data), {}
    for model in models:
        path = store.stored(dataset, "attention").get(name_of(model) or "")
        if again or not path:
            reader, name = qaviz.load(model, device), add_model(model, store.system_names())
            with progress("Measuring attention") as report:
                path = recording.record_attention(reader, name, dataset, report)
        measured[model] = load_measures(path)
    give_table(claim_table(measured), as_json, output, digits=3)
