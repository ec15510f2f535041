"""A change to try, what the model made of it, and what a search concludes."""

from dataclasses import dataclass

from qaviz.data.examples import Edit, Example, Span
from qaviz.readers.answer import Prediction

MIN_GAIN = 0.1  # in the gold answer's probability. Any edit might tip a near tie.

NO_CHANGE = "The text suggests no change that would test a cause."
NO_GOLD = "The gold answer is not in the passage, so no change can lead the model to it."
ONLY_ENDS = "The answer is at the right place, and the error is only in the span's ends."
ANOTHER_MENTION = "The answer is a longer or shorter mention of the gold one, in another place."
NO_HELP = "None of the changes that were tried put the model right."
CONTROL_HELPED = "A change put the model right, but an unrelated one of that size helped as much."
TOO_SLIGHT = "A change put the model right, but too narrowly to show a cause."
DETAIL_NOTICED = "The model reacts when the suspected detail is undone, so it did not ignore it."
CONTROL_IGNORED = "The answer stays when other words change too, so no one detail is singled out."
REASONS = (
    NO_CHANGE,
    NO_GOLD,
    ONLY_ENDS,
    ANOTHER_MENTION,
    NO_HELP,
    CONTROL_HELPED,
    TOO_SLIGHT,
    DETAIL_NOTICED,
    CONTROL_IGNORED,
)


@dataclass(frozen=True, slots=True)
class Experiment:
    """A change that had the effect its category predicts, where like-sized controls did not.

    All offsets are in the original texts. With no gold answer, "gold" is abstaining.
    """

    category: str
    subtype: str
    passage_edits: tuple[Edit, ...]
    question_edits: tuple[Edit, ...]
    after: Span | None  # the answer after the change
    controls: int
    gold_before: float
    gold_after: float
    gold_control: float  # the highest among the controls
    evidence: str


@dataclass(frozen=True, slots=True)
class Untested:
    """No cause was shown. `reason` is one of `REASONS`; `tried` counts changes, not controls."""

    reason: str
    tried: int


@dataclass(frozen=True, slots=True)
class Change:
    passage: tuple[Edit, ...] = ()
    question: tuple[Edit, ...] = ()


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """A suspected cause, the change that takes it away, and changes of that size that leave it."""

    category: str
    subtype: str
    size: int  # in words
    change: Change
    controls: tuple[Change, ...]
    evidence: str  # what may be said if it passes
    least_gain: float = MIN_GAIN  # the stronger the suspicion, the less
    # P(gold) is that of the gold answer's window, which a distractor in another does not lower.
    may_be_in_another_window: bool = False


@dataclass(frozen=True, slots=True)
class Reading:
    """The model's prediction for `example`, which is the original with `change` made."""

    change: Change
    example: Example
    prediction: Prediction
    answer: Span | None  # in the original passage


@dataclass(frozen=True, slots=True)
class Search:
    """A conclusion with the readings behind it: a change, then the control that decided, if any."""

    conclusion: Experiment | Untested
    readings: tuple[Reading, ...] = ()
