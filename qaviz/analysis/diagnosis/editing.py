"""The smallest edits to a question that remove a diagnosed cause."""

import re

from qaviz.analysis.diagnosis import lexicon
from qaviz.analysis.diagnosis.words import Kind, Word
from qaviz.data.examples import Edit, Span

_CONTRACTION = re.compile(r"(.+)n['’]t")
# What has to go with a deleted negation: "no longer", "failed to", "non-", or just a space.
_NEGATION_TAIL = re.compile(r"(?:(?<=\bno) longer\b)?[\s-]*", re.IGNORECASE)


def replace(asked: Word, stated: Word) -> Edit:
    """The passage's word in place of the question's."""
    if stated.kind is Kind.PLAIN and asked.text.islower():
        return Edit(asked.span, stated.text.lower())
    return Edit(asked.span, stated.text)


def affirm(question: str, negation: Word) -> list[Edit]:
    """Takes a negation out, unless that needs a new sentence, as with "neither"."""
    lower = negation.text.lower().replace("’", "'")
    if lower in lexicon.AFFIRMATIVES:
        return [Edit(negation.span, lexicon.AFFIRMATIVES[lower])]
    if contraction := _CONTRACTION.fullmatch(negation.text):
        return [Edit(negation.span, contraction[1])]
    if lower in lexicon.FREE_NEGATIONS and (tail := _NEGATION_TAIL.match(question, negation.end)):
        return [Edit(Span(negation.start, tail.end()), "")]
    if lower.startswith("fail") and question.startswith(" to ", negation.end):
        return [Edit(Span(negation.start, negation.end + len(" to ")), "")]
    return []


def negate(asked: Word, negation: Word) -> Edit:
    """Puts the passage's negation, or else "not", before a word of the question."""
    lower = negation.text.lower()
    text = lower if lower in lexicon.FREE_NEGATIONS else "not"
    return Edit(Span(asked.start, asked.start), "non-" if text == "non" else f"{text} ")


def exchange(question: str, one: Span, other: Span) -> list[Edit]:
    return [Edit(one, other.of(question)), Edit(other, one.of(question))]
