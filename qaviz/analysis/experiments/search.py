"""The search for each error's cause, with the model's work batched across errors."""

from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from qaviz.analysis.experiments import records
from qaviz.analysis.experiments.case import MIN_CONTROLS, Case
from qaviz.analysis.experiments.details import ignored_details
from qaviz.analysis.experiments.distractors import distractors
from qaviz.analysis.experiments.judging import (
    fault_of_change,
    fault_of_control,
    is_right,
    restates_gold,
)
from qaviz.analysis.experiments.omissions import omissions
from qaviz.analysis.experiments.records import (
    Change,
    Experiment,
    Hypothesis,
    Reading,
    Search,
    Untested,
)
from qaviz.analysis.experiments.rewordings import rewordings
from qaviz.data.edits import apply, edited
from qaviz.data.examples import Edit, Example, Span
from qaviz.exceptions import QavizError
from qaviz.readers.answer import Prediction
from qaviz.readers.limits import check_texts
from qaviz.scoring import score

if TYPE_CHECKING:
    from qaviz.readers.reader import Reader

MAX_CONTROLLED = 4  # changes of one error that get their controls run
# Each change to a long passage costs a reading of all of it.
LONG_CHANGES = 3  # of each category
LONG_CONTROLLED = 2
BATCH_CHARACTERS = 400_000  # of the passages whose errors are searched together

Answered = tuple[Example, Prediction]
# A search yields the examples that it wants read, and is sent their predictions.
Steps = Generator[list[Example], list[Prediction], Search]


def find_causes(reader: "Reader", answered: Sequence[Answered]) -> dict[str, Experiment | Untested]:
    """By id, for the answers that are labelled and wrong."""
    return {key: search.conclusion for key, search in run_searches(reader, answered).items()}


def run_searches(reader: "Reader", answered: Sequence[Answered]) -> dict[str, Search]:
    """`find_causes`, with the readings behind each conclusion."""
    found: dict[str, Search] = {}
    batch: dict[str, Steps] = {}
    size = 0
    for example, prediction in answered:
        text = prediction.text_in(example.passage)
        if example.labelled and not score(text, example.gold_texts)[0]:
            batch[example.id] = _search(Case(example, prediction))
            size += len(example.passage)
        if size >= BATCH_CHARACTERS:
            found |= _run_together(reader, batch)
            batch, size = {}, 0
    return found | _run_together(reader, batch)


def _run_together(reader: "Reader", searches: dict[str, Steps]) -> dict[str, Search]:
    found: dict[str, Search] = {}
    replies: dict[str, list[Prediction] | None] = dict.fromkeys(searches)
    while replies:
        wanted = {}
        for key, reply in replies.items():
            try:
                wanted[key] = next(searches[key]) if reply is None else searches[key].send(reply)
            except StopIteration as stop:
                found[key] = stop.value
        examples = [example for some in wanted.values() for example in some]
        predictions = iter(reader.predict_in_order(examples) if examples else ())
        replies = {key: [next(predictions) for _ in some] for key, some in wanted.items()}
    return {key: found[key] for key in searches}


def _search(case: Case) -> Steps:
    example, span = case.example, case.prediction.span
    if example.answers and not case.golds:
        return Search(Untested(records.NO_GOLD, 0))
    answer = case.prediction.text_in(example.passage)
    if is_right(answer, example.gold_texts):
        return Search(Untested(records.ONLY_ENDS, 0))
    overlaps = span is not None and case.is_at_gold(span)
    if not overlaps and restates_gold(answer, example.gold_texts):
        return Search(Untested(records.ANOTHER_MENTION, 0))
    if not example.answers:
        return (yield from _try(case, ignored_details(case)))
    most = LONG_CHANGES if case.is_long else None
    if overlaps:
        found = yield from _try(case, distractors(case, overlaps)[:most])
        if isinstance(found.conclusion, Untested):
            return Search(Untested(records.ONLY_ENDS, found.conclusion.tried))
        return found
    found = yield from _try(case, distractors(case, overlaps)[:most] + rewordings(case)[:most])
    if isinstance(found.conclusion, Experiment):
        return found
    # Leaving a word out says less than finding its counterpart, so it is tried last.
    last = yield from _try(case, omissions(case)[:most], found.conclusion.tried)
    if isinstance(last.conclusion, Experiment) or not found.readings:
        return last
    return replace(found, conclusion=replace(found.conclusion, tried=last.conclusion.tried))


def _try(case: Case, proposed: list[Hypothesis], tried: int = 0) -> Steps:
    """Every change, and then the controls of those that worked, smallest first."""
    hypotheses = [
        each
        for each in proposed
        if len(each.controls) >= MIN_CONTROLS
        and all(_is_readable(case, change) for change in (each.change, *each.controls))
    ]
    if not hypotheses:
        return Search(Untested(records.NO_CHANGE, tried))
    tried += len(hypotheses)
    readings = yield from _read(case, [each.change for each in hypotheses])
    trials = sorted(
        zip(hypotheses, readings, strict=True),
        key=lambda trial: (trial[0].size, -trial[1].prediction.gold_probability),
    )
    worked = [trial for trial in trials if not fault_of_change(case, *trial)]
    failures = []
    for trial in worked[: LONG_CONTROLLED if case.is_long else MAX_CONTROLLED]:
        search = yield from _conclude(case, *trial, tried)
        if isinstance(search.conclusion, Experiment):
            return search
        failures.append(search)
    if failures:
        return failures[0]
    slight = [trial for trial in trials if fault_of_change(case, *trial) == records.TOO_SLIGHT]
    nearest = max(slight or trials, key=lambda trial: trial[1].prediction.gold_probability)
    return (yield from _conclude(case, *nearest, tried))


def _conclude(case: Case, hypothesis: Hypothesis, after: Reading, tried: int) -> Steps:
    if fault := fault_of_change(case, hypothesis, after):
        return Search(Untested(fault, tried), (after,))
    controls = yield from _read(case, hypothesis.controls)
    for control in controls:
        if fault := fault_of_control(case, hypothesis, after, control):
            return Search(Untested(fault, tried), (after, control))
    experiment = Experiment(
        category=hypothesis.category,
        subtype=hypothesis.subtype,
        passage_edits=hypothesis.change.passage,
        question_edits=hypothesis.change.question,
        after=after.answer,
        controls=len(controls),
        gold_before=case.prediction.gold_probability,
        gold_after=after.prediction.gold_probability,
        gold_control=max(control.prediction.gold_probability for control in controls),
        evidence=hypothesis.evidence,
    )
    return Search(experiment, (after, controls[0]))


def _read(
    case: Case, changes: Sequence[Change]
) -> Generator[list[Example], list[Prediction], list[Reading]]:
    examples = [edited(case.example, each.passage, each.question) for each in changes]
    predictions = yield examples
    return [
        Reading(change, example, found, found.span and _unmoved(found.span, change.passage))
        for change, example, found in zip(changes, examples, predictions, strict=True)
    ]


def _unmoved(span: Span, removals: Sequence[Edit]) -> Span:
    """Where a span of the shortened passage was. One that bridges a removal takes it in."""
    start, end = span.start, span.end
    for cut in sorted((edit.span for edit in removals), key=lambda cut: cut.start):
        start += cut.length if cut.start <= start else 0
        end += cut.length if cut.start < end else 0
    return Span(start, end)


def _is_readable(case: Case, change: Change) -> bool:
    example = case.example
    with suppress(QavizError):
        check_texts(
            apply(example.passage, change.passage), apply(example.question, change.question)
        )
        return True
    return False
