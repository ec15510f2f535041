"""Testing an error's category: remove its supposed cause, and compare with a control edit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from qaviz.analysis.diagnosis import diagnose
from qaviz.analysis.probes.category_edits import plan_test
from qaviz.data.examples import Example
from qaviz.readers.answer import Prediction
from qaviz.scoring import is_near_enough, score

if TYPE_CHECKING:
    from qaviz.readers.reader import Reader

CONFIRMED, NOT_CONFIRMED, NOT_TESTABLE = "confirmed", "not confirmed", "not testable"
MIN_GAIN = 0.1  # in the gold answer's probability
IGNORED_SHARE = 0.5  # of the control's effect


@dataclass(frozen=True)
class Trial:
    change: str
    example: Example
    prediction: Prediction

    @property
    def text(self) -> str:
        return self.prediction.text_in(self.example.passage)

    @property
    def is_right(self) -> bool:
        return is_near_enough(self.text, self.example.gold_texts)


@dataclass(frozen=True)
class CategoryTest:
    """`trials` are as asked, without the cause, and the control; only the first if not testable."""

    verdict: str
    reason: str
    trials: list[Trial]


def run_category_tests(
    reader: "Reader", answered: Sequence[tuple[Example, Prediction]]
) -> dict[str, CategoryTest]:
    """By id, for those that are wrong."""
    asked = [Trial("As asked", *each) for each in answered]
    wrong = [t for t in asked if t.example.labelled and not score(t.text, t.example.gold_texts)[0]]
    plans = [plan_test(t.example, diagnose(t.example, t.text, t.prediction.span)) for t in wrong]
    predictions = iter(reader.predict_in_order([edited for plan in plans for _, edited in plan]))
    return {
        trial.example.id: _judge([trial, *(Trial(*step, next(predictions)) for step in plan)])
        for trial, plan in zip(wrong, plans, strict=True)
    }


def confirmed_shares(errors: pd.DataFrame) -> dict[str, tuple[int, int]]:
    """For each category: how many were confirmed, of how many tested. Corrected errors are left
    out, because their verdict is on the category that the rules gave."""
    unchanged = errors["category"] == errors.get("rule_category", errors["category"])
    tested = errors[errors["verdict"].isin([CONFIRMED, NOT_CONFIRMED]) & unchanged]
    return {
        str(category): (int((verdicts == CONFIRMED).sum()), len(verdicts))
        for category, verdicts in tested.groupby("category")["verdict"]
    }


def _judge(trials: list[Trial]) -> CategoryTest:
    if len(trials) == 1:
        return CategoryTest(NOT_TESTABLE, "No edit is known that would remove this cause.", trials)
    is_confirmed, reason = (_helped if trials[0].example.answers else _was_ignored)(*trials)
    return CategoryTest(CONFIRMED if is_confirmed else NOT_CONFIRMED, reason, trials)


def _helped(before: Trial, after: Trial, control: Trial) -> tuple[bool, str]:
    if control.is_right and not before.is_right:
        return False, "The control edit puts the model right, so this cause is not singled out."
    if after.is_right and not before.is_right:
        return True, "Without the cause the model is right, and after the control edit it is not."
    rival = max(before.prediction.gold_probability, control.prediction.gold_probability)
    if after.prediction.gold_probability >= rival + MIN_GAIN:
        return True, "Without the cause the gold answer is clearly likelier than after the control."
    return False, "Removing the cause does not make the gold answer clearly likelier."


def _was_ignored(before: Trial, after: Trial, control: Trial) -> tuple[bool, str]:
    effect, yardstick = (abs(_log_odds(trial) - _log_odds(before)) for trial in (after, control))
    if after.text == before.text and effect < IGNORED_SHARE * yardstick:
        return True, "The model answers alike with either detail, though it reacts to another word."
    if after.text != before.text:
        return False, "The answer depends on the detail, so the model did not ignore it."
    return False, "The detail moves the no-answer odds about as much as another word does, or more."


def _log_odds(trial: Trial) -> float:
    probability = min(max(trial.prediction.no_answer_probability, 1e-12), 1 - 1e-12)
    return math.log(probability / (1 - probability))
