"""Arguments and output that commands share."""

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qaviz.exceptions import QavizError

if TYPE_CHECKING:
    from rich.progress import Progress

Model = Annotated[str, typer.Argument(help="A name from `qaviz models`, or a model's folder.")]
Data = Annotated[Path, typer.Argument(help="A SQuAD 1.1 or 2.0 JSON file, gzipped or not.")]
Predictions = Annotated[Path, typer.Argument(help="A JSON file of {id: answer text}.")]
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


def print_table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """The first column is names; the rest are figures."""
    from rich.console import Console
    from rich.table import Column, Table

    columns = [Column(name, justify="right" if i else "left") for i, name in enumerate(header)]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(_cell, row))
    # Wide enough that no figure is ever cut short.
    Console(markup=False, emoji=False, highlight=False, width=1000).print(table)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def check_output(output: Path, *inputs: Path) -> None:
    """Refuse, before any work is done, an output file that cannot or must not be written."""
    if output.is_dir():
        raise QavizError(f"{output} is a folder. Name a file to write.")
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise QavizError(f"{output} is an input of this command. Name another file to write.")
    nearest = next(path for path in (output, *output.absolute().parents) if path.exists())
    if not os.access(nearest, os.W_OK) or (nearest != output and not nearest.is_dir()):
        raise QavizError(f"Cannot write {output}: {nearest} is read-only, or not a folder.")
