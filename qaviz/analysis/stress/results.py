"""Putting a reader through the changes, and its failure rates."""

import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

import pandas as pd

from qaviz.analysis.runs import Row, passage_checksum
from qaviz.analysis.statistics import Estimate, estimates
from qaviz.analysis.stress.changes import CHANGES, NONE, changed
from qaviz.data.examples import Example, Span
from qaviz.exceptions import QavizError
from qaviz.readers.answer import Prediction
from qaviz.readers.limits import refusal
from qaviz.scoring import is_near_enough

if TYPE_CHECKING:
    from qaviz.readers.reader import Reader

QUESTIONS = 1000
TOGETHER = 200
# Cases are made again from the seed, and checked with `case_checksum`.
COLUMNS = ["id", "passage_checksum", "seed", "change", "case_checksum", "start", "end", "failed"]


def chosen_questions(examples: Sequence[Example], count: int, seed: int) -> list[Example]:
    answerable = [example for example in examples if example.gold_spans]
    if not answerable:
        raise QavizError("Stress tests need questions with gold answers, and there are none.")
    return random.Random(seed).sample(answerable, min(count, len(answerable)))


def stress(reader: "Reader", examples: Sequence[Example], seed: int) -> Iterator[Row]:
    """A row for each example, with its cases. Only one that the reader gets right has any.

    A reader that may not abstain is spared the tests that expect it to.
    """
    names = [name for name, each in CHANGES.items() if reader.threshold < 1 or each.expects != NONE]
    predicted = reader.predict(examples)
    while some := list(islice(predicted, TOGETHER)):
        rows: dict[str, Row] = {example.id: {"id": example.id, "cases": []} for example, _ in some}
        cases = [
            (example, name, case)
            for example, prediction in some
            if is_right(example, prediction)
            for name in names
            if (case := changed(example, name, seed)) and not refusal(case)
        ]
        found = reader.predict_in_order([case for _, _, case in cases])
        for (example, name, case), prediction in zip(cases, found, strict=True):
            span = prediction.span or Span(0, 0)
            rows[example.id]["cases"].append(
                {"id": example.id, "passage_checksum": passage_checksum(example.passage)}
                | {"seed": seed, "change": name, "case_checksum": _checksum(case)}
                | {"start": span.start, "end": span.end, "failed": not is_right(case, prediction)}
            )
        yield from rows.values()


def is_right(example: Example, prediction: Prediction) -> bool:
    return is_near_enough(prediction.text_in(example.passage), example.gold_texts)


def case_table(rows: Sequence[Row]) -> pd.DataFrame:
    return pd.DataFrame([case for row in rows for case in row["cases"]], columns=COLUMNS)


def failure_rates(by_model: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Percentages with intervals: a row for each model and change that has cases."""
    rows = []
    for model, cases in by_model.items():
        failed = {
            name: 100.0 * cases["failed"].astype(float).where(cases["change"] == name)
            for name in CHANGES
            if (cases["change"] == name).any()
        }
        found = estimates(pd.DataFrame(failed), cases["passage_checksum"]) if failed else {}
        rows += [{"model": model, "change": name} | each._asdict() for name, each in found.items()]
    return pd.DataFrame(rows, columns=["model", "change", *Estimate._fields])


def made_again(row: Mapping[str, Any], example: Example) -> Example | None:
    """The changed example behind a row; None if it no longer comes out the same."""
    case = changed(example, row["change"], int(row["seed"])) if example.answers else None
    return case if case and _checksum(case) == row["case_checksum"] else None


def _checksum(case: Example) -> int:
    return passage_checksum(f"{case.question}\n{case.passage}")
