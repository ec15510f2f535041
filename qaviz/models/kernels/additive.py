"""Additive attention scores whose [queries, keys, hidden] tensor never leaves the registers."""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

from qaviz.models.kernels.tiles import LOG2_E, STAGES, WIDTH_STEP, inverse, padded

OWN = tl.constexpr(16)
OTHERS = tl.constexpr(8)
WARPS = 2


def fused_additive_scores(queries: Tensor, keys: Tensor, weight: Tensor) -> Tensor:
    """[batch, queries, hidden] and [batch, keys, hidden] to [batch, queries, keys]."""
    scores: Tensor = _Scores.apply(padded(queries), padded(keys), padded(weight))  # type: ignore[no-untyped-call]
    return scores


def side_gradients(
    own: Tensor, others: Tensor, weight: Tensor, for_scores: Tensor
) -> tuple[Tensor, Tensor]:
    """The gradients of one side and of `weight`, given that of the scores, [batch, own, others]."""
    batch, count, hidden = own.shape
    tiles = triton.cdiv(count, OWN.value)
    for_own = torch.empty_like(own)
    for_weight = own.new_empty(batch * tiles, hidden, dtype=torch.float32)
    buffers = own, others, weight, for_scores.contiguous(), for_own, for_weight
    grid = batch * tiles, hidden // WIDTH_STEP.value
    backward_kernel[grid](buffers, count, others.shape[1], hidden, num_warps=WARPS)
    return for_own, for_weight.sum(dim=0)


class _Scores(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, queries: Tensor, keys: Tensor, weight: Tensor) -> Tensor:
        context.save_for_backward(queries, keys, weight)
        (batch, rows, hidden), columns = queries.shape, keys.shape[1]
        scores = queries.new_empty(batch, rows, columns, dtype=torch.float32)
        grid = batch * triton.cdiv(rows, OWN.value), triton.cdiv(columns, OTHERS.value)
        forward_kernel[grid](
            (queries, keys, weight, scores), rows, columns, hidden, num_warps=WARPS
        )
        return scores

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        queries, keys, weight = context.saved_tensors
        for_queries, for_weight = side_gradients(queries, keys, weight, gradients[0])
        return for_queries, side_gradients(keys, queries, weight, gradients[0].mT)[0], for_weight


@triton.jit
def _own_rows(count: tl.tensor) -> tl.tensor:
    """This program's text, and the place of its rows."""
    tiles = tl.cdiv(count, OWN)
    text = (tl.program_id(0) // tiles).to(tl.int64)
    positions = tl.program_id(0) % tiles * OWN + tl.arange(0, OWN)
    return text, (text * count + positions, positions < count)


@triton.jit
def _features(
    buffer: tl.tensor, at: tl.tensor, units: tl.tensor, HIDDEN: tl.constexpr
) -> tl.tensor:
    """exp(-feature). The cap keeps infinity from meeting zero."""
    offsets = at[0][:, None] * HIDDEN + units[None, :]
    features = tl.load(buffer + offsets, at[1][:, None], 0).to(tl.float32)
    return tl.exp2(tl.minimum(features * -LOG2_E, 126))


@triton.jit
def _activations(own: tl.tensor, others: tl.tensor) -> tl.tensor:
    """sigmoid(a + b) = 1 / (1 + exp(-a) exp(-b)), so no pair needs an exponential of its own."""
    return inverse(1 + own[:, None, :] * others[None, :, :])


@triton.jit(do_not_specialize=["rows", "columns"])
def forward_kernel(
    buffers: tl.tensor, rows: tl.tensor, columns: tl.tensor, HIDDEN: tl.constexpr
) -> None:
    queries, keys, weight, scores = buffers
    text, own = _own_rows(rows)
    positions = tl.program_id(1) * OTHERS + tl.arange(0, OTHERS)
    others = text * columns + positions, positions < columns
    terms = tl.zeros((OWN, OTHERS, WIDTH_STEP), tl.float32)
    for first in range(0, HIDDEN, WIDTH_STEP):
        units = first + tl.arange(0, WIDTH_STEP)
        query, key = _features(queries, own, units, HIDDEN), _features(keys, others, units, HIDDEN)
        activations = _activations(query, key)
        terms += activations * tl.load(weight + units).to(tl.float32)[None, None, :]
    offsets = own[0][:, None] * columns + positions[None, :]
    tl.store(scores + offsets, tl.sum(terms, 2), own[1][:, None] & others[1][None, :])


@triton.jit(do_not_specialize=["rows", "columns"])
def backward_kernel(
    buffers: tl.tensor, rows: tl.tensor, columns: tl.tensor, HIDDEN: tl.constexpr
) -> None:
    own_side, other_side, weight, for_scores, for_own, for_weight = buffers
    text, own = _own_rows(rows)
    units = tl.program_id(1) * WIDTH_STEP + tl.arange(0, WIDTH_STEP)
    features = _features(own_side, own, units, HIDDEN)
    weighted = tl.zeros((OWN, OTHERS, WIDTH_STEP), tl.float32)
    squared = tl.zeros((OWN, OTHERS, WIDTH_STEP), tl.float32)
    for first in tl.range(0, columns, OTHERS, num_stages=STAGES):
        positions = first + tl.arange(0, OTHERS)
        others = text * columns + positions, positions < columns
        offsets = own[0][:, None] * columns + positions[None, :]
        gradient = tl.load(for_scores + offsets, own[1][:, None] & others[1][None, :], 0)
        other = _features(other_side, others, units, HIDDEN)
        activations = _activations(features, other)
        terms = gradient[:, :, None] * activations
        weighted += terms
        squared += terms * activations
    scaled = tl.sum(weighted - squared, 1) * tl.load(weight + units).to(tl.float32)[None, :]
    tl.store(for_own + own[0][:, None] * HIDDEN + units[None, :], scaled, own[1][:, None])
    row = tl.program_id(0).to(tl.int64)
    tl.store(for_weight + row * HIDDEN + units, tl.sum(tl.sum(weighted, 1), 0))
