"""Works out a wrong answer's outcome, and asks the rules or the model for that outcome."""

from collections.abc import Sequence
from dataclasses import replace

from qaviz.analysis.diagnosis.answerable import explain_miss, explain_overlap
from qaviz.analysis.diagnosis.doubts import doubt_gold, excuse_prediction, join_golds
from qaviz.analysis.diagnosis.locating import closest_gold, locate, overlaps
from qaviz.analysis.diagnosis.passages import Passage, read_passage
from qaviz.analysis.diagnosis.questions import Question, read_question
from qaviz.analysis.diagnosis.quoting import quote
from qaviz.analysis.diagnosis.records import Diagnosis, Finding
from qaviz.analysis.diagnosis.unanswerable import explain_answer
from qaviz.data.examples import Example, Gold, Span

SURE = 0.7
_UNSURE = "Unsure of the cause."
_UNREADABLE = "Unsure of the cause: this does not read as a short question on English prose."


def diagnose(example: Example, prediction: str, span: Span | None = None) -> Diagnosis:
    """Explain a wrong answer. Without `span`, the prediction is looked for in the passage."""
    passage, question = read_passage(example.passage), read_question(example.question)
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
        question_edits=finding.question_edits,
        confidence=finding.confidence,
        unsure=finding.unsure,
    )


def _hedged(finding: Finding, passage: Passage, question: Question) -> Finding:
    """Says so where the category is only a best guess."""
    if not (passage.is_english_prose and question.is_plain):
        # The word lists, the vectors and the calibration hold for nothing else.
        evidence = f"{_UNREADABLE} {finding.evidence}"
        return replace(finding, evidence=evidence, confidence=None, unsure=True)
    if finding.unsure or (finding.confidence is not None and finding.confidence < SURE):
        return replace(finding, evidence=f"{_UNSURE} {finding.evidence}", unsure=True)
    return finding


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
        return _hedged(explain_answer(passage, question, predicted), passage, question)
    if gold.span is None:
        return Finding("other", f"The gold answer {quote(gold.text)} is not in the passage.")
    if predicted is not None and predicted.overlaps(gold.span):
        joined = join_golds(passage, predicted, golds)
        return joined or explain_overlap(passage, predicted, gold.span)
    if doubt := doubt_gold(passage, question, gold.span):
        return doubt
    excuse = predicted and excuse_prediction(passage, question, predicted, gold.span)
    return excuse or _hedged(
        explain_miss(passage, question, predicted, gold.span), passage, question
    )


def _in_order(spans: Sequence[Span]) -> tuple[Span, ...]:
    return tuple(sorted(set(spans), key=lambda span: (span.start, span.end)))
