"""Running a model over a data set, into stored results."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from qaviz.analysis import claims, runs, store, thresholds
from qaviz.analysis.probes.category_tests import run_category_tests
from qaviz.data.datasets import find_data
from qaviz.data.examples import Example
from qaviz.data.formats import read_examples
from qaviz.data.journal import OnProgress, Row, resumable
from qaviz.data.models import model_version

if TYPE_CHECKING:
    from qaviz.readers.ensemble import Ensemble
    from qaviz.readers.reader import Reader

TESTED_TOGETHER = 256


def record_answers(reader: "Reader", model: str, dataset: str, on_progress: OnProgress) -> Path:
    """Answer a data set, and test each error's category."""

    def work(examples: Sequence[Example]) -> Iterator[Row]:
        predicted = reader.predict(examples)
        while some := list(islice(predicted, TESTED_TOGETHER)):
            tests = run_category_tests(reader, some)
            for example, prediction in some:
                verdict = tests[example.id].verdict if example.id in tests else ""
                yield runs.predicted_row(example, prediction) | {"verdict": verdict}

    path, examples = store.place_for(model, dataset), read_examples(find_data(dataset))
    with resumable(f"answers {model_version(model)}", examples, work, on_progress) as rows:
        runs.save_run(runs.run_from_rows(rows), path)
    return path


def record_shares(ensemble: "Ensemble", model: str, dataset: str, on_progress: OnProgress) -> Path:
    def work(examples: Sequence[Example]) -> Iterator[Row]:
        for example, predictions in ensemble.predict_at_every_share(examples):
            yield thresholds.shares_row(example, predictions)

    path, examples = store.place_for(model, dataset, "shares"), read_examples(find_data(dataset))
    with resumable(f"shares {model_version(model)}", examples, work, on_progress) as rows:
        thresholds.save_shares(rows, path)
    return path


def record_attention(reader: "Reader", model: str, dataset: str, on_progress: OnProgress) -> Path:
    path = store.place_for(model, dataset, "attention")
    examples, work = (
        read_examples(find_data(dataset), need_answers=True),
        partial(claims.measure, reader),
    )
    with resumable(f"attention {model_version(model)}", examples, work, on_progress) as rows:
        claims.save_measures(rows, path)
    return path
