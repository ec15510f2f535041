"""The detail that makes a question unanswerable, and undoing it."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from qaviz.analysis.diagnosis import diagnose
from qaviz.analysis.diagnosis.quoting import quote
from qaviz.analysis.diagnosis.words import Kind, Word, content
from qaviz.analysis.experiments.case import CONTROLS, Case, Words, span_of, stems_of
from qaviz.analysis.experiments.records import Change, Hypothesis
from qaviz.analysis.experiments.relations import are_spelt_alike, likeness, slot_fit
from qaviz.analysis.experiments.swaps import swap
from qaviz.data.examples import Edit, Span

MAX_OTHERS_MISSING = 1  # with more, the question is no near copy, and no one detail decides
NEGATION_REACH = 3  # words
RELATED = 0.3
SLOT_BONUS = 0.07
MIN_FIT = 2

_NEGATION = re.compile(r"(?:not|never)|(?P<verb>\w+)n['’]t", re.IGNORECASE)
_IRREGULAR = {"ca": "can", "wo": "will", "sha": "shall"}
_SUBTYPES = {Kind.NUMBER: "number_or_date", Kind.NAME: "entity"}


class Detail(NamedTuple):
    subtype: str
    word: Word  # of the question
    undoing: Edit
    versions: str  # the question with and without it, as the evidence puts them


def ignored_details(case: Case) -> list[Hypothesis]:
    """At most one: that the model ignores a word shows a cause only if it is the deciding word.

    So the question must nearly copy the answer's sentence, and the diagnosis must blame the word.
    """
    example, span = case.example, case.prediction.span
    sentence = next((s for s in case.sentences if span and span_of(s).overlaps(span)), None)
    if not sentence:
        return []
    answer = case.prediction.text_in(example.passage)
    found = diagnose(example, answer, span)
    if found.category != "attention_confusion":
        return []
    missing = case.missing_from(sentence)
    for detail in (*_negations(case, sentence), *_swapped(case, sentence, found.subtype)):
        is_near_copy = len(set(missing) - {detail.word}) <= MAX_OTHERS_MISSING
        is_blamed = any(map(detail.word.span.overlaps, found.question_marks))
        if is_near_copy and is_blamed and detail.subtype == found.subtype:
            evidence = (
                f"The model answers {quote(answer)} {detail.versions}, "
                "though it reacts when another key word is changed."
            )
            change, controls = Change(question=(detail.undoing,)), _controls(case, sentence)
            return [Hypothesis(found.category, detail.subtype, 1, change, controls, evidence)]
    return []


def _negations(case: Case, sentence: Words) -> Iterator[Detail]:
    asked, stated = (
        [word for word in words if word.kind is Kind.NEGATION]
        for words in (case.question.words, sentence)
    )
    if len(asked) == 1 and not stated and (match := _NEGATION.fullmatch(asked[0].text)):
        word, verb = asked[0], match["verb"] or ""
        undoing = Edit(word.span, _IRREGULAR.get(verb.lower(), verb))
        versions = f"with or without the question's negation, {quote(word.text)}"
        yield Detail("negation", word, undoing, versions)
    for negation in stated if not asked else ():
        negated = content(sentence[sentence.index(negation) :][:NEGATION_REACH])[:1]
        for word, other in product(case.question.words, negated):
            if word.stem == other.stem and _NEGATION.fullmatch(negation.text):
                text = Span(negation.start, other.end).of(case.example.passage)
                yield Detail("negation", word, Edit(word.span, text), _either(word, text))


def _swapped(case: Case, sentence: Words, diagnosed: str) -> Iterator[Detail]:
    """Related words of one kind, likeliest first. All but numbers must share a slot too."""
    spare = [word for word in case.unasked(sentence) if not case.is_at_best(word.span)]
    strengths = {}
    for asked, stated in product(case.missing_from(sentence), spare):
        fit = slot_fit(asked, case.question.words, stated, sentence)
        is_same = are_spelt_alike(asked, stated) or asked.stem.startswith(stated.stem)
        is_swap = asked.kind is Kind.NUMBER or (fit >= MIN_FIT and not is_same)
        if asked.kind is stated.kind and is_swap:
            strengths[asked, stated] = likeness(asked, stated) + SLOT_BONUS * fit
    for (asked, stated), strength in sorted(strengths.items(), key=lambda item: -item[1]):
        if strength >= RELATED:
            subtype = _SUBTYPES.get(asked.kind, diagnosed)
            yield Detail(subtype, asked, swap(case, asked, stated), _either(asked, stated.text))


def _either(asked: Word, stated: str) -> str:
    return f"whether the question says {quote(asked.text)} or the passage's {quote(stated)}"


def _controls(case: Case, sentence: Words) -> tuple[Change, ...]:
    """Each makes the question differ from the sentence in a key word that they share."""
    stated, chance = stems_of(sentence), case.chance()
    shared = [word for word in content(case.question.words) if word.stem in stated]
    foreign = [word for word in case.unasked(case.words) if word.stem not in stated]
    targets = chance.sample(shared, min(CONTROLS, len(shared))) if foreign else []
    return tuple(Change(question=(Edit(w.span, chance.choice(foreign).text),)) for w in targets)
