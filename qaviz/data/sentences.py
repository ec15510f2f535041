"""Sentence boundaries, without spaCy: importing it imports torch, which browsing must not."""

import re

from qaviz.data.examples import Span

_BOUNDARY = re.compile(
    r"""[.!?]["'”’)\]]{0,3}(?:\[[^\]\s]{1,8}\])?\s+(?=["'“‘(\[]?(\w))|[。！？]\s*|\n\s*\n\s*"""
)
_ABBREVIATION = re.compile(
    r"\b(?:[A-Z]|Mr|Mrs|Ms|Dr|Prof|St|Mt|Gen|Col|Lt|Rev|Jr|Sr|No|Fig|vs?|ca?|e\.g|i\.e)$"
)


def sentences_around(span: Span, text: str) -> Span:
    """The whole sentences that `span` touches."""
    touched = [sentence for sentence in sentence_spans(text) if sentence.overlaps(span)]
    return Span(touched[0].start, touched[-1].end)


def sentence_spans(text: str) -> list[Span]:
    """Consecutive spans that cover `text`, one a sentence."""
    starts = [0]
    for boundary in _BOUNDARY.finditer(text):
        stop, following = boundary.start(), boundary.group(1) or ""
        abbreviated = text[stop] == "." and _ABBREVIATION.search(text, max(0, stop - 5), stop)
        is_paragraph_end = boundary.group().count("\n") > 1
        ends_sentence = is_paragraph_end or not (abbreviated or following.islower())
        if ends_sentence and boundary.end() < len(text):
            starts.append(boundary.end())
    return [Span(start, end) for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]
