"""Question words that the passage never uses, and the question without them."""

from itertools import combinations

from qaviz.analysis.diagnosis.quoting import listing
from qaviz.analysis.diagnosis.words import Kind, Word, content
from qaviz.analysis.experiments.case import CONTROLS, Case, Words
from qaviz.analysis.experiments.records import Change, Hypothesis
from qaviz.data.examples import Edit

MAX_WORDS = 4
DROPPED = (Kind.PLAIN, Kind.NAME)  # Without a number or a negation it is another question.
LEAST_GAIN = 0.1  # in P(gold)


def omissions(case: Case) -> list[Hypothesis]:
    """A model that abstains over such a word could not link it to the passage's own.

    What is left must still say what is asked for, or the question would only point at a sentence.
    """
    keys = [word for word in content(case.question.words) if word not in case.asking]
    matched = [word for word in keys if word.stem in case.passage.stems]
    unmatched = [word for word in keys if word not in matched and word.kind in DROPPED][:MAX_WORDS]
    if case.prediction.span or not case.echoes(case.gold_sentence):
        return []
    return [
        _omission(case, group, matched)
        for count in range(1, len(matched) + 1)
        for group in combinations(unmatched, count)
    ]


def _omission(case: Case, words: Words, matched: list[Word]) -> Hypothesis:
    return Hypothesis(
        category="semantic_relation",
        subtype="unmatched_word",
        size=len(words),
        change=_without(case, words),
        controls=_controls(case, words, matched),
        evidence=(
            f"The model is right when the question lacks {listing(words)}, which the passage never "
            "uses, and stayed wrong when other words were left out."
        ),
        least_gain=LEAST_GAIN,
    )


def _controls(case: Case, words: Words, matched: list[Word]) -> tuple[Change, ...]:
    """As many words that the passage does use: key words first, then function words."""
    others = [
        word
        for word in case.question.words[1:]
        if word not in matched and word.stem in case.passage.stems
    ]
    chance = case.chance()
    spare = chance.sample(matched, len(matched)) + chance.sample(others, len(others))
    groups = (spare[first : first + len(words)] for first in range(CONTROLS))
    return tuple(_without(case, group) for group in groups if len(group) == len(words))


def _without(case: Case, words: Words) -> Change:
    return Change(
        question=tuple(Edit(word.span, "") for word in sorted(words, key=lambda word: word.start))
    )
