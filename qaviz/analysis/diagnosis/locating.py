"""Where a prediction stands, and which gold answer is closest to it."""

import re

from qaviz.analysis.diagnosis.passages import Passage
from qaviz.analysis.diagnosis.questions import Question
from qaviz.analysis.diagnosis.words import stems
from qaviz.data.examples import Gold, Span, occurrences
from qaviz.scoring import scored_words, word_f1

NEIGHBOURS = 6
# Without these caps, a long prediction in a repetitive passage takes quadratic time.
MAX_COMPARED_CHARACTERS = 100_000
MAX_LOOSE_WORDS = 100


def locate(
    prediction: str, passage: Passage, question: Question, golds: tuple[Gold, ...]
) -> Span | None:
    """The occurrence at a gold answer, or else the one in the context most like the question."""

    def at_gold(span: Span) -> bool:
        return any(overlaps(span, gold) for gold in golds)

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
    predicted_words = scored_words(prediction)

    def closeness(gold: Gold) -> tuple[bool, bool, float, int]:
        gold_words = scored_words(gold.text)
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
    pieces = re.findall(r"\w+", prediction)
    if not 0 < len(pieces) <= MAX_LOOSE_WORDS:
        return []
    pattern = r"(?<!\w)" + r"\W*".join(pieces) + r"(?!\w)"
    return [Span(*match.span()) for match in re.finditer(pattern, text, re.IGNORECASE)]
