"""Padded tensors for a set of questions."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from qaviz.data.arrays import Array
from qaviz.data.corpus import Corpus
from qaviz.data.vectors import WordVectors

MAX_WORD_BYTES = 16
ALPHABET = 257  # UTF-8 bytes plus one, so that 0 pads
WORD_FORMS = 3  # as written, in lower case, and its stem
STEM_LETTERS = 5
WORDS_STEP = 3072
CPU = torch.device("cpu")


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
    _: KW_ONLY
    masks: tuple[Tensor, Tensor] | None = None  # scales each token's input, for probes
    repeats: tuple[Array, Array] | None = None  # a row for each passage, and each row's passage

    def tensors(self) -> list[Tensor]:
        return [value for value in vars(self).values() if isinstance(value, Tensor)]

    def embed(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """From features of each word to the passage and the question, [batch, length, size]."""
        return self.masked(embedding(self.passage, words), embedding(self.question, words))

    def encode_passage(self, encoder: nn.Module, passage: Tensor) -> Tensor:
        """`encoder` must not depend on the question, because questions on one passage share it."""
        rows, copies = self.repeats or (slice(None), slice(None))
        encoded: Tensor = encoder(passage[rows], self.passage_mask[rows])
        return encoded[copies]

    def masked(self, passage: Tensor, question: Tensor) -> tuple[Tensor, Tensor]:
        if self.masks is None:
            return passage, question
        return passage * self.masks[0][..., None], question * self.masks[1][..., None]


class Batcher:
    """The word tables stay on `device`, so only word numbers travel there.

    With `few_shapes`, sizes are rounded up, because each shape needs a CUDA graph of its own.
    """

    def __init__(
        self,
        corpus: Corpus,
        vectors: WordVectors,
        device: torch.device = CPU,
        few_shapes: bool = False,
    ) -> None:
        self.corpus, self.device, self._few_shapes = corpus, device, few_shapes
        table = vectors.lookup(corpus.words)
        table[0] = 0
        tables = table, _spell(corpus.words), _number_forms(corpus.words)
        self._tables = [torch.from_numpy(table).to(device) for table in tables]

    def batch(self, questions: Array, windows: Array | None = None) -> Batch:
        """`windows`, [batch, 2], keeps only that range of each passage's tokens."""
        passages = [self.corpus.passages.words_of(p) for p in self.corpus.passage_of[questions]]
        if windows is not None:
            passages = [words[a:b] for words, (a, b) in zip(passages, windows, strict=True)]
        passage, passage_mask = self._pad(passages, 32, slots=1)
        asked = [self.corpus.questions.words_of(question) for question in questions]
        question, question_mask = self._pad(asked, 16)
        numbers = np.zeros(len(self.corpus.words), np.int64)
        numbers[passage] = numbers[question] = 1
        words = np.flatnonzero(numbers)
        numbers[words] = np.arange(len(words))
        passage, question = numbers[passage], numbers[question]
        words = np.pad(words, (0, self._room_for(len(words), WORDS_STEP) - len(words)))
        rows, *by_token = map(self.send, (words, passage, passage_mask, question, question_mask))
        vectors, characters, forms = (table[rows] for table in self._tables)
        return Batch(vectors, characters.long(), forms, *by_token)

    def send(self, array: Array) -> Tensor:
        """To the device, without waiting for the work that is queued there."""
        tensor = torch.from_numpy(np.ascontiguousarray(array))
        if self.device.type == "cuda":
            return tensor.pin_memory().to(self.device, non_blocking=True)
        return tensor.to(self.device)

    def _pad(self, texts: Sequence[Array], step: int, slots: int = 0) -> tuple[Array, Array]:
        lengths = np.array([len(text) + slots for text in texts])
        mask = np.arange(self._room_for(int(lengths.max()), step)) < lengths[:, None]
        padded = np.zeros(mask.shape, np.int64)
        padded[:, slots:][mask[:, slots:]] = np.concatenate(texts)
        return padded, mask

    def _room_for(self, count: int, step: int) -> int:
        """With `few_shapes`, a multiple of `step`, or of up to a quarter of a large count."""
        unit = max(step, 1 << max(0, count.bit_length() - 3)) if self._few_shapes else 1
        return -(-count // unit) * unit


def _spell(words: Sequence[str]) -> Array:
    # The no-answer slot is spelt with a byte that UTF-8 never uses. No token holds a zero byte.
    spellings = np.array([word.encode() or b"\xff" for word in words], f"S{MAX_WORD_BYTES}")
    characters: Array = spellings.view(np.uint8).reshape(len(words), -1).astype(np.int16)
    return characters + (characters > 0)


def _number_forms(words: Sequence[str]) -> Array:
    numbers: dict[str, int] = {}
    forms = ((word, word.lower(), word.lower()[:STEM_LETTERS]) for word in words)
    return np.array([[numbers.setdefault(form, len(numbers)) for form in row] for row in forms])
