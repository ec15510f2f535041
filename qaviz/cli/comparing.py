"""Commands that set several systems side by side."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import qaviz
from qaviz.cli.common import (
    AlwaysAnswer,
    AsJson,
    Data,
    Device,
    Threshold,
    check_output,
    give_table,
    naming_columns,
    note,
    options_for,
    print_json,
    printable,
    records,
)
from qaviz.files import check_ending

if TYPE_CHECKING:
    from qaviz.study.comparisons import Comparison

Systems = Annotated[
    list[str],
    typer.Argument(
        metavar="PREDICTIONS...", help="Prediction files, stored runs' names, or models."
    ),
]
Part = Annotated[str, typer.Option(help="all, or SQuAD's dev or test half.")]
Baseline = Annotated[
    str | None,
    typer.Option(help="Test each system against this one. Default, past five: the first."),
]


@naming_columns
def compare(
    data: Data,
    systems: Systems,
    part: Part = "all",
    baseline: Baseline = None,
    as_json: AsJson = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the scores to a .csv or .tex file.")
    ] = None,
    threshold: Threshold = None,
    always_answer: AlwaysAnswer = False,
    device: Device = "auto",
    *,
    columns: dict[str, str],
) -> None:
    """Scores with intervals, paired tests, fixes and breaks, and slices."""
    from qaviz.figures.tables import TITLES
    from qaviz.study.comparisons import SCORE_ENDINGS

    check_output(output, data, *systems)
    if output:
        check_ending(output, *SCORE_ENDINGS)
    found = _compared(data, systems, part, baseline, (threshold, always_answer, device), columns)
    if output:
        found.write_scores(output)
    if as_json:
        print_json({name: records(table) for name, table in found.tables.items()})
        return
    for name, title in TITLES.items():
        if len(found.tables[name]):
            print(title)
            give_table(found.tables[name])
            print()
    print(f"Questions on which every system has an F1 of 0: {len(found.missed_by_all):,}\n")
    print(*map(printable, found.descriptions), sep="\n")


@naming_columns
def report(
    data: Data,
    systems: Systems,
    output: Annotated[Path, typer.Option("--output", "-o", help="The HTML file to write.")],
    part: Part = "all",
    baseline: Baseline = None,
    examples: Annotated[int, typer.Option(min=0, help="Errors to show from each category.")] = 5,
    threshold: Threshold = None,
    always_answer: AlwaysAnswer = False,
    device: Device = "auto",
    *,
    columns: dict[str, str],
) -> None:
    """Write one self-contained HTML file: comparison, categories and examples."""
    from qaviz.study.reports import ENDINGS

    check_output(output, data, *systems, endings=ENDINGS)
    found = _compared(data, systems, part, baseline, (threshold, always_answer, device), columns)
    found.report(output, examples)
    note(f"Wrote {output}")


def _compared(
    data: str,
    systems: list[str],
    part: str,
    baseline: str | None,
    reading: tuple[float | None, bool, str],
    columns: dict[str, str],
) -> "Comparison":
    from qaviz.study import comparisons

    with options_for(*reading) as options:
        questions = qaviz.dataset(data, columns=columns)
        return comparisons.compare(systems, questions, options, part, baseline, columns)
