"""The word or exchange that sets a question apart from the sentence that it nearly copies."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from qaviz.analysis.diagnosis.editing import affirm, exchange, negate, replace
from qaviz.analysis.diagnosis.lexicon import CALENDAR_WORDS, PRONOUNS
from qaviz.analysis.diagnosis.meaning import (
    MIN_SLOT_FIT,
    RELATED,
    SURE_SLOT_FIT,
    are_opposites,
    likeness,
    slot_fit,
)
from qaviz.analysis.diagnosis.questions import Match, Question
from qaviz.analysis.diagnosis.quoting import listing, marks, quote
from qaviz.analysis.diagnosis.records import Finding
from qaviz.analysis.diagnosis.synonyms import are_synonyms
from qaviz.analysis.diagnosis.words import Kind, Word, content, stems
from qaviz.data.examples import Edit, Span

NEGATION_REACH = 4
# With more key words missing, the question is a rewrite and no one ordinary word stands out.
MAX_MISSING = 3


def find_change(question: Question, match: Match) -> Finding | None:
    """Tries the surest signs first."""
    return (
        _changed_number(question, match)
        or _antonym(question, match)
        or _added_negation(question, match)
        or _swapped_in_place(question, match, Kind.NAME)
        or _dropped_negation(question, match)
        or _swapped_in_place(question, match, Kind.PLAIN)
        or _swapped_roles(question, match)
    )


def unmentioned(match: Match) -> Finding:
    """For a copy whose odd words replace no one word of the sentence."""
    names = [word for word in match.missing if word.kind is Kind.NAME]
    others = [word for word in match.missing if word.kind is not Kind.NAME]
    # A sentence that opens with a pronoun takes its subject's name from an earlier one.
    carries_a_name = stems(match.sentence.words[:1]) & PRONOUNS
    asked = (others or names) if carries_a_name else (names or others)
    evidence = f"The answer's sentence has {match.shared_count}, but not {listing(asked, 'or')}."
    is_one_kind = len({word.kind for word in asked}) == 1
    return _confusion(evidence, [], asked, _subtype(asked[0]) if is_one_kind else "")


def _changed_number(question: Question, match: Match) -> Finding | None:
    alike = [
        (asked, stated)
        for asked, stated in _pairs(match, Kind.NUMBER)
        if _number_shape(asked) == _number_shape(stated)
    ]
    if alike:
        return _contrast(*max(alike, key=_slot_fit(question, match)), "number_or_date")
    return _swapped_in_place(question, match, Kind.NUMBER)


def _antonym(question: Question, match: Match) -> Finding | None:
    unstated = [word for word in content(question.words) if word.stem not in match.sentence.stems]
    opposites = [pair for pair in product(unstated, match.spare) if are_opposites(*pair)]
    if not opposites:
        return None
    return _contrast(*max(opposites, key=_slot_fit(question, match)), "antonym")


def _added_negation(question: Question, match: Match) -> Finding | None:
    sentence = match.sentence.words
    negated_there = stems(word for _, scope in _negations(sentence) for word in scope)
    for negation, scope in _negations(question.words):
        if stems(scope[:1]) & negated_there:
            continue
        edits = affirm(question.text, negation)
        unnegated = [word for word in scope if word.stem not in negated_there]
        if pair := _first_repeated(unnegated, sentence):
            asked, stated = pair
            evidence = (
                f"The question has {quote(negation.text)} before {quote(asked.text)}; "
                "the answer's sentence has no negation there."
            )
            return _confusion(evidence, [stated], [negation, asked], "negation", edits)
        if not _has_negation(sentence):
            evidence = (
                f"The question says {quote(negation.text)}; the answer's sentence has no negation."
            )
            return _confusion(evidence, [], [negation], "negation", edits)
    return None


def _dropped_negation(question: Question, match: Match) -> Finding | None:
    if _has_negation(question.words):
        return None
    for negation, scope in _negations(match.sentence.words):
        if pair := _first_repeated(scope, match.shared):
            stated, asked = pair
            evidence = (
                f"The passage has {quote(negation.text)} before {quote(stated.text)}; "
                "the question has no negation."
            )
            return _confusion(
                evidence, [negation, stated], [asked], "negation", [negate(asked, negation)]
            )
    return None


def _swapped_in_place(question: Question, match: Match, kind: Kind) -> Finding | None:
    """A word of the question whose neighbours surround another word in the sentence."""
    if kind is Kind.PLAIN and len(match.missing) > MAX_MISSING:
        return None
    fit = _slot_fit(question, match)

    def is_swap(pair: tuple[Word, Word]) -> bool:
        if fit(pair) < MIN_SLOT_FIT or are_synonyms(*pair):
            return False
        # Rare names have no vectors, so a name need only fit the slot.
        return fit(pair) >= SURE_SLOT_FIT or kind is Kind.NAME or likeness(*pair) >= RELATED

    if not (swaps := list(filter(is_swap, _pairs(match, kind)))):
        return None
    asked, stated = max(swaps, key=fit)
    return _contrast(asked, stated, _subtype(asked))


def _swapped_roles(question: Question, match: Match) -> Finding | None:
    """With no word changed, the order of the words is all that can differ."""
    if match.missing or not (swapped := swapped_phrases(match.shared, match.sentence.words)):
        return None
    asked, stated = zip(*swapped, strict=True)
    first, second = (quote(span.of(question.text)) for span in asked)
    evidence = f"The question has {first} and {second} in each other's places."
    edits = tuple(exchange(question.text, *asked))
    return Finding("attention_confusion", evidence, stated, asked, "entity", edits)


def _pairs(match: Match, kind: Kind) -> list[tuple[Word, Word]]:
    asked = [word for word in match.missing if word.kind is kind]
    return list(product(asked, (word for word in match.spare if word.kind is kind)))


def _slot_fit(question: Question, match: Match) -> Callable[[tuple[Word, Word]], int]:
    return slot_fit(question.words, match.sentence.words)


def _negations(words: Sequence[Word]) -> Iterator[tuple[Word, list[Word]]]:
    """Each negation, with the content words that it governs."""
    for index, word in enumerate(words):
        if word.kind is Kind.NEGATION:
            following = words[index + 1 : index + 1 + NEGATION_REACH]
            if not following or following[0].stem != "only":
                yield word, content(following)[:2]


def _has_negation(words: Sequence[Word]) -> bool:
    return any(word.kind is Kind.NEGATION for word in words)


def _first_repeated(words: Sequence[Word], others: Sequence[Word]) -> tuple[Word, Word] | None:
    return next((pair for pair in product(words, others) if pair[0].stem == pair[1].stem), None)


def _number_shape(word: Word) -> str:
    if word.text in CALENDAR_WORDS:
        return "month or day"
    if word.stem.endswith(("st", "nd", "rd", "th")) and word.stem[0].isdigit():
        return "ordinal"
    return "year" if len(word.text.removesuffix("s")) == 4 and word.text[:4].isdigit() else "count"


def _subtype(word: Word) -> str:
    return {Kind.NUMBER: "number_or_date", Kind.NAME: "entity"}.get(word.kind, "")


def _contrast(asked: Word, stated: Word, subtype: str) -> Finding:
    evidence = f"The question says {quote(asked.text)}; the passage says {quote(stated.text)}."
    return _confusion(evidence, [stated], [asked], subtype, [replace(asked, stated)])


def _confusion(
    evidence: str,
    stated: Sequence[Word],
    asked: Sequence[Word],
    subtype: str,
    edits: Sequence[Edit] = (),
) -> Finding:
    return Finding(
        "attention_confusion", evidence, marks(stated), marks(asked), subtype, tuple(edits)
    )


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
