"""Putting a gold answer where its text is, when its offset says otherwise."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from qaviz.data.examples import Gold, Span, occurrences
from qaviz.data.tokens import UNSPACED_LETTER

RESPACED = "answer spaced differently"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Repair:
    id: str
    cause: str
    detail: str


def warn_of_repairs(repairs: Sequence[Repair], label: object) -> None:
    """A line for each cause, about the data that `label` names."""
    for cause, count in Counter(repair.cause for repair in repairs).items():
        first = next(repair.id for repair in repairs if repair.cause == cause)
        log.warning("%s: %s (%d in all, the first in question %r).", label, cause, count, first)
    if repairs:
        log.warning("`qaviz check` lists every repair: %d in all.", len(repairs))


def place_answer(
    key: str, text: str, stated: int | None, passage: str, repairs: list[Repair]
) -> list[Gold]:
    """The gold answer, and what had to be done to it in `repairs`.

    With no offset, every place where the text stands as whole words is a gold answer.
    """
    span = Span(stated, stated + len(text)) if stated is not None and stated >= 0 else None
    if span and span.of(passage).lower() == text.lower():  # Some of MRQA's are in lower case.
        return [Gold(text, span)]
    spans = occurrences(text.strip(), passage) or _respaced(text, passage)
    if not spans:
        repairs.append(
            Repair(key, "answer not in its passage", f"{text!r} is scored by text alone")
        )
        return [Gold(text, None)]
    if stated is None:
        whole = [span for span in spans if _is_whole(span, passage)] or spans
        return [Gold(span.of(passage), span) for span in whole]
    starts = {span.start: span for span in spans}
    indent = len(text) - len(text.lstrip())
    explained = ((why, starts.get(at)) for why, at in _miscounts(stated + indent, passage))
    cause, span = next((each for each in explained if each[1]), ("", None))
    if span is None:
        span = min(spans, key=lambda span: abs(span.start - stated))
        cause = "wrong offset, " + ("nearest of several places" if spans[1:] else "one place fits")
    if span.start == stated:
        cause, change = RESPACED, f"is respaced as its passage has it at {stated}"
    else:
        change = f"moved from {stated} to {span.start}"
    repairs.append(Repair(key, cause, f"{text!r} {change}"))
    return [Gold(span.of(passage), span)]  # The scorer ignores the spacing and case that differ.


def _miscounts(stated: int, passage: str) -> Iterator[tuple[str, int]]:
    """Where each usual way of miscounting would have meant."""
    yield RESPACED, stated
    stated = min(max(stated, 0), 4 * len(passage))
    indent = len(passage) - len(passage.lstrip())
    yield "offset counted without the leading spaces", stated + indent
    for cause, encoding, width in (("UTF-16 units", "utf-16-le", 2), ("UTF-8 bytes", "utf-8", 1)):
        before = passage[:stated].encode(encoding, "replace")[: width * stated]
        yield f"offset counted in {cause}", len(before.decode(encoding, "ignore"))
    before_as_lf = passage.replace("\r\n", "\n")[:stated]
    if "\r\n" in passage:
        yield "offset counted with LF line ends", stated + before_as_lf.count("\n")
    else:
        before_as_crlf = before_as_lf.replace("\n", "\r\n")[:stated]
        yield "offset counted with CRLF line ends", stated - before_as_crlf.count("\r\n")


def _respaced(text: str, passage: str) -> list[Span]:
    pattern = r"\s+".join(map(re.escape, text.split()))
    return [Span(*match.span()) for match in re.finditer(pattern, passage, re.IGNORECASE)]


def _is_whole(span: Span, passage: str) -> bool:
    around = passage[max(0, span.start - 1) : span.start] + passage[span.end : span.end + 1]
    return not any(map(str.isalnum, UNSPACED_LETTER.sub("", around)))
