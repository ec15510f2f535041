"""Commands that score and sort one system's results. None imports torch."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from qaviz import scoring
from qaviz.cli.common import (
    AsJson,
    Data,
    Predictions,
    Scores,
    TableFile,
    check_output,
    give_table,
    note,
    print_table,
    printable,
)
from qaviz.data.datasets import DEV, find_data
from qaviz.data.formats import read_examples, read_predictions
from qaviz.exceptions import QavizError
from qaviz.files import write_bytes, write_json


def models(as_json: AsJson = False) -> None:
    """List the models, with their scores on SQuAD 2.0 dev."""
    from qaviz.analysis.comparison import METRICS, PARTS, part_of, run_scores
    from qaviz.analysis.runs import load_run
    from qaviz.analysis.store import stored
    from qaviz.data.models import config_of, model_names

    listed: list[dict[str, Any]] = []
    paths = stored(DEV)
    for name in model_names():
        try:
            config, run = config_of(name), load_run(paths[name]) if name in paths else None
        except QavizError as error:
            note(f"Skipped {name}: {error}")
            continue
        scores = {part: {} if run is None else run_scores(part_of(run, part)) for part in PARTS}
        about = {key: getattr(config, key, None) for key in ("parameters", "threshold")}
        listed.append({"name": name} | about | {"scores": scores})
    if as_json:
        print(json.dumps(listed, indent=1))
        return
    columns = [(part, metric) for part in PARTS for metric in METRICS]
    print_table(
        ["Model", "Parameters", *(f"{METRICS[metric]} {part}" for part, metric in columns)],
        (
            [model["name"], model["parameters"]]
            + [model["scores"][part].get(metric) for part, metric in columns]
            for model in listed
        ),
    )


def evaluate(
    data: Data,
    predictions: Predictions,
    scores: Scores = None,
    best_threshold: Annotated[
        bool, typer.Option("--best-threshold", help="Also search for the best no-answer threshold.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Score predictions as SQuAD's official script does."""
    examples = read_examples(find_data(data), need_answers=True)
    guesses = read_predictions(predictions, examples, scores)
    found = scoring.evaluate(examples, {key: guess.text for key, guess in guesses.items()})
    best = scoring.best_thresholds(examples, guesses) if best_threshold or scores else {}
    missing = {"missing": count} if (count := len(examples) - len(guesses)) else {}
    if as_json:
        print(json.dumps(found | best | missing, indent=1))
        return
    print_table(
        ["", "EM", "F1", "Questions"],
        (
            [label, found[f"{key}exact"], found[f"{key}f1"], total]
            for key, label in scoring.GROUPS.items()
            if (total := found.get(f"{key}total"))
        ),
        digits=4,
    )
    if missing:
        print(f"Missing predictions, counted as wrong: {count:,}")
    for key, label in (("best_exact", "EM"), ("best_f1", "F1")) if best else ():
        print(f"Best {label}: {best[key]:.4f}, abstaining above {best[f'{key}_thresh']:.6g}")


def errors(
    data: Data,
    predictions: Predictions,
    as_json: AsJson = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write JSON to this file, or CSV to a .csv one."),
    ] = None,
) -> None:
    """List every wrong answer with its outcome, category and evidence."""
    from qaviz.analysis.failures import failures_in_file

    check_output(output, find_data(data), predictions)
    examples = read_examples(find_data(data), need_answers=True)
    texts = {key: guess.text for key, guess in read_predictions(predictions, examples).items()}
    listed = [failure.to_json() for failure in failures_in_file(examples, texts)]
    if output and output.suffix.lower() == ".csv":
        import pandas as pd

        from qaviz.figures.tables import csv_file

        write_bytes(output, csv_file(pd.DataFrame(listed)))
    elif output:
        write_json(output, listed)
    if output:
        note(f"Wrote {len(listed):,} errors to {output}")
    if as_json:
        if not output:
            print(json.dumps(listed, indent=1))
        return
    if not output:
        for error in listed:
            print(*(printable(error[key]) for key in ("id", "category", "evidence")), sep="  ")
        print()
    counts = Counter(error["category"] for error in listed).most_common()
    rows = [[category, count, f"{count / len(listed):.0%}"] for category, count in counts]
    print_table(["Category", "Errors", "Share"], rows)


def notes(as_json: AsJson = False, output: TableFile = None) -> None:
    """List your own categories and notes."""
    from qaviz.analysis.notes import for_export, judgements, notes_file

    check_output(output, notes_file())
    give_table(for_export(judgements()), as_json, output)
