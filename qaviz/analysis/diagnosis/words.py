"""Words with their offsets, stems and kinds."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache, partial
from typing import NamedTuple

from Stemmer import Stemmer

from qaviz.analysis.diagnosis import lexicon
from qaviz.data.examples import Span
from qaviz.data.tokens import UNSPACED

# Where a script puts no space between words, each character stands for one.
LETTER = rf"[^\W{UNSPACED}]"
_WORD = re.compile(rf"\d+(?:[.,]\d+)+|{LETTER}+(?:['’]t\b)?|\w")
NEGATION_REACH = 4
_ADVERB = re.compile(r".{5,}ly")


class Kind(Enum):
    FUNCTION = auto()
    NEGATION = auto()
    NUMBER = auto()
    NAME = auto()
    PLAIN = auto()


_TOPICLESS = Kind.FUNCTION, Kind.NEGATION


class Word(NamedTuple):
    text: str
    start: int
    end: int
    stem: str
    kind: Kind

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


# As `Word(...)`, without a call in Python for each word of each passage.
_word: Callable[[tuple[object, ...]], Word] = partial(tuple.__new__, Word)


def split_words(text: str, sentence: Span) -> tuple[Word, ...]:
    """The words of one sentence of `text`."""
    words = [
        _word((match[0], *match.span(), *_stem_and_kind(match[0])))
        for match in _WORD.finditer(text, sentence.start, sentence.end)
    ]
    # A capital proves nothing at the start of a sentence.
    if words and words[0].kind is Kind.NAME and words[0].text.istitle():
        opens_a_name = len(words) > 1 and words[1].kind is Kind.NAME
        words[0] = words[0] if opens_a_name else words[0]._replace(kind=Kind.PLAIN)
    return tuple(words)


def content(words: Iterable[Word]) -> list[Word]:
    """The words that carry a topic."""
    return [word for word in words if word.kind not in _TOPICLESS]


def ordinary(words: Iterable[Word]) -> list[Word]:
    """The words that can be reworded to effect: no names, numbers or adverbs."""
    return [word for word in words if word.kind is Kind.PLAIN and not _ADVERB.fullmatch(word.text)]


def negations(words: Sequence[Word]) -> Iterator[tuple[Word, list[Word]]]:
    """Each negation, with the content words that it governs."""
    for index, word in enumerate(words):
        if word.kind is Kind.NEGATION:
            following = words[index + 1 : index + 1 + NEGATION_REACH]
            if not following or following[0].stem != "only":
                yield word, content(following)[:2]


def stems(words: Iterable[Word]) -> frozenset[str]:
    return frozenset([word.stem for word in words])


@lru_cache(maxsize=1 << 16)
def stem(text: str) -> str:
    """A key that the forms of a word share: "settle", "settles" and "settled"."""
    letters = text.lower()
    if not letters.isascii():
        decomposed = unicodedata.normalize("NFKD", letters)
        letters = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    letters = lexicon.NUMBER_WORDS.get(letters, letters)
    if letters[:1].isdigit():
        return letters.replace(",", "")
    # A stemmer holds the word that it is working on, so threads cannot share one.
    stemmer = Stemmer("english", maxCacheSize=0)
    return str(stemmer.stemWord(lexicon.BASE_FORMS.get(letters, letters)))


@lru_cache(maxsize=1 << 16)
def _stem_and_kind(text: str) -> tuple[str, Kind]:
    kind = _kind(text)
    return text.lower() if kind is Kind.FUNCTION else stem(text.lower()), kind


def _kind(text: str) -> Kind:
    lower = text.lower()
    if text[0].isdigit() or lower in lexicon.NUMBER_WORDS or text in lexicon.CALENDAR_WORDS:
        return Kind.NUMBER
    if lower in lexicon.NEGATIONS or lower.endswith(("n't", "n’t")):
        return Kind.NEGATION
    is_acronym = len(text) > 1 and text.isupper()
    if lower in lexicon.FUNCTION_WORDS and not is_acronym:
        return Kind.FUNCTION
    return Kind.NAME if text[0].isupper() else Kind.PLAIN
