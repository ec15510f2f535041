"""The R-Net report's future work: BiDAF's attention flow, then R-Net's gated self-matching."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, linear, normalize

from qaviz.models.batch import WORD_FORMS, Batch
from qaviz.models.bidaf import AttentionFlow
from qaviz.models.characters import CharacterCNN
from qaviz.models.layers import BiRNN, Highway, SequenceDropout, lowered, masked_softmax
from qaviz.models.pointers import QuestionPooling
from qaviz.models.points import AttentionPoint, GatePoint, PointerPoint


class Hybrid(nn.Module):
    def __init__(
        self, vector_size: int, hidden: int, dropout: float, rereads: bool = False
    ) -> None:
        super().__init__()
        size = 2 * hidden
        self.embedder = MatchingEmbedder(vector_size, size)
        self.encoder = ResidualBiLSTM(hidden, dropout)
        self.attention_flow = AttentionFlow(size)
        self.fusion = nn.Sequential(nn.Linear(4 * size, size), nn.LayerNorm(size))
        self.modelling = ResidualBiLSTM(hidden, dropout)
        self.rereading = Rereading(hidden, dropout) if rereads else None
        self.self_matching = GatedSelfMatching(size, dropout)
        self.start_rnn = ResidualBiLSTM(hidden, dropout)
        self.end_rnn = ResidualBiLSTM(hidden, dropout)
        self.pooling = QuestionPooling(size, hidden, dropout)
        self.output = VerifiedPointers(size, dropout)

    def forward(self, batch: Batch) -> Tensor:
        """Start and end probabilities, [batch, 2, passage]."""
        mask = batch.passage_mask
        passage, question = self.embedder(batch)
        passage, question = self.encoder(passage, mask), self.encoder(question, batch.question_mask)
        # Halved, because layer norm leaves dot products too large for a soft start.
        flow = self.attention_flow(passage / 2, question / 2, mask, batch.question_mask)
        passage = self.modelling(lowered(self.fusion(flow)), mask)
        if self.rereading:
            passage, question = self.rereading(passage, question, mask, batch.question_mask)
        starts = self.start_rnn(self.self_matching(passage, mask), mask)
        ends = self.end_rnn(starts, mask)
        pooled = self.pooling(question, batch.question_mask)
        pointers: Tensor = self.output(starts, ends, pooled, mask)
        return pointers


class MatchingEmbedder(nn.Module):
    """Words and their spelling, plus whether the other text has each word or one like it."""

    def __init__(self, vector_size: int, size: int) -> None:
        super().__init__()
        self.characters = CharacterCNN()
        self.projection = nn.Linear(vector_size + self.characters.size, size, bias=False)
        self.highway = Highway(size)
        self.match_embedding = nn.Linear(WORD_FORMS + 1, size)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The passage and the question, [batch, length, size] each."""
        words = torch.cat([batch.vectors, self.characters(batch.characters)], dim=-1)
        words = self.highway(self.projection(words))
        passage, question = match_features(batch)
        return batch.masked(
            embedding(batch.passage, words) + self.match_embedding(passage),
            embedding(batch.question, words) + self.match_embedding(question),
        )


def match_features(batch: Batch) -> tuple[Tensor, Tensor]:
    """For each token: is each of its forms in the other text, and its best cosine there."""
    same = batch.forms[batch.passage][:, :, None] == batch.forms[batch.question][:, None]
    directions = normalize(batch.vectors, dim=-1)
    cosines = embedding(batch.passage, directions) @ embedding(batch.question, directions).mT
    real = batch.passage_mask[:, :, None] & batch.question_mask[:, None]
    pairs = torch.cat([same, cosines.relu()[..., None]], dim=-1) * real[..., None]
    return pairs.amax(dim=2), pairs.amax(dim=1)


class ResidualBiLSTM(nn.Module):
    def __init__(self, hidden: int, dropout: float) -> None:
        super().__init__()
        self.rnn = BiRNN(nn.LSTM, 2 * hidden, hidden, dropout)
        self.norm = nn.LayerNorm(2 * hidden)

    def forward(self, sequence: Tensor, mask: Tensor) -> Tensor:
        # An LSTM's output is small beside a normalised input; scaled up, it counts from the start.
        return lowered(self.norm(sequence.add(self.rnn(sequence, mask), alpha=3)))


class GatedAttention(nn.Module):
    """Each token attends to a text, and a gate mixes in what it finds."""

    def __init__(
        self, size: int, dropout: float, attention: AttentionPoint, gate: GatePoint | None = None
    ) -> None:
        super().__init__()
        self.dropout = SequenceDropout(dropout)
        self.queries_and_keys = nn.Linear(size, size, bias=False)
        self.update_and_gate = nn.Linear(2 * size, 2 * size)
        self.attention, self.gate = attention, gate or nn.Identity()

    def attend(self, text: Tensor, other: Tensor, allowed: Tensor) -> Tensor:
        """`allowed` is [batch, text, other], or broadcasts to it."""
        dropped = self.dropout(text)
        other = dropped if other is text else self.dropout(other)
        queries, keys = map(linear, (dropped, other), self.queries_and_keys.weight.chunk(2))
        weights = masked_softmax(queries / keys.shape[-1] ** 0.5 @ keys.mT, allowed)
        attended = self.attention(weights[None])[0] @ other
        update, gate = self.update_and_gate(torch.cat([dropped, attended], dim=-1)).chunk(2, dim=-1)
        opening: Tensor = self.gate(gate.sigmoid()[None])[0]
        return torch.addcmul(text, opening, update.tanh())


class GatedSelfMatching(GatedAttention):
    def __init__(self, size: int, dropout: float) -> None:
        attention = AttentionPoint("self_matching", "passage", "passage")
        super().__init__(size, dropout, attention, GatePoint("self_matching_gate"))

    def forward(self, passage: Tensor, mask: Tensor) -> Tensor:
        itself = torch.eye(mask.shape[1], dtype=torch.bool, device=mask.device)
        return self.attend(passage, passage, mask[:, None] & ~itself)


class Rereading(nn.Module):
    """Each question word looks for its support in the passage, which then hears how it went."""

    def __init__(self, hidden: int, dropout: float) -> None:
        super().__init__()
        checking = AttentionPoint("question_support", "question", "passage")
        again = AttentionPoint("rereading", "passage", "question")
        self.checking = GatedAttention(2 * hidden, dropout, checking)
        self.question_rnn = ResidualBiLSTM(hidden, dropout)
        self.again = GatedAttention(2 * hidden, dropout, again)

    def forward(
        self, passage: Tensor, question: Tensor, passage_mask: Tensor, question_mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        checked = self.checking.attend(question, passage, passage_mask[:, None])
        question = self.question_rnn(checked, question_mask)
        return self.again.attend(passage, question, question_mask[:, None]), question


class VerifiedPointers(nn.Module):
    """Bilinear pointers against the pooled question; a small network scores the no-answer slot."""

    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.dropout = SequenceDropout(dropout)
        self.queries = nn.Linear(size, 2 * size)
        self.verifier = nn.Sequential(nn.Linear(3 * size, size), nn.GELU(), nn.Linear(size, 1))
        self.pointer = PointerPoint()

    def forward(self, starts: Tensor, ends: Tensor, question: Tensor, mask: Tensor) -> Tensor:
        passage = torch.stack([self.dropout(starts), self.dropout(ends)], dim=1)
        queries = self.queries(question).unflatten(1, (2, 1, -1)) / question.shape[-1] ** 0.5
        scores = (queries @ passage.mT)[:, :, 0].float()  # [batch, 2, passage]
        read = masked_softmax(scores[..., 1:], mask[:, None, 1:])[:, :, None] @ passage[:, :, 1:]
        no_answer = self.verifier(torch.cat([read.flatten(1), question], dim=-1))
        scores = torch.cat([scores[..., :1] + no_answer[:, None], scores[..., 1:]], dim=-1)
        pointers: Tensor = self.pointer(masked_softmax(scores, mask[:, None])[None])[0]
        return pointers
