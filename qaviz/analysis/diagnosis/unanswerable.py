"""Rules for a model that answered a question with no answer."""

from itertools import pairwise

from qaviz.analysis.diagnosis.changes import find_change, unmentioned
from qaviz.analysis.diagnosis.passages import Passage
from qaviz.analysis.diagnosis.questions import Match, Question
from qaviz.analysis.diagnosis.quoting import listing, marks, quote
from qaviz.analysis.diagnosis.records import Finding
from qaviz.analysis.diagnosis.words import Kind, Word, ordinary
from qaviz.data.examples import Span

# Below this share of the question's key words, a sentence is not what the question copies.
MIN_COPY_COVERAGE = 0.25
# Words further apart than this in a sentence are not joined.
MAX_GAP = 4
# With more new ordinary words than this for each repeated one, no single word is the change.
NEW_PER_KNOWN = 2


def explain_answer(passage: Passage, question: Question, predicted: Span) -> Finding:
    match = question.match(passage.sentence_at(predicted))
    is_copy = bool(match.shared) and match.coverage >= MIN_COPY_COVERAGE
    if is_copy and (change := find_change(question, match)):
        return change
    if not match.missing:
        return _rearranged(match, predicted)
    absent = passage.lacks(match.missing)
    if not is_copy or _asks_something_new(question, match, absent):
        place = "passage" if absent else "answer's sentence"
        lacking = absent or match.missing
        evidence = f"The {place} never uses the question's {listing(lacking, 'or')}."
        return Finding("unsupported_answer", evidence, question_marks=marks(lacking))
    return unmentioned(match)


def _asks_something_new(question: Question, match: Match, absent: list[Word]) -> bool:
    """The names are the passage's, but what is asked about them is not."""
    if any(word.kind is not Kind.PLAIN for word in absent):
        return False
    new, known = (
        [word for word in ordinary(words) if word not in question.answer_type]
        for words in (absent, match.shared)
    )
    return len(new) > NEW_PER_KNOWN * len(known)


def _rearranged(match: Match, predicted: Span) -> Finding:
    """The sentence has every key word, so only the way they are put together can differ."""
    sentence = [word.stem for word in match.sentence.words]
    joined = {
        pair for gap in range(MAX_GAP + 1) for pair in zip(sentence, sentence[gap:], strict=False)
    }
    pairs = pairwise(word for word in match.shared if word.stem in sentence)
    if parted := [(one, other) for one, other in pairs if (one.stem, other.stem) not in joined]:
        # Words that are far apart tell more than words that are only turned round.
        first, second = min(parted, key=lambda pair: (pair[1].stem, pair[0].stem) in joined)
        evidence = (
            "The answer's sentence has all of the question's key words, but does not join "
            f"{quote(first.text)} to {quote(second.text)} as the question does."
        )
        stated = [word for word in match.sentence.words if word.stem in (first.stem, second.stem)]
        return Finding("attention_confusion", evidence, marks(stated), marks([first, second]))
    evidence = (
        "The answer's sentence has the question's key words in the question's order, "
        "so the question may have an answer after all."
    )
    return Finding("other", evidence, [predicted])
