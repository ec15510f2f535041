"""One step of a cell whose weights are too many for a multiprocessor to hold.

Values pass between a step's stages through the buffers that the backward pass needs anyway, so
no size is too large. A barrier follows each stage, and no stage writes what it reads.

`side` is a second input that depends on the state, as attention does: (buffer, its matrices).
Its width is 0 when there is none.
"""

import triton
import triton.language as tl

from qaviz.models.kernels.cells import update, update_backward
from qaviz.models.kernels.tiles import (
    UNITS,
    add_mapped,
    load,
    load_parts,
    plus,
    store,
    store_parts,
    zeros,
)


@triton.jit
def step_forward(
    buffers: tl.tensor,
    side: tl.tensor,
    now: tl.tensor,
    before: tl.tensor,
    IS_LSTM: tl.constexpr,
    HIDDEN: tl.constexpr,
    SIDE: tl.constexpr,
) -> None:
    inputs, state_weights, outputs, memory, gates = buffers
    for first in range(0, HIDDEN, UNITS):
        units = first + tl.arange(0, UNITS)
        given, old = load_parts(inputs, now, units, 4, HIDDEN), load(memory, before, units, HIDDEN)
        sums = add_mapped(zeros(4), outputs, before, state_weights, units, HIDDEN, HIDDEN)
        if SIDE > 0:
            sums = add_mapped(sums, side[0], now, side[1], units, SIDE, HIDDEN)
        opened, remembered, output = update(plus(sums, given), old, IS_LSTM)
        store(outputs, now, units, HIDDEN, output)
        store(memory, now, units, HIDDEN, remembered)
        store_parts(gates, now, units, HIDDEN, opened)
    tl.debug_barrier()


@triton.jit
def step_backward(
    buffers: tl.tensor,
    side: tl.tensor,
    now: tl.tensor,
    before: tl.tensor,
    after: tl.tensor,
    IS_LSTM: tl.constexpr,
    HIDDEN: tl.constexpr,
    SIDE: tl.constexpr,
) -> None:
    """Here `side` is the gradient of whatever else the next step made from this state."""
    for_outputs, state_weights, memory, gates, for_inputs, for_kept = buffers
    for first in range(0, HIDDEN, UNITS):
        units = first + tl.arange(0, UNITS)
        opened, old = load_parts(gates, now, units, 4, HIDDEN), load(memory, before, units, HIDDEN)
        for_memory = load(for_kept, after, units, HIDDEN)
        given = load(for_outputs, now, units, HIDDEN)
        total = add_mapped(zeros(1), for_inputs, after, state_weights, units, 4 * HIDDEN, HIDDEN)
        if SIDE > 0:
            total = add_mapped(total, side[0], after, side[1], units, SIDE, HIDDEN)
        for_sums, for_old = update_backward(total[0] + given, for_memory, opened, old, IS_LSTM)
        store_parts(for_inputs, now, units, HIDDEN, for_sums)
        store(for_kept, now, units, HIDDEN, for_old)
    tl.debug_barrier()
