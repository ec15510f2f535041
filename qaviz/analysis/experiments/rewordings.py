"""Question words that the gold answer's sentence says another way, and their replacement."""

from collections.abc import Sequence
from itertools import combinations, product
from typing import NamedTuple

from qaviz.analysis.diagnosis.quoting import quote
from qaviz.analysis.diagnosis.words import Kind, Word
from qaviz.analysis.experiments.case import Case, Words, stems_of
from qaviz.analysis.experiments.records import Change, Hypothesis
from qaviz.analysis.experiments.relations import are_spelt_alike, likeness, slot_fit
from qaviz.analysis.experiments.swaps import loses_tense, swap
from qaviz.data.examples import Edit, Span

# Cosines. Under 2% of random pairs of a question's and its passage's words reach the first.
RELATED = 0.27
SLOT_BONUS = 0.05  # for each neighbour in common
PENALTY = 0.13  # for each name, and for a verb's place taken by what may be no verb
MAX_LINKS = 5
MAX_TOGETHER = 3


class Link(NamedTuple):
    strength: float
    asked: Word
    stated: Word


def rewordings(case: Case) -> list[Hypothesis]:
    """Each related pair of words alone, and the strongest pairs together."""
    sentence = case.gold_sentence
    links = _links(case, sentence)
    apart: list[Link] = []
    for link in links:
        if all(link.asked != old.asked for old in apart):
            apart.append(link)
    groups: list[Sequence[Link]] = [[link] for link in links[:MAX_LINKS]]
    for count in range(2, MAX_TOGETHER + 1):
        groups += combinations(apart[:MAX_TOGETHER], count)
    return [_rewording(case, sentence, group) for group in groups]


def _links(case: Case, sentence: Words) -> list[Link]:
    """Strongest first. A word of the sentence stands for the question's nearest word only."""
    missing = [word for word in case.missing_from(sentence) if word not in case.asking]
    links = [
        Link(_strength(case, sentence, asked, stated), asked, stated)
        for asked, stated in product(missing, case.unasked(sentence))
    ]
    distinct: dict[str, Link] = {}
    for link in sorted(links, key=lambda link: -link.strength):
        distinct.setdefault(link.stated.stem, link)
    return [link for link in distinct.values() if link.strength >= RELATED]


def _strength(case: Case, sentence: Words, asked: Word, stated: Word) -> float:
    kinds = asked.kind, stated.kind
    if Kind.NUMBER in kinds:
        return 0
    if are_spelt_alike(asked, stated):
        return 1
    if kinds == (Kind.NAME, Kind.NAME) and asked.stem[0] != stated.stem[0]:
        return 0  # "French" may stand for "France". "Spain" is as close, and may not.
    fit = slot_fit(asked, case.question.words, stated, sentence)
    doubts = kinds.count(Kind.NAME) + loses_tense(case, asked, stated)
    return likeness(asked, stated) + SLOT_BONUS * fit - PENALTY * doubts


def _rewording(case: Case, sentence: Words, links: Sequence[Link]) -> Hypothesis:
    links = sorted(links, key=lambda link: link.asked.start)
    pairs = " and ".join(f"{quote(k.stated.text)} for {quote(k.asked.text)}" for k in links)
    is_spelling = all(are_spelt_alike(link.asked, link.stated) for link in links)
    return Hypothesis(
        category="semantic_relation",
        subtype="spelling" if is_spelling else "wording",
        size=2 * len(links),
        change=Change(question=tuple(swap(case, link.asked, link.stated) for link in links)),
        controls=_controls(case, sentence, links),
        evidence=(
            f"The model is right when the question has the passage's {pairs}, "
            "and stayed wrong with the unrelated words tried there."
        ),
    )


def _controls(case: Case, sentence: Words, links: Sequence[Link]) -> tuple[Change, ...]:
    """One for each rival explanation: that any word of the sentence would do, that more overlap
    with the sentence is enough, and that losing the question's word is."""
    stated = stems_of(sentence)
    elsewhere = [word for word in case.words if word.stem not in stated]
    near, far = (_unrelated(case, words, links) for words in (sentence, elsewhere))
    count = len(links)
    near, far = near + far, far + near[2 * count :]
    places = [link.asked.span for link in links]
    edits = (
        [Edit(place, word.text) for place, word in zip(places, near, strict=False)],
        [
            Edit(Span(place.start, place.start), f"{word.text} ")
            for place, word in zip(places, near[count:] + near, strict=False)
        ],
        [Edit(place, word.text) for place, word in zip(places, far, strict=False)],
    )
    return tuple(dict.fromkeys(Change(question=tuple(e)) for e in edits if len(e) == count))


def _unrelated(case: Case, words: Words, links: Sequence[Link]) -> list[Word]:
    spare = [word for word in case.unasked(words) if all(word.stem != k.stated.stem for k in links)]
    drawn = case.chance().sample(spare, len(spare))
    return [word for word in drawn if all(likeness(k.asked, word) < RELATED for k in links)]
