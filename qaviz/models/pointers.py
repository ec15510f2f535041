"""Decoders: from the matched passage to start and end probabilities, [batch, 2, passage]."""

import torch
from torch import Tensor, nn

from qaviz.models import kernels
from qaviz.models.additive import additive_scores, score_vector
from qaviz.models.layers import SequenceDropout, masked_softmax
from qaviz.models.points import AttentionPoint, PointerPoint, has_torch_hooks


class QuestionPooling(nn.Module):
    """[batch, question, size] to [batch, size], by attention from a learned query."""

    def __init__(self, size: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.dropout = SequenceDropout(dropout)
        self.keys = nn.Linear(size, hidden, bias=False)
        self.query = nn.Parameter(torch.zeros(1, hidden))
        self.score = score_vector(hidden)
        self.point = AttentionPoint("question_pooling", ("question",), "question")

    def forward(self, question: Tensor, mask: Tensor) -> Tensor:
        question = self.dropout(question)
        scores = additive_scores(self.query, self.keys(question), self.score)
        weights: Tensor = self.point(masked_softmax(scores, mask[:, None])[None])[0]
        pooled: Tensor = weights @ question
        return pooled[:, 0]


class PointerNetwork(nn.Module):
    """Points at the start, reads the passage there, and points at the end."""

    def __init__(self, cell: nn.GRUCell | nn.LSTMCell, hidden: int, dropout: float) -> None:
        super().__init__()
        self.dropout = SequenceDropout(dropout)
        self.keys = nn.Linear(cell.input_size, hidden, bias=False)
        self.query = nn.Linear(cell.hidden_size, hidden)
        self.score = score_vector(hidden)
        self.cell = cell
        self.pointer = PointerPoint()

    def forward(self, passage: Tensor, mask: Tensor, state: Tensor | None = None) -> Tensor:
        passage = self.dropout(passage)
        if state is None:
            state = passage.new_zeros(len(passage), self.cell.hidden_size)
        keys = self.keys(passage)
        start = self._point(0, state, keys, mask)
        read = (start @ passage)[:, 0]
        if isinstance(self.cell, nn.LSTMCell):
            after_start = self.cell(read, (state, torch.zeros_like(state)))[0]
        else:
            after_start = self.cell(read, state)
        return torch.cat([start, self._point(1, after_start, keys, mask)], dim=1)

    def _point(self, row: int, state: Tensor, keys: Tensor, mask: Tensor) -> Tensor:
        """[batch, 1, passage]"""
        scores = additive_scores(self.query(state)[:, None], keys, self.score)
        position = torch.full((1, len(keys), 1), row, device=keys.device)
        weights: Tensor = self.pointer(masked_softmax(scores, mask[:, None])[None], position)[0]
        return weights


class LSTMDecoder(nn.Module):
    """The start is read from the passage as it is, and the end from an LSTM over it."""

    def __init__(self, size: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.dropout = SequenceDropout(dropout)
        self.rnn = nn.LSTM(size, hidden, batch_first=True)
        self.start = nn.Linear(size, 1, bias=False)
        self.end = nn.Linear(hidden, 1, bias=False)
        self.pointer = PointerPoint()

    def forward(self, passage: Tensor, mask: Tensor) -> Tensor:
        passage = self.dropout(passage)
        if kernels.run_on(passage.device) and not has_torch_hooks(self):
            from qaviz.models.kernels.rnn import run_rnn

            read = run_rnn([self.rnn], passage, mask)
        else:
            read, _ = self.rnn(passage)
        scores = torch.cat([self.start(passage), self.end(self.dropout(read))], dim=-1)
        pointers: Tensor = self.pointer(masked_softmax(scores.mT, mask[:, None])[None])[0]
        return pointers
