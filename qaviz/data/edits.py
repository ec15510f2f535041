"""Changing an example's text, with its gold answers kept in place."""

from collections.abc import Sequence
from dataclasses import replace

from qaviz.data.examples import Edit, Example, Gold, Span, occurrences


def edited(
    example: Example, passage: Sequence[Edit] = (), question: Sequence[Edit] = ()
) -> Example:
    """Edits must not overlap. A gold answer that one cuts into is left with no span."""
    golds = (Gold(gold.text, gold.span and moved(gold.span, passage)) for gold in example.answers)
    return replace(
        example,
        passage=apply(example.passage, passage),
        question=apply(example.question, question),
        answers=tuple(golds),
    )


def rewritten(example: Example, passage: str, question: str) -> Example:
    """With any new text. Each gold answer moves to the nearest place that still holds it."""

    def found_again(gold: Gold) -> Gold:
        if not (old := gold.span):
            return gold
        # An edit before the answer keeps its distance from the end; one after, from the start.
        starts = old.start, old.start + len(passage) - len(example.passage)
        spans = occurrences(old.of(example.passage), passage)
        nearest = min(spans, key=lambda s: min(abs(s.start - at) for at in starts), default=None)
        return Gold(gold.text, nearest)

    golds = tuple(map(found_again, example.answers))
    return replace(example, passage=passage, question=question, answers=golds)


def narrowed(example: Example, part: Span) -> Example:
    """With only `part` of its passage."""
    ends = Span(0, part.start), Span(part.end, len(example.passage))
    return edited(example, [Edit(span, "") for span in ends])


def apply(text: str, edits: Sequence[Edit]) -> str:
    for edit in sorted(edits, key=lambda edit: edit.span.start, reverse=True):
        text = text[: edit.span.start] + edit.text + text[edit.span.end :]
    return text


def moved(span: Span, edits: Sequence[Edit]) -> Span | None:
    """Where `span` stands after `edits`; None if they touch it."""
    if any(edit.span.overlaps(span) for edit in edits):
        return None
    earlier = [edit for edit in edits if edit.span.end <= span.start]
    return span.shifted(sum(len(edit.text) - edit.span.length for edit in earlier))
