"""The changes. Each takes an answerable example, and gives None where it does not apply."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import accumulate

from qaviz.analysis.diagnosis.lexicon import CALENDAR_WORDS, OPPOSITES
from qaviz.analysis.diagnosis.passages import read_passage
from qaviz.analysis.diagnosis.questions import Question
from qaviz.analysis.diagnosis.words import Kind, Word
from qaviz.analysis.features import answer_type, is_date
from qaviz.data.edits import apply, edited
from qaviz.data.examples import Edit, Example, Gold, Span
from qaviz.data.sentences import sentence_spans

NAMES = ("Hartley", "Okafor", "Lindqvist", "Marlow", "Castillo", "Tanaka", "Dubois", "Kowalski")
NOUNS = ("orchard", "lantern", "saddle", "pottery", "glacier", "violin", "harbour", "textile")
FALSE_NAMES = ("Edith Moreno", "Port Ellery", "the Corvin Institute", "Samuel Achebe")
FALSE_PHRASES = ("copper wire", "a shortage of salt", "wooden barrels", "seasonal flooding")
MIN_TYPO_LETTERS = 5

_OPPOSITE = {word: b[0] for pair in OPPOSITES for a, b in (pair, pair[::-1]) for word in a}
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|do|does|did|has|have|had|can|could|will|would)\b")
_PAST_AFTER_WHO = re.compile(r"^\s*(?:Who|What)(?= \w+ed\b)")
_ASKING = re.compile(
    r"\b(?:how (?:many|much|long)|who[m]?|whose|what|which|when|where|why|how)\b", re.I
)
_DO = re.compile(r"(?:\s+\w+){0,3}?\s+(?:do|does|did)\b")


@dataclass(frozen=True)
class Change:
    label: str
    does: str
    expects: str
    make: Callable[[Example, random.Random], Example | None]


def _typo(example: Example, chance: random.Random) -> Example | None:
    swaps = [
        Edit(Span(word.start + i, word.start + i + 2), word.text[i + 1] + word.text[i])
        for word in Question(example.question).key_words
        if word.kind is Kind.PLAIN and len(word.text) >= MIN_TYPO_LETTERS
        for i in range(1, len(word.text) - 2)
        if word.text[i] != word.text[i + 1]
    ]
    return edited(example, question=[chance.choice(swaps)]) if swaps else None


def _distractor(example: Example, chance: random.Random) -> Example | None:
    """The question as a statement about something else, with a false answer of the right type."""
    words = Question(example.question).key_words
    details = [word for word in words if word.kind is not Kind.PLAIN]
    opposed = [word for word in words if word.text in _OPPOSITE]
    edits = [
        Edit(word.span, _stranger(word, example, chance))
        for word in details or opposed or words[-1:]
    ]
    statement = apply(example.question, edits).strip().rstrip("?. ")
    if not edits or not (asking := _ASKING.search(statement)):
        return None
    false = {
        "date": str(chance.randrange(1500, 1990)),
        "number": str(chance.randrange(13, 99)),
        "name": chance.choice(FALSE_NAMES),
        "phrase": chance.choice(FALSE_PHRASES),
    }[answer_type(example.answers[0].text)]
    before, after = statement[: asking.start()], statement[asking.end() :]
    link = {"when": "in", "where": "in", "why": "because of"}.get(asking[0].lower(), "")
    if inverted := _DO.match(after):
        parts = [after[inverted.end() :], before.lower(), link, false]
    else:
        parts = [before, after, link, false] if link else [before, false, after]
    sentence, end = " ".join(" ".join(parts).split()), len(example.passage)
    return edited(example, [Edit(Span(end, end), f" {sentence[0].upper()}{sentence[1:]}.")])


def _swapped_detail(example: Example, chance: random.Random) -> Example | None:
    stated = read_passage(example.passage).stems
    details = [
        word
        for word in Question(example.question).key_words
        if word.kind is not Kind.PLAIN and word.stem in stated
    ]
    if not details:
        return None
    word = chance.choice(details)
    changed = edited(example, question=[Edit(word.span, _stranger(word, example, chance))])
    return replace(changed, answers=())


def _negation(example: Example, chance: random.Random) -> Example | None:
    if any(word.kind is Kind.NEGATION for word in Question(example.question).words):
        return None
    past = _PAST_AFTER_WHO.match(example.question)
    if not (found := past or _AUXILIARY.search(example.question)):
        return None
    negation = " never" if past else " not" if found[0] in ("can", "will") else "n't"
    edit = Edit(Span(found.end(), found.end()), negation)
    return replace(edited(example, question=[edit]), answers=())


def _shuffled(example: Example, chance: random.Random) -> Example | None:
    text, original = example.passage, sentence_spans(example.passage)
    is_whole = all(any(s.holds(gold) for s in original) for gold in example.gold_spans)
    if len(original) < 2 or not is_whole:
        return None
    order = original
    while order == original:
        order = chance.sample(original, len(original))
    pieces = [span.of(text) + " " * (not span.of(text)[-1].isspace()) for span in order]
    starts = dict(zip(order, accumulate(map(len, pieces), initial=0), strict=False))

    def carried(gold: Gold) -> Gold:
        if not (span := gold.span):
            return gold
        sentence = next(each for each in original if each.holds(span))
        return Gold(gold.text, span.shifted(starts[sentence] - sentence.start))

    return replace(example, passage="".join(pieces), answers=tuple(map(carried, example.answers)))


def _stranger(word: Word, example: Example, chance: random.Random) -> str:
    """A word of the same kind that neither text has."""
    if word.text in CALENDAR_WORDS:
        weekday = word.text.endswith("day")
        options = sorted(each for each in CALENDAR_WORDS if each.endswith("day") == weekday)
    elif word.kind is Kind.NUMBER and is_date(word.text):
        options = [
            f"{int(word.text[:4]) + step}{word.text[4:]}" for step in (-40, -30, -20, 20, 30)
        ]
    elif word.kind is Kind.NUMBER:
        is_ordinal = word.stem.endswith(("st", "nd", "rd", "th"))
        options = [f"{number}{'th' * is_ordinal}" for number in (6, 7, 8, 9, 14, 26, 37, 58)]
    elif word.text in _OPPOSITE:
        return _OPPOSITE[word.text]
    else:
        options = list(NAMES if word.kind is Kind.NAME else NOUNS)
    absent = [each for each in options if each not in example.passage and each != word.text]
    return chance.choice(absent or NAMES)


SAME, NONE = "The same answer", "No answer"
CHANGES = {
    "typo": Change("Typo", "Two letters of a question word swap places.", SAME, _typo),
    "distractor": Change(
        "Distracting sentence",
        "The passage gains a last sentence that echoes the question with other names, numbers "
        "or opposites, and offers a false answer.",
        SAME,
        _distractor,
    ),
    "swapped_detail": Change(
        "Swapped number or name",
        "A number or name in the question becomes one that the passage lacks.",
        NONE,
        _swapped_detail,
    ),
    "negation": Change("Negation", "The question gains a negation.", NONE, _negation),
    "shuffled": Change(
        "Shuffled sentences", "The passage's sentences change order.", SAME, _shuffled
    ),
}


def changed(example: Example, name: str, seed: int) -> Example | None:
    """The same for the same seed and id, whatever else is in the data set."""
    return CHANGES[name].make(example, random.Random(ascii((seed, name, example.id))))
