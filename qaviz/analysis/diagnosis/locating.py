"""Where a prediction stands, and which gold answer is closest to it."""

import re
from bisect import bisect_left
from itertools import accumulate

from qaviz.analysis.diagnosis.passages import Passage
from qaviz.analysis.diagnosis.questions import Question
from qaviz.analysis.diagnosis.words import LETTER, stems
from qaviz.data.examples import Gold, Span, occurrences
from qaviz.scoring import scored_units, word_f1

NEIGHBOURS = 6
# Without these caps, a long prediction in a repetitive passage takes quadratic time.
MAX_COMPARED_CHARACTERS = 100_000
MAX_LOOSE_WORDS = 100


def locate(
    prediction: str, passage: Passage, question: Question, golds: tuple[Gold, ...]
) -> Span | None:
    """The occurrence at a gold answer, or else the one in the context most like the question."""
    # A gold answer with no offset may have thousands of places.
    places = sorted((gold.span.start, gold.span.end) for gold in golds if gold.span)
    reach = [0, *accumulate((end for _, end in places), max)]

    def at_gold(span: Span) -> bool:
        return reach[bisect_left(places, (span.end,))] > span.start

    def preference(span: Span) -> tuple[bool, bool, int, int]:
        return (
            _is_whole(span, passage),
            at_gold(span),
            question.overlap(passage.sentence_at(span).stems),
            question.overlap(stems(passage.words_in(span, NEIGHBOURS))),
        )

    spans = occurrences(prediction, passage.text) or _loose_occurrences(prediction, passage.text)
    spans.sort(key=at_gold, reverse=True)
    compared = spans[: 1 + MAX_COMPARED_CHARACTERS // len(prediction)]
    return max(compared, key=preference, default=None)


def closest_gold(
    golds: tuple[Gold, ...],
    prediction: str,
    predicted: Span | None,
    passage: Passage,
    question: Question,
) -> Gold:
    """Closest by place, then by words, then by how well its sentence fits the question."""
    units = scored_units(passage.text)
    predicted_words = units(prediction)

    def closeness(gold: Gold) -> tuple[bool, bool, float, int]:
        gold_words = units(gold.text)
        return (
            bool(gold_words),
            overlaps(predicted, gold),
            word_f1(predicted_words, gold_words),
            question.overlap(passage.sentence_at(gold.span).stems) if gold.span else -1,
        )

    return max(dict.fromkeys(golds), key=closeness)


def overlaps(span: Span | None, gold: Gold) -> bool:
    return span is not None and gold.span is not None and span.overlaps(gold.span)


def _is_whole(span: Span, passage: Passage) -> bool:
    words = passage.words_in(span)
    return not words or (span.start <= words[0].start and words[-1].end <= span.end)


def _loose_occurrences(prediction: str, text: str) -> list[Span]:
    # Some models lower-case their answers, or join their tokens with spaces.
    pieces = re.findall(rf"{LETTER}+|\w", prediction)
    if not 0 < len(pieces) <= MAX_LOOSE_WORDS:
        return []
    pattern = f"(?<!{LETTER})" + r"\W*".join(pieces) + f"(?!{LETTER})"
    return [Span(*match.span()) for match in re.finditer(pattern, text, re.IGNORECASE)]
