"""Experiments: on one error in a warm process, and on all of dev."""

from functools import partial

import qaviz
from benchmarks.speed import peer
from benchmarks.speed.timing import Setting, command, report, timed
from qaviz.analysis.experiments import find_causes
from qaviz.data.datasets import DEV
from qaviz.scoring import score

ERRORS = 10
DRAWN = 200  # questions, to find them among


def run(setting: Setting) -> None:
    answerable = [example for example in setting.examples if example.answers]
    for name in ("hybrid", f"hf:{peer.NAME}"):
        reader = qaviz.load(name)
        misses = [
            [(example, found)]
            for example, found in reader.predict(answerable[:: len(answerable) // DRAWN])
            if not score(found.text_in(example.passage), example.gold_texts)[1]
        ]
        slowest = max(timed(partial(find_causes, reader), [miss]) for miss in misses[:ERRORS])
        report(f"Finding a total miss's cause, `{name}`, the slowest of {ERRORS}", slowest)
    # At its own threshold, the shipped experiments would be used.
    line = f"record hybrid --data {DEV} --threshold 0.5 --device cpu"
    report(
        "`qaviz record hybrid`, with every error's experiment",
        command(line, setting.folder).seconds,
    )
