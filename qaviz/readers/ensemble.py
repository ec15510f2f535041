"""Several of our models, with their start and end probabilities mixed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from qaviz.data.arrays import Array
from qaviz.data.corpus import Corpus
from qaviz.models.points import Axis
from qaviz.readers.answer import Attention, TokenAxis
from qaviz.readers.pointer_reader import ModelReader, PointerReader
from qaviz.training.prepared import DevSet
from qaviz.training.validation import DevScores, validate

SHARE_STEPS = 10  # shares are searched in tenths


@dataclass(eq=False, repr=False)
class Ensemble(PointerReader):
    members: Sequence[ModelReader]
    shares: Sequence[float]
    threshold: float

    def pointers(self, corpus: Corpus) -> Iterator[tuple[int, Array]]:
        # Every member takes a corpus's questions in the same order.
        for each in zip(*(member.pointers(corpus) for member in self.members), strict=True):
            yield each[0][0], _mix([pointers for _, pointers in each], self.shares)

    def attention(self, corpus: Corpus, axes: dict[Axis, TokenAxis]) -> dict[str, Attention]:
        """Each map is mixed over the members that have it. Only the pointers decide the answer."""
        by_name: dict[str, list[tuple[Attention, float]]] = {}
        for member, share in zip(self.members, self.shares, strict=True):
            for name, heat in member.attention(corpus, axes).items():
                by_name.setdefault(name, []).append((heat, share))
        return {
            name: Attention(
                maps[0][0].row_axis,
                maps[0][0].column_axis,
                {"": _mix([heat.weights for heat, _ in maps], [share for _, share in maps])},
            )
            for name, maps in by_name.items()
        }


def try_shares(members: Sequence[ModelReader], dev: DevSet) -> dict[tuple[float, ...], DevScores]:
    """The dev scores of every way to give each member at least a tenth."""
    each = [dict(member.pointers(dev.corpus)) for member in members]
    scores = {}
    for cuts in combinations(range(1, SHARE_STEPS), len(members) - 1):
        shares = tuple((np.diff([0, *cuts, SHARE_STEPS]) / SHARE_STEPS).tolist())
        mixed = ((q, _mix([pointers[q] for pointers in each], shares)) for q in each[0])
        scores[shares] = validate(mixed, dev)
    return scores


def _mix(arrays: Sequence[Array], shares: Sequence[float]) -> Array:
    mixed: Array = np.average(arrays, axis=0, weights=np.array(shares, np.float32))
    return mixed
