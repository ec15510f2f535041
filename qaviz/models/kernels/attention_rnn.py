"""`AttentionRNN` as one kernel. All that does not depend on the state is done before it."""

from typing import Any

import torch
import triton
from torch import Tensor
from torch.nn.functional import linear, pad

from qaviz.models.attention_rnn import AttentionRNN, InputGate
from qaviz.models.directional import DirectionalLinear, DirectionalLSTM
from qaviz.models.kernels import cells
from qaviz.models.kernels.additive import side_gradients
from qaviz.models.kernels.attention_steps import backward_kernel, forward_kernel
from qaviz.models.kernels.rnn import recur
from qaviz.models.kernels.tiles import LAUNCH, padded, programs
from qaviz.models.layers import masked_softmax
from qaviz.models.scorers import AdditiveScorer, DotScorer

MIN_WORDS = 16
SLICE_CELLS = 4096  # question words times features, for each text: what the registers hold


def run_attention_rnn(
    layer: AttentionRNN,
    passage: Tensor,
    question: Tensor,
    passage_mask: Tensor,
    question_mask: Tensor,
) -> Tensor:
    cell, scorer, size = layer.cell, layer.scorer, passage.shape[-1]
    input_weights = cells.four_gates(_matrix(cell.from_input), cell.hidden, from_state=False)
    fed_weights = padded(input_weights.unflatten(-1, (2, size)))
    biases = cells.gate_biases(_bias(cell.from_input), _bias(cell.from_state), cell.hidden)
    if isinstance(scorer, DotScorer):  # Its attention ignores the state, so it needs no loop.
        weights = masked_softmax(scorer.compare(passage, question), question_mask[:, None])
        fed = _gated(layer.gate, padded(passage), weights.to(question.dtype) @ padded(question))
        inputs = torch.einsum("bldhi,dgohi->bldgo", fed, fed_weights) + biases.to(fed.dtype)
        return recur(inputs, _matrix(cell.from_state), passage_mask)

    assert isinstance(scorer, AdditiveScorer)
    words = max(MIN_WORDS, triton.next_power_of_2(question.shape[1]))
    passage, question = padded(passage), padded(pad(question, (0, 0, 0, words - question.shape[1])))
    if layer.gate:
        inputs = biases.to(passage.dtype).expand(*passage.shape[:2], -1, -1, -1)
        gate_weights = _matrix(layer.gate.from_attended).unflatten(1, (2, size))
        gate = [passage, _mapped(layer.gate.from_word, passage, 2), padded(gate_weights, axes=2)]
    else:
        inputs = linear(passage, fed_weights[..., 0, :].flatten(0, 2), biases.flatten())
        inputs, fed_weights, gate = inputs.unflatten(2, biases.shape), fed_weights[..., 1:, :], []
    tensors = [
        inputs.contiguous(),
        padded(cells.four_gates(_matrix(cell.from_state), cell.hidden, from_state=True)),
        fed_weights.flatten(-2),
        _mapped(scorer.passage_query, passage, 1).flatten(3),
        padded(_matrix(scorer.state_query), axes=2),
        _mapped(scorer.question_keys, question, 1).flatten(3).transpose(1, 2).contiguous(),
        question,
        *gate,
    ]
    outputs: Tensor = _AttentionRecurrence.apply(  # type: ignore[no-untyped-call]
        (passage_mask.sum(dim=1), question_mask.sum(dim=1)),
        isinstance(cell, DirectionalLSTM),
        padded(scorer.score),
        *(tensor.to(passage.dtype) for tensor in tensors),
    )
    return outputs[..., : cell.hidden].flatten(2)


def _matrix(layer: DirectionalLinear) -> Tensor:
    """[2, outputs, inputs]"""
    return torch.stack(list(layer.weights))


def _bias(layer: DirectionalLinear) -> Tensor:
    return layer.get_parameter("bias")[:, 0]


def _mapped(layer: DirectionalLinear, sequence: Tensor, parts: int) -> Tensor:
    """[batch, length, padded inputs] to [batch, length, 2, parts, padded outputs of a part]."""
    weights = padded(_matrix(layer).unflatten(1, (parts, -1)), axes=2)
    bias = None if layer.bias is None else padded(layer.bias.view(2, parts, -1)).flatten()
    return torch.unflatten(linear(sequence, weights.flatten(0, 2), bias), -1, weights.shape[:3])


def _gated(gate: InputGate | None, passage: Tensor, attended: Tensor) -> Tensor:
    """[batch, length, 2 directions, 2 halves, size]"""
    joined = torch.stack([passage, attended], dim=2)[:, :, None]
    if gate is None:
        return joined.expand(-1, -1, 2, -1, -1)
    opening = _mapped(gate.from_word, passage, 2) + _mapped(gate.from_attended, attended, 2)
    return joined * opening.sigmoid()


class _AttentionRecurrence(torch.autograd.Function):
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
