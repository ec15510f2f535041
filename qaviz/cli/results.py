"""Commands that score and sort one system's results."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import qaviz
from qaviz.cli.common import (
    TABLE_ENDINGS,
    AlwaysAnswer,
    AsJson,
    Data,
    Device,
    Predictions,
    Scores,
    TableFile,
    Threshold,
    check_output,
    give_table,
    naming_columns,
    note,
    options_for,
    print_json,
    print_table,
    printable,
    records,
    write_table,
)
from qaviz.exceptions import QavizError

if TYPE_CHECKING:
    from qaviz.study.runs import Run


def models(as_json: AsJson = False) -> None:
    """List the models, with their scores on SQuAD 2.0 dev."""
    from qaviz.analysis.comparison import METRICS, PARTS
    from qaviz.study.catalogue import model_scores

    listed = list(model_scores())
    if as_json:
        print_json(listed)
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


@naming_columns
def evaluate(
    data: Data,
    predictions: Predictions,
    scores: Scores = None,
    best_threshold: Annotated[
        bool, typer.Option("--best-threshold", help="Also search for the best no-answer threshold.")
    ] = False,
    as_json: AsJson = False,
    threshold: Threshold = None,
    always_answer: AlwaysAnswer = False,
    device: Device = "auto",
    *,
    columns: dict[str, str],
) -> None:
    """Score predictions as SQuAD's official script does."""
    from qaviz.scoring import GROUPS
    from qaviz.study.provenance import described
    from qaviz.study.text_runs import TextRun

    run = _run(
        data, predictions, scores, (threshold, always_answer, device), columns, explain=False
    )
    found, best = run.scores, {}
    try:
        best = run.best_thresholds if best_threshold or scores else {}
    except QavizError as error:
        if best_threshold:
            raise
        note(str(error))
    if not isinstance(run, TextRun):
        note(described(run.name, run.origin))
    if as_json:
        print_json(found | best)
        return
    print_table(
        ["", "EM", "F1", "Questions"],
        (
            [label, found[f"{key}exact"], found[f"{key}f1"], total]
            for key, label in GROUPS.items()
            if (total := found.get(f"{key}total"))
        ),
        digits=4,
    )
    if count := found.get("missing"):
        print(f"Missing predictions, counted as wrong: {count:,}")
    for key, label in (("best_exact", "EM"), ("best_f1", "F1")) if best else ():
        print(f"Best {label}: {best[key]:.4f}, abstaining above {best[f'{key}_thresh']:.6g}")


@naming_columns
def errors(
    data: Data,
    predictions: Predictions,
    as_json: AsJson = False,
    output: TableFile = None,
    threshold: Threshold = None,
    always_answer: AlwaysAnswer = False,
    device: Device = "auto",
    *,
    columns: dict[str, str],
) -> None:
    """List every wrong answer with its outcome, category and evidence."""
    from qaviz.study.provenance import stamped

    check_output(output, data, predictions, endings=TABLE_ENDINGS)
    run = _run(data, predictions, None, (threshold, always_answer, device), columns)
    table = stamped(run.errors.drop(columns="passage"), {run.name: run.origin})
    if output:
        write_table(output, table)
        note(f"Wrote {len(table):,} errors to {output}")
    elif as_json:
        give_table(table, as_json)
    else:
        for error in table[["id", "category", "basis", "evidence"]].itertuples(index=False):
            print(*map(printable, error), sep="  ")
        print()
    if not as_json:
        from qaviz.figures.documents import cause_tables

        for heading, shown in cause_tables(run.scored_rows(), run.data.by_id).items():
            print(heading)
            print_table(list(shown), (row.values() for row in records(shown)))
            print()


def notes(as_json: AsJson = False, output: TableFile = None) -> None:
    """List your own categories and notes."""
    from qaviz.store.migration import migrate
    from qaviz.store.notes import all_notes

    check_output(output, endings=TABLE_ENDINGS)
    migrate()
    write_table(output, table := all_notes())
    give_table(table, as_json)


def _run(
    data: str,
    source: str,
    scores: Path | None,
    reading: tuple[float | None, bool, str],
    columns: dict[str, str],
    explain: bool = True,
) -> "Run":
    from qaviz.study import evaluating

    with options_for(*reading) as options:
        questions = qaviz.dataset(data, columns=columns)
        questions.check_labelled()
        return evaluating.evaluate(
            source, questions, replace(options, explain=explain), scores, columns
        )
