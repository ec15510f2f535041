"""Examples as flat arrays of word numbers: what models read, in training and after it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from qaviz.data.arrays import Array, pack, unpack
from qaviz.data.examples import Example
from qaviz.data.tokens import tokenise

# Word 0 is the slot before each passage that a model points at to abstain. No token is empty.
NO_ANSWER_WORD = ""


@dataclass(frozen=True, eq=False)
class Texts:
    """Tokenised texts end to end: text `i` is tokens `bounds[i]` to `bounds[i + 1]`."""

    words: Array  # [tokens]
    offsets: Array  # [tokens, 2], characters within the token's own text
    bounds: Array  # [texts + 1]

    @classmethod
    def encode(cls, texts: Iterable[str], numbers: dict[str, int]) -> "Texts":
        """Tokenise `texts`, adding new words to `numbers`."""
        words: list[int] = []
        offsets, bounds = [], [0]
        for text in texts:
            tokens = tokenise(text)
            words += [numbers.setdefault(word, len(numbers)) for word in tokens.words]
            offsets.append(np.array(tokens.offsets, np.int32).reshape(-1, 2))
            bounds.append(len(words))
        return cls(np.array(words, np.int32), np.concatenate(offsets), np.array(bounds, np.int64))

    @classmethod
    def from_spacing(
        cls, words: Array, spaced: Array, bounds: Array, spellings: list[str]
    ) -> "Texts":
        """Texts that exist only as tokens. `spaced` is true where a space comes before one."""
        lengths = np.array([len(spelling) for spelling in spellings])[words]
        ends = np.cumsum(lengths + spaced)
        ends -= np.repeat((ends - lengths)[bounds[:-1]], np.diff(bounds))
        offsets = np.stack([ends - lengths, ends], axis=1).astype(np.int32)
        return cls(words.astype(np.int32), offsets, bounds)

    @property
    def spaced(self) -> Array:
        """[tokens], true where a space comes between a token and the one before."""
        return np.append(False, self.offsets[1:, 0] > self.offsets[:-1, 1])

    def spelt(self, spellings: list[str]) -> list[str]:
        """The texts in their plain form, with single spaces."""
        forms = np.array([[spelling, " " + spelling] for spelling in spellings], object)
        pieces = forms[self.words, self.spaced.astype(int)].tolist()
        return ["".join(pieces[start:end]) for start, end in pairwise(self.bounds.tolist())]

    def words_of(self, text: int) -> Array:
        return self.words[self.bounds[text] : self.bounds[text + 1]]

    def offsets_of(self, text: int) -> Array:
        return self.offsets[self.bounds[text] : self.bounds[text + 1]]


@dataclass(frozen=True, eq=False)
class Corpus:
    """Question `i` is about passage `passage_of[i]`; each passage is stored once."""

    words: list[str]
    passages: Texts
    questions: Texts
    passage_of: Array

    @classmethod
    def encode(cls, examples: Sequence[Example]) -> "Corpus":
        numbers = {NO_ANSWER_WORD: 0}
        distinct: dict[str, int] = {}
        passage_of = [distinct.setdefault(example.passage, len(distinct)) for example in examples]
        passages = Texts.encode(distinct, numbers)
        questions = Texts.encode((example.question for example in examples), numbers)
        return cls(list(numbers), passages, questions, np.array(passage_of, np.int64))

    def __len__(self) -> int:
        return len(self.passage_of)

    @property
    def passage_lengths(self) -> Array:
        """Tokens in each question's passage."""
        lengths: Array = np.diff(self.passages.bounds)[self.passage_of]
        return lengths

    @property
    def question_lengths(self) -> Array:
        return np.diff(self.questions.bounds)

    def to_arrays(self) -> dict[str, Array]:
        arrays = {"words": pack(self.words), "passage_of": self.passage_of}
        for name, texts in (("passages", self.passages), ("questions", self.questions)):
            arrays |= {f"{name}.{field}": array for field, array in vars(texts).items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array]) -> "Corpus":
        passages, questions = (
            Texts(arrays[f"{name}.words"], arrays[f"{name}.offsets"], arrays[f"{name}.bounds"])
            for name in ("passages", "questions")
        )
        return cls(unpack(arrays["words"]), passages, questions, arrays["passage_of"])
