"""An LSTM or GRU layer as one kernel that stops at each text's own length."""

from collections.abc import Sequence
from typing import Any

import torch
import triton
from torch import Tensor, nn
from torch.nn.functional import linear

from qaviz.models.kernels import cells
from qaviz.models.kernels.rnn_steps import backward_kernel, forward_kernel
from qaviz.models.kernels.tiles import LAUNCH, padded, programs

HELD_SHARE = 0.6  # of a multiprocessor's shared memory, for weights that stay there
DESKTOP_SHARED_BYTES = 99 * 1024


def run_rnn(layers: Sequence[nn.LSTM | nn.GRU], sequence: Tensor, mask: Tensor) -> Tensor:
    """[batch, length, inputs] to [batch, length, directions * hidden].

    `layers` holds a rightward direction, and may go on to a leftward one.
    """
    hidden = layers[0].hidden_size
    directions = [weights for layer in layers for weights in layer.all_weights]
    stacked = [torch.stack(list(each)) for each in zip(*directions, strict=True)]
    input_weights = cells.four_gates(stacked[0], hidden, from_state=False)
    biases = cells.gate_biases(stacked[2], stacked[3], hidden)
    if sequence.shape[-1] % 8:  # The fastest matrix products want rows of whole 16 bytes.
        sequence, input_weights = padded(sequence), padded(input_weights)
    inputs = linear(sequence, input_weights.flatten(0, 2), biases.flatten())
    return recur(inputs.unflatten(2, biases.shape), stacked[1], mask)


def recur(inputs: Tensor, state_weights: Tensor, mask: Tensor) -> Tensor:
    """From the inputs' share of each gate, and weights of [directions, gates * hidden, hidden]."""
    _, gate_units, hidden = state_weights.shape
    weights = padded(cells.four_gates(state_weights, hidden, from_state=True)).to(inputs.dtype)
    outputs: Tensor = _Recurrence.apply(  # type: ignore[no-untyped-call]
        inputs.contiguous(), weights, mask.sum(dim=1), gate_units == 4 * hidden
    )
    return outputs[..., :hidden].flatten(2)


def _held(weights: Tensor) -> int:
    """The kernels' `HELD`."""
    room = DESKTOP_SHARED_BYTES
    if weights.is_cuda:
        card: Any = torch.cuda.get_device_properties(weights.device)
        room = card.shared_memory_per_block_optin
    size: int = triton.next_power_of_2(weights.shape[-1])
    return size if 4 * size * size * weights.itemsize <= HELD_SHARE * room else 0


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, inputs: Tensor, weights: Tensor, lengths: Tensor, is_lstm: bool
    ) -> Tensor:
        outputs = torch.zeros_like(inputs[:, :, :, 0])
        memory, gates = torch.empty_like(outputs, dtype=torch.float32), torch.empty_like(inputs)
        context.sizes = (*inputs.shape[:2], is_lstm, inputs.shape[-1], _held(weights))
        buffers = inputs, weights.mT.contiguous(), outputs, memory, gates
        forward_kernel[programs(inputs)](buffers, lengths, *context.sizes, **LAUNCH)
        context.save_for_backward(weights, outputs, memory, gates, lengths)
        return outputs

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        weights, outputs, memory, gates, lengths = context.saved_tensors
        for_inputs, for_kept = torch.zeros_like(gates), torch.empty_like(memory)
        buffers = gradients[0].contiguous(), weights, memory, gates, for_inputs, for_kept
        backward_kernel[programs(gates)](buffers, lengths, *context.sizes, **LAUNCH)
        for_weights = cells.weight_gradient(for_inputs, cells.previous_states(outputs))
        return for_inputs, for_weights, None, None
