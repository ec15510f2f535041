"""Whole commands, start-up included."""

from collections.abc import Sequence
from pathlib import Path

from benchmarks.speed.timing import command, report
from qaviz.data.examples import Example

LINES = (
    "--help",
    "ask hybrid Who? --passage passage.txt",
    "predict bidaf dev-v2.0 -o out.json",
    "evaluate dev-v2.0 out.json",
    "errors dev-v2.0 out.json",
    "compare dev-v2.0 out.json hybrid",
    "report dev-v2.0 out.json hybrid -o report.html",
    "import dev-v2.0 out.json",
)


def run(examples: Sequence[Example], folder: Path) -> None:
    (folder / "passage.txt").write_text("The ferry is run by Peter Quist.")
    for line in LINES:
        report(f"`qaviz {line}`", command(line, folder)[0])
