"""One step of an LSTM or a GRU, forward and backward.

Both have four gates here. An LSTM's are write, keep, new and read. A GRU's are reset, keep, and
the input's and the state's shares of new, so that every gate is input + state @ weights.
`memory` is an LSTM's cell, or a GRU's state, in full precision.

`side` is a second input that depends on the state, as attention does: (buffer, its matrices).
Its width is 0 when there is none.
"""

import torch
import triton
import triton.language as tl
from torch import Tensor
from torch.nn.functional import pad

from qaviz.models.kernels.tiles import (
    COLUMNS,
    add_product,
    load,
    own_matrix,
    padded,
    part,
    store,
    tanh,
)


def four_gates(weights: Tensor, hidden: int, *, from_state: bool) -> Tensor:
    """[directions, 3 or 4 * hidden, inputs] to [directions, 4, padded hidden, inputs]."""
    gates = list(weights.split(hidden, dim=1))
    if len(gates) == 3:
        gates.insert(2 if from_state else 3, torch.zeros_like(gates[0]))
    return padded(torch.stack(gates, dim=1).mT).mT


def gate_biases(of_input: Tensor, of_state: Tensor, hidden: int) -> Tensor:
    """Two biases, [directions, 3 or 4 * hidden], as one [directions, 4, padded hidden]."""
    from_input = four_gates(of_input[..., None], hidden, from_state=False)
    return (from_input + four_gates(of_state[..., None], hidden, from_state=True))[..., 0]


def previous_states(outputs: Tensor) -> Tensor:
    """The state that each token's step began with."""
    shifted = pad(outputs, (0, 0, 0, 0, 1, 1))
    return torch.cat([shifted[:, :-2, :1], shifted[:, 2:, 1:]], dim=2)


def weight_gradient(of_outputs: Tensor, inputs: Tensor) -> Tensor:
    """For a map from [batch, length, directions, inputs] to [..., parts, outputs]."""
    return torch.einsum("bldpo,bldi->dpoi", of_outputs, inputs.flatten(3))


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
    _, _, outputs, memory, gates = buffers
    for first in range(0, HIDDEN, COLUMNS):
        opening = tl.sigmoid(_gate(0, first, buffers, side, now, before, HIDDEN, SIDE))
        keep = tl.sigmoid(_gate(1, first, buffers, side, now, before, HIDDEN, SIDE))
        new = _gate(2, first, buffers, side, now, before, HIDDEN, SIDE)
        last = _gate(3, first, buffers, side, now, before, HIDDEN, SIDE)
        kept = keep * load(memory, before, first, HIDDEN)
        if IS_LSTM:
            new, last = tanh(new), tl.sigmoid(last)
            remembered = kept + opening * new
            output = last * tanh(remembered)
        else:
            new = tanh(new + opening * last)
            remembered = kept + (1 - keep) * new
            output = remembered
        store(gates, part(now, 0, 4), first, HIDDEN, opening)
        store(gates, part(now, 1, 4), first, HIDDEN, keep)
        store(gates, part(now, 2, 4), first, HIDDEN, new)
        store(gates, part(now, 3, 4), first, HIDDEN, last)
        store(memory, now, first, HIDDEN, remembered)
        store(outputs, now, first, HIDDEN, output)
    tl.debug_barrier()


@triton.jit
def _gate(
    index: tl.constexpr,
    first: tl.tensor,
    buffers: tl.tensor,
    side: tl.tensor,
    now: tl.tensor,
    before: tl.tensor,
    HIDDEN: tl.constexpr,
    SIDE: tl.constexpr,
) -> tl.tensor:
    inputs, state_weights, outputs, _, _ = buffers
    total = load(inputs, part(now, index, 4), first, HIDDEN)
    matrix = own_matrix(state_weights, index, 4, HIDDEN * HIDDEN)
    total = add_product(total, outputs, before, matrix, first, HIDDEN, HIDDEN)
    if SIDE > 0:
        matrix = own_matrix(side[1], index, 4, SIDE * HIDDEN)
        total = add_product(total, side[0], now, matrix, first, SIDE, HIDDEN)
    return total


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
    for first in range(0, HIDDEN, COLUMNS):
        gradient = load(for_outputs, now, first, HIDDEN)
        matrix = own_matrix(state_weights, 0, 1, 4 * HIDDEN * HIDDEN)
        gradient = add_product(gradient, for_inputs, after, matrix, first, 4 * HIDDEN, HIDDEN)
        if SIDE > 0:
            matrix = own_matrix(side[1], 0, 1, SIDE * HIDDEN)
            gradient = add_product(gradient, side[0], after, matrix, first, SIDE, HIDDEN)
        opening = load(gates, part(now, 0, 4), first, HIDDEN)
        keep = load(gates, part(now, 1, 4), first, HIDDEN)
        new = load(gates, part(now, 2, 4), first, HIDDEN)
        last = load(gates, part(now, 3, 4), first, HIDDEN)
        old = load(memory, before, first, HIDDEN)
        for_memory = load(for_kept, after, first, HIDDEN)
        if IS_LSTM:
            squashed = tanh(load(memory, now, first, HIDDEN))
            for_memory += gradient * last * (1 - squashed * squashed)
            for_opening, for_keep = for_memory * new, for_memory * old
            for_new = for_memory * opening * (1 - new * new)
            for_last = gradient * squashed * last * (1 - last)
        else:
            for_memory += gradient
            for_new = for_memory * (1 - keep) * (1 - new * new)
            for_opening, for_keep = for_new * last, for_memory * (old - new)
            for_last = for_new * opening
        store(for_inputs, part(now, 0, 4), first, HIDDEN, for_opening * opening * (1 - opening))
        store(for_inputs, part(now, 1, 4), first, HIDDEN, for_keep * keep * (1 - keep))
        store(for_inputs, part(now, 2, 4), first, HIDDEN, for_new)
        store(for_inputs, part(now, 3, 4), first, HIDDEN, for_last)
        store(for_kept, now, first, HIDDEN, for_memory * keep)
    tl.debug_barrier()
