"""Having a model answer a whole data set."""

import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from qaviz.data.examples import Example, Span
from qaviz.data.model_folder import EnsembleConfig
from qaviz.files import write_json
from qaviz.store.journals import Row
from qaviz.store.models import Model
from qaviz.study.systems import Measured, System

if TYPE_CHECKING:
    import pandas as pd

    from qaviz.readers.answer import Prediction

TESTED_TOGETHER = 256
UNSAVED_SECONDS = 3

Answered = tuple[Example, "Prediction"]


def write_predictions(system: System, path: Path) -> int:
    """The official {id: text} file. Gives the number of predictions."""

    def work(examples: Sequence[Example]) -> Iterator[Row]:
        for example, prediction in system.reader.predict(examples):
            span = prediction.span or Span(0, 0)
            yield {"id": example.id, "start": span.start, "end": span.end}

    examples = system.readable(system.data.examples)
    with system.working("Predicting", examples, work) as rows:
        pairs = zip(examples, rows, strict=True)
        write_json(path, {e.id: e.passage[row["start"] : row["end"]] for e, row in pairs})
    return len(examples)


def answers(system: System) -> Measured:
    """A run, with a test of each error's category."""
    from qaviz.analysis.probes.category_tests import run_category_tests
    from qaviz.analysis.runs import predicted_row, run_from_rows

    def work(examples: Sequence[Example]) -> Iterator[Row]:
        predicted = system.reader.predict(examples)
        while some := _some(predicted):
            tests = run_category_tests(system.reader, some)
            for example, prediction in some:
                verdict = tests[example.id].verdict if example.id in tests else ""
                yield predicted_row(example, prediction) | {"verdict": verdict}

    def build(rows: list[Row]) -> "pd.DataFrame":
        by_id = {row["id"]: row for row in rows}
        return run_from_rows(
            [by_id.get(e.id) or predicted_row(e, None) for e in system.data.examples]
        )

    return system.measure(
        "answers", "Answering", lambda: system.readable(system.data.examples), work, build
    )


def shares(system: System) -> Measured | None:
    """For an ensemble of two: its scores at every share of the first."""
    import pandas as pd

    from qaviz.analysis.thresholds import shares_row
    from qaviz.readers.ensemble import Ensemble

    config = system.model.config if isinstance(system.model, Model) else None
    if not isinstance(config, EnsembleConfig) or len(config.members) != 2:
        return None

    def work(examples: Sequence[Example]) -> Iterator[Row]:
        assert isinstance(system.reader, Ensemble)
        for example, predictions in system.reader.predict_at_every_share(examples):
            yield shares_row(example, predictions)

    return system.measure(
        "shares",
        "Trying every share",
        lambda: system.readable(system.data.examples),
        work,
        pd.DataFrame,
    )


def _some(predicted: Iterator[Answered]) -> list[Answered]:
    """Enough to batch their tests, and little enough to lose when the job is stopped."""
    some, deadline = [], time.monotonic() + UNSAVED_SECONDS
    for each in islice(predicted, TESTED_TOGETHER):
        some.append(each)
        if time.monotonic() > deadline:
            break
    return some
