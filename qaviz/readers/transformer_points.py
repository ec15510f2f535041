"""Attention points for a transformer that has none."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from qaviz.models.points import AttentionPoint, Axis

SOFTMAXES = (torch.softmax, Tensor.softmax, torch.nn.functional.softmax)
MAPS: dict[str, Axis] = {"context_to_question": "question", "self_matching": "passage"}
FLOOR = 1e-20


class LayerPoints(TorchFunctionMode):
    """Passes two parts of each layer's attention through points: to the question, and the passage.

    Every architecture has its own attention class, but each takes a softmax over
    [batch, heads, length, length]. A mode sees only its own thread's calls. A part's rows are
    scaled to sum to 1 on the way, and back to their share of the layer's attention afterwards.
    """

    def __init__(self, positions: dict[Axis, Tensor], length: int) -> None:
        super().__init__()
        self._positions, self._length, self._layers = positions, length, 0

    def __torch_function__(
        self,
        function: Callable[..., Any],
        types: object,
        arguments: tuple[Any, ...] = (),
        options: dict[str, Any] | None = None,
    ) -> Any:
        weights = function(*arguments, **(options or {}))
        if function not in SOFTMAXES or weights.shape[2:] != (self._length, self._length):
            return weights
        self._layers += 1
        heads = tuple(f"layer {self._layers}, head {n + 1}" for n in range(weights.shape[1]))
        weights, rows = weights.clone(), self._positions["passage"][:, None]
        for name, axis in MAPS.items():
            part = weights[:, :, rows, self._positions[axis]].transpose(0, 1) + FLOOR
            share = part.sum(dim=-1, keepdim=True)
            seen = AttentionPoint(name, "passage", axis, heads)(part / share)
            weights[:, :, rows, self._positions[axis]] = (seen * share).transpose(0, 1)
        return weights
