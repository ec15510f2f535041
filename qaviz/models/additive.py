"""Additive attention scores, v . tanh(query + key).

They are computed as v . sigmoid(query + key), which a CPU does several times faster. The two
are one model: tanh(x) = 2 sigmoid(2x) - 1, the learned weights take up the factors of 2, and
softmax ignores the constant.
"""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from qaviz.models import kernels

# Elements of the [queries, keys, hidden] tensor that exist at once: a CPU's cache holds them.
CHUNK_ELEMENTS = {"cpu": 2**18}
ACCELERATOR_CHUNK_ELEMENTS = 2**27


def score_vector(hidden: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(hidden) * 4 / hidden**0.5)


def additive_scores(queries: Tensor, keys: Tensor, weight: Tensor) -> Tensor:
    """[..., queries, hidden] and [..., keys, hidden] to [..., queries, keys]."""
    return (queries.unsqueeze(-2) + keys.unsqueeze(-3)).sigmoid_() @ weight


def chunked_additive_scores(queries: Tensor, keys: Tensor, weight: Tensor) -> Tensor:
    """`additive_scores` for [batch, length, hidden], without keeping its largest tensor."""
    if kernels.run_on(keys.device):
        from qaviz.models.kernels.additive import fused_additive_scores

        return fused_additive_scores(queries, keys, weight)
    scores: Tensor = _Chunked.apply(queries, keys, weight.to(keys.dtype))  # type: ignore[no-untyped-call]
    return scores


class _Chunked(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, queries: Tensor, keys: Tensor, weight: Tensor) -> Tensor:
        context.save_for_backward(queries, keys, weight)
        scores = keys.new_empty(*queries.shape[:2], keys.shape[1])
        for texts, rows, activations in _activations(queries, keys):
            scores[texts, rows] = activations @ weight
        return scores

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        queries, keys, weight = context.saved_tensors
        for_queries = torch.empty_like(queries)
        for_keys, for_weight = (torch.zeros_like(x, dtype=torch.float32) for x in (keys, weight))
        for texts, rows, activations in _activations(queries, keys):
            gradient = gradients[0][texts, rows]
            for_weight += gradient.flatten() @ activations.flatten(0, 2)
            slopes = torch.ops.aten.sigmoid_backward(gradient[..., None], activations)
            for_queries[texts, rows] = slopes.sum(dim=2)
            for_keys[texts] += slopes.sum(dim=1)
        return for_queries * weight, for_keys * weight, for_weight


def _activations(queries: Tensor, keys: Tensor) -> Iterator[tuple[slice, slice, Tensor]]:
    batch, length, _ = queries.shape
    budget = CHUNK_ELEMENTS.get(keys.device.type, ACCELERATOR_CHUNK_ELEMENTS)
    row_count = max(1, budget // keys[0].numel())
    text_count = max(1, row_count // length)
    for text in range(0, batch, text_count):
        for row in range(0, length, row_count):
            texts, rows = slice(text, text + text_count), slice(row, row + row_count)
            yield texts, rows, (queries[texts, rows, None] + keys[texts, None]).sigmoid_()
