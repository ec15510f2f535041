"""`AttentionRNN`'s weights, laid out for its kernel. What ignores the state is done before it."""

import torch
import triton
from torch import Tensor, nn
from torch.nn.functional import linear, pad

from qaviz.models.directional import DirectionalCell, DirectionalLinear, DirectionalLSTM, InputGate
from qaviz.models.kernels import cells
from qaviz.models.kernels.attention_rnn import AttentionRecurrence
from qaviz.models.kernels.rnn import recur
from qaviz.models.kernels.tiles import padded
from qaviz.models.layers import masked_softmax
from qaviz.models.scorers import AdditiveScorer, DotScorer

MIN_WORDS = 16


def run_attention_rnn(
    scorer: nn.Module,
    cell: DirectionalCell,
    input_gate: InputGate | None,
    passage: Tensor,
    question: Tensor,
    passage_mask: Tensor,
    question_mask: Tensor,
) -> Tensor:
    size = passage.shape[-1]
    input_weights = cells.four_gates(_matrix(cell.from_input), cell.hidden, from_state=False)
    fed_weights = padded(input_weights.unflatten(-1, (2, size)))
    biases = cells.gate_biases(_bias(cell.from_input), _bias(cell.from_state), cell.hidden)
    if isinstance(scorer, DotScorer):  # Its attention ignores the state, so it needs no loop.
        weights = masked_softmax(scorer.compare(passage, question), question_mask[:, None])
        fed = _gated(input_gate, padded(passage), weights.to(question.dtype) @ padded(question))
        inputs = torch.einsum("bldhi,dgohi->bldgo", fed, fed_weights) + biases.to(fed.dtype)
        return recur(inputs, _matrix(cell.from_state), passage_mask)

    assert isinstance(scorer, AdditiveScorer)
    words = max(MIN_WORDS, triton.next_power_of_2(question.shape[1]))
    passage, question = padded(passage), padded(pad(question, (0, 0, 0, words - question.shape[1])))
    if input_gate:
        inputs = biases.to(passage.dtype).expand(*passage.shape[:2], -1, -1, -1)
        gate_weights = _matrix(input_gate.from_attended).unflatten(1, (2, size))
        gate = [passage, _mapped(input_gate.from_word, passage, 2), padded(gate_weights, axes=2)]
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
    outputs: Tensor = AttentionRecurrence.apply(  # type: ignore[no-untyped-call]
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
