"""Several of our models, with their start and end probabilities mixed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import torch
from torch import Tensor

from qaviz.data.arrays import Array
from qaviz.data.examples import Example
from qaviz.models.inference import pointers_for
from qaviz.readers.answer import Attention, Prediction
from qaviz.readers.model_reader import ModelReader
from qaviz.readers.reader import Masks, Pair, Pointed, Reader, groups_of
from qaviz.training.prepared import DevSet
from qaviz.training.validation import DevScores, validate

SHARE_STEPS = 10  # shares are searched in tenths


@dataclass(eq=False, repr=False)
class Ensemble(Reader):
    members: Sequence[Reader]
    shares: Sequence[float]
    threshold: float

    def forward(self, passage: str, question: str, masks: Masks | None = None) -> Tensor:
        each = torch.stack([member.forward(passage, question, masks) for member in self.members])
        return each.movedim(0, -1) @ each.new_tensor(self.shares) / sum(self.shares)

    def point_each(self, pairs: Sequence[Pair]) -> Iterator[Pointed]:
        # Every member takes the pairs in the same order.
        for each in zip(*(member.point_each(pairs) for member in self.members), strict=True):
            yield Pointed(each[0][0], _mix([one[1] for one in each], self.shares), each[0][2])

    def workers(self) -> int:
        return min(member.workers() for member in self.members)

    def attend(self, passage: str, question: str) -> tuple[Array, dict[str, Attention]]:
        """Each map is mixed over the members that have it. Only the pointers decide the answer."""
        by_name: dict[str, list[tuple[Attention, float]]] = {}
        for member, share in zip(self.members, self.shares, strict=True):
            for name, heat in member.attend(passage, question)[1].items():
                by_name.setdefault(name, []).append((heat, share))
        mixed = {}
        for name, maps in by_name.items():
            weights = _mix([heat.weights for heat, _ in maps], [share for _, share in maps])
            mixed[name] = replace(maps[0][0], heads={"": weights})
        return mixed["pointer"].weights, mixed

    def predict_at_every_share(
        self, examples: Sequence[Example]
    ) -> Iterator[tuple[Example, list[Prediction]]]:
        """For two members: as the first one's share goes from 0 to 1. Each reads only once."""
        for group in groups_of(examples):
            members = [_Remembering(member) for member in self.members]
            mixes = (
                replace(self, members=members, shares=[step, SHARE_STEPS - step])
                .configured(max_answer_tokens=self.max_answer_tokens)
                .predict(group)
                for step in range(SHARE_STEPS + 1)
            )
            for each in zip(*mixes, strict=True):
                yield each[0][0], [prediction for _, prediction in each]


class _Remembering(Reader):
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._pointed: dict[tuple[Pair, ...], list[Pointed]] = {}

    def forward(self, passage: str, question: str, masks: Masks | None = None) -> Tensor:
        return self._reader.forward(passage, question, masks)

    def point_each(self, pairs: Sequence[Pair]) -> Iterator[Pointed]:
        if tuple(pairs) not in self._pointed:
            self._pointed[tuple(pairs)] = list(self._reader.point_each(pairs))
        return iter(self._pointed[tuple(pairs)])


def try_shares(members: Sequence[ModelReader], dev: DevSet) -> dict[tuple[float, ...], DevScores]:
    """The dev scores of every way to give each member at least a tenth."""
    each = [dict(pointers_for(m.model, m.batcher(dev.corpus), m.workers())) for m in members]
    scores = {}
    for cuts in combinations(range(1, SHARE_STEPS), len(members) - 1):
        shares = tuple((np.diff([0, *cuts, SHARE_STEPS]) / SHARE_STEPS).tolist())
        mixed = ((q, _mix([pointers[q] for pointers in each], shares)) for q in each[0])
        scores[shares] = validate(mixed, dev)
    return scores


def _mix(arrays: Sequence[Array], shares: Sequence[float]) -> Array:
    mixed: Array = np.average(arrays, axis=0, weights=np.array(shares, np.float32))
    return mixed
