"""The one word that sets a question apart from the sentence that it nearly copies."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

from qaviz.analysis.diagnosis.lexicon import CALENDAR_WORDS
from qaviz.analysis.diagnosis.meaning import are_opposites, closest_link
from qaviz.analysis.diagnosis.questions import Match, Question
from qaviz.analysis.diagnosis.quoting import quote
from qaviz.analysis.diagnosis.records import Finding
from qaviz.analysis.diagnosis.words import Kind, Word, content, stems
from qaviz.data.examples import Span

NEGATION_REACH = 4
MIN_SWAP_SIMILARITY = 0.3


def find_change(question: Question, match: Match) -> Finding | None:
    """Tries the surest signs first."""
    return (
        _changed_number(question, match)
        or _antonym(question, match)
        or _added_negation(question, match)
        or _swapped_in_place(question, match, Kind.NAME)
        or _dropped_negation(question, match)
        or _changed_name(match)
        or _swapped_in_place(question, match, Kind.PLAIN)
    )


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
    negated_in_sentence = stems(word for _, word in _negated(match.sentence.words))
    negated = list(_negated(question.words))
    if not negated or negated_in_sentence & stems(word for _, word in negated):
        return None
    for negation, asked in negated:
        if stated := [word.span for word in match.sentence.words if word.stem == asked.stem]:
            evidence = (
                f"The question has {quote(negation.text)} before {quote(asked.text)}; "
                "the answer's sentence has no negation there."
            )
            return _confusion(evidence, stated[:1], [negation.span, asked.span], "negation")
    negation = negated[0][0]
    if any(word.kind is Kind.NEGATION for word in match.sentence.words):
        return None
    evidence = f"The question says {quote(negation.text)}; the answer's sentence has no negation."
    return _confusion(evidence, [], [negation.span], "negation")


def _dropped_negation(question: Question, match: Match) -> Finding | None:
    if any(word.kind is Kind.NEGATION for word in question.words):
        return None
    for negation, stated in _negated(match.sentence.words):
        if asked := [word.span for word in match.shared if word.stem == stated.stem]:
            evidence = (
                f"The passage has {quote(negation.text)} before {quote(stated.text)}; "
                "the question has no negation."
            )
            return _confusion(evidence, [negation.span, stated.span], asked, "negation")
    return None


def _swapped_in_place(question: Question, match: Match, kind: Kind) -> Finding | None:
    """A word of the question whose neighbours surround another word in the sentence."""
    pairs = _pairs(match, kind)
    if not pairs:
        return None
    fit = _slot_fit(question, match)
    asked, stated = best = max(pairs, key=fit)
    if fit(best) < 2:
        return None
    if kind is Kind.PLAIN:
        link = closest_link([asked], [stated])
        if link is None or link.similarity < MIN_SWAP_SIMILARITY:
            return None
    return _contrast(asked, stated, "number_or_date" if kind is Kind.NUMBER else "entity")


def _changed_name(match: Match) -> Finding | None:
    foreign = [word for word in match.missing if word.kind in (Kind.NAME, Kind.NUMBER)]
    if not foreign or len(match.missing) - len(foreign) > 1:
        return None
    word = foreign[0]
    evidence = (
        f"The question is about {quote(word.text)}, which the answer's sentence does not mention, "
        f"although it has {len(match.shared)} of the other key words."
    )
    subtype = "entity" if word.kind is Kind.NAME else "number_or_date"
    return _confusion(evidence, [], [word.span], subtype)


def _pairs(match: Match, kind: Kind) -> list[tuple[Word, Word]]:
    asked = [word for word in match.missing if word.kind is kind]
    return list(product(asked, (word for word in match.spare if word.kind is kind)))


def _slot_fit(question: Question, match: Match) -> Callable[[tuple[Word, Word]], int]:
    """Scores a pair by its equal neighbours: 2 for a content word, 1 for any other."""
    asked_around, stated_around = _neighbours(question.words), _neighbours(match.sentence.words)

    def fit(pair: tuple[Word, Word]) -> int:
        sides = zip(asked_around[pair[0]], stated_around[pair[1]], strict=True)
        return sum(
            1 if one.kind is Kind.FUNCTION else 2
            for one, other in sides
            if one and other and one.stem == other.stem
        )

    return fit


def _neighbours(words: Sequence[Word]) -> dict[Word, tuple[Word | None, Word | None]]:
    return dict(zip(words, zip([None, *words], [*words[1:], None], strict=False), strict=False))


def _negated(words: Sequence[Word]) -> Iterator[tuple[Word, Word]]:
    """Each negation with the first content words that follow it."""
    for index, word in enumerate(words):
        if word.kind is Kind.NEGATION:
            scope = words[index + 1 : index + 1 + NEGATION_REACH]
            if scope and scope[0].stem != "only":
                yield from ((word, negated) for negated in content(scope)[:2])


def _number_shape(word: Word) -> str:
    if word.text in CALENDAR_WORDS:
        return "month or day"
    if word.stem.endswith(("st", "nd", "rd", "th")) and word.stem[0].isdigit():
        return "ordinal"
    return "year" if len(word.text.removesuffix("s")) == 4 and word.text[:4].isdigit() else "count"


def _contrast(asked: Word, stated: Word, subtype: str) -> Finding:
    evidence = f"The question says {quote(asked.text)}; the passage says {quote(stated.text)}."
    return _confusion(evidence, [stated.span], [asked.span], subtype)


def _confusion(evidence: str, stated: list[Span], asked: list[Span], subtype: str) -> Finding:
    return Finding("attention_confusion", evidence, stated, asked, subtype)
