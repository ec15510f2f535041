"""Whole commands on an input, and on ten times as much."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.speed.timing import command, long_passage, report
from qaviz.data.examples import Example
from qaviz.data.formats import squad_document
from qaviz.files import write_json

WORDS = 100_000
QUESTIONS = 200_000


def run(examples: Sequence[Example], folder: Path) -> None:
    for scale in (1, 10):
        (folder / f"{scale}.txt").write_text(long_passage(examples, WORDS * scale // 10))
        # A copy's passages differ too, so that no cache serves it.
        copies = (
            replace(example, id=f"{example.id}-{copy}", passage=f"{example.passage} {copy}")
            for copy in range(QUESTIONS // len(examples) + 1)
            for example in examples
        )
        many = list(copies)[: QUESTIONS * scale // 10]
        write_json(folder / f"{scale}.json", squad_document(many))
        guesses = {e.id: (e.gold_texts or [""])[0] if n % 3 else "" for n, e in enumerate(many)}
        write_json(folder / f"{scale}-guesses.json", guesses)
    for what, line in (
        (f"`qaviz ask hybrid`, {WORDS:,} words", "ask hybrid Who? --passage {0}.txt"),
        (f"`qaviz compare`, {QUESTIONS:,} questions", "compare {0}.json {0}-guesses.json"),
    ):
        (seconds, memory), (more_seconds, more) = (command(line.format(n), folder) for n in (1, 10))
        growth = f"{more_seconds / seconds:.1f}x the time and {more / memory:.1f}x the memory"
        report(f"{what}, in {more:,.0f} MB", more_seconds, f"{growth} of a tenth")
