"""Commands that set several systems side by side. None imports torch."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qaviz.cli.common import AsJson, Data, check_output, give_table, note, records
from qaviz.data import names
from qaviz.data.datasets import dataset_name, find_data
from qaviz.data.examples import Example
from qaviz.data.formats import read_examples, read_predictions
from qaviz.exceptions import QavizError
from qaviz.files import write_bytes

if TYPE_CHECKING:
    import pandas as pd

Systems = Annotated[
    list[str],
    typer.Argument(
        metavar="PREDICTIONS...", help="Prediction files, or names with stored results."
    ),
]
Part = Annotated[str, typer.Option(help="all, or SQuAD's dev or test half.")]


def compare(
    data: Data,
    systems: Systems,
    part: Part = "all",
    as_json: AsJson = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the scores to a .csv or .tex file.")
    ] = None,
) -> None:
    """Scores with intervals, paired tests, fixes and breaks, and slices."""
    from qaviz.analysis.summary import summary_tables
    from qaviz.figures.tables import TITLES, csv_file, latex_scores

    if output and output.suffix.lower() not in (".csv", ".tex"):
        raise QavizError(f"{output} must end in .csv or .tex.")
    check_output(output, Path(data), *map(Path, systems))
    needs_text = not dataset_name(data) or any(Path(system).is_file() for system in systems)
    examples = read_examples(find_data(data), need_answers=True) if needs_text else []
    tables = summary_tables(_runs(data, examples, systems, part), part)
    if output:
        scores, is_latex = tables["scores"], output.suffix.lower() == ".tex"
        write_bytes(output, latex_scores(scores).encode() if is_latex else csv_file(scores))
    if as_json:
        print(json.dumps({name: records(table) for name, table in tables.items()}, indent=1))
        return
    for name, title in TITLES.items():
        if len(tables[name]):
            print(title)
            give_table(tables[name], as_json=False, output=None)
            print()
    print(f"Questions on which every system has an F1 of 0: {len(tables['missed_by_all']):,}")


def report(
    data: Data,
    systems: Systems,
    output: Annotated[Path, typer.Option("--output", "-o", help="The HTML file to write.")],
    part: Part = "all",
    examples: Annotated[int, typer.Option(min=0, help="Errors to show from each category.")] = 5,
) -> None:
    """Write one self-contained HTML file: comparison, categories and examples."""
    from qaviz.analysis.failures import with_text
    from qaviz.figures.documents import report_html

    check_output(output, find_data(data), *map(Path, systems))
    questions = read_examples(find_data(data), need_answers=True)
    runs, by_id = _runs(data, questions, systems, part), {each.id: each for each in questions}
    if changed := [name for name, run in runs.items() if len(with_text(run, by_id)) < len(run)]:
        raise QavizError(f"{changed[0]} answered other text than {data} holds. Record it again.")
    html = report_html(Path(data).name, runs, by_id, examples, part)
    write_bytes(output, html.encode(errors="replace"))
    note(f"Wrote {output}")


def _runs(
    data: str, examples: list[Example], systems: list[str], part: str
) -> dict[str, "pd.DataFrame"]:
    from qaviz.analysis import comparison, notes, runs, store

    if part not in comparison.PARTS:
        raise QavizError(f"The part must be one of: {', '.join(comparison.PARTS)}.")
    dataset, found = dataset_name(data), {}
    stored = store.stored(dataset) if dataset else {}
    short = [names.from_file(Path(system)) for system in systems]
    for system, name in zip(systems, short, strict=True):
        if dataset and system in stored and not Path(system).is_file():
            run = runs.scored(runs.load_run(stored[system]))
            found[system] = notes.judged(run, dataset, system, notes.judgements())
        elif Path(system).exists():
            run = runs.run_from_guesses(examples, read_predictions(system, examples))
            found[name if short.count(name) == 1 else system] = run
        else:
            known = f", nor among the results on {dataset}: {', '.join(stored)}" if stored else ""
            raise QavizError(f"{system} is not a file{known}.")
    found = {name: comparison.part_of(run, part) for name, run in found.items()}
    if any(run.empty for run in found.values()):
        raise QavizError(f"{data} has no questions with gold answers in the part {part!r}.")
    return comparison.aligned(found)
