"""How two different words are related: in the word vectors, by spelling, slot or as opposites."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from qaviz.analysis.diagnosis import lexicon
from qaviz.analysis.diagnosis.words import Kind, Word, content, stem
from qaviz.data.arrays import Array
from qaviz.data.examples import Edit
from qaviz.data.vectors import shipped_vectors

COMMON_WORDS = 2000
MAX_CANDIDATES = 100
RESPELLING_LENGTHS = range(5, 30)
RESPELLING_RATIO = 0.8
# Below the first cosine, an added prefix or ending is chance: "signed" and "designed". Other
# changes must keep the second, as "colour" and "color" do, and "Austria" and "Australia" do not.
MIN_AFFIXED_COSINE = 0.3
MIN_RESPELT_COSINE = 0.8
# What each sign adds to a pair's cosine, to make the strength of their link.
SLOT_WEIGHT = 0.12
KIND_WEIGHT = 0.15
OPPOSITE_WEIGHT = 0.5


class Link(NamedTuple):
    """A word of the question, and the word that may stand for it in a sentence."""

    asked: Word
    stated: Word
    cosine: float
    slot: int  # how many of four neighbours they have in common
    is_opposite: bool
    strength: float


def substitute(asked: Word, stated: Word) -> Edit:
    """The passage's word in place of the question's."""
    is_lower = stated.kind is Kind.PLAIN and asked.text.islower()
    return Edit(asked.span, stated.text.lower() if is_lower else stated.text)


def link_words(
    asked: Sequence[Word],
    question: Sequence[Word],
    stated: Sequence[Word],
    sentence: Sequence[Word],
) -> list[Link]:
    """For each of `asked`, its strongest link to one of `stated`."""
    stated = stated[:MAX_CANDIDATES]
    if not (asked and stated):
        return []
    asked_around, stated_around = neighbours(question), neighbours(sentence)
    links = []
    for word, row in zip(asked, cosines(asked, stated).tolist(), strict=True):
        around, listed, pairs = asked_around[word.start], opposites(word), []
        for other, cosine in zip(stated, row, strict=True):
            slot = len(around & stated_around[other.start])
            opposed = other.stem in listed or (cosine > MIN_AFFIXED_COSINE and _negate(word, other))
            signs = SLOT_WEIGHT * slot + KIND_WEIGHT * (word.kind is other.kind)
            pairs.append((other, cosine, slot, opposed, cosine + signs + OPPOSITE_WEIGHT * opposed))
        links.append(Link(word, *max(pairs, key=lambda pair: pair[-1])))
    return links


def cosines(asked: Sequence[Word], stated: Sequence[Word]) -> Array:
    vectors = directions([word.text for word in (*asked, *stated)])
    matrix: Array = vectors[: len(asked)] @ vectors[len(asked) :].T
    return matrix


def directions(texts: Sequence[str]) -> Array:
    """[words, size], each of length 1. An unknown word's is close to no other."""
    vectors = shipped_vectors().lookup(texts) - _common_vector()
    unit: Array = vectors / np.sqrt(np.vecdot(vectors, vectors))[:, None]
    return unit


def opposites(word: Word) -> set[str]:
    """The stems of its listed opposites."""
    return _opposite_stems().get(word.stem, set())


def is_respelling(one: Word, other: Word) -> bool:
    """A typing slip, or a form that the stemmer misses: "Europe" and "European"."""
    return (
        one.stem[:2] == other.stem[:2]
        and Kind.NUMBER not in (one.kind, other.kind)
        and _are_spelt_alike(one.text.lower(), other.text.lower())
    )


@lru_cache(maxsize=1 << 12)
def _are_spelt_alike(one: str, other: str) -> bool:
    if len(one) not in RESPELLING_LENGTHS or len(other) not in RESPELLING_LENGTHS:
        return False
    shorter, longer = sorted((stem(one), stem(other)), key=len)
    is_affixed = len(shorter) in RESPELLING_LENGTHS and longer.startswith(shorter)
    if not is_affixed:
        letters = SequenceMatcher(None, shorter, longer)
        if letters.quick_ratio() < RESPELLING_RATIO or letters.ratio() < RESPELLING_RATIO:
            return False
    is_slip = not all(map(shipped_vectors().knows, (one, other)))
    needed = MIN_AFFIXED_COSINE if is_affixed else MIN_RESPELT_COSINE
    return is_slip or bool(np.dot(*directions([one, other])) > needed)


def _negate(one: Word, other: Word) -> bool:
    shorter, longer = sorted((one.stem, other.stem), key=len)
    return longer.endswith(shorter) and longer.removesuffix(shorter) in lexicon.NEGATING_PREFIXES


def neighbours(words: Sequence[Word]) -> dict[int, set[tuple[int, str]]]:
    """By offset, the next word and the next content word on each side. One word may be both."""
    around = defaultdict(set)
    for level, sequence in (1, words), (2, content(words)):
        for left, right in pairwise(sequence):
            around[left.start].add((level, right.stem))
            around[right.start].add((-level, left.stem))
    return around


@cache
def _opposite_stems() -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for sides in lexicon.OPPOSITES:
        for one, other in sides, sides[::-1]:
            for word in one:
                found.setdefault(stem(word), set()).update(map(stem, other))
    return found


@cache
def _common_vector() -> Array:
    """What frequent words share. Left in, it makes any two of them look related."""
    vectors = shipped_vectors()
    mean: Array = vectors.lookup(vectors.words[:COMMON_WORDS]).mean(axis=0)
    return mean
