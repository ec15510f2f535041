"""A question's words, and which of them a sentence repeats."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import dropwhile, takewhile

from qaviz.analysis.diagnosis import lexicon
from qaviz.analysis.diagnosis.meaning import is_respelling
from qaviz.analysis.diagnosis.passages import Sentence
from qaviz.analysis.diagnosis.words import Kind, Word, content, split_words, stem, stems
from qaviz.data.examples import Span

# Question words are compared with passage words in pairs; the cap keeps that linear.
MAX_WORDS = 80
MAX_TYPE_WORDS = 2

_FRAMING_STEMS = frozenset(map(stem, lexicon.FRAMING_WORDS))
# How a question says a review's "I" and "it".
_STAND_IN = re.compile(
    r"\b(?:the|this) (author|writer|poster|customer|user|review|product|item)\b(?! of\b)"
)


@dataclass(frozen=True, slots=True)
class Match:
    """The question's key words that `sentence` has and lacks, and the sentence's other words."""

    sentence: Sentence
    shared: list[Word]
    missing: list[Word]
    spare: list[Word]

    @property
    def coverage(self) -> float:
        return len(self.shared) / max(1, len(self.shared) + len(self.missing))

    @property
    def shared_count(self) -> str:
        total = len(self.shared) + len(self.missing)
        return f"{len(self.shared)} of the question's {total} key word{'s' * (total != 1)}"


class Question:
    def __init__(self, text: str) -> None:
        self.text = text
        self.words = split_words(text, Span(0, len(text)))[:MAX_WORDS]
        self.stems = stems(self.words)
        stand_ins = {found.start(1) for found in _STAND_IN.finditer(text)}
        self.key_words = [
            word
            for word in content(self.words)
            if word.kind is not Kind.PLAIN
            or not (word.stem in _FRAMING_STEMS or word.start in stand_ins)
        ]
        self.answer_type = _answer_type(self.words)
        self._key_stems = stems(self.key_words)

    @property
    def is_plain(self) -> bool:
        """It was read whole, has key words, and asks in English."""
        function_words = [word for word in self.words if word.kind is Kind.FUNCTION]
        asks = len(function_words) > 1 or not self.stems.isdisjoint(lexicon.QUESTION_WORDS)
        return len(self.words) < MAX_WORDS and bool(self.key_words) and asks

    def overlap(self, word_stems: frozenset[str]) -> int:
        """How many key words are among `word_stems`."""
        return len(self._key_stems & word_stems)

    def echoes(self, words: Iterable[Word]) -> list[Word]:
        """Those of `words` that repeat a key word."""
        return [word for word in words if word.stem in self._key_stems]

    def match(self, sentence: Sentence) -> Match:
        spare = [word for word in content(sentence.words) if word.stem not in self.stems]
        shared, missing = [], []
        for word in self.key_words:
            if word.stem in sentence.stems:
                shared.append(word)
            elif respelt := next((other for other in spare if is_respelling(word, other)), None):
                shared.append(word)
                spare.remove(respelt)
            else:
                missing.append(word)
        return Match(sentence, shared, missing, spare)


def _answer_type(words: Sequence[Word]) -> list[Word]:
    """The words that say what kind of thing is wanted: "copper works" in "Which copper works"."""
    rest = list(dropwhile(lambda word: word.stem not in ("what", "which"), words))[1:]
    if len(rest) > 1 and rest[0].stem in _FRAMING_STEMS and rest[1].stem == "of":
        rest = rest[2:]
    phrase = takewhile(lambda word: word.kind is not Kind.FUNCTION, rest[:MAX_TYPE_WORDS])
    return list(takewhile(lambda word: not word.text.endswith("ed"), phrase))


@lru_cache(maxsize=64)
def read_question(text: str) -> Question:
    return Question(text)
