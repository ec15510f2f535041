"""An answer, or a failure, as a card of HTML."""

from qaviz.analysis.diagnosis import Diagnosis
from qaviz.analysis.failures import Failure
from qaviz.data.examples import Example, Span
from qaviz.figures.markup import block, facts, folded, marked
from qaviz.figures.results import plain_name
from qaviz.readers.answer import Answer

RUNNERS_UP = 3
MAX_RUNNER_UP = 40


def gold_text(example: Example) -> str:
    return "  |  ".join(example.gold_texts) or "No answer"


def answer_card(model: str, answer: Answer, gold: Span | None, verdict: str) -> str:
    runners_up = "\n".join(
        f"{_shortened(candidate.text)} ({_percent(candidate.probability)})"
        for candidate in answer.runners_up[:RUNNERS_UP]
    )
    declined = None if answer.span else answer.candidates[0].span
    abstains = f"{_percent(answer.no_answer_probability)} (abstains above {answer.threshold:.0%})"
    return (
        block("qa-note", model)
        + block("qa-headline qa-answer", answer.text or "No answer")
        + folded(answer.passage, predicted=[answer.span], declined=[declined], gold=[gold])
        + facts(
            {
                "Confidence": _percent(answer.confidence) if answer.span else "",
                "No answer": abstains,
                "Runners-up" if answer.span else "Best spans": runners_up,
                "Verdict": verdict,
            }
        )
    )


def failure_card(failure: Failure) -> str:
    example, diagnosis = failure.example, failure.diagnosis
    return (
        block("qa-note", f"{example.title.replace('_', ' ')} · {example.id}")
        + marked(example.question, "qa-headline", evidence=diagnosis.question_marks)
        + facts(
            {
                "Gold": gold_text(example),
                "Predicted": failure.prediction or "No answer",
                "Category": category_name(diagnosis),
                "Evidence": diagnosis.evidence,
            }
        )
        + marked(
            example.passage,
            predicted=[diagnosis.predicted],
            gold=[diagnosis.gold.span if diagnosis.gold else None],
            evidence=diagnosis.passage_marks,
        )
    )


def category_name(diagnosis: Diagnosis) -> str:
    subtype = diagnosis.subtype.replace("look_", "look-").replace("_", " ")
    return plain_name(diagnosis.category) + (f" ({subtype})" if subtype else "")


def _percent(probability: float) -> str:
    if probability < 0.005:
        return "<1%"
    return ">99%" if probability > 0.995 else f"{probability:.0%}"


def _shortened(text: str) -> str:
    """Runners-up often differ only at their ends, so the middle goes."""
    text, half = " ".join(text.split()), MAX_RUNNER_UP // 2
    if len(text) <= MAX_RUNNER_UP:
        return text
    return f"{text[:half].rsplit(' ', 1)[0]} … {text[-half:].split(' ', 1)[-1]}"
