"""Running a model over a data set, into stored results."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from qaviz.analysis import claims, runs, store, thresholds
from qaviz.analysis.probes.category_tests import run_category_tests
from qaviz.data.datasets import dataset_file
from qaviz.data.examples import Example
from qaviz.data.formats import read_examples
from qaviz.data.journal import OnProgress, Row, Work, resumable
from qaviz.data.models import model_version
from qaviz.exceptions import QavizError
from qaviz.readers.answer import Prediction

if TYPE_CHECKING:
    from qaviz.readers.ensemble import Ensemble
    from qaviz.readers.reader import Reader

TESTED_TOGETHER = 256
UNSAVED_SECONDS = 3


def record_answers(reader: "Reader", model: str, dataset: str, on_progress: OnProgress) -> Path:
    """Answer a data set, and test each error's category."""

    def work(examples: Sequence[Example]) -> Iterator[Row]:
        predicted = reader.predict(examples)
        while some := _some(predicted):
            tests = run_category_tests(reader, some)
            for example, prediction in some:
                verdict = tests[example.id].verdict if example.id in tests else ""
                yield runs.predicted_row(example, prediction) | {"verdict": verdict}

    def save(rows: Sequence[Row], path: Path) -> None:
        runs.save_run(runs.run_from_rows(rows), path)

    return _record("answers", work, save, model, dataset, on_progress)


def record_shares(ensemble: "Ensemble", model: str, dataset: str, on_progress: OnProgress) -> Path:
    def work(examples: Sequence[Example]) -> Iterator[Row]:
        for example, predictions in ensemble.predict_at_every_share(examples):
            yield thresholds.shares_row(example, predictions)

    return _record("shares", work, thresholds.save_shares, model, dataset, on_progress)


def record_attention(reader: "Reader", model: str, dataset: str, on_progress: OnProgress) -> Path:
    work = partial(claims.measure, reader)
    return _record("attention", work, claims.save_measures, model, dataset, on_progress)


def _record(
    kind: store.Kind,
    work: Work,
    save: Callable[[Sequence[Row], Path], None],
    model: str,
    dataset: str,
    on_progress: OnProgress,
) -> Path:
    def versions() -> tuple[str, int]:
        return model_version(model), dataset_file(dataset).stat().st_mtime_ns

    path, started_with = store.place_for(model, dataset, kind), versions()
    examples = read_examples(dataset_file(dataset), need_answers=kind == "attention")
    with resumable(f"{kind} {started_with[0]}", examples, work, on_progress) as rows:
        if versions() != started_with:
            raise QavizError(f"{model} or {dataset} was replaced meanwhile. Run this again.")
        save(rows, path)
    return path


def _some(predicted: Iterator[tuple[Example, Prediction]]) -> list[tuple[Example, Prediction]]:
    """Enough to batch their tests, and little enough to lose when the job is stopped."""
    some, deadline = [], time.monotonic() + UNSAVED_SECONDS
    for each in islice(predicted, TESTED_TOGETHER):
        some.append(each)
        if time.monotonic() > deadline:
            break
    return some
