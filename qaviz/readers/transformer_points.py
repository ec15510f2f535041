"""Attention points and input masks for a transformer that has neither."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import embedding, pad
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

    def __init__(self, positions: dict[Axis, Tensor], length: int, depth: int) -> None:
        """Only the first `depth` layers count: a decoder's come after them."""
        super().__init__()
        self._positions, self._length, self._depth, self._layers = positions, length, depth, 0

    def __torch_function__(
        self,
        function: Callable[..., Any],
        types: object,
        arguments: tuple[Any, ...] = (),
        options: dict[str, Any] | None = None,
    ) -> Any:
        weights = function(*arguments, **(options or {}))
        is_layer = function in SOFTMAXES and weights.shape[2:] == (self._length, self._length)
        if not is_layer or self._layers == self._depth:
            return weights
        self._layers += 1
        heads = tuple(f"layer {self._layers}, head {n + 1}" for n in range(weights.shape[1]))
        weights, rows = weights.clone(), self._positions["passage"][:, None]
        for name, axis in MAPS.items():
            part = weights[:, :, rows, self._positions[axis]].transpose(0, 1) + FLOOR
            share = part.sum(dim=-1, keepdim=True)
            point = AttentionPoint(name, "passage", axis, heads)
            point.shares = dict(zip(heads, share[:, 0, 1:, 0].mean(dim=1).tolist(), strict=True))
            seen = point(part / share)
            weights[:, :, rows, self._positions[axis]] = (seen * share).transpose(0, 1)
        return weights


class MaskedEmbeddings(TorchFunctionMode):
    """Scales each token's vector as it is looked up, by `scales`, [batch, length].

    Given `inputs_embeds` in place of ids, a model could not find its question (BigBird,
    Longformer), its positions (RoBERTa) or its decoder's input (BART, T5).
    """

    def __init__(self, model: Any, scales: Tensor) -> None:
        super().__init__()
        self._scales, self._is_transposed = scales, model.config.model_type == "xlnet"
        parts = (
            (model.get_encoder(), model.get_decoder()) if model.config.is_encoder_decoder else ()
        )
        self._tables = [each.get_input_embeddings().weight for each in parts or [model]]

    def __torch_function__(
        self,
        function: Callable[..., Any],
        types: object,
        arguments: tuple[Any, ...] = (),
        options: dict[str, Any] | None = None,
    ) -> Any:
        vectors = function(*arguments, **(options or {}))
        if function is not embedding or not any(arguments[1] is each for each in self._tables):
            return vectors
        scales = self._scales.T if self._is_transposed else self._scales
        scales = pad(scales, (0, vectors.shape[1] - scales.shape[1]), value=1)  # its own padding
        # A second look-up is the decoder's, which reads the same text one position later.
        self._scales = pad(self._scales[:, :-1], (1, 0), value=1)
        return vectors * scales[..., None].to(vectors)
