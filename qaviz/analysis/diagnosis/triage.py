"""Works out a wrong answer's outcome, and sends it to the rules for that outcome."""

from collections.abc import Sequence

from qaviz.analysis.diagnosis.answerable import (
    explain_abstention,
    explain_overlap,
    explain_wrong_span,
)
from qaviz.analysis.diagnosis.doubts import doubt_gold, excuse_prediction, join_golds
from qaviz.analysis.diagnosis.locating import closest_gold, locate, overlaps
from qaviz.analysis.diagnosis.passages import Passage, read_passage
from qaviz.analysis.diagnosis.questions import Question
from qaviz.analysis.diagnosis.quoting import quote
from qaviz.analysis.diagnosis.records import Diagnosis, Finding
from qaviz.analysis.diagnosis.unanswerable import explain_answer
from qaviz.data.examples import Example, Gold, Span


def diagnose(example: Example, prediction: str, span: Span | None = None) -> Diagnosis:
    """Explain a wrong answer. Without `span`, the prediction is looked for in the passage."""
    passage, question = read_passage(example.passage), Question(example.question)
    prediction = prediction.strip()
    predicted = gold = None
    if prediction:
        predicted = span or locate(prediction, passage, question, example.answers)
    if example.answers:
        gold = closest_gold(example.answers, prediction, predicted, passage, question)
    finding = _explain(passage, question, prediction, predicted, gold, example.answers)
    return Diagnosis(
        outcome=_outcome(prediction, predicted, gold),
        category=finding.category,
        subtype=finding.subtype,
        evidence=finding.evidence,
        gold=gold,
        predicted=predicted,
        passage_marks=_in_order(finding.passage_marks),
        question_marks=_in_order(finding.question_marks),
        question_edits=tuple(sorted(finding.question_edits, key=lambda edit: edit.span.start)),
    )


def _outcome(prediction: str, predicted: Span | None, gold: Gold | None) -> str:
    if not prediction:
        return "abstained"
    if gold is None:
        return "answered_unanswerable"
    return "partial_overlap" if overlaps(predicted, gold) else "wrong_span"


def _explain(
    passage: Passage,
    question: Question,
    prediction: str,
    predicted: Span | None,
    gold: Gold | None,
    golds: Sequence[Gold],
) -> Finding:
    if prediction and predicted is None:
        return Finding("other", f"The prediction {quote(prediction)} is not in the passage.")
    if gold is None:
        if predicted is None:
            return Finding("other", "There is neither a prediction nor a gold answer.")
        return explain_answer(passage, question, predicted)
    if gold.span is None:
        return Finding("other", f"The gold answer {quote(gold.text)} is not in the passage.")
    if predicted is not None and predicted.overlaps(gold.span):
        joined = join_golds(passage, predicted, golds)
        return joined or explain_overlap(passage, predicted, gold.span)
    if doubt := doubt_gold(passage, question, gold.span, golds):
        return doubt
    if predicted is None:
        return explain_abstention(passage, question, gold.span)
    excuse = excuse_prediction(passage, question, predicted, gold.span)
    return excuse or explain_wrong_span(passage, question, predicted, gold.span)


def _in_order(spans: Sequence[Span]) -> tuple[Span, ...]:
    return tuple(sorted(set(spans), key=lambda span: (span.start, span.end)))
