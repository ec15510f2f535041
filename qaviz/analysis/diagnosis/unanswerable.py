"""Rules for a model that answered a question with no answer."""

from qaviz.analysis.diagnosis.changes import find_change
from qaviz.analysis.diagnosis.passages import Passage
from qaviz.analysis.diagnosis.questions import Question
from qaviz.analysis.diagnosis.quoting import listing, marks
from qaviz.analysis.diagnosis.records import Finding
from qaviz.data.examples import Span

# Below this share of the question's key words, a sentence is not what the question copies.
MIN_COPY_COVERAGE = 0.25


def explain_answer(passage: Passage, question: Question, predicted: Span) -> Finding:
    match = question.match(passage.sentence_at(predicted))
    if match.coverage >= MIN_COPY_COVERAGE and (change := find_change(question, match)):
        return change
    if absent := passage.lacks(match.missing):
        evidence = f"The passage never uses the question's {listing(absent, 'or')}."
        return Finding("unsupported_answer", evidence, question_marks=marks(absent))
    if match.missing:
        evidence = f"The answer's sentence lacks the question's {listing(match.missing)}."
        return Finding("unsupported_answer", evidence, question_marks=marks(match.missing))
    evidence = (
        "The answer's sentence lacks none of the question's key words. "
        "The question may swap their roles, or it may have an answer after all."
    )
    return Finding("other", evidence, [predicted])
