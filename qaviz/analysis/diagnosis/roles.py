"""Two phrases that have changed places between a sentence and the question that copies it."""

from collections.abc import Sequence
from typing import NamedTuple

from qaviz.analysis.diagnosis.words import Word, content
from qaviz.data.examples import Span


class Phrase(NamedTuple):
    """Words that the question and the sentence both have in a row, and where each has them."""

    asked: Span
    stated: Span


def swapped_phrases(
    shared: Sequence[Word], sentence: Sequence[Word]
) -> tuple[Phrase, Phrase] | None:
    """The two phrases whose exchange puts the question in the sentence's order."""
    phrases = _phrases(shared, sentence)
    in_order = sorted(phrases, key=lambda phrase: phrase.stated.start)
    moved = [index for index, phrase in enumerate(phrases) if phrase != in_order[index]]
    # Asking a question often moves a phrase past its neighbour. An exchange needs a pivot.
    if len(moved) == 2 and moved[1] - moved[0] > 1:
        return phrases[moved[0]], phrases[moved[1]]
    return None


def _phrases(shared: Sequence[Word], sentence: Sequence[Word]) -> list[Phrase]:
    first_use = {word.stem: word for word in reversed(content(sentence))}
    phrases: list[Phrase] = []
    for word in shared:
        if (stated := first_use.pop(word.stem, None)) is None:
            continue
        phrase = Phrase(word.span, stated.span)
        if phrases and all(map(_adjoins, phrases[-1], phrase)):
            last = phrases.pop()
            phrase = Phrase(Span(last.asked.start, word.end), Span(last.stated.start, stated.end))
        phrases.append(phrase)
    return phrases


def _adjoins(left: Span, right: Span) -> bool:
    return right.start == left.end + 1
