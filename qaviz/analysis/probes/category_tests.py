"""One error's experiment as a table: as asked, with the cause removed, and with a control."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from qaviz.analysis.diagnosis.quoting import quote
from qaviz.analysis.experiments import Experiment, is_right
from qaviz.analysis.experiments.records import Change, Search
from qaviz.analysis.experiments.search import run_searches
from qaviz.data.edits import apply
from qaviz.data.examples import Example
from qaviz.readers.answer import Prediction

if TYPE_CHECKING:
    from qaviz.readers.reader import Reader

CONFIRMED, NOT_CONFIRMED, NOT_TESTABLE = "confirmed", "not confirmed", "not testable"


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
        return is_right(self.text, self.example.gold_texts)


@dataclass(frozen=True)
class CategoryTest:
    """`trials` are as asked, the change and one control, as far as the search got.

    The control is the one that stopped the change from showing a cause, or else the first.
    """

    verdict: str
    reason: str
    trials: list[Trial]


def run_category_tests(
    reader: "Reader", answered: Sequence[tuple[Example, Prediction]]
) -> dict[str, CategoryTest]:
    """By id, for those that are wrong."""
    asked = {example.id: Trial("As asked", example, found) for example, found in answered}
    return {key: _test(asked[key], each) for key, each in run_searches(reader, answered).items()}


def _test(asked: Trial, search: Search) -> CategoryTest:
    trials = [asked] + [
        Trial(described(each.change, asked.example), each.example, each.prediction)
        for each in search.readings
    ]
    if isinstance(search.conclusion, Experiment):
        return CategoryTest(CONFIRMED, search.conclusion.evidence, trials)
    verdict = NOT_CONFIRMED if search.readings else NOT_TESTABLE
    return CategoryTest(verdict, search.conclusion.reason, trials)


def described(change: Change, example: Example) -> str:
    if change.question:
        return f"Asked {quote(apply(example.question, change.question))}"
    return "Without " + " and ".join(quote(e.span.of(example.passage)) for e in change.passage)
