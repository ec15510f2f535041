"""Commands that bring the user's data, predictions and models to the dashboard."""

from pathlib import Path
from typing import Annotated

import typer

import qaviz
from qaviz.cli.common import Data, Model, Scores, note, print_table, printable, progress
from qaviz.data import datasets, names
from qaviz.data.formats import read_examples, read_predictions, read_with_repairs
from qaviz.data.models import add_model
from qaviz.exceptions import QavizError


def check(data: Data) -> None:
    """Read a data file, and list every repair that it needs."""
    examples, repairs = read_with_repairs(datasets.find_data(data))
    for repair in repairs:
        print(*map(printable, (repair.id, repair.cause, repair.detail)), sep="  ")
    labelled = sum(example.labelled for example in examples)
    answerable = sum(bool(example.answers) for example in examples)
    print(
        f"{len(examples):,} questions: {answerable:,} answerable, {labelled - answerable:,} "
        f"unanswerable, {len(examples) - labelled:,} without gold answers. {len(repairs):,} "
        "repairs."
    )


def import_files(
    data: Data,
    predictions: Annotated[Path | None, typer.Argument(help="A prediction file for it.")] = None,
    scores: Scores = None,
    name: Annotated[
        str | None, typer.Option(help="For the last file. Default: its own name.")
    ] = None,
) -> None:
    """Keep a data set, or predictions for one, for the dashboard. Prints the names they get."""
    from qaviz.analysis.imports import import_predictions

    if scores and not predictions:
        raise QavizError("--scores goes with a prediction file.")
    dataset, examples = datasets.dataset_name(data), read_examples(datasets.find_data(data))
    guesses = read_predictions(predictions, examples, scores) if predictions else None
    if guesses:  # Importing a second system's predictions must not make a second data set.
        dataset = dataset or datasets.imported_as(examples)
    if not dataset or not guesses:
        wanted = (None if guesses else name) or names.from_file(Path(data))
        dataset = datasets.import_dataset(examples, wanted)
    print(dataset)
    if predictions and guesses:
        with progress("Sorting errors") as report:
            name = import_predictions(
                examples, guesses, dataset, name or names.from_file(predictions), report
            )
        print(name)


def add(model: Model) -> None:
    """List a Hugging Face checkpoint, a folder or py:FILE.py:CLASS among the models."""
    from qaviz.analysis.store import system_names

    qaviz.load(model)
    print(add_model(model, system_names()))
    note("It is on Inspect now. Run `qaviz record` on it for Errors and Compare.")


def imports() -> None:
    """List what you have imported and added."""
    from qaviz.analysis.imports import list_imports

    print_table(["Kind", "Name", "Data set"], list_imports())


def remove(
    name: Annotated[str, typer.Argument(help="A name from `qaviz imports`.")],
    kind: Annotated[str | None, typer.Option(help="Its kind, if the name is not enough.")] = None,
    data: Annotated[str | None, typer.Option(help="Its data set, likewise.")] = None,
) -> None:
    """Delete an import and its results. Your own files and notes stay."""
    from qaviz.analysis.imports import delete_import, list_imports

    named = (each for each in list_imports() if each.name == name)
    found = [each for each in named if kind in (None, each.kind) and data in (None, each.dataset)]
    if not found:
        raise QavizError(f"No such import {name!r}. See `qaviz imports`.")
    if len(found) > 1:
        raise QavizError(f"{len(found)} imports are named {name!r}. Add --kind or --data.")
    delete_import(found[0])
    note(f"Deleted the {found[0].kind} {name}")
