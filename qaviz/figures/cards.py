"""An answer, a failure or a probe's result, as a card of HTML."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from qaviz.analysis.experiments import Experiment, Untested
from qaviz.analysis.experiments.records import Change
from qaviz.analysis.explanations import EXPERIMENT, Explanation
from qaviz.analysis.failures import Failure
from qaviz.analysis.probes.category_tests import Trial, described
from qaviz.analysis.runs import MISSING, predicted_span, predicted_text
from qaviz.data.examples import Example, Span
from qaviz.figures.markup import block, excerpt, facts, folded, marked, table
from qaviz.figures.results import category_label
from qaviz.readers.answer import Answer

FAILURE_MARKS = ("predicted", "declined", "gold", "evidence", "removed")
RUNNERS_UP = 3
MAX_RUNNER_UP = 40
LONG_PASSAGE = 2000  # characters; a longer one shows only the sentences that are marked
_WORD = re.compile(r"[\w']+")


def gold_text(example: Example) -> str:
    return "  |  ".join(example.gold_texts) or "No answer"


def answer_card(model: str, answer: Answer, gold: Span | None, verdict: Mapping[str, str]) -> str:
    runners_up = "\n".join(
        f"{_shortened(candidate.text)} ({_percent(candidate.probability)})"
        for candidate in answer.runners_up[:RUNNERS_UP]
    )
    declined = None if answer.span else answer.candidates[0].span
    abstains = f"{_percent(answer.no_answer_probability)} (abstains above {answer.threshold:.0%})"
    if answer.threshold >= 1:
        abstains = "Never abstains"
    card = (
        block("qa-note", model)
        + block("qa-headline qa-answer", answer.text or "No answer")
        + folded(answer.passage, predicted=[answer.span], declined=[declined], gold=[gold])
        + facts(
            {
                "Confidence": _percent(answer.confidence) if answer.span else "",
                "No answer": abstains,
                "Runners-up" if answer.span else "Best spans": runners_up,
                **verdict,
            }
        )
    )
    return f'<div class="qa-card">{card}</div>'


def failure_card(failure: Failure, row: Mapping[str, Any], *, can_unfold: bool = True) -> str:
    """`row` is the failure's row of its run, with the user's note if they gave one."""
    example, diagnosis, tried = failure.example, failure.diagnosis, failure.explanation.experiment
    is_corrected = row["category"] != row.get("rule_category", row["category"])
    is_removal = isinstance(tried, Experiment) and bool(tried.passage_edits)
    declined = Span(row["best_start"], row["best_end"]) if row["best_end"] else None
    would_say = declined.of(example.passage) if declined else ""
    return (
        _heading(example, evidence=diagnosis.question_marks)
        + facts(
            {
                "Gold": gold_text(example),
                "Predicted": (failure.prediction or "No answer")
                + " (acceptable)" * bool(row["acceptable"]),
                "Withheld": f"{would_say} (right, but the threshold refused it)".strip()
                if row["withheld"]
                else "",
                "Best span": "" if row["withheld"] else would_say,
                "Your category": category_label(row["category"]) if is_corrected else "",
                "Your note": row.get("note", ""),
                "Category": explained_name(failure.explanation),
                "Evidence": diagnosis.evidence,
                "Experiment": tried.reason if isinstance(tried, Untested) else "",
            }
        )
        + (_before_and_after(failure, tried) if isinstance(tried, Experiment) else "")
        + _passage(
            example.passage,
            folded if can_unfold else excerpt,
            predicted=[diagnosis.predicted],
            declined=[declined],
            gold=[diagnosis.gold.span if diagnosis.gold else None],
            **{"removed" if is_removal else "evidence": diagnosis.passage_marks},
        )
    )


def explained_name(explanation: Explanation) -> str:
    """The category, and how it is known."""
    found, how = explanation.diagnosis, "read from the text"
    if explanation.basis == EXPERIMENT:
        how = "shown by experiment"
    elif found.unsure:
        how = "unsure"
    elif found.confidence is not None:
        how += f", {_percent(found.confidence)} sure"
    subtype = found.subtype.replace("look_", "look-").replace("_", " ")
    return category_label(found.category) + (f" ({subtype})" if subtype else "") + f" · {how}"


def _before_and_after(failure: Failure, shown: Experiment) -> str:
    example = failure.example
    change = described(Change(shown.passage_edits, shown.question_edits), example)
    after = shown.after.of(example.passage) if shown.after else "No answer"
    rows = [
        ["Before", "As asked", failure.prediction or "No answer", f"{shown.gold_before:.0%}"],
        ["After", change, after, f"{shown.gold_after:.0%}"],
        [
            "Controls",
            f"{shown.controls} other changes of that size",
            "",
            f"at most {shown.gold_control:.0%}",
        ],
    ]
    return table(["", "Change", "Answer", "P(gold)" if example.answers else "P(no answer)"], rows)


def question_heading(example: Example) -> str:
    return _heading(example) + facts({"Gold": gold_text(example)})


def result_cards(example: Example, rows: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """Each model's row of its run, to stand beside the others. Those that agree share a card."""
    alike: dict[tuple[str, str, Span | None], list[str]] = {}
    for model, row in rows.items():
        result = f"F1 {100 * row['f1']:.0f} · {category_label(row['category'])}"
        result += " · right answer withheld" * bool(row["withheld"])
        nothing = "No prediction" if row["outcome"] == MISSING else "No answer"
        text = predicted_text(row, example) or nothing
        key = "right" if row["exact"] else result, text, predicted_span(row)
        alike.setdefault(key, []).append(model)
    return [
        block("qa-note", f"{', '.join(models)} · {result}")
        + block("qa-strong", text)
        + folded(example.passage, predicted=[span], gold=example.gold_spans[:1])
        for (result, text, span), models in alike.items()
    ]


def stress_card(original: Example, case: Example, span: Span | None, expected: str) -> str:
    added = Span(len(original.passage), len(case.passage))
    is_added = case.passage.startswith(original.passage) and added.length
    old_words = set(_WORD.findall(original.question))
    new_words = [Span(*w.span()) for w in _WORD.finditer(case.question) if w[0] not in old_words]
    return (
        _heading(case, changed=new_words)
        + facts(
            {
                "Before": original.question if original.question != case.question else "",
                "Expected": expected + (f": {gold_text(case)}" if case.answers else ""),
                "Predicted": span.of(case.passage) if span else "No answer",
            }
        )
        + _passage(
            case.passage,
            folded,
            predicted=[span],
            gold=case.gold_spans[:1],
            changed=[added if is_added else None],
        )
    )


def trial_table(trials: Mapping[str, Trial], target: str) -> str:
    """Before and after a probe. `target` names what `gold_probability` is of."""
    rows = [
        [
            role,
            trial.change,
            trial.text or "No answer",
            f"{trial.prediction.gold_probability:.1%}",
            f"{trial.prediction.no_answer_probability:.1%}",
        ]
        for role, trial in trials.items()
    ]
    return table(["", "Change", "Answer", f"P({target})", "No-answer probability"], rows)


def _heading(example: Example, **marks: Sequence[Span]) -> str:
    source = " · ".join(filter(None, [example.title.replace("_", " "), example.id]))
    return block("qa-note", source) + marked(example.question, "qa-headline", **marks)


def _passage(text: str, shorten: Callable[..., str], **marks: Sequence[Span | None]) -> str:
    return marked(text, "", **marks) if len(text) <= LONG_PASSAGE else shorten(text, **marks)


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
