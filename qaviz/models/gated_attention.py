"""R-Net's gated attention-based RNN: attention at a token depends on the previous state."""

import math

import torch
from torch import Tensor, nn

from qaviz.models.additive import additive_scores
from qaviz.models.layers import SequenceDropout, masked_softmax, reorder, reversal
from qaviz.models.points import AttentionPoint, GatePoint

DIRECTIONS = ("left to right", "right to left")


class DirectionalLinear(nn.Module):
    """A linear map for each direction, applied together: [2, ..., inputs] to [2, ..., outputs]."""

    def __init__(self, inputs: int, outputs: int, bias: bool = True) -> None:
        super().__init__()
        bound = 1 / math.sqrt(inputs)
        self.weights = nn.ParameterList(
            torch.empty(outputs, inputs).uniform_(-bound, bound) for _ in DIRECTIONS
        )
        self.bias = nn.Parameter(torch.zeros(2, 1, outputs)) if bias else None

    def stacked(self, dtype: torch.dtype) -> Tensor:
        """[2, inputs, outputs], for a loop to make once and use at every step."""
        return torch.stack(list(self.weights)).mT.to(dtype).contiguous()

    def forward(self, features: Tensor) -> Tensor:
        rows, weights = features.flatten(1, -2), self.stacked(features.dtype)
        mapped = rows @ weights if self.bias is None else torch.baddbmm(self.bias, rows, weights)
        return mapped.unflatten(1, features.shape[1:-1])


class GatedAttentionRNN(nn.Module):
    """[batch, passage, size] and [batch, question, size] to [batch, passage, 2 * hidden]."""

    def __init__(self, size: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.hidden = hidden
        self.dropout = SequenceDropout(dropout)
        self.question_keys = DirectionalLinear(size, hidden, bias=False)
        self.passage_query = DirectionalLinear(size, hidden)
        self.state_query = DirectionalLinear(hidden, hidden, bias=False)
        self.score = nn.Parameter(torch.empty(hidden))
        self.passage_gate = DirectionalLinear(size, 2 * size)
        self.attended_gate = DirectionalLinear(size, 2 * size, bias=False)
        self.gru_input = DirectionalLinear(2 * size, 3 * hidden)
        self.gru_state = DirectionalLinear(hidden, 3 * hidden)
        self.attention = AttentionPoint("context_to_question", "passage", "question", DIRECTIONS)
        self.gate = GatePoint("question_gate", DIRECTIONS)
        self._start_by_matching()

    def forward(
        self, passage: Tensor, question: Tensor, passage_mask: Tensor, question_mask: Tensor
    ) -> Tensor:
        passage, question = self.dropout(passage), self.dropout(question)
        backwards = reversal(passage_mask)
        forwards = torch.arange(passage.shape[1], device=passage.device).expand_as(backwards)
        positions = torch.stack([forwards, backwards])  # [2, batch, passage]
        # Time goes first, so that each step reads one block: [2, passage, batch, size]
        words = torch.stack([passage, reorder(passage, backwards)]).transpose(1, 2).contiguous()
        keys = self.question_keys(question.expand(2, -1, -1, -1))  # [2, batch, question, hidden]
        dtype = keys.dtype
        state_query, attended_gate = (
            self.state_query.stacked(dtype),
            self.attended_gate.stacked(dtype),
        )
        gru_input, gru_state = self.gru_input.stacked(dtype), self.gru_state.stacked(dtype)
        input_bias, state_bias = self.gru_input.bias.to(dtype), self.gru_state.bias.to(dtype)
        score = self.score.to(dtype)

        state = keys.new_zeros(2, len(passage), self.hidden)
        states = []
        by_step = (words, self.passage_query(words), self.passage_gate(words))
        for step, (word, query, gate) in enumerate(
            zip(*(x.unbind(1) for x in by_step), strict=True)
        ):
            position = positions[..., step, None]
            query = torch.baddbmm(query, state, state_query)
            scores = additive_scores(query[:, :, None], keys, score)  # [2, batch, 1, question]
            weights = self.attention(masked_softmax(scores, question_mask[:, None]), position)
            attended = (weights[:, :, 0].transpose(0, 1) @ question).transpose(0, 1)
            gate = torch.baddbmm(gate, attended, attended_gate).sigmoid()
            gated = self.gate(gate[:, :, None], position)[:, :, 0] * torch.cat([word, attended], -1)
            state = gru_update(
                torch.baddbmm(input_bias, gated, gru_input),
                torch.baddbmm(state_bias, state, gru_state),
                state,
            )
            states.append(state)
        rightward, leftward = torch.stack(states, dim=2)
        return torch.cat([rightward, reorder(leftward, backwards)], dim=-1)

    @torch.no_grad()
    def _start_by_matching(self) -> None:
        """Start with attention that prefers equal words, and a gate that compares the two.

        sigmoid(d + 2) - sigmoid(d - 2) peaks at d = 0, so a pair of units that see the same
        projection d of (key - query) scores nearness. From random weights, additive attention
        takes many epochs to find this.
        """
        size = self.passage_query.weights[0].shape[1]
        signs = torch.tensor([1.0, -1.0]).repeat(self.hidden)[: self.hidden]
        self.score.copy_(signs)
        self.passage_query.bias.copy_(2 * signs)
        for direction in range(2):
            projection = nn.init.orthogonal_(torch.empty(self.hidden // 2 + 1, size), gain=5)
            paired = projection.repeat_interleave(2, dim=0)[: self.hidden]
            self.question_keys.weights[direction].copy_(paired)
            self.passage_query.weights[direction].copy_(-paired)
            self.attended_gate.weights[direction][:size] += 3 * torch.eye(size)
            self.passage_gate.weights[direction][size:] += 3 * torch.eye(size)


def gru_update(from_input: Tensor, from_state: Tensor, state: Tensor) -> Tensor:
    """A GRU's next state, given its two linear maps: [..., 3 * hidden] each."""
    input_reset, input_keep, input_new = from_input.chunk(3, dim=-1)
    state_reset, state_keep, state_new = from_state.chunk(3, dim=-1)
    reset, keep = (input_reset + state_reset).sigmoid(), (input_keep + state_keep).sigmoid()
    return torch.lerp(torch.addcmul(input_new, reset, state_new).tanh(), state, keep)
