"""The hook that carries out `Block`s.

One that cannot take effect is refused: an unchanged answer would say that its target is idle.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from qaviz.data.arrays import Array
from qaviz.data.examples import Example, Span
from qaviz.data.tokens import has_tokens
from qaviz.exceptions import QavizError
from qaviz.models.points import AttentionPoint, Axis, GatePoint
from qaviz.readers.answer import is_among
from qaviz.readers.blocks import Block

FLOOR = 1e-20  # so that what is left of a row can be scaled up, however small


class Blocker:
    """For one question. `offsets` are those of the model's tokens in each whole text."""

    def __init__(
        self, blocks: Sequence[Block], example: Example, offsets: Mapping[Axis, Array]
    ) -> None:
        self._blocks, self._offsets = blocks, offsets
        self._texts: dict[Axis, str] = {"passage": example.passage, "question": example.question}
        self._seen: dict[AttentionPoint, None] = {}
        self._masks: dict[AttentionPoint, Tensor] = {}

    def __call__(self, point: AttentionPoint, weights: Tensor, positions: Tensor | None) -> Tensor:
        self._seen[point] = None
        if isinstance(point, GatePoint) or all(block.name != point.name for block in self._blocks):
            return weights
        if point not in self._masks:
            self._masks[point] = torch.from_numpy(self._mask(point)).to(weights.device)
        blocked = self._masks[point][:, None]
        if positions is not None:
            blocked = blocked.take_along_dim(positions[..., None], dim=2)
        left = torch.where(blocked.all(dim=-1, keepdim=True), 1, (weights + FLOOR) * ~blocked)
        changed = blocked.any(dim=-1, keepdim=True)
        return torch.where(changed, left / left.sum(dim=-1, keepdim=True), weights)

    def check_all_were_used(self) -> None:
        gates = {point.name for point in self._seen if isinstance(point, GatePoint)}
        heads: dict[str, list[str]] = {}
        for point in self._seen:
            if point.name not in gates:
                heads.setdefault(point.name, []).extend(point.heads)
        for block in self._blocks:
            if block.name not in heads:
                problem = f"No map {block.name!r} can be blocked in this model"
                if block.name in gates:
                    problem = f"{block.name!r} is a gate, not attention, and cannot be blocked"
                raise QavizError(f"{problem}. It has: {', '.join(heads) or 'none'}.")
            if not any(is_among(head, block.head) for head in heads[block.name]):
                named = [repr(head) for head in dict.fromkeys(heads[block.name]) if head]
                shown = [named[0], "…", named[-1]] if len(named) > 4 else named
                raise QavizError(
                    f"{block.name!r} has no head {block.head!r}. "
                    f"It has {', '.join(shown) or 'only one, with no name'}."
                )

    def _mask(self, point: AttentionPoint) -> Array:
        """[heads, rows, columns]"""
        masks = [
            np.array([is_among(head, block.head) for head in point.heads])[:, None, None]
            & self._cells(point, block)
            for block in self._blocks
            if block.name == point.name
        ]
        return np.asarray(np.any(masks, axis=0))

    def _cells(self, point: AttentionPoint, block: Block) -> Array:
        rows = self._chosen(point.name, point.rows, block.rows)
        columns = self._chosen(point.name, point.columns, block.columns)
        if block.passage is not None:
            if "passage" not in (point.rows, point.columns):
                raise QavizError(f"{point.name!r} is not over the passage, so it cannot hide any.")
            side = columns if point.columns == "passage" else rows
            side &= self._chosen(point.name, "passage", block.passage)
        return np.asarray(rows[:, None] & columns)

    def _chosen(self, name: str, axis: Axis, spans: Sequence[Span] | None) -> Array:
        if axis not in self._offsets:
            if spans is not None:
                raise QavizError(f"That side of {name!r} is {list(axis)}, not a text's words.")
            return np.ones(len(axis), bool)
        starts, ends = self._offsets[axis].T
        chosen = np.full(len(starts), spans is None)
        for span in spans or ():
            if span.start < 0 or not has_tokens(span.of(self._texts[axis])):
                raise QavizError(
                    f"That side of {name!r} is the {axis}, "
                    f"which has no word from {span.start} to {span.end}."
                )
            chosen |= (starts < span.end) & (span.start < ends)
        return np.insert(chosen, 0, spans is None) if axis == "passage" else chosen
