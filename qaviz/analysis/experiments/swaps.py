"""Putting a word of the passage in the place of one of the question."""

import re

from qaviz.analysis.diagnosis.words import Kind, Word, stem
from qaviz.analysis.experiments.case import Case
from qaviz.data.examples import Edit, Span
from qaviz.data.vectors import shipped_vectors

MIN_BASE = 3  # letters

_ENDING = re.compile(r"(?<=...)(?:ing|(?<!e)ed|(?<![siu])s)$")
_WANTS_BARE_VERB = re.compile(r"\b(?:do|does|did|can|could|will|would|may|must|should)\b", re.I)


def swap(case: Case, asked: Word, stated: Word) -> Edit:
    """The new word takes the old one's ending, if that makes a known form of it.

    The edit's text is always a piece of the passage's word: an ending stays where it is.
    """
    if stated.kind is not Kind.PLAIN or asked.kind is not Kind.PLAIN:
        return Edit(asked.span, stated.text)
    ending, own = _ending(asked), _ending(stated)
    # With no ending, "built" is still past, unless an auxiliary asks for the bare verb.
    is_bare = own == "s" or _WANTS_BARE_VERB.search(case.example.question, 0, asked.start)
    if ending != own and (ending or is_bare):
        longest = len(stated.text) - bool(own)
        for length in range(longest, max(MIN_BASE, len(stated.text) - len(own) - 1) - 1, -1):
            form = stated.text[:length] + ending
            if shipped_vectors().knows(form) and stem(form) == stated.stem:
                return Edit(Span(asked.start, asked.end - len(ending)), stated.text[:length])
    return Edit(asked.span, stated.text)


def loses_tense(case: Case, asked: Word, stated: Word) -> bool:
    """The question's word ends in "ed", and no known form of the passage's does."""
    is_past = _ending(asked) == "ed"
    return is_past and _ending(stated) != "ed" and swap(case, asked, stated).span == asked.span


def _ending(word: Word) -> str:
    found = _ENDING.search(word.text)
    return found[0] if found else ""
