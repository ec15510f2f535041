"""The HTML report."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from qaviz.analysis.comparison import align, in_part
from qaviz.analysis.summary import summary_tables
from qaviz.exceptions import QavizError
from qaviz.figures.documents import report_html
from qaviz.files import check_ending, write_bytes
from qaviz.store.results import Origin
from qaviz.study.datasets import Dataset
from qaviz.study.provenance import assumptions, described

ENDINGS = (".html", ".htm")


def write_report(
    path: Path,
    runs: Mapping[str, tuple[pd.DataFrame, Origin, Dataset]],
    part: str = "all",
    baseline: str | None = None,
    examples: int = 5,
) -> None:
    if path.suffix:
        check_ending(path, *ENDINGS)
    if examples < 0:
        raise QavizError("The number of examples cannot be negative.")
    rows = {name: table for name, (table, _, _) in runs.items()}
    alignment, lines = align(in_part(rows, part)), []
    for name, (_, origin, _) in runs.items():
        lines += [described(name, origin, part), *assumptions(name, origin)]
    data = next(iter(runs.values()))[2]
    html = report_html(
        data.name,
        lines + alignment.notices,
        summary_tables(rows, part, baseline),
        alignment.runs,
        data.by_id if data.has_text else {},
        examples,
    )
    write_bytes(path, html.encode(errors="replace"))
