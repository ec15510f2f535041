"""Commands that bring the user's data, predictions and models to the dashboard."""

from pathlib import Path
from typing import Annotated

import typer

import qaviz
from qaviz.cli.common import (
    AlwaysAnswer,
    Data,
    Model,
    Scores,
    Threshold,
    naming_columns,
    note,
    options_for,
    print_table,
    printable,
)
from qaviz.exceptions import QavizError


@naming_columns
def check(data: Data, *, columns: dict[str, str]) -> None:
    """Read a data file, and list every repair that it needs."""
    from qaviz.study.datasets import dataset

    questions = dataset(data, columns=columns, quiet=True)
    for repair in questions.repairs:
        print(*map(printable, (repair.id, repair.cause, repair.detail)), sep="  ")
    print(f"{questions.summary} {len(questions.repairs):,} repairs.")


@naming_columns
def import_files(
    data: Data,
    predictions: Annotated[Path | None, typer.Argument(help="A prediction file for it.")] = None,
    scores: Scores = None,
    name: Annotated[
        str | None, typer.Option(help="For the last file. Default: its own name.")
    ] = None,
    *,
    columns: dict[str, str],
) -> None:
    """Keep a data set, or predictions for one, for the dashboard. Prints the names they get."""
    from qaviz.study.evaluating import evaluate

    if scores and not predictions:
        raise QavizError("--scores goes with a prediction file.")
    questions = qaviz.dataset(data, columns=columns)
    if not predictions:
        print(questions.save(name))
        return
    with options_for(device="auto") as options:
        name = evaluate(predictions, questions, options, scores, columns).save(name)
    print(questions.name, name, sep="\n")


def add(model: Model, threshold: Threshold = None, always_answer: AlwaysAnswer = False) -> None:
    """List a Hugging Face checkpoint, a folder or py:FILE.py:CLASS among the models.

    A threshold, or always answering, overrules the model's own from now on.
    """
    from qaviz.study.catalogue import add_model
    from qaviz.study.systems import chosen_threshold

    added, assumption = add_model(model, chosen_threshold(threshold, always_answer))
    print(added.name)
    if assumption:
        note(assumption)
    note("It is on Inspect now. Run `qaviz record` on it for Errors and Compare.")


def imports() -> None:
    """List what you have imported, saved and added."""
    from qaviz.study.catalogue import list_imports

    rows = [(each.kind, each.name, each.dataset) for each in list_imports()]
    print_table(["Kind", "Name", "Data set"], rows)


def remove(
    name: Annotated[str, typer.Argument(help="A name from `qaviz imports`.")],
    kind: Annotated[str | None, typer.Option(help="Its kind, if the name is not enough.")] = None,
    data: Annotated[str | None, typer.Option(help="Its data set, likewise.")] = None,
) -> None:
    """Delete an import and its results. Your own files and notes stay."""
    from qaviz.study.catalogue import find_import

    found = find_import(name, kind, data)
    found.delete()
    note(f"Deleted the {found.kind} {found.name}")
