"""BiDAF: Seo, Kembhavi, Farhadi and Hajishirzi, Bidirectional Attention Flow (2017)."""

import torch
from torch import Tensor, nn

from qaviz.models.batch import Batch
from qaviz.models.characters import CharacterCNN
from qaviz.models.layers import BiRNN, Highway, SequenceDropout, StackedBiRNN, masked_softmax
from qaviz.models.points import AttentionPoint, PointerPoint


class BiDAF(nn.Module):
    def __init__(
        self, vector_size: int, hidden: int, dropout: float, characters: bool = True
    ) -> None:
        super().__init__()
        self.characters = CharacterCNN(channels=100, width=5) if characters else None
        word_size = vector_size + (self.characters.size if self.characters else 0)
        self.projection = nn.Linear(word_size, 2 * hidden, bias=False)
        self.highway = nn.Sequential(Highway(2 * hidden), Highway(2 * hidden))
        self.contextual = BiRNN(nn.LSTM, 2 * hidden, hidden, dropout)
        self.attention_flow = AttentionFlow(2 * hidden)
        self.modelling = StackedBiRNN(nn.LSTM, 8 * hidden, hidden, dropout, depth=2)
        self.output = Output(hidden, dropout)
        nn.init.orthogonal_(self.projection.weight)

    def forward(self, batch: Batch) -> Tensor:
        """Start and end probabilities, [batch, 2, passage]."""
        spelling = [self.characters(batch.characters)] if self.characters else []
        words = self.highway(self.projection(torch.cat([batch.vectors, *spelling], dim=-1)))
        passage, question = batch.embed(words)
        passage = batch.encode_passage(self.contextual, passage)
        question = self.contextual(question, batch.question_mask)
        flow = self.attention_flow(passage, question, batch.passage_mask, batch.question_mask)
        modelled = self.modelling(flow, batch.passage_mask)
        pointers: Tensor = self.output(flow, modelled, batch.passage_mask)
        return pointers


class AttentionFlow(nn.Module):
    """[batch, passage, size] and [batch, question, size] to [batch, passage, 4 * size]."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.passage_weight = nn.Parameter(torch.zeros(size))
        self.question_weight = nn.Parameter(torch.zeros(size))
        # At 1, similarity starts as a dot product, so equal words match from the first step.
        self.product_weight = nn.Parameter(torch.ones(size))
        self.context_to_question = AttentionPoint("context_to_question", "passage", "question")
        self.question_to_context = AttentionPoint("question_to_context", ("question",), "passage")

    def forward(
        self, passage: Tensor, question: Tensor, passage_mask: Tensor, question_mask: Tensor
    ) -> Tensor:
        # w . [h; u; h * u] without building it: [batch, passage, question]
        similarity = passage @ (question * self.product_weight + self.passage_weight).mT
        similarity = similarity + (question @ self.question_weight[:, None]).mT
        similarity = similarity.masked_fill(~question_mask[:, None], -torch.inf)

        to_question = masked_softmax(similarity, question_mask[:, None])
        attended_question = self.context_to_question(to_question[None])[0] @ question
        to_context = masked_softmax(similarity.max(dim=-1).values, passage_mask)[:, None]
        attended_passage = self.question_to_context(to_context[None])[0] @ passage
        products = [passage * attended_question, passage * attended_passage]
        return torch.cat([passage, attended_question, *products], dim=-1)


class Output(nn.Module):
    """The start is read from the modelling layer, and the end from one more BiLSTM."""

    def __init__(self, hidden: int, dropout: float) -> None:
        super().__init__()
        self.dropout = SequenceDropout(dropout)
        self.end_rnn = BiRNN(nn.LSTM, 2 * hidden, hidden, dropout)
        self.from_flow = nn.Linear(8 * hidden, 2, bias=False)
        self.start = nn.Linear(2 * hidden, 1, bias=False)
        self.end = nn.Linear(2 * hidden, 1, bias=False)
        self.pointer = PointerPoint()

    def forward(self, flow: Tensor, modelled: Tensor, mask: Tensor) -> Tensor:
        start = self.start(self.dropout(modelled))
        end = self.end(self.dropout(self.end_rnn(modelled, mask)))
        scores = self.from_flow(flow).float() + torch.cat([start, end], dim=-1)
        pointers: Tensor = self.pointer(masked_softmax(scores.mT, mask[:, None])[None])[0]
        return pointers
