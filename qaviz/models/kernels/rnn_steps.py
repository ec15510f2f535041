"""The kernels of an LSTM or GRU layer. `rnn.py` lays out the buffers.

`HELD` is the hidden size as a power of 2 when the weights and the state can stay on the
multiprocessor for the whole text, and otherwise 0.
"""

import triton
import triton.language as tl

from qaviz.models.kernels.cells import update, update_backward
from qaviz.models.kernels.tiles import (
    STAGES,
    TEXTS,
    add_products,
    load,
    load_parts,
    load_weights,
    own_texts,
    place,
    plus,
    store,
    store_parts,
)
from qaviz.models.kernels.wide_steps import step_backward, step_forward


@triton.jit(do_not_specialize=["batch", "length"])
def forward_kernel(
    buffers: tl.tensor,
    lengths: tl.tensor,
    batch: tl.tensor,
    length: tl.tensor,
    IS_LSTM: tl.constexpr,
    HIDDEN: tl.constexpr,
    HELD: tl.constexpr,
) -> None:
    texts = own_texts(lengths, batch)
    if HELD:
        inputs, state_weights, outputs, memory, gates = buffers
        units = tl.arange(0, HELD)
        weights = load_weights(state_weights, units, units, 4, HIDDEN, HIDDEN)
        remembered = tl.zeros((HELD, TEXTS), tl.float32)
        state = remembered.to(weights[0].dtype)
        for step in tl.range(tl.max(texts[1]), num_stages=STAGES):
            now = place(texts, step, length)
            sums = plus((tl.zeros_like(remembered),) * 4, load_parts(inputs, now, units, 4, HIDDEN))
            sums = add_products(sums, weights, state)
            opened, remembered, output = update(sums, remembered, IS_LSTM)
            state = output.to(state.dtype)
            store(outputs, now, units, HIDDEN, state)
            store(memory, now, units, HIDDEN, remembered)
            store_parts(gates, now, units, HIDDEN, opened)
    else:
        for step in range(tl.max(texts[1])):
            now, before = place(texts, step, length), place(texts, step - 1, length)
            step_forward(buffers, buffers, now, before, IS_LSTM, HIDDEN, 0)


@triton.jit(do_not_specialize=["batch", "length"])
def backward_kernel(
    buffers: tl.tensor,
    lengths: tl.tensor,
    batch: tl.tensor,
    length: tl.tensor,
    IS_LSTM: tl.constexpr,
    HIDDEN: tl.constexpr,
    HELD: tl.constexpr,
) -> None:
    texts = own_texts(lengths, batch)
    steps = tl.max(texts[1])
    if HELD:
        for_outputs, state_weights, memory, gates, for_inputs, _ = buffers
        units = tl.arange(0, HELD)
        weights = load_weights(state_weights, units, units, 4, HIDDEN, HIDDEN)
        for_state = tl.zeros((HELD, TEXTS), tl.float32)
        for_memory = tl.zeros((HELD, TEXTS), tl.float32)
        for done in tl.range(steps, num_stages=STAGES):
            now = place(texts, steps - 1 - done, length)
            old = load(memory, place(texts, steps - 2 - done, length), units, HIDDEN)
            for_output = for_state + load(for_outputs, now, units, HIDDEN)
            opened = load_parts(gates, now, units, 4, HIDDEN)
            for_sums, for_memory = update_backward(for_output, for_memory, opened, old, IS_LSTM)
            store_parts(for_inputs, now, units, HIDDEN, for_sums)
            for_state = tl.zeros_like(for_state)
            for gate in tl.static_range(4):
                lowered = for_sums[gate].to(weights[gate].dtype)
                for_state = tl.dot(weights[gate], lowered, for_state, input_precision="ieee")
    else:
        for done in range(steps):
            step = steps - 1 - done
            now, before = place(texts, step, length), place(texts, step - 1, length)
            after = place(texts, step + 1, length)
            step_backward(buffers, buffers, now, before, after, IS_LSTM, HIDDEN, 0)
