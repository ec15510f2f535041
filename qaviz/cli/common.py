"""Arguments and output that commands share."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qaviz.exceptions import QavizError
from qaviz.files import write_bytes

if TYPE_CHECKING:
    import pandas as pd
    from rich.progress import Progress

LOG_SECONDS = 2

Model = Annotated[str, typer.Argument(help="A name from `qaviz models`, a folder, or hf:NAME.")]
Data = Annotated[str, typer.Argument(help="A data file, or a name from `qaviz imports`.")]
Predictions = Annotated[Path, typer.Argument(help="A prediction file, such as {id: text} JSON.")]
Scores = Annotated[Path | None, typer.Option(help="A JSON file of {id: no-answer score}.")]
Passage = Annotated[Path, typer.Option(help="A UTF-8 text file.")]
TableFile = Annotated[Path | None, typer.Option("--output", "-o", help="Write CSV to this file.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
AlwaysAnswer = Annotated[
    bool, typer.Option("--always-answer", help="Never abstain, as for SQuAD 1.1.")
]
Device = Annotated[str, typer.Option(help="auto, cpu or cuda.")]


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def progress_bar(shown: bool = True) -> "Progress":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(
        *columns, console=Console(stderr=True), disable=not (shown and sys.stderr.isatty())
    )


@contextmanager
def progress(task: str) -> Iterator[Callable[[int, int], None]]:
    """A bar in a terminal. Elsewhere it is lines, which the dashboard's jobs read."""
    with progress_bar() as bar:
        shown, noted = bar.add_task(task), time.monotonic()

        def report(done: int, total: int) -> None:
            nonlocal noted
            bar.update(shown, completed=done, total=total)
            if bar.disable and time.monotonic() - noted >= LOG_SECONDS:
                noted = time.monotonic()
                note(f"{task}: {done:,} of {total:,}")

        yield report


def records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """For JSON, which has no NaN."""
    rows: list[dict[str, Any]] = table.astype(object).where(table.notna(), None).to_dict("records")
    return rows


def give_table(table: "pd.DataFrame", as_json: bool, output: Path | None, digits: int = 2) -> None:
    from qaviz.figures.tables import csv_file, readable

    if output:
        write_bytes(output, csv_file(table))
    if as_json:
        print(json.dumps(records(table), indent=1))
    elif len(table):
        shown = readable(table)
        print_table(list(shown), (row.values() for row in records(shown)), digits)


def print_table(header: Sequence[str], rows: Iterable[Iterable[object]], digits: int = 2) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    cells = [list(row) for row in rows]
    is_text = [all(isinstance(row[i], str) for row in cells) for i in range(len(header))]
    sides = zip(header, is_text, strict=True)
    columns = [Column(name, justify="left" if left else "right") for name, left in sides]
    table = Table(*columns, box=None, pad_edge=False)
    for row in cells:
        table.add_row(*(_cell(value, digits) for value in row))
    # Wide enough that no figure is ever cut short.
    Console(markup=False, emoji=False, highlight=False, width=1000).print(table)


def _cell(value: object, digits: int) -> str:
    if isinstance(value, float):
        return f"{value:.{digits}f}"
    return (
        "-" if value is None else f"{value:,}" if isinstance(value, int) else printable(str(value))
    )


def printable(text: str) -> str:
    """On one line, and without a file's control codes, which a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def check_output(output: Path | None, *inputs: Path | None) -> None:
    """Refuse, before any work is done, an output file that cannot or must not be written."""
    if output is None:
        return
    if output.is_dir():
        raise QavizError(f"{output} is a folder. Name a file to write.")
    if output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise QavizError(f"{output} is an input of this command. Name another file to write.")
    nearest = next(path for path in (output, *output.absolute().parents) if path.exists())
    if not os.access(nearest, os.W_OK) or (nearest != output and not nearest.is_dir()):
        raise QavizError(f"Cannot write {output}: {nearest} is read-only, or not a folder.")
