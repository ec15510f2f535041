"""Single answers and probes in a warm process."""

import qaviz
from benchmarks.speed.peer import Peer
from benchmarks.speed.timing import MODELS, Setting, of_length, report, timed
from qaviz.analysis.probes.importance import importance
from qaviz.figures.grids import grids
from qaviz.figures.paper import heatmap_file

QUESTIONS = 41


def run(setting: Setting) -> None:
    examples = setting.examples
    single = examples[:: len(examples) // QUESTIONS][:QUESTIONS]
    peer = Peer(with_attention=True)
    theirs = timed(lambda example: peer.read([example]), single)
    report("One answer with attention, the peer", theirs)
    for name in MODELS:
        ours = timed(qaviz.load(name).study, single)
        report(f"One answer with attention, `{name}`", ours, f"{theirs / ours:.1f}x faster")
    reader, typical = qaviz.load("hybrid"), of_length(examples, 130)
    seconds = timed(lambda example: importance(reader, example), typical)
    report("Occlusion and gradients, `hybrid`, 130 words", seconds)
    shown = [grids({"": reader.study(example)}, "context_to_question") for example in typical]
    report("Its heatmap as PDF", timed(lambda each: heatmap_file(each, "pdf"), shown))
