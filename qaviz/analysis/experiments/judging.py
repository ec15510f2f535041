"""Whether a change had the effect that its category predicts, and its controls did not."""

from collections.abc import Sequence

from qaviz.analysis.diagnosis.words import Kind
from qaviz.analysis.experiments import records
from qaviz.analysis.experiments.case import Case, span_of, words_of
from qaviz.analysis.experiments.records import Reading
from qaviz.readers.answer import Prediction
from qaviz.scoring import score, scored_words

# The gold answer's probability must rise by one of these. A smaller step can tip a near tie, as any edit might.
MIN_GAIN = 0.1
MIN_RATIO = 2


def is_right(answer: str, golds: Sequence[str]) -> bool:
    """An exact match, or one that differs only by function words at its ends."""
    if score(answer, golds)[0]:
        return True
    core = _core(answer)
    return bool(core) and core in map(_core, golds)


def fault_of_change(case: Case, after: Reading) -> str | None:
    """Why the change shows nothing, whatever its controls do."""
    if not case.example.answers:
        return None if _has_effect(case, after) else records.DETAIL_NOTICED
    if not _has_effect(case, after):
        return records.NO_HELP
    return None if _is_clearly_above(after.prediction, case.prediction) else records.TOO_SLIGHT


def fault_of_control(case: Case, after: Reading, control: Reading) -> str | None:
    """Why the control undoes what the change seemed to show."""
    if not case.example.answers:
        return records.CONTROL_IGNORED if _has_effect(case, control) else None
    is_as_good = not _is_clearly_above(after.prediction, control.prediction)
    return records.CONTROL_HELPED if is_as_good or _has_effect(case, control) else None


def _has_effect(case: Case, reading: Reading) -> bool:
    """The model is right or, where there is no answer, still says what it said."""
    passage = case.example.passage
    expected = case.example.gold_texts or [case.prediction.text_in(passage)]
    return reading.answer is not None and is_right(reading.answer.of(passage), expected)


def _is_clearly_above(one: Prediction, other: Prediction) -> bool:
    rival = other.gold_probability
    return one.gold_probability > min(rival + MIN_GAIN, rival * MIN_RATIO)


def _core(text: str) -> list[str]:
    words = [word for word in words_of(text) if word.kind is not Kind.FUNCTION]
    return scored_words(span_of(words).of(text)) if words else []
