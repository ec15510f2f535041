"""An input, and ten times as much."""

import resource
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import count, islice
from multiprocessing import get_context
from pathlib import Path

import qaviz
from benchmarks.speed.timing import (
    Cost,
    Setting,
    command,
    long_passages,
    megabytes,
    report,
    shipped_guesses,
    timed,
)
from qaviz.data.examples import Example
from qaviz.data.formats import squad_document
from qaviz.files import write_json

WORDS = 1_000, 10_000
QUESTIONS = 12_000, 120_000


def run(setting: Setting) -> None:
    # A fork server's children start small, so each one's peak memory is its own.
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as fresh:
        costs = list(fresh.map(_answering, [long_passages(setting.examples, n) for n in WORDS]))
    _report("One answer by `hybrid`, {size:,} words, {megabytes:,.0f} MB above idle", WORDS, costs)

    for size in QUESTIONS:
        _write_questions(setting.examples, size, setting.folder)
    lines = {
        "errors": "errors {0}.json {0}-guesses.json",
        "compare": "compare {0}.json {0}-guesses.json",
    }
    if setting.whole:
        lines["predict bidaf"] = "predict bidaf {0}.json -o out.json --device cpu"
    for name, line in lines.items():
        costs = [command(line.format(size), setting.folder) for size in QUESTIONS]
        _report(f"`qaviz {name}`, {{size:,}} questions, in {{megabytes:,.0f}} MB", QUESTIONS, costs)


def _report(what: str, sizes: Sequence[int], costs: Sequence[Cost]) -> None:
    small, large = costs
    time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
    ratios = "", f"{time:.1f}x the time, {memory:.1f}x the memory"
    for size, cost, ratio in zip(sizes, costs, ratios, strict=True):
        report(what.format(size=size, megabytes=cost.megabytes), cost.seconds, ratio)


def _answering(passages: Sequence[str]) -> Cost:
    """Without loading the model, which would hide the growth."""

    def peak() -> float:
        return megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)

    reader, question = qaviz.load("hybrid"), "Who runs the ferry?"
    reader.answer("The ferry is run by Peter Quist.", question)
    idle = peak()
    return Cost(timed(lambda passage: reader.answer(passage, question), passages), peak() - idle)


def _write_questions(examples: Sequence[Example], size: int, folder: Path) -> None:
    # A copy's passages differ too, so that no cache serves it.
    copies = (
        replace(example, id=f"{example.id}-{copy}", passage=f"{example.passage} {copy}")
        for copy in count()
        for example in examples
    )
    many, guesses = list(islice(copies, size)), shipped_guesses(examples)
    write_json(folder / f"{size}.json", squad_document(many))
    write_json(
        folder / f"{size}-guesses.json", {e.id: guesses[e.id.rpartition("-")[0]] for e in many}
    )
