"""The recurrence of an attention RNN as one kernel, with its gradients."""

from typing import Any

import torch
import triton
from torch import Tensor

from qaviz.models.kernels import cells
from qaviz.models.kernels.additive import side_gradients
from qaviz.models.kernels.attention_steps import backward_kernel, forward_kernel
from qaviz.models.kernels.tiles import LAUNCH, programs

SLICE_CELLS = 4096  # question words times features, for each text: what the registers hold


class AttentionRecurrence(torch.autograd.Function):
    """Without a gate, what is fed to the cell is what was attended to."""

    @staticmethod
    def forward(
        context: Any, lengths: tuple[Tensor, Tensor], is_lstm: bool, score: Tensor, *tensors: Tensor
    ) -> Tensor:
        inputs, state_weights, fed_weights, word_queries, query_weights, keys, question, *gate = (
            tensors
        )
        rows, hidden, (_, words, size) = inputs.shape[:3], inputs.shape[-1], question.shape
        outputs, queries = torch.zeros_like(word_queries), torch.zeros_like(word_queries)
        memory, gates = torch.empty_like(outputs, dtype=torch.float32), torch.empty_like(inputs)
        weights = inputs.new_zeros(*rows, words, dtype=torch.float32)
        fed = attended = inputs.new_zeros(*rows, size)
        gate_buffers, kept = [], []
        if gate:
            passage, word_openings, gate_weights = gate
            fed, openings = torch.zeros_like(word_openings), torch.empty_like(word_openings)
            gate_buffers = [passage, word_openings, gate_weights.mT.contiguous(), openings]
            kept = [passage, gate_weights, openings]
        slices = (
            min(triton.next_power_of_2(x), max(1, SLICE_CELLS // words)) for x in (hidden, size)
        )
        context.sizes = (lengths, *rows[:2], is_lstm, bool(gate), hidden, size, words, *slices)
        attention = keys, score, question, queries, weights
        forward_kernel[programs(inputs)](
            (inputs, state_weights.mT.contiguous(), outputs, memory, gates),
            (word_queries, query_weights.mT.contiguous(), *attention, attended),
            tuple(gate_buffers),
            (fed, fed_weights.mT.contiguous()),
            *context.sizes,
            **LAUNCH,
        )
        matrices = state_weights, fed_weights, query_weights
        context.save_for_backward(
            *matrices, outputs, memory, gates, attended, fed, *attention, *kept
        )
        return outputs

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        state_weights, fed_weights, query_weights, outputs, memory, gates, attended, fed, *rest = (
            context.saved_tensors
        )
        keys, score, question, queries, weights, *gate = rest
        for_inputs, for_queries = torch.zeros_like(gates), torch.zeros_like(queries)
        for_attended, for_scores = torch.zeros_like(attended), torch.zeros_like(weights)
        gate_buffers = []
        if gate:
            passage, gate_weights, openings = gate
            for_openings, for_joined = torch.zeros_like(openings), torch.zeros_like(openings)
            gate_buffers = [passage, attended, gate_weights, openings, for_openings, for_joined]
        by_half = fed_weights.unflatten(-1, (-1, question.shape[-1])).movedim(3, 1).contiguous()
        for_outputs, for_kept = gradients[0].contiguous(), torch.empty_like(memory)
        backward_kernel[programs(gates)](
            (for_outputs, state_weights, memory, gates, for_inputs, for_kept),
            (by_half, keys, score, question, queries, weights, for_attended, for_scores),
            tuple(gate_buffers),
            (for_queries, query_weights),
            *context.sizes,
            **LAUNCH,
        )
        for_keys, for_score = side_gradients(
            keys.flatten(0, 1),
            queries.transpose(1, 2).flatten(0, 1).contiguous(),
            score,
            for_scores.permute(0, 2, 3, 1).flatten(0, 1),
        )
        previous = cells.previous_states(outputs)
        found = [
            for_inputs,
            cells.weight_gradient(for_inputs, previous),
            cells.weight_gradient(for_inputs, fed),
            for_queries,
            cells.weight_gradient(for_queries[:, :, :, None], previous)[:, 0],
            for_keys.view_as(keys),
            weights.flatten(1, 2).mT.to(question.dtype) @ for_attended.flatten(1, 2),
        ]
        if gate:
            for_gate_weights = cells.weight_gradient(for_openings, attended)
            found += [for_joined[:, :, :, 0].sum(dim=2), for_openings, for_gate_weights]
        return None, None, for_score, *found
