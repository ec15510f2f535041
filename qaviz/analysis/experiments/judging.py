"""Whether a change had the effect that its category predicts, and its controls did not."""

from collections.abc import Sequence
from dataclasses import replace

from qaviz.analysis.diagnosis.words import Kind, content
from qaviz.analysis.experiments import records
from qaviz.analysis.experiments.case import Case, span_of, stems_of, words_of
from qaviz.analysis.experiments.records import MIN_GAIN, Hypothesis, Reading
from qaviz.readers.answer import Prediction
from qaviz.scoring import score, scored_words

MIN_RATIO = 2  # does for MIN_GAIN where the gold answer's probability is small


def is_right(answer: str, golds: Sequence[str]) -> bool:
    """An exact match, or one that differs only by function words at its ends."""
    if score(answer, golds)[0]:
        return True
    core = _core(answer)
    return bool(core) and core in map(_core, golds)


def restates_gold(answer: str, golds: Sequence[str]) -> bool:
    """One holds the other, as "Saudi Arabia" does "Saudi". It is no rival, wherever it stands."""
    core, *others = (stems_of(content(words_of(text))) for text in (answer, *golds))
    return any(core & other and (core <= other or other <= core) for other in others)


def fault_of_change(case: Case, hypothesis: Hypothesis, after: Reading) -> str | None:
    """Why the change shows nothing, whatever its controls do."""
    if not case.example.answers:
        return None if _is_unmoved(case, after) else records.DETAIL_NOTICED
    if not _says(case, after, case.example.gold_texts):
        return records.NO_HELP
    return None if _is_clear(hypothesis, after, case.prediction) else records.TOO_SLIGHT


def fault_of_control(
    case: Case, hypothesis: Hypothesis, after: Reading, control: Reading
) -> str | None:
    """Why the control undoes what the change seemed to show."""
    if not case.example.answers:
        return records.CONTROL_IGNORED if _is_unmoved(case, control) else None
    is_clear = _is_clear(replace(hypothesis, least_gain=0), after, control.prediction)
    helped = not is_clear or _says(case, control, case.example.gold_texts)
    return records.CONTROL_HELPED if helped else None


def _says(case: Case, reading: Reading, texts: Sequence[str]) -> bool:
    return reading.answer is not None and is_right(reading.answer.of(case.example.passage), texts)


def _is_unmoved(case: Case, reading: Reading) -> bool:
    """The model gives the answer that it gave, about as surely."""
    shift = reading.prediction.gold_probability - case.prediction.gold_probability
    answer = case.prediction.text_in(case.example.passage)
    return abs(shift) < MIN_GAIN and _says(case, reading, [answer])


def _is_clear(hypothesis: Hypothesis, after: Reading, other: Prediction) -> bool:
    """The gold answer is clearly likelier after the change than in `other`."""
    reached = after.prediction.gold_probability
    rival = 0 if hypothesis.may_be_in_another_window else other.gold_probability
    is_above = reached > min(rival + MIN_GAIN, rival * MIN_RATIO)
    return is_above and reached - rival >= hypothesis.least_gain


def _core(text: str) -> list[str]:
    words = [word for word in words_of(text) if word.kind is not Kind.FUNCTION]
    return scored_words(span_of(words).of(text)) if words else []
