"""R-Net: Wang, Yang, Wei, Chang and Zhou, Gated Self-Matching Networks (2017)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from qaviz.models.additive import additive_scores, chunked_additive_scores
from qaviz.models.batch import Batch
from qaviz.models.characters import CharacterBiGRU
from qaviz.models.gated_attention import GatedAttentionRNN
from qaviz.models.layers import BiRNN, SequenceDropout, StackedBiRNN, lowered, masked_softmax
from qaviz.models.points import AttentionPoint, GatePoint


class RNet(nn.Module):
    def __init__(self, vector_size: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.characters = CharacterBiGRU(hidden)
        word_size = vector_size + self.characters.size
        self.encoder = StackedBiRNN(nn.GRU, word_size, hidden, dropout, depth=3)
        self.question_matching = GatedAttentionRNN(2 * hidden, hidden, dropout)
        self.self_matching = SelfMatching(2 * hidden, hidden, dropout)
        self.pointer = PointerNetwork(2 * hidden, hidden, dropout)
        _start_transparent(self.encoder)

    def forward(self, batch: Batch) -> Tensor:
        """Start and end probabilities, [batch, 2, passage]."""
        masks = batch.passage_mask, batch.question_mask
        words = lowered(torch.cat([batch.vectors, self.characters(batch.characters)], dim=-1))
        passage = self.encoder(embedding(batch.passage, words), batch.passage_mask)
        question = self.encoder(embedding(batch.question, words), batch.question_mask)
        matched = self.question_matching(passage, question, *masks)
        matched = self.self_matching(matched, batch.passage_mask)
        pointers: Tensor = self.pointer(matched, question, *masks)
        return pointers


class SelfMatching(nn.Module):
    """Each token attends to the whole passage: [batch, passage, size] to [..., 2 * hidden]."""

    def __init__(self, size: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.dropout = SequenceDropout(dropout)
        self.queries = nn.Linear(size, hidden, bias=False)
        self.keys = nn.Linear(size, hidden, bias=False)
        self.score = _score_vector(hidden)
        self.gating = nn.Linear(2 * size, 2 * size)
        self.rnn = BiRNN(nn.GRU, 2 * size, hidden, dropout=0)
        self.attention = AttentionPoint("self_matching", "passage", "passage")
        self.gate = GatePoint("self_matching_gate")

    def forward(self, passage: Tensor, mask: Tensor) -> Tensor:
        passage = self.dropout(passage)
        scores = chunked_additive_scores(self.queries(passage), self.keys(passage), self.score)
        weights = self.attention(masked_softmax(scores, mask[:, None])[None])[0]
        joined = torch.cat([passage, weights @ passage], dim=-1)
        gate = self.gate(self.gating(joined).sigmoid()[None])[0]
        matched: Tensor = self.rnn(gate * joined, mask)
        return matched


class PointerNetwork(nn.Module):
    """Points at the start from the pooled question, reads there, and points at the end."""

    def __init__(self, size: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.dropout = SequenceDropout(dropout)
        self.question_keys = nn.Linear(size, hidden, bias=False)
        self.question_query = nn.Parameter(torch.zeros(1, hidden))
        self.question_score = _score_vector(hidden)
        self.keys = nn.Linear(size, hidden, bias=False)
        self.query = nn.Linear(size, hidden)
        self.score = _score_vector(hidden)
        self.cell = nn.GRUCell(size, size)
        self.pooling = AttentionPoint("question_pooling", ("question",), "question")
        self.pointer = AttentionPoint("pointer", ("start", "end"), "passage")

    def forward(
        self, passage: Tensor, question: Tensor, passage_mask: Tensor, question_mask: Tensor
    ) -> Tensor:
        passage, question = self.dropout(passage), self.dropout(question)
        question_keys = self.question_keys(question)
        scores = additive_scores(self.question_query, question_keys, self.question_score)
        state = self.pooling(masked_softmax(scores, question_mask[:, None])[None])[0] @ question
        keys = self.keys(passage)
        start = self._point(0, state, keys, passage_mask)
        state = self.cell((start @ passage)[:, 0], state[:, 0])[:, None]
        return torch.cat([start, self._point(1, state, keys, passage_mask)], dim=1)

    def _point(self, row: int, state: Tensor, keys: Tensor, mask: Tensor) -> Tensor:
        """[batch, 1, passage]"""
        scores = additive_scores(self.query(state), keys, self.score)
        position = torch.full((1, len(keys), 1), row, device=keys.device)
        weights: Tensor = self.pointer(masked_softmax(scores, mask[:, None])[None], position)[0]
        return weights


def _score_vector(hidden: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(hidden) * 4 / hidden**0.5)


@torch.no_grad()
def _start_transparent(encoder: StackedBiRNN) -> None:
    """Start each GRU by passing its word on, so that words can be matched three layers up."""
    for depth, layer in enumerate(encoder.layers):
        for direction, gru in enumerate((layer.rightward, layer.leftward)):
            hidden = gru.hidden_size
            gru.bias_ih_l0[hidden : 2 * hidden] = -2  # Keep little of the previous state.
            new = gru.weight_ih_l0[2 * hidden :]
            if depth == 0:
                nn.init.orthogonal_(new, gain=0.7)
            else:
                new.mul_(0.3)[:, direction * hidden : (direction + 1) * hidden] += 1.2 * torch.eye(
                    hidden
                )
