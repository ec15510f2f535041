"""The HTML report."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from qaviz.analysis.comparison import align, in_part
from qaviz.analysis.summary import summary_tables
from qaviz.exceptions import QavizError
from qaviz.figures.documents import report_html
from qaviz.files import check_ending, write_bytes
from qaviz.study.provenance import assumptions, described

if TYPE_CHECKING:
    from qaviz.study.runs import Run

ENDINGS = (".html", ".htm")


def write_report(
    path: Path,
    runs: Mapping[str, "Run"],
    part: str = "all",
    baseline: str | None = None,
    examples: int = 5,
) -> None:
    if path.suffix:
        check_ending(path, *ENDINGS)
    if examples < 0:
        raise QavizError("The number of examples cannot be negative.")
    rows = {name: run.scored_rows() for name, run in runs.items()}
    alignment, lines = align(in_part(rows, part)), []
    for name, run in runs.items():
        lines += [described(name, run.origin, part), *assumptions(name, run.origin)]
    data = next(iter(runs.values())).data
    html = report_html(
        data.name,
        lines + alignment.notices,
        summary_tables(rows, part, baseline),
        alignment.runs,
        data.by_id if data.has_text else {},
        examples,
    )
    write_bytes(path, html.encode(errors="replace"))
