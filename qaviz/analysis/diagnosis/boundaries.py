"""Rules for a prediction that overlaps a gold answer."""

from qaviz.analysis.diagnosis.passages import Passage
from qaviz.analysis.diagnosis.quoting import quote
from qaviz.analysis.diagnosis.records import Finding
from qaviz.data.examples import Span
from qaviz.scoring import scored_words

MAX_STRAY_WORDS = 3


def explain_overlap(passage: Passage, predicted: Span, gold: Span) -> Finding:
    text = passage.text
    left_out, added = _beyond(gold, predicted, text), _beyond(predicted, gold, text)
    if passage.words_in(predicted) == passage.words_in(gold) or not (left_out or added):
        return Finding(
            "other",
            f"{quote(predicted.of(text))} and the gold answer {quote(gold.of(text))} "
            "differ only in form.",
            [predicted, gold],
        )
    if not left_out:
        evidence = f"The prediction holds the whole gold answer and adds {_quoted(added, text)}."
        return Finding("overlong_span", evidence, added)
    evidence = f"The prediction leaves out {_quoted(left_out, text)}"
    evidence += f" and adds {_quoted(added, text)}." if added else "."
    is_shifted = _length(added, text) > max(MAX_STRAY_WORDS, _length(left_out, text))
    return Finding("other" if is_shifted else "incomplete_span", evidence, [*left_out, *added])


def _beyond(span: Span, other: Span, text: str) -> list[Span]:
    """The ends of `span` that stick out of `other` and that the scorer counts."""
    ends = Span(span.start, other.start), Span(other.end, span.end)
    return [_trimmed(end, text) for end in ends if scored_words(end.of(text))]


def _trimmed(span: Span, text: str) -> Span:
    piece, padding = span.of(text), " \t\n,;:"
    return Span(span.end - len(piece.lstrip(padding)), span.start + len(piece.rstrip(padding)))


def _length(spans: list[Span], text: str) -> int:
    return sum(len(scored_words(span.of(text))) for span in spans)


def _quoted(spans: list[Span], text: str) -> str:
    return " and ".join(quote(span.of(text)) for span in spans)
