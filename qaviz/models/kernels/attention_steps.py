"""The kernels of the attention RNN: at each token attend, gate if it is R-Net's, and update.

Questions are padded to `WORDS`, a power of 2, and attention takes `SLICE` features at a time.
`attention_rnn.py` lays out the buffers.
"""

import triton
import triton.language as tl

from qaviz.models.kernels.cells import step_backward, step_forward
from qaviz.models.kernels.tiles import (
    COLUMNS,
    TEXTS,
    add_product,
    load,
    own_matrix,
    own_texts,
    part,
    place,
    store,
)


@triton.jit(do_not_specialize=["batch", "length"])
def forward_kernel(
    cell: tl.tensor,
    attention: tl.tensor,
    gate: tl.tensor,
    side: tl.tensor,
    lengths: tl.tensor,
    batch: tl.tensor,
    length: tl.tensor,
    IS_LSTM: tl.constexpr,
    IS_GATED: tl.constexpr,
    HIDDEN: tl.constexpr,
    SIZE: tl.constexpr,
    WORDS: tl.constexpr,
    SLICE: tl.constexpr,
) -> None:
    word_queries, query_weights, keys, score, question, queries, weights, attended = attention
    texts, asked = own_texts(lengths[0], batch), own_texts(lengths[1], batch)
    key_rows = asked[0] * 2 + tl.program_id(1), asked[1]
    steps = tl.max(texts[1])
    step = steps * 0
    while step < steps:
        now, before = place(texts, step, length), place(texts, step - 1, length)
        matrix = own_matrix(query_weights, 0, 1, HIDDEN * HIDDEN)
        for first in range(0, HIDDEN, COLUMNS):
            query = load(word_queries, now, first, HIDDEN)
            query = add_product(query, cell[2], before, matrix, first, HIDDEN, HIDDEN)
            store(queries, now, first, HIDDEN, query)
        tl.debug_barrier()

        scores = tl.zeros((TEXTS, WORDS), tl.float32)
        for first in range(0, HIDDEN, SLICE):
            units = first + tl.arange(0, SLICE)
            activations = _activations(queries, keys, now, key_rows, units, HIDDEN, WORDS)
            scores += tl.sum(activations * tl.load(score + units)[None, None, :], 2)
        words = tl.arange(0, WORDS)[None, :]
        scores = tl.where(words < asked[1][:, None], scores, -1e30)
        shares = tl.exp(scores - tl.max(scores, 1)[:, None])
        shares = shares / tl.sum(shares, 1)[:, None]
        tl.store(weights + now[0][:, None] * WORDS + words, shares, now[1][:, None])
        for first in range(0, SIZE, SLICE):
            units = first + tl.arange(0, SLICE)
            read = tl.sum(shares[:, :, None] * _words(question, asked, units, SIZE, WORDS), 1)
            tl.store(attended + now[0][:, None] * SIZE + units[None, :], read, now[1][:, None])
        tl.debug_barrier()

        if IS_GATED:
            _gate_forward(gate, attended, side[0], now, SIZE)
        step_forward(cell, side, now, before, IS_LSTM, HIDDEN, SIZE * (1 + IS_GATED))
        step += 1


@triton.jit(do_not_specialize=["batch", "length"])
def backward_kernel(
    cell: tl.tensor,
    attention: tl.tensor,
    gate: tl.tensor,
    side: tl.tensor,
    lengths: tl.tensor,
    batch: tl.tensor,
    length: tl.tensor,
    IS_LSTM: tl.constexpr,
    IS_GATED: tl.constexpr,
    HIDDEN: tl.constexpr,
    SIZE: tl.constexpr,
    WORDS: tl.constexpr,
    SLICE: tl.constexpr,
) -> None:
    fed_weights, keys, score, question, queries, weights, for_attended, for_scores = attention
    texts, asked = own_texts(lengths[0], batch), own_texts(lengths[1], batch)
    key_rows = asked[0] * 2 + tl.program_id(1), asked[1]
    step = tl.max(texts[1]) - 1
    while step >= 0:
        now, before = place(texts, step, length), place(texts, step - 1, length)
        after = place(texts, step + 1, length)
        step_backward(cell, side, now, before, after, IS_LSTM, HIDDEN, HIDDEN)
        if IS_GATED:
            _gate_backward(gate, cell[4], fed_weights, for_attended, now, HIDDEN, SIZE)
        else:
            for first in range(0, SIZE, COLUMNS):
                for_fed = _for_fed(cell[4], fed_weights, now, first, 0, 1, HIDDEN, SIZE)
                store(for_attended, now, first, SIZE, for_fed)
        tl.debug_barrier()

        for_shares = tl.zeros((TEXTS, WORDS), tl.float32)
        for first in range(0, SIZE, SLICE):
            units = first + tl.arange(0, SLICE)
            for_read = _slice(for_attended, now, units, SIZE)
            for_shares += tl.sum(for_read * _words(question, asked, units, SIZE, WORDS), 2)
        cells = now[0][:, None] * WORDS + tl.arange(0, WORDS)[None, :]
        shares = tl.load(weights + cells, now[1][:, None], 0)
        gradient = shares * (for_shares - tl.sum(shares * for_shares, 1)[:, None])
        tl.store(for_scores + cells, gradient, now[1][:, None])
        for first in range(0, HIDDEN, SLICE):
            units = first + tl.arange(0, SLICE)
            activations = _activations(queries, keys, now, key_rows, units, HIDDEN, WORDS)
            slopes = tl.sum(gradient[:, :, None] * activations * (1 - activations), 1)
            slopes *= tl.load(score + units)[None, :]
            tl.store(side[0] + now[0][:, None] * HIDDEN + units[None, :], slopes, now[1][:, None])
        tl.debug_barrier()
        step -= 1


@triton.jit
def _slice(buffer: tl.tensor, at: tl.tensor, units: tl.tensor, WIDTH: tl.constexpr) -> tl.tensor:
    """[texts, 1, units]"""
    offsets = at[0][:, None, None] * WIDTH + units[None, None, :]
    return tl.load(buffer + offsets, at[1][:, None, None], 0).to(tl.float32)


@triton.jit
def _words(
    buffer: tl.tensor, asked: tl.tensor, units: tl.tensor, WIDTH: tl.constexpr, WORDS: tl.constexpr
) -> tl.tensor:
    """[texts, question words, units]"""
    words = tl.arange(0, WORDS)[None, :, None]
    offsets = (asked[0][:, None, None] * WORDS + words) * WIDTH + units[None, None, :]
    return tl.load(buffer + offsets, words < asked[1][:, None, None], 0).to(tl.float32)


@triton.jit
def _activations(
    queries: tl.tensor,
    keys: tl.tensor,
    now: tl.tensor,
    key_rows: tl.tensor,
    units: tl.tensor,
    HIDDEN: tl.constexpr,
    WORDS: tl.constexpr,
) -> tl.tensor:
    key = _words(keys, key_rows, units, HIDDEN, WORDS)
    return tl.sigmoid(_slice(queries, now, units, HIDDEN) + key)


@triton.jit
def _joined(
    passage: tl.tensor,
    attended: tl.tensor,
    now: tl.tensor,
    first: tl.tensor,
    half: tl.constexpr,
    SIZE: tl.constexpr,
) -> tl.tensor:
    """A half of [word; attended]. Both directions read the same word."""
    if half == 0:
        tile = load(passage, (now[0] // 2, now[1]), first, SIZE)
    else:
        tile = load(attended, now, first, SIZE)
    return tile


@triton.jit
def _gate_forward(
    gate: tl.tensor, attended: tl.tensor, fed: tl.tensor, now: tl.tensor, SIZE: tl.constexpr
) -> None:
    passage, word_openings, gate_weights, openings = gate
    for half in tl.static_range(2):
        at, matrix = part(now, half, 2), own_matrix(gate_weights, half, 2, SIZE * SIZE)
        for first in range(0, SIZE, COLUMNS):
            opening = load(word_openings, at, first, SIZE)
            opening = tl.sigmoid(add_product(opening, attended, now, matrix, first, SIZE, SIZE))
            store(openings, at, first, SIZE, opening)
            store(
                fed, at, first, SIZE, opening * _joined(passage, attended, now, first, half, SIZE)
            )
    tl.debug_barrier()


@triton.jit
def _for_fed(
    for_inputs: tl.tensor,
    fed_weights: tl.tensor,
    now: tl.tensor,
    first: tl.tensor,
    half: tl.constexpr,
    HALVES: tl.constexpr,
    HIDDEN: tl.constexpr,
    SIZE: tl.constexpr,
) -> tl.tensor:
    matrix = own_matrix(fed_weights, half, HALVES, 4 * HIDDEN * SIZE)
    zeros = tl.zeros((TEXTS, COLUMNS), tl.float32)
    return add_product(zeros, for_inputs, now, matrix, first, 4 * HIDDEN, SIZE)


@triton.jit
def _gate_backward(
    gate: tl.tensor,
    for_inputs: tl.tensor,
    fed_weights: tl.tensor,
    for_attended: tl.tensor,
    now: tl.tensor,
    HIDDEN: tl.constexpr,
    SIZE: tl.constexpr,
) -> None:
    passage, attended, gate_weights, openings, for_openings, for_joined = gate
    for half in tl.static_range(2):
        at = part(now, half, 2)
        for first in range(0, SIZE, COLUMNS):
            opening = load(openings, at, first, SIZE)
            passed = opening * _for_fed(for_inputs, fed_weights, now, first, half, 2, HIDDEN, SIZE)
            joined = _joined(passage, attended, now, first, half, SIZE)
            store(for_joined, at, first, SIZE, passed)
            store(for_openings, at, first, SIZE, passed * joined * (1 - opening))
    tl.debug_barrier()
    matrix = own_matrix(gate_weights, 0, 1, 2 * SIZE * SIZE)
    for first in range(0, SIZE, COLUMNS):
        total = load(for_joined, part(now, 1, 2), first, SIZE)
        total = add_product(total, for_openings, now, matrix, first, 2 * SIZE, SIZE)
        store(for_attended, now, first, SIZE, total)
