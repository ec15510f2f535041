"""A run of which only the predictions are known."""

from collections.abc import Mapping

from qaviz import scoring
from qaviz.data.examples import Example
from qaviz.data.formats import TextPrediction
from qaviz.store import index
from qaviz.store.results import Origin, Settings
from qaviz.study.datasets import Dataset
from qaviz.study.runs import Run
from qaviz.study.systems import BYTES_A_QUESTION, Measured, OnProgress
from qaviz.version import VERSION


class TextRun(Run):
    """Of predictions alone. They are diagnosed only when that is asked for."""

    def __init__(
        self,
        name: str,
        data: Dataset,
        predictions: Mapping[str, TextPrediction],
        source: str,
        on_progress: OnProgress,
    ) -> None:
        super().__init__(name, data, None)
        self._predictions, self._source, self._on_progress = predictions, source, on_progress

    @property
    def origin(self) -> Origin:
        return Origin(self.data.name, self.data.fingerprint, self._source, "", Settings(), VERSION)

    @property
    def measured(self) -> Measured:
        from qaviz.analysis.runs import run_from_rows

        if not self._measured:
            rows = []
            for row in self.data.scorer.rows(self._predictions, self.data.examples):
                rows.append(row)
                self._on_progress("Sorting errors", len(rows), len(self.data))
            self._measured = Measured(run_from_rows(rows), self.origin)
        return self._measured

    @property
    def predictions(self) -> dict[str, str]:
        return {key: prediction.text for key, prediction in self._predictions.items()}

    @property
    def scores(self) -> dict[str, float]:
        labelled = self._labelled()
        missing = sum(example.id not in self._predictions for example in labelled)
        return scoring.evaluate(labelled, self.predictions) | (
            {"missing": missing} if missing else {}
        )

    @property
    def best_thresholds(self) -> dict[str, float]:
        return scoring.best_thresholds(self._labelled(), self._predictions)

    def save(self, name: str | None = None) -> str:
        index.clean_name(self.name if name is None else name)
        index.check_room(BYTES_A_QUESTION * len(self.data))
        self.measured  # noqa: B018 (If this is cancelled, the data set is not kept either.)
        return super().save(name)

    def _labelled(self) -> list[Example]:
        self.data.check_labelled()
        return [example for example in self.data.examples if example.labelled]
