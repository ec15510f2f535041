"""All of dev: our whole command, start-up included, against the peer's batches alone."""

import random

from benchmarks.speed.peer import Peer
from benchmarks.speed.timing import MODELS, Setting, command, report, timed
from qaviz.data.datasets import DEV

BATCH = 16
DRAWN_BATCHES = 20


def run(setting: Setting) -> None:
    count = len(setting.examples)
    asked, seconds = _time_peer(setting)
    theirs = asked / seconds
    drawn = "" if asked == count else f"a seeded draw of {asked:,} of "
    report(f"Predicting {drawn}{count:,} questions, the peer", seconds, f"{theirs:.1f} a second")
    for name in MODELS:
        line = f"predict {name} {DEV} -o {name}.json --device cpu"
        seconds = command(line, setting.folder).seconds
        ours = count / seconds
        ratio = f"{ours:.0f} a second, {ours / theirs:.1f}x faster"
        report(f"`qaviz predict {name}`, {count:,} questions", seconds, ratio)


def _time_peer(setting: Setting) -> tuple[int, float]:
    """How many questions it read, and in how many seconds."""
    peer = Peer(with_attention=False)
    lengths = map(len, peer.encode(setting.examples)["input_ids"])
    pairs = sorted(zip(lengths, setting.examples, strict=True), key=lambda pair: pair[0])
    ordered = [example for _, example in pairs]
    batches = [ordered[first : first + BATCH] for first in range(0, len(ordered), BATCH)]
    if not setting.whole:
        # Whole batches, evenly spaced, have the lengths and the padding of the full run.
        step = max(1, len(batches) // DRAWN_BATCHES)
        batches = batches[random.Random(0).randrange(step) :: step]
    peer.read(batches[0])
    return sum(map(len, batches)), sum(timed(peer.read, [batch]) for batch in batches)
