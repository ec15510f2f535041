"""R-Net: Wang, Yang, Wei, Chang and Zhou, Gated Self-Matching Networks (2017)."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from qaviz.models.additive import chunked_additive_scores, score_vector
from qaviz.models.attention_rnn import AttentionRNN
from qaviz.models.batch import Batch
from qaviz.models.characters import CharacterBiGRU
from qaviz.models.directional import DirectionalGRU, InputGate
from qaviz.models.layers import BiRNN, SequenceDropout, StackedBiRNN, lowered, masked_softmax
from qaviz.models.pointers import PointerNetwork, QuestionPooling
from qaviz.models.points import AttentionPoint, GatePoint
from qaviz.models.scorers import AdditiveScorer


class RNet(nn.Module):
    def __init__(
        self,
        vector_size: int,
        hidden: int,
        dropout: float,
        scorer: Callable[[int, int], nn.Module] = AdditiveScorer,
    ) -> None:
        super().__init__()
        size = 2 * hidden
        self.characters = CharacterBiGRU(hidden)
        word_size = vector_size + self.characters.size
        self.encoder = StackedBiRNN(nn.GRU, word_size, hidden, dropout, depth=3)
        self.question_matching = AttentionRNN(
            scorer(size, hidden), DirectionalGRU(2 * size, hidden), dropout, InputGate(size)
        )
        self.self_matching = SelfMatching(size, hidden, dropout)
        self.pooling = QuestionPooling(size, hidden, dropout)
        self.pointer = PointerNetwork(nn.GRUCell(size, size), hidden, dropout)
        _start_transparent(self.encoder)

    def forward(self, batch: Batch) -> Tensor:
        """Start and end probabilities, [batch, 2, passage]."""
        words = lowered(torch.cat([batch.vectors, self.characters(batch.characters)], dim=-1))
        passage, question = batch.embed(words)
        passage = batch.encode_passage(self.encoder, passage)
        question = self.encoder(question, batch.question_mask)
        matched = self.question_matching(passage, question, batch.passage_mask, batch.question_mask)
        matched = self.self_matching(matched, batch.passage_mask)
        pooled = self.pooling(question, batch.question_mask)
        pointers: Tensor = self.pointer(matched, batch.passage_mask, pooled)
        return pointers


class SelfMatching(nn.Module):
    """Each token attends to the whole passage: [batch, passage, size] to [..., 2 * hidden]."""

    def __init__(self, size: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.dropout = SequenceDropout(dropout)
        self.queries = nn.Linear(size, hidden, bias=False)
        self.keys = nn.Linear(size, hidden, bias=False)
        self.score = score_vector(hidden)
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


@torch.no_grad()
def _start_transparent(encoder: StackedBiRNN) -> None:
    """Start each GRU by passing its word on, so that words can be matched three layers up."""
    grus = [module for module in encoder.modules() if isinstance(module, nn.GRU)]
    for index, gru in enumerate(grus):
        (depth, direction), hidden = divmod(index, 2), gru.hidden_size
        gru.get_parameter("bias_ih_l0")[hidden : 2 * hidden] = -2  # Keep little of the past.
        new = gru.get_parameter("weight_ih_l0")[2 * hidden :]
        if depth == 0:
            nn.init.orthogonal_(new, gain=0.7)
        else:
            new.mul_(0.3).chunk(2, dim=1)[direction].add_(1.2 * torch.eye(hidden))
