"""How two words are related: by spelling, as opposites, in the word vectors, or by their slot."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from qaviz.analysis.diagnosis import lexicon
from qaviz.analysis.diagnosis.synonyms import are_synonyms
from qaviz.analysis.diagnosis.words import Kind, Word, content, stem
from qaviz.data.arrays import Array
from qaviz.data.vectors import shipped_vectors

RESPELLING_LENGTHS = range(5, 30)
RESPELLING_RATIO = 0.8
MAX_ENDING = 4
COMMON_WORDS = 2000
# Cosines between centred word vectors.
RELATED = 0.15
CLOSE = 0.35
SYNONYMOUS = 0.7

_OPPOSITE_STEMS = frozenset(
    (stem(one), stem(other)) for left, right in lexicon.OPPOSITES for one in left for other in right
)
# One adjacent content word in common, or two weaker neighbours.
MIN_SLOT_FIT = 2
SURE_SLOT_FIT = 3


class Link(NamedTuple):
    asked: Word
    stated: Word


def is_respelling(one: Word, other: Word) -> bool:
    """A typing slip, or a form that the stemmer misses: "Europe" and "European"."""
    return (
        one.stem[:2] == other.stem[:2]
        and Kind.NUMBER not in (one.kind, other.kind)
        and len(one.text) in RESPELLING_LENGTHS
        and len(other.text) in RESPELLING_LENGTHS
        and _are_spelt_alike(one.stem, other.stem)
        and not are_opposites(one, other)
    )


def are_opposites(one: Word, other: Word) -> bool:
    return _opposes(one.stem, other.stem) or _opposes(other.stem, one.stem)


def likeness(one: Word, other: Word) -> float:
    """The cosine of two words' vectors, which is never low for listed synonyms."""
    cosine = float(_direction(one.text) @ _direction(other.text))
    return max(cosine, SYNONYMOUS) if are_synonyms(one, other) else cosine


def _are_spelt_alike(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    if len(shorter) in RESPELLING_LENGTHS and shorter == longer[: len(shorter)]:
        return len(longer) - len(shorter) <= MAX_ENDING
    return SequenceMatcher(None, one, other).ratio() >= RESPELLING_RATIO


def _opposes(one: str, other: str) -> bool:
    if (one, other) in _OPPOSITE_STEMS:
        return True
    return (
        len(other) > 3 and one.endswith(other) and one[: -len(other)] in lexicon.NEGATING_PREFIXES
    )


@lru_cache(maxsize=1 << 14)
def _direction(text: str) -> Array:
    # An unknown word gets a hashed vector, which is close to no other.
    vector = shipped_vectors().lookup([text])[0] - _common_vector()
    direction: Array = vector / np.linalg.norm(vector)
    return direction


@cache
def _common_vector() -> Array:
    """What frequent words share. Left in, it makes any two of them look related."""
    vectors = shipped_vectors()
    mean: Array = vectors.lookup(vectors.words[:COMMON_WORDS]).mean(axis=0)
    return mean


def slot_fit(asked: Sequence[Word], stated: Sequence[Word]) -> Callable[[tuple[Word, Word]], int]:
    """Scores a pair, one word from each side, by the neighbours that they have in common."""
    asked_around, stated_around = _neighbours(asked), _neighbours(stated)
    return lambda pair: len(asked_around[pair[0]] & stated_around[pair[1]])


def _neighbours(words: Sequence[Word]) -> dict[Word, set[tuple[str, str]]]:
    """The next word and the next content word on each side: an adjacent content word is both."""
    around: dict[Word, set[tuple[str, str]]] = {word: set() for word in words}
    for level, sequence in (("word", words), ("content", content(words))):
        for left, right in pairwise(sequence):
            around[left].add((f"{level} after", right.stem))
            around[right].add((f"{level} before", left.stem))
    return around
