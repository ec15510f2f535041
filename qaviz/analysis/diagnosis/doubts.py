"""Signs that the gold answer is inexact, or that the prediction is right too."""

import re
from collections.abc import Sequence
from itertools import pairwise, starmap
from operator import attrgetter

from qaviz.analysis.diagnosis.passages import Passage
from qaviz.analysis.diagnosis.questions import Question
from qaviz.analysis.diagnosis.quoting import listing, marks, quote
from qaviz.analysis.diagnosis.records import Finding
from qaviz.analysis.diagnosis.words import Word, content, stems
from qaviz.data.examples import Gold, Span

_ALIAS_GAP = re.compile(r"[\s\"”]*(?:\((?:the )?|[–—])[\s\"“]*")
_LIST_GAP = re.compile(r"\W*(?:and|or)(?: the| an?)?\W*")
# A question with one of these rules out part of a list.
_EXCLUDING = frozenset({"besides", "other", "else"})


def doubt_gold(passage: Passage, question: Question, gold: Span) -> Finding | None:
    if not _only_repeats(question, passage, gold):
        return None
    evidence = f"The gold answer {quote(gold.of(passage.text))} only repeats words of the question."
    return Finding("other", evidence, [gold])


def excuse_prediction(
    passage: Passage, question: Question, predicted: Span, gold: Span
) -> Finding | None:
    if _only_repeats(question, passage, predicted):
        return None
    ours, theirs = (stems(content(passage.words_in(span))) for span in (predicted, gold))
    gap = Span(min(predicted.end, gold.end), max(predicted.start, gold.start)).of(passage.text)
    if ours and theirs and (ours <= theirs or theirs <= ours):
        relation = "shares its wording with"
    elif _ALIAS_GAP.fullmatch(gap):
        relation = "is set beside"
    elif _LIST_GAP.fullmatch(gap) and not question.stems & _EXCLUDING:
        relation = "is listed together with"
    else:
        return None
    evidence = (
        f"{quote(predicted.of(passage.text))} {relation} the gold answer "
        f"{quote(gold.of(passage.text))}, so it may be right too."
    )
    return Finding("other", evidence, [predicted, gold])


def join_golds(passage: Passage, predicted: Span, golds: Sequence[Gold]) -> Finding | None:
    """Data such as Quoref lists the parts of one answer, which the scorer takes as alternatives."""
    held = {gold.text: gold.span for gold in golds if gold.span and predicted.holds(gold.span)}
    parts = sorted(held.values(), key=attrgetter("start"))
    overlap = any(starmap(Span.overlaps, pairwise(parts)))
    if len(held) < 2 or overlap or any(gold.text not in held for gold in golds):
        return None
    named = " and ".join(quote(part.of(passage.text)) for part in parts)
    evidence = f"The prediction holds every gold span, {named}"
    words = content(passage.words_in(predicted))
    added = [word for word in words if not any(map(word.span.overlaps, parts))]
    if len(added) >= len(parts):  # One word may join each two, in any language.
        return Finding("overlong_span", f"{evidence}, and adds {listing(added)}.", marks(added))
    evidence += ". It is right if they are parts of one answer, but is scored against each alone."
    return Finding("other", evidence, parts)


def _only_repeats(question: Question, passage: Passage, span: Span) -> bool:
    """Whether the span's words stand in a row in the question."""
    words = passage.words_in(span)
    return bool(words) and _phrase(words) in _phrase(question.words)


def _phrase(words: Sequence[Word]) -> str:
    return f" {' '.join(word.stem for word in words)} "
