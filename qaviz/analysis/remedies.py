"""What would help a run most, how its causes are known, and which of them recur."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from qaviz.analysis.diagnosis import CATEGORIES
from qaviz.analysis.diagnosis.words import stem
from qaviz.analysis.explanations import EXPERIMENT
from qaviz.analysis.failures import category_counts, errors_of, failures_in_run, with_text
from qaviz.analysis.runs import MISSING
from qaviz.analysis.statistics import estimates, paired
from qaviz.analysis.thresholds import f1_at, has_scores, threshold_curve
from qaviz.data.examples import Edit, Example

FOLDS = 5
MEASURED, CEILING = "measured", "ceiling"
# By category, and whether the question has an answer.
CEILINGS = {
    ("incomplete_span", True): "Perfect boundaries",
    ("overlong_span", True): "Perfect boundaries",
    ("semantic_relation", True): "Linking every reworded word",
    ("attention_confusion", True): "Ignoring every distractor",
    ("attention_confusion", False): "Noticing every changed detail",
    ("missed_answer", True): "Finding every plainly stated answer",
    ("unsupported_answer", False): "Abstaining whenever the passage is silent",
}
NEVER_WITHHOLDING = "Never abstaining on an answerable question"
MOST_PAIRS = 8
MOST_EXAMPLES = 3


def remedies(run: pd.DataFrame) -> pd.DataFrame:
    """By the F1 that each would gain. A ceiling is the most that it could, if nothing else broke.

    Where the system abstained, what its best span would score is a matter of abstaining, and only
    the rest is put down to the error's category.
    """
    passages, rows = run["passage_checksum"], []
    if has_scores(run) and (found := _new_threshold(run)):
        rows.append(found)
    abstained = run["outcome"] == "abstained"
    read = run["best_f1"].where(abstained).fillna(run["f1"])
    remedy = pd.Series(
        list(map(_remedy, *(run[name].tolist() for name in ("category", "answerable", "outcome")))),
        run.index,
    )
    gains = {name: (1 - read) * (remedy == name) for name in remedy.unique() if name}
    if not run["answerable"].all():  # Otherwise a threshold gains all of this.
        gains[NEVER_WITHHOLDING] = read - run["f1"]
    for name, gain in gains.items():
        if count := int((gain > 0).sum()):
            mean, low, high, *_ = paired(100 * gain, 0 * gain, passages)
            rows.append((name, CEILING, mean, float(np.maximum(low, 0)), high, count))
    columns = ["remedy", "gain_is", "gain", "low", "high", "questions"]
    ranked = pd.DataFrame(rows, columns=columns).sort_values("gain", ascending=False, kind="stable")
    return ranked.reset_index(drop=True)


def cause_table(run: pd.DataFrame) -> pd.DataFrame:
    """Each category's errors: how many are shown by experiment, and how many were withheld."""
    errors = errors_of(run)
    shown, withheld = (
        category_counts(errors[is_shown(errors)]),
        category_counts(errors[errors["withheld"]]),
    )
    return pd.DataFrame(
        [
            (name, count, shown.get(name, 0), count - shown.get(name, 0), withheld.get(name, 0))
            for name, count in category_counts(errors).items()
            if count
        ],
        columns=["category", "errors", "shown_by_experiment", "read_from_text", "withheld"],
    )


def is_shown(errors: pd.DataFrame) -> pd.Series:
    """An experiment says nothing for a category that the user put in its place."""
    unchanged = errors["category"] == errors.get("rule_category", errors["category"])
    return (errors["basis"] == EXPERIMENT) & unchanged


def sample_note(run: pd.DataFrame) -> str:
    """How far experiments have got, with an interval if they ran on a sample."""
    errors = errors_of(run[run["outcome"] != MISSING])
    tested = errors[errors["is_tested"]]
    if tested.empty:
        return "No experiments have run, so every category is read from the text." * bool(
            len(errors)
        )
    shown = (100.0 * (tested["basis"] == EXPERIMENT)).to_frame("shown")
    share = estimates(shown, tested["passage_checksum"])["shown"]
    if len(tested) == len(errors):
        return f"Experiments show the cause of {share.mean:.0f}% of the {len(errors):,} errors."
    bounds = "" if np.isnan(share.low) else f" (95% interval {share.low:.0f} to {share.high:.0f})"
    return (
        f"Experiments ran on a seeded sample of {len(tested):,} of the {len(errors):,} errors, and "
        f"show the cause of {share.mean:.0f}% of those{bounds}."
    )


def recurring(run: pd.DataFrame, examples: Mapping[str, Example]) -> pd.DataFrame:
    """The word pairs that the system most often fails to link, and the details that it ignores."""
    errors = errors_of(run)
    is_link = errors["category"] == "semantic_relation"
    is_detail = (errors["category"] == "attention_confusion") & ~errors["answerable"]
    chosen = with_text(errors[(is_link | is_detail) & ~errors["unsure"]], examples)
    groups: dict[tuple[str, object], list[tuple[str, bool]]] = {}
    for failure in failures_in_run(chosen, examples):
        found, is_proven = failure.diagnosis, failure.explanation.basis == EXPERIMENT
        pairs = list(_pairs(failure.example, found.question_edits))
        if found.category == "attention_confusion":
            case = next((f"“{asked}” for “{stated}”" for asked, stated in pairs if stated), "")
            groups.setdefault(("Detail ignored", found.subtype), []).append((case, is_proven))
        for asked, stated in pairs if found.category == "semantic_relation" else ():
            key = "Words not linked", frozenset((stem(asked.lower()), stem(stated.lower())))
            other = f"“{stated}”" if stated else "any word of the passage"
            groups.setdefault(key, []).append((f"“{asked}” and {other}", is_proven))
    rows = [_group(kind, key, cases) for (kind, key), cases in groups.items() if len(cases) > 1]
    table = pd.DataFrame(
        rows, columns=["cause", "what", "errors", "shown_by_experiment", "such_as"]
    )
    ranked = table.sort_values(
        ["cause", "errors", "shown_by_experiment"], ascending=False, kind="stable"
    )
    return ranked.groupby("cause").head(MOST_PAIRS).reset_index(drop=True)


def _new_threshold(run: pd.DataFrame) -> tuple[str, str, float, float, float, int] | None:
    """Each fold of passages is scored at the threshold that is best for the others."""

    def best(part: pd.DataFrame) -> float:
        if run["answerable"].all():
            return 1
        curve = threshold_curve(part)
        return float(curve.loc[curve["f1"].idxmax(), "threshold"])

    answered = run[run["no_answer_probability"].notna()]
    folds = answered["passage_checksum"].rank(method="dense") % FOLDS
    if folds.nunique() < 2:
        return None
    f1 = run["f1"].copy()
    for _, held_out in answered.groupby(folds):
        f1[held_out.index] = f1_at(held_out, best(answered.drop(held_out.index)))
    if not (changed := int((f1 != run["f1"]).sum())):
        return None
    gain = paired(100 * f1, 100 * run["f1"], run["passage_checksum"])
    chosen = "1, which always answers" if (threshold := best(answered)) == 1 else f"{threshold:g}"
    return f"A no-answer threshold of {chosen}", MEASURED, gain.mean, gain.low, gain.high, changed


def _remedy(category: str, answerable: bool, outcome: str) -> str:
    if outcome == MISSING:
        return "Answering the questions that have no prediction"
    if category and category not in CATEGORIES:
        return f"Mending every “{category}”"
    return CEILINGS.get((category, answerable), "")


def _pairs(example: Example, edits: tuple[Edit, ...]) -> Iterator[tuple[str, str]]:
    """The question's word, and the passage's in its place, if there is one."""
    for edit in edits:
        asked, stated = edit.span.of(example.question), edit.text
        if asked.strip():
            # An edit may replace only the stem, to keep the word's ending.
            ending = re.findall(r"^\w*", example.question[edit.span.end :])[0] * asked[-1].isalnum()
            yield (asked + ending).strip(), stated.strip() and (stated + ending).strip()


def _group(kind: str, key: object, cases: list[tuple[str, bool]]) -> tuple[str, str, int, int, str]:
    # Those that an experiment showed are the surer examples.
    surest = [text for text, is_proven in cases if text and is_proven] or [
        text for text, _ in cases if text
    ]
    commonest = [text for text, _ in Counter(surest).most_common(MOST_EXAMPLES)]
    counts = len(cases), sum(is_proven for _, is_proven in cases)
    if isinstance(key, str):
        return kind, key.replace("_", " ") or "another word", *counts, ", ".join(commonest)
    return kind, commonest[0], *counts, ""
