"""How a word of the question and a word of the passage are related: meaning, spelling, slot."""

from difflib import SequenceMatcher
from functools import cache, lru_cache

import numpy as np

from qaviz.analysis.diagnosis.meaning import neighbours
from qaviz.analysis.diagnosis.words import Word
from qaviz.analysis.experiments.case import Words
from qaviz.data.arrays import Array
from qaviz.data.vectors import shipped_vectors

COMMON_WORDS = 10_000
SPELLING_LENGTHS = range(5, 30)
SPELLING_RATIO = 0.8


def likeness(one: Word, other: Word) -> float:
    """The cosine of two words' whitened vectors. A word with none is like no other."""
    return float(_direction(one.text.lower()) @ _direction(other.text.lower()))


def are_spelt_alike(one: Word, other: Word) -> bool:
    first, second = one.text.lower(), other.text.lower()
    return (
        first[0] == second[0]
        and len(first) in SPELLING_LENGTHS
        and len(second) in SPELLING_LENGTHS
        and SequenceMatcher(None, first, second).ratio() >= SPELLING_RATIO
    )


def slot_fit(asked: Word, question: Words, stated: Word, sentence: Words) -> int:
    """From 0 to 4: the neighbours in common. An adjacent content word counts twice."""
    return len(neighbours(question)[asked.start] & neighbours(sentence)[stated.start])


@lru_cache(maxsize=1 << 14)
def _direction(text: str) -> Array:
    vectors = shipped_vectors()
    if not vectors.knows(text):
        return np.zeros(vectors.size, np.float32)
    mean, whitening = _common_spread()
    vector = (vectors.lookup([text])[0] - mean) @ whitening
    direction: Array = vector / np.linalg.norm(vector)
    return direction


@cache
def _common_spread() -> tuple[Array, Array]:
    """Frequent words vary along a few shared directions, which make any two look related."""
    vectors = shipped_vectors()
    common = vectors.lookup(vectors.words[:COMMON_WORDS])
    variances, axes = np.linalg.eigh(np.cov(common.T))
    return common.mean(axis=0), (axes / np.sqrt(variances)).astype(np.float32)
