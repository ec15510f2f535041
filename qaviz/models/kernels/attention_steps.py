"""The kernels of the attention RNN: at each token attend, gate if it is R-Net's, and update.

Questions are padded to `WORDS`, a power of 2. Attention takes a slice of the features at a time.
`attention_rnn.py` lays out the buffers.
"""

import triton
import triton.language as tl

from qaviz.models.kernels.tiles import (
    TEXTS,
    UNITS,
    add_mapped,
    load,
    load_parts,
    own_texts,
    part,
    place,
    sigmoid,
    store,
    store_parts,
    zeros,
)
from qaviz.models.kernels.wide_steps import step_backward, step_forward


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
    HIDDEN_SLICE: tl.constexpr,
    SIZE_SLICE: tl.constexpr,
) -> None:
    word_queries, query_weights, keys, score, question, queries, weights, attended = attention
    texts, asked = own_texts(lengths[0], batch), own_texts(lengths[1], batch)
    key_rows = asked[0] * 2 + tl.program_id(1), asked[1]
    for step in range(tl.max(texts[1])):
        now, before = place(texts, step, length), place(texts, step - 1, length)
        for first in range(0, HIDDEN, UNITS):
            units = first + tl.arange(0, UNITS)
            given = load(word_queries, now, units, HIDDEN)
            query = add_mapped(zeros(1), cell[2], before, query_weights, units, HIDDEN, HIDDEN)
            store(queries, now, units, HIDDEN, query[0] + given)
        tl.debug_barrier()

        scores = tl.zeros((TEXTS, WORDS), tl.float32)
        for first in range(0, HIDDEN, HIDDEN_SLICE):
            units = first + tl.arange(0, HIDDEN_SLICE)
            activations = _activations(queries, keys, now, key_rows, units, HIDDEN, WORDS)
            scores += tl.sum(activations * tl.load(score + units, units < HIDDEN, 0), 2)
        words = tl.arange(0, WORDS)[None, :]
        scores = tl.where(words < asked[1][:, None], scores, -1e30)
        shares = tl.exp(scores - tl.max(scores, 1)[:, None])
        shares = shares / tl.sum(shares, 1)[:, None]
        tl.store(weights + now[0][:, None] * WORDS + words, shares, now[1][:, None])
        for first in range(0, SIZE, SIZE_SLICE):
            units = first + tl.arange(0, SIZE_SLICE)
            read = tl.sum(shares[:, :, None] * _words(question, asked, units, SIZE, WORDS), 1)
            store(attended, now, units, SIZE, tl.trans(read))
        tl.debug_barrier()

        if IS_GATED:
            _gate_forward(gate, attended, side[0], now, SIZE)
        step_forward(cell, side, now, before, IS_LSTM, HIDDEN, SIZE * (1 + IS_GATED))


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
    HIDDEN_SLICE: tl.constexpr,
    SIZE_SLICE: tl.constexpr,
) -> None:
    fed_weights, keys, score, question, queries, weights, for_attended, for_scores = attention
    texts, asked = own_texts(lengths[0], batch), own_texts(lengths[1], batch)
    key_rows = asked[0] * 2 + tl.program_id(1), asked[1]
    steps = tl.max(texts[1])
    for done in range(steps):
        step = steps - 1 - done
        now, before = place(texts, step, length), place(texts, step - 1, length)
        after = place(texts, step + 1, length)
        step_backward(cell, side, now, before, after, IS_LSTM, HIDDEN, HIDDEN)
        if IS_GATED:
            _gate_backward(gate, cell[4], fed_weights, for_attended, now, HIDDEN, SIZE)
        else:
            for first in range(0, SIZE, UNITS):
                units = first + tl.arange(0, UNITS)
                total = add_mapped(zeros(1), cell[4], now, fed_weights, units, 4 * HIDDEN, SIZE)
                store(for_attended, now, units, SIZE, total[0])
        tl.debug_barrier()

        for_shares = tl.zeros((TEXTS, WORDS), tl.float32)
        for first in range(0, SIZE, SIZE_SLICE):
            units = first + tl.arange(0, SIZE_SLICE)
            for_read = _slice(for_attended, now, units, SIZE, WORDS)
            for_shares += tl.sum(for_read * _words(question, asked, units, SIZE, WORDS), 2)
        cells = now[0][:, None] * WORDS + tl.arange(0, WORDS)[None, :]
        shares = tl.load(weights + cells, now[1][:, None], 0)
        gradient = shares * (for_shares - tl.sum(shares * for_shares, 1)[:, None])
        tl.store(for_scores + cells, gradient, now[1][:, None])
        for first in range(0, HIDDEN, HIDDEN_SLICE):
            units = first + tl.arange(0, HIDDEN_SLICE)
            activations = _activations(queries, keys, now, key_rows, units, HIDDEN, WORDS)
            slopes = tl.sum(gradient[:, :, None] * activations * (1 - activations), 1)
            slopes *= tl.load(score + units, units < HIDDEN, 0)
            store(side[0], now, units, HIDDEN, tl.trans(slopes))
        tl.debug_barrier()


@triton.jit
def _slice(
    buffer: tl.tensor, at: tl.tensor, units: tl.tensor, WIDTH: tl.constexpr, WORDS: tl.constexpr
) -> tl.tensor:
    """[texts, question words, units]. Read again for each word, it needs no rearranging."""
    offsets = at[0][:, None, None] * WIDTH + units + tl.zeros((1, WORDS, 1), tl.int32)
    return tl.load(buffer + offsets, at[1][:, None, None] & (units < WIDTH), 0).to(tl.float32)


@triton.jit
def _words(
    buffer: tl.tensor, asked: tl.tensor, units: tl.tensor, WIDTH: tl.constexpr, WORDS: tl.constexpr
) -> tl.tensor:
    """[texts, question words, units]"""
    words = tl.arange(0, WORDS)[None, :, None]
    offsets = (asked[0][:, None, None] * WORDS + words) * WIDTH + units[None, None, :]
    inside = (words < asked[1][:, None, None]) & (units < WIDTH)
    return tl.load(buffer + offsets, inside, 0).to(tl.float32)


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
    return sigmoid(_slice(queries, now, units, HIDDEN, WORDS) + key)


@triton.jit
def _joined(
    passage: tl.tensor, attended: tl.tensor, now: tl.tensor, units: tl.tensor, SIZE: tl.constexpr
) -> tl.tensor:
    """The halves of [word; attended]. Both directions read the same word."""
    return load(passage, (now[0] // 2, now[1]), units, SIZE), load(attended, now, units, SIZE)


@triton.jit
def _gate_forward(
    gate: tl.tensor, attended: tl.tensor, fed: tl.tensor, now: tl.tensor, SIZE: tl.constexpr
) -> None:
    passage, word_openings, gate_weights, openings = gate
    for first in range(0, SIZE, UNITS):
        units = first + tl.arange(0, UNITS)
        joined = _joined(passage, attended, now, units, SIZE)
        given = load_parts(word_openings, now, units, 2, SIZE)
        sums = add_mapped(zeros(2), attended, now, gate_weights, units, SIZE, SIZE)
        opened = sigmoid(sums[0] + given[0]), sigmoid(sums[1] + given[1])
        store_parts(openings, now, units, SIZE, opened)
        store_parts(fed, now, units, SIZE, (opened[0] * joined[0], opened[1] * joined[1]))
    tl.debug_barrier()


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
    for first in range(0, SIZE, UNITS):
        units = first + tl.arange(0, UNITS)
        joined = _joined(passage, attended, now, units, SIZE)
        opened = load_parts(openings, now, units, 2, SIZE)
        for_fed = add_mapped(zeros(2), for_inputs, now, fed_weights, units, 4 * HIDDEN, SIZE)
        for half in tl.static_range(2):
            at, passed = part(now, half, 2), opened[half] * for_fed[half]
            store(for_joined, at, units, SIZE, passed)
            store(
                for_openings,
                at,
                units,
                SIZE,
                passed * joined[half] * (1 - opened[half].to(tl.float32)),
            )
    tl.debug_barrier()
    for first in range(0, SIZE, UNITS):
        units = first + tl.arange(0, UNITS)
        given = load(for_joined, part(now, 1, 2), units, SIZE)
        total = add_mapped(zeros(1), for_openings, now, gate_weights, units, 2 * SIZE, SIZE)
        store(for_attended, now, units, SIZE, total[0] + given)
