"""An LSTM's or a GRU's gates: how they are laid out, and their arithmetic both ways.

Both have four gates here. An LSTM's are write, keep, new and read. A GRU's are reset, keep, and
the input's and the state's shares of new, so that every gate is input + state @ weights.
`memory` is an LSTM's cell, or a GRU's state, in full precision.
"""

import torch
import triton
import triton.language as tl
from torch import Tensor
from torch.nn.functional import pad

from qaviz.models.kernels.tiles import padded, sigmoid, tanh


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
    # A product for each direction: batched, the library would not share out their long sums.
    pairs = zip(*(x.flatten(3).flatten(0, 1).unbind(1) for x in (of_outputs, inputs)), strict=True)
    products = torch.stack([left.T @ right for left, right in pairs])
    return torch.unflatten(products, 1, of_outputs.shape[3:])


@triton.jit
def update(sums: tl.tensor, old: tl.tensor, IS_LSTM: tl.constexpr) -> tl.tensor:
    """From each gate's sum and the old memory: the gates, the memory and the output."""
    opening, keep = sigmoid(sums[0]), sigmoid(sums[1])
    if IS_LSTM:
        new, last = tanh(sums[2]), sigmoid(sums[3])
        memory = keep * old + opening * new
        output = last * tanh(memory)
    else:
        new, last = tanh(sums[2] + opening * sums[3]), sums[3]
        memory = keep * old + (1 - keep) * new
        output = memory
    return (opening, keep, new, last), memory, output


@triton.jit
def update_backward(
    for_output: tl.tensor,
    for_memory: tl.tensor,
    gates: tl.tensor,
    old: tl.tensor,
    IS_LSTM: tl.constexpr,
) -> tl.tensor:
    """The gradients of each gate's sum, and of the old memory."""
    opening, keep = gates[0].to(tl.float32), gates[1].to(tl.float32)
    new, last = gates[2].to(tl.float32), gates[3].to(tl.float32)
    if IS_LSTM:
        squashed = tanh(keep * old + opening * new)
        for_memory += for_output * last * (1 - squashed * squashed)
        for_opening, for_keep = for_memory * new, for_memory * old
        for_new = for_memory * opening * (1 - new * new)
        for_last = for_output * squashed * last * (1 - last)
    else:
        for_memory += for_output
        for_new = for_memory * (1 - keep) * (1 - new * new)
        for_opening, for_keep = for_new * last, for_memory * (old - new)
        for_last = for_new * opening
    for_opening *= opening * (1 - opening)
    return (for_opening, for_keep * keep * (1 - keep), for_new, for_last), for_memory * keep
