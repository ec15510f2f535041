"""The hook that carries out `Block`s."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from qaviz.data.arrays import Array
from qaviz.data.examples import Span
from qaviz.models.points import AttentionPoint, Axis, GatePoint
from qaviz.readers.answer import is_among
from qaviz.readers.blocks import Block

FLOOR = 1e-20  # so that what is left of a row can be scaled up, however small


class Blocker:
    """For one question. `offsets` are those of the model's tokens in each whole text."""

    def __init__(self, blocks: Sequence[Block], offsets: Mapping[Axis, Array]) -> None:
        self._blocks, self._offsets = blocks, offsets
        self._masks: dict[AttentionPoint, Tensor] = {}

    def __call__(self, point: AttentionPoint, weights: Tensor, positions: Tensor | None) -> Tensor:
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

    def _mask(self, point: AttentionPoint) -> Array:
        """[heads, rows, columns]"""
        masks = [
            np.array([is_among(head, block.head) for head in point.heads])[:, None, None]
            & self._chosen(point.rows, block.rows)[:, None]
            & self._chosen(point.columns, block.columns)
            for block in self._blocks
            if block.name == point.name
        ]
        return np.asarray(np.any(masks, axis=0))

    def _chosen(self, axis: Axis, spans: Sequence[Span] | None) -> Array:
        if axis not in self._offsets:
            return np.ones(len(axis), bool)
        starts, ends = self._offsets[axis].T
        chosen = np.full(len(starts), spans is None)
        for span in spans or ():
            chosen |= (starts < span.end) & (span.start < ends)
        return np.insert(chosen, 0, spans is None) if axis == "passage" else chosen
