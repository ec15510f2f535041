"""The RNN of R-Net and Match-LSTM: attention at each token depends on the previous state."""

import torch
from torch import Tensor, nn

from qaviz.models import kernels
from qaviz.models.directional import DIRECTIONS, DirectionalCell, InputGate
from qaviz.models.kernels import unbatched
from qaviz.models.layers import MASKED, SequenceDropout, reorder, reversal
from qaviz.models.points import AttentionPoint, has_torch_hooks, is_hooked, is_only_watched
from qaviz.models.scorers import AdditiveScorer


class AttentionRNN(nn.Module):
    """[batch, passage, size] and [batch, question, size] to [batch, passage, 2 * hidden]."""

    def __init__(
        self, scorer: nn.Module, cell: DirectionalCell, dropout: float, gate: InputGate | None
    ) -> None:
        super().__init__()
        self.dropout = SequenceDropout(dropout)
        self.scorer, self.gate, self.cell = scorer, gate, cell
        self.attention = AttentionPoint("context_to_question", "passage", "question", DIRECTIONS)

    def forward(
        self, passage: Tensor, question: Tensor, passage_mask: Tensor, question_mask: Tensor
    ) -> Tensor:
        passage, question = self.dropout(passage), self.dropout(question)
        may_fuse = not has_torch_hooks(self)
        if may_fuse and kernels.run_on(passage.device) and not is_hooked():
            from qaviz.models.fused_attention_rnn import run_attention_rnn

            parts = self.scorer, self.cell, self.gate
            return run_attention_rnn(*parts, passage, question, passage_mask, question_mask)
        is_rnets = self.gate and isinstance(self.scorer, AdditiveScorer) and self.cell.gates == 3
        is_single = all(map(unbatched.suits, (passage, question), (passage_mask, question_mask)))
        if may_fuse and is_rnets and is_single and is_only_watched():
            return unbatched.run_gated_attention(self, passage[0], question[0])
        backwards = reversal(passage_mask)
        forwards = torch.arange(passage.shape[1], device=passage.device).expand_as(backwards)
        positions = torch.stack([forwards, backwards]).split(1, dim=-1)  # [2, batch, 1] a step
        # Time goes before the batch, so that each step reads one block: [2, passage, batch, size]
        words = torch.stack([passage, reorder(passage, backwards)]).transpose(1, 2).contiguous()
        scores, update = self.scorer(words, question), self.cell(words.dtype)
        gate = self.gate(words) if self.gate else None

        zeros = words.new_zeros(2, len(passage), self.cell.hidden)
        state, outputs = (zeros, zeros), []
        # For one text, each operation in the loop costs more to call than to do, so they are few.
        padding, twice = ~question_mask[:, None] * MASKED, question.repeat(2, 1, 1)
        for step, word in enumerate(words.unbind(1)):
            weights = (scores(step, state[0]) + padding).softmax(dim=-1)
            weights = self.attention(weights, positions[step])  # [2, batch, 1, question]
            attended = weights.flatten(0, 1).bmm(twice).view_as(word)
            joined = torch.cat([word, attended], dim=-1)
            state = update(
                joined * gate(step, attended, positions[step]) if gate else joined, state
            )
            outputs.append(state[0])
        rightward, leftward = torch.stack(outputs, dim=2)
        return torch.cat([rightward, reorder(leftward, backwards)], dim=-1)
