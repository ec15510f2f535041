"""Match-LSTM (Wang and Jiang, 2016) and a plain co-attention baseline.

Both follow Zhu, Feng and Charalel, Exploring Deep Learning Models for Machine Comprehension on
SQuAD: one frame of encoder, attention layer and decoder, in which either decoder fits.
"""

import torch
from torch import Tensor, nn

from qaviz.models.attention_rnn import AttentionRNN
from qaviz.models.batch import Batch
from qaviz.models.directional import DirectionalLSTM
from qaviz.models.layers import BiRNN, lowered, masked_softmax
from qaviz.models.pointers import LSTMDecoder, PointerNetwork
from qaviz.models.points import AttentionPoint
from qaviz.models.scorers import AdditiveScorer


class EncodeMatchDecode(nn.Module):
    def __init__(
        self, vector_size: int, hidden: int, dropout: float, matching: nn.Module, decoder: str
    ) -> None:
        super().__init__()
        self.encoder = BiRNN(nn.LSTM, vector_size, hidden, dropout)
        self.matching = matching
        self.decoder = (
            PointerNetwork(nn.LSTMCell(2 * hidden, hidden), hidden, dropout)
            if decoder == "pointer"
            else LSTMDecoder(2 * hidden, hidden, dropout)
        )

    def forward(self, batch: Batch) -> Tensor:
        """Start and end probabilities, [batch, 2, passage]."""
        words = lowered(batch.vectors)
        passage, question = batch.embed(words)
        passage = batch.encode_passage(self.encoder, passage)
        question = self.encoder(question, batch.question_mask)
        matched = self.matching(passage, question, batch.passage_mask, batch.question_mask)
        pointers: Tensor = self.decoder(matched, batch.passage_mask)
        return pointers


def match_lstm(
    vector_size: int, hidden: int, dropout: float, decoder: str = "pointer"
) -> EncodeMatchDecode:
    scorer, cell = AdditiveScorer(2 * hidden, hidden), DirectionalLSTM(4 * hidden, hidden)
    matching = AttentionRNN(scorer, cell, dropout, gate=None)
    return EncodeMatchDecode(vector_size, hidden, dropout, matching, decoder)


def coattention(
    vector_size: int, hidden: int, dropout: float, decoder: str = "lstm"
) -> EncodeMatchDecode:
    return EncodeMatchDecode(vector_size, hidden, dropout, Coattention(2 * hidden), decoder)


class Coattention(nn.Module):
    """A linear mix of each passage word and its dot-product summary of the question."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.mix = nn.Linear(2 * size, size)
        self.attention = AttentionPoint("context_to_question", "passage", "question")

    def forward(
        self, passage: Tensor, question: Tensor, passage_mask: Tensor, question_mask: Tensor
    ) -> Tensor:
        weights = masked_softmax(passage @ question.mT, question_mask[:, None])
        attended = self.attention(weights[None])[0] @ question
        mixed: Tensor = self.mix(torch.cat([attended, passage], dim=-1))
        return mixed
