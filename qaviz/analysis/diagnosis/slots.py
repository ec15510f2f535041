"""Whether a word of the question and a word of the passage stand in the same slot."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from qaviz.analysis.diagnosis.words import Word, content

# One adjacent content word in common, or two weaker neighbours.
MIN_SLOT_FIT = 2
SURE_SLOT_FIT = 3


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
