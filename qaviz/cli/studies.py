"""Commands that study how models behave over a data set."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import qaviz
from qaviz.cli.common import (
    TABLE_ENDINGS,
    AlwaysAnswer,
    AsJson,
    Device,
    TableFile,
    Threshold,
    check_output,
    give_table,
    naming_columns,
    options_for,
    write_table,
)
from qaviz.data.datasets import DEV

if TYPE_CHECKING:
    from qaviz.study.behaviour import Study
    from qaviz.study.systems import Options, System

Data = Annotated[str, typer.Option(help="A data set's name, or a data file.")]
Models = Annotated[
    list[str], typer.Argument(help="Names from `qaviz models`, folders, or hf:NAME.")
]


@naming_columns
def stress(
    models: Models,
    data: Data = DEV,
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = 0,
    questions: Annotated[int, typer.Option(min=1, help="How many to draw.")] = 1000,
    threshold: Threshold = None,
    always_answer: AlwaysAnswer = False,
    failures: Annotated[
        Path | None, typer.Option(help="Write the failing cases as SQuAD JSON.")
    ] = None,
    as_json: AsJson = False,
    output: TableFile = None,
    device: Device = "auto",
    *,
    columns: dict[str, str],
) -> None:
    """How often a small change breaks an answer that was right, in percent."""
    from qaviz.study import behaviour

    check_output(output, data, endings=TABLE_ENDINGS)
    check_output(failures, data, endings=[".json"])
    with options_for(threshold, always_answer, device) as options:
        systems = _systems(models, data, columns, replace(options, again=True))
        found = behaviour.stress(systems, questions, seed)
    if failures:
        found.write_failures(failures)
    _give(found, as_json, output, digits=1)


@naming_columns
def claims(
    models: Models,
    data: Data = DEV,
    again: Annotated[bool, typer.Option("--again", help="Measure even what is stored.")] = False,
    threshold: Threshold = None,
    always_answer: AlwaysAnswer = False,
    as_json: AsJson = False,
    output: TableFile = None,
    device: Device = "auto",
    *,
    columns: dict[str, str],
) -> None:
    """Measure claims about attention on every question."""
    from qaviz.study import behaviour

    check_output(output, data, endings=TABLE_ENDINGS)
    with options_for(threshold, always_answer, device) as options:
        found = behaviour.claims(_systems(models, data, columns, replace(options, again=again)))
    _give(found, as_json, output, digits=3)


def _systems(
    models: list[str], data: str, columns: dict[str, str], options: "Options"
) -> dict[str, "System"]:
    """Results on a data set that the dashboard has are stored for it."""
    from qaviz.store.models import find_model
    from qaviz.study.systems import System

    questions = qaviz.dataset(data, columns=columns)
    options = replace(options, save=questions.stored is not None)
    return {model: System(find_model(model), questions, options) for model in models}


def _give(found: "Study", as_json: bool, output: Path | None, digits: int) -> None:
    from qaviz.study.provenance import stamped

    exported = stamped(found.table, found.origins)
    write_table(output, exported)
    give_table(exported if as_json else found.table, as_json, digits)
