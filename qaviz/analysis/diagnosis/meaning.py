"""How two different words are related: by spelling, as opposites, or in the word vectors."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from qaviz.analysis.diagnosis import lexicon
from qaviz.analysis.diagnosis.words import Kind, Word, stem
from qaviz.data.arrays import Array
from qaviz.data.vectors import WordVectors
from qaviz.locations import SHIPPED_VECTORS

RESPELLING_LENGTHS = range(5, 30)
RESPELLING_RATIO = 0.8

_OPPOSITE_STEMS = frozenset(
    (stem(one), stem(other))
    for left, right in lexicon.OPPOSITES
    for one in left
    for other in right
)


class Link(NamedTuple):
    asked: Word
    stated: Word
    similarity: float


def is_respelling(one: Word, other: Word) -> bool:
    """A typing slip, or a form that the stemmer misses: "Europe" and "European"."""
    return (
        one.stem[:2] == other.stem[:2]
        and Kind.NUMBER not in (one.kind, other.kind)
        and len(one.text) in RESPELLING_LENGTHS
        and len(other.text) in RESPELLING_LENGTHS
        and SequenceMatcher(None, one.stem, other.stem).ratio() >= RESPELLING_RATIO
        and not are_opposites(one, other)
    )


def are_opposites(one: Word, other: Word) -> bool:
    return _opposes(one.stem, other.stem) or _opposes(other.stem, one.stem)


def closest_link(asked: Sequence[Word], stated: Sequence[Word]) -> Link | None:
    """The pair, one word from each side, whose vectors are most alike."""
    if not asked or not stated:
        return None
    cosines = _directions(asked) @ _directions(stated).T
    row, column = divmod(int(cosines.argmax()), len(stated))
    return Link(asked[row], stated[column], float(cosines[row, column]))


def _opposes(one: str, other: str) -> bool:
    if (one, other) in _OPPOSITE_STEMS:
        return True
    return len(other) > 3 and one.endswith(other) and one[: -len(other)] in lexicon.NEGATING_PREFIXES


def _directions(words: Sequence[Word]) -> Array:
    return np.array([_direction(word.text) for word in words])


@lru_cache(maxsize=1 << 14)
def _direction(text: str) -> Array:
    # An unknown word's hashed vector is nearly orthogonal to all others, so it links to nothing.
    vector = _vectors().lookup([text])[0]
    direction: Array = vector / np.linalg.norm(vector)
    return direction


@cache
def _vectors() -> WordVectors:
    return WordVectors.load(SHIPPED_VECTORS)
