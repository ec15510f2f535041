"""Sends a wrong answer to the rules for its outcome."""

from qaviz.analysis.diagnosis.records import CATEGORIES, Diagnosis
from qaviz.data.examples import Example, Span, occurrences


def diagnose(example: Example, prediction: str, span: Span | None = None) -> Diagnosis:
    """Explain a wrong answer. Without `span`, the prediction is looked for in the passage."""
    span = span or next(iter(occurrences(prediction, example.passage)), None)
    gold = example.answers[0] if example.answers else None
    if gold is None:
        outcome, category = "answered_unanswerable", "attention_confusion"
    elif not prediction:
        outcome, category = "abstained", "missed_answer"
    elif span and gold.span and span.overlaps(gold.span):
        outcome = "partial_overlap"
        category = "overlong_span" if gold.text in prediction else "incomplete_span"
    else:
        outcome, category = "wrong_span", "other"
    return Diagnosis(outcome, category, "", CATEGORIES[category], gold, span, (), ())
