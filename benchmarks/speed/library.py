"""Single answers and probes in a warm process."""

import numpy as np

import qaviz
from benchmarks.speed.peer import Peer
from benchmarks.speed.timing import MODELS, Setting, of_length, report, timed
from qaviz.analysis.probes.importance import importance
from qaviz.figures.grids import grids
from qaviz.figures.paper import heatmap_file

QUESTIONS = 200
ROUNDS = 5  # Readers take turns, so that a slow spell of the machine falls on them all.


def run(setting: Setting) -> None:
    examples = setting.examples
    single = examples[:: len(examples) // QUESTIONS][:QUESTIONS]
    peer = Peer(with_attention=True)
    actions = [lambda example: peer.read([example]), *(qaviz.load(name).study for name in MODELS)]
    rounds = [[timed(each, single[turn::ROUNDS]) for each in actions] for turn in range(ROUNDS)]
    theirs, *medians = np.median(rounds, axis=0)
    report("One answer with attention, the peer", theirs)
    for name, ours in zip(MODELS, medians, strict=True):
        report(f"One answer with attention, `{name}`", ours, f"{theirs / ours:.1f}x faster")
    reader, typical = qaviz.load("hybrid"), of_length(examples, 130)
    seconds = timed(lambda example: importance(reader, example), typical)
    report("Occlusion and gradients, `hybrid`, 130 words", seconds)
    shown = [grids({"": reader.study(example)}, "context_to_question") for example in typical]
    report("Its heatmap as PDF", timed(lambda each: heatmap_file(each, "pdf"), shown))
