"""A model answered a question with no answer: the tagger's cause, with the words that show it."""

from dataclasses import replace

from qaviz.analysis.diagnosis.meaning import Link, substitute
from qaviz.analysis.diagnosis.passages import Passage
from qaviz.analysis.diagnosis.questions import Match, Question
from qaviz.analysis.diagnosis.quoting import listing, marks, quote
from qaviz.analysis.diagnosis.records import Finding
from qaviz.analysis.diagnosis.tagger import Inputs, Tag, tag, tagger_inputs
from qaviz.analysis.diagnosis.words import Kind, Word, negations, stems
from qaviz.data.examples import Span

OFF_TOPIC = 3  # key words, none of them in the passage
# A weaker link is more often two words on one topic than one put for the other.
SWAPPED = 0.6
# Shares of the greatest blame: of any word, and then of a changed one.
LEAST_BLAMED = 0.25
ALSO_BLAMED = 0.5


def explain_answer(passage: Passage, question: Question, predicted: Span) -> Finding:
    if not question.words:
        return Finding("other", "The question has no words.", unsure=True)
    # SQuAD's questions stay near their passages, so the tagger never learned this case.
    if len(absent := passage.lacks(question.key_words)) == len(question.key_words) >= OFF_TOPIC:
        return _never_used(absent)
    inputs = tagger_inputs(passage, question, predicted)
    found = tag(inputs)
    if found.subtype == "negation":
        shown = _added_negation(question, inputs.match) or _dropped_negation(question, inputs.match)
    else:
        shown = _changed_words(passage, inputs, found)
    # However likely the cause, with no word to show for it the question may be answerable.
    unsure = not (shown and inputs.match.shared)
    return replace(
        shown or _nothing_shown(inputs, found),
        category=found.category,
        subtype=found.subtype,
        confidence=found.confidence,
        unsure=unsure,
    )


# What follows finds the evidence, and leaves the category to the tagger.


def _changed_words(passage: Passage, inputs: Inputs, found: Tag) -> Finding | None:
    match = inputs.match
    changed = [
        (blame, word, link)
        for blame, word, link in zip(found.blame, inputs.words, inputs.links, strict=True)
        if word in match.missing or (link and link.is_opposite)
        if word.kind is Kind.NUMBER or found.subtype != "number_or_date"
    ]
    changed.sort(key=lambda each: -each[0])
    # The tagger may blame a word that the sentence has, and then the others show nothing.
    if not changed or changed[0][0] < LEAST_BLAMED * max(found.blame):
        return None
    most, word, link = changed[0]
    if found.subtype and link and _is_swap(link):
        evidence = (
            f"The question says {quote(word.text)}; the passage says {quote(link.stated.text)}."
        )
        edits = (substitute(word, link.stated),)
        return Finding("", evidence, [link.stated.span], [word.span], "", edits)
    blamed = [word for blame, word, _ in changed if blame >= ALSO_BLAMED * most]
    if not found.subtype and (absent := passage.lacks(blamed)):
        return _never_used(absent)
    evidence = f"The closest sentence has {match.shared_count}, but not {listing(blamed, 'or')}."
    return Finding("", evidence, question_marks=marks(blamed))


def _never_used(absent: list[Word]) -> Finding:
    evidence = f"The passage never uses the question's {listing(absent, 'or')}."
    return Finding("unsupported_answer", evidence, question_marks=marks(absent))


def _is_swap(link: Link) -> bool:
    """A like meaning is not enough: "worldwide" for "global" changes nothing."""
    if link.asked.kind is link.stated.kind is Kind.NUMBER:
        return bool(link.slot) or link.strength >= SWAPPED
    return link.is_opposite or (bool(link.slot) and link.strength >= SWAPPED)


def _added_negation(question: Question, match: Match) -> Finding | None:
    denied = stems(word for _, scope in negations(match.sentence.words) for word in scope)
    for negation, scope in negations(question.words):
        if not stems(scope) & denied:
            evidence = (
                f"The question says {quote(negation.text)}; "
                "the closest sentence has no negation there."
            )
            return Finding("", evidence, [], [negation.span])
    return None


def _dropped_negation(question: Question, match: Match) -> Finding | None:
    if any(negations(question.words)):
        return None
    shared = {word.stem: word for word in match.shared}
    for negation, scope in negations(match.sentence.words):
        for stated in scope:
            if asked := shared.get(stated.stem):
                evidence = (
                    f"The passage has {quote(negation.text)} before {quote(stated.text)}; "
                    "the question has no negation."
                )
                return Finding("", evidence, marks([negation, stated]), [asked.span])
    return None


def _nothing_shown(inputs: Inputs, found: Tag) -> Finding:
    ranked = zip(inputs.words, found.blame, strict=True)
    word, _ = max(ranked, key=lambda each: (each[0].kind is not Kind.FUNCTION, each[1]))
    evidence = (
        f"The closest sentence has {inputs.match.shared_count}. No changed word stands out; "
        f"the likeliest place is {quote(word.text)}."
    )
    return Finding("", evidence, question_marks=[word.span])
