"""Arguments and output that commands share."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qaviz.data.datasets import BUILT_IN, dataset_path
from qaviz.exceptions import QavizError
from qaviz.files import check_ending, is_file, write_bytes, write_json

if TYPE_CHECKING:
    import pandas as pd
    from rich.progress import Progress

    from qaviz.study.systems import Options

MOST_PROCESSES = 4
LOG_SECONDS = 2
TABLE_ENDINGS = (".csv", ".json")

Model = Annotated[str, typer.Argument(help="A name from `qaviz models`, a folder, or hf:NAME.")]
Data = Annotated[str, typer.Argument(help="A data file, or a name from `qaviz imports`.")]
Predictions = Annotated[
    str, typer.Argument(help="A prediction file, a stored run's name, or a model.")
]
Scores = Annotated[Path | None, typer.Option(help="A JSON file of {id: no-answer score}.")]
Passage = Annotated[Path, typer.Option(help="A UTF-8 text file.")]
TableFile = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write to this .csv or .json file.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
AlwaysAnswer = Annotated[
    bool, typer.Option("--always-answer", help="Never abstain, as for SQuAD 1.1.")
]
Threshold = Annotated[
    float | None,
    typer.Option(
        metavar="P",
        help="Abstain above this no-answer probability. Default: the model's own, or never "
        "if every question has an answer.",
    ),
]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or mps.")]
ROLES = ("id", "passage", "question", "gold", "prediction")


def note(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def progress_bar(shown: bool = True) -> "Progress":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(
        *columns, console=Console(stderr=True), disable=not (shown and sys.stderr.isatty())
    )


@contextmanager
def options_for(
    threshold: float | None = None, always_answer: bool = False, device: str = "cpu"
) -> Iterator["Options"]:
    """Work that can be resumed. Its progress is a bar in a terminal, and elsewhere lines, which
    the dashboard's jobs read."""
    from qaviz.study.systems import Options, chosen_threshold

    noted, bar = time.monotonic(), None

    def report(task: str, done: int, total: int) -> None:
        nonlocal noted, bar
        if bar:
            bar.update(bar.task_ids[0], description=task, completed=done, total=total)
            if done == total:
                stack.close()
                noted, bar = time.monotonic(), None
        elif done < total and time.monotonic() - noted >= LOG_SECONDS:
            noted = time.monotonic()
            if sys.stderr.isatty():
                bar = stack.enter_context(progress_bar())
                bar.add_task(task, completed=done, total=total)
            else:
                note(f"{task}: {done:,} of {total:,}")

    with ExitStack() as stack:
        chosen = chosen_threshold(threshold, always_answer)
        # Forking is safe only on Linux.
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
        processes = min(cores, MOST_PROCESSES)
        yield Options(chosen, device, resume=True, on_progress=report, processes=processes)


def naming_columns(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command an option for each of `ROLES`, in place of its `columns` parameter."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        named = {role: arguments.pop(f"{role}_column") for role in ROLES}
        command(**arguments, columns={role: name for role, name in named.items() if name})

    def option(role: str) -> Parameter:
        about = typer.Option(metavar="NAME", help=f"The {role} column, if it is not found.")
        annotation = Annotated[str | None, about]
        return Parameter(
            f"{role}_column", Parameter.KEYWORD_ONLY, default=None, annotation=annotation
        )

    own = [each for each in signature(command).parameters.values() if each.name != "columns"]
    parameters = [*own, *map(option, ROLES)]
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """For JSON, which has no NaN."""
    rows: list[dict[str, Any]] = table.astype(object).where(table.notna(), None).to_dict("records")
    return rows


def give_table(table: "pd.DataFrame", as_json: bool = False, digits: int = 2) -> None:
    from qaviz.figures.tables import readable

    if as_json:
        print_json(records(table))
    elif len(table):
        shown = readable(table)
        print_table(list(shown), (row.values() for row in records(shown)), digits)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=1, default=str))


def write_table(path: Path | None, table: "pd.DataFrame") -> None:
    from qaviz.figures.tables import csv_file

    if path and path.suffix.lower() == ".csv":
        write_bytes(path, csv_file(table))
    elif path:
        write_json(path, records(table))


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


def check_output(
    output: Path | None, *inputs: str | Path | None, endings: Sequence[str] = ()
) -> None:
    """Refuse, before any work is done, an output file that cannot or must not be written."""
    if output is None:
        return
    if output.is_dir():
        raise QavizError(f"{output} is a folder. Name a file to write.")
    paths = [dataset_path(each) if each in BUILT_IN else each for each in filter(None, inputs)]
    if output.exists() and any(each and is_file(each) and output.samefile(each) for each in paths):
        raise QavizError(f"{output} is an input of this command. Name another file to write.")
    if endings and output.suffix:  # Without one, as for a pipe, it makes no claim.
        check_ending(output, *endings)
    nearest = next(path for path in (output, *output.absolute().parents) if path.exists())
    if not os.access(nearest, os.W_OK) or (nearest != output and not nearest.is_dir()):
        raise QavizError(f"Cannot write {output}: {nearest} is read-only, or not a folder.")
