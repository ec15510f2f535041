"""Padded tensors for a set of questions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from qaviz.data.arrays import Array
from qaviz.data.corpus import Corpus
from qaviz.data.vectors import WordVectors

MAX_WORD_BYTES = 16
ALPHABET = 257  # UTF-8 bytes plus one, so that 0 pads
WORD_FORMS = 3  # as written, in lower case, and its stem
STEM_LETTERS = 5


@dataclass(frozen=True, eq=False)
class Batch:
    """Each distinct word is embedded once; `passage` and `question` index those words.

    Position 0 of every passage is the no-answer slot.
    """

    vectors: Tensor  # [words, vector size]
    characters: Tensor  # [words, MAX_WORD_BYTES]
    forms: Tensor  # [words, WORD_FORMS], equal where two words share that form
    passage: Tensor  # [batch, passage]
    passage_mask: Tensor  # [batch, passage], true on real tokens
    question: Tensor  # [batch, question]
    question_mask: Tensor  # [batch, question]

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(tensor.to(device) for tensor in vars(self).values()))


class Batcher:
    def __init__(self, corpus: Corpus, vectors: WordVectors) -> None:
        self.corpus, self.vector_size = corpus, vectors.size
        self._vectors = vectors.lookup(corpus.words)
        self._vectors[0] = 0
        self._characters = _spell(corpus.words)
        self._forms = _number_forms(corpus.words)

    def batch(self, questions: Array, windows: Array | None = None) -> Batch:
        """`windows`, [batch, 2], keeps only that range of each passage's tokens."""
        passages = [self.corpus.passages.words_of(p) for p in self.corpus.passage_of[questions]]
        if windows is not None:
            passages = [words[a:b] for words, (a, b) in zip(passages, windows, strict=True)]
        passage, passage_mask = _pad(passages, slots=1)
        question, question_mask = _pad([self.corpus.questions.words_of(q) for q in questions])
        words, numbers = np.unique(np.hstack([passage, question]), return_inverse=True)
        passage, question = np.hsplit(numbers.reshape(len(questions), -1), [passage.shape[1]])
        by_word = (
            self._vectors[words],
            self._characters[words].astype(np.int64),
            self._forms[words],
        )
        by_token = (passage, passage_mask, question, question_mask)
        return Batch(*map(torch.from_numpy, (*by_word, *by_token)))


def _spell(words: Sequence[str]) -> Array:
    characters = np.zeros((len(words), MAX_WORD_BYTES), np.int16)
    for row, word in enumerate(words):
        # The no-answer slot is spelt with a byte that UTF-8 never uses.
        spelling = word.encode()[:MAX_WORD_BYTES] or b"\xff"
        characters[row, : len(spelling)] = [byte + 1 for byte in spelling]
    return characters


def _number_forms(words: Sequence[str]) -> Array:
    numbers: dict[str, int] = {}
    forms = ((word, word.lower(), word.lower()[:STEM_LETTERS]) for word in words)
    return np.array([[numbers.setdefault(form, len(numbers)) for form in row] for row in forms])


def _pad(texts: Sequence[Array], slots: int = 0) -> tuple[Array, Array]:
    lengths = np.array([len(text) + slots for text in texts])
    mask = np.arange(lengths.max()) < lengths[:, None]
    padded = np.zeros(mask.shape, np.int64)
    padded[:, slots:][mask[:, slots:]] = np.concatenate(texts)
    return padded, mask
