"""A run of which only the predictions are known."""

from collections.abc import Iterable, Mapping

from qaviz import scoring
from qaviz.data.examples import Example
from qaviz.data.formats import TextPrediction
from qaviz.store import index
from qaviz.store.results import Origin, Settings
from qaviz.study.datasets import Dataset
from qaviz.study.runs import Run
from qaviz.study.systems import BYTES_A_QUESTION, Measured, Options
from qaviz.version import VERSION


class TextRun(Run):
    """Of predictions alone. They are diagnosed only when that is asked for."""

    def __init__(
        self,
        name: str,
        data: Dataset,
        predictions: Mapping[str, TextPrediction],
        source: str,
        options: Options,
    ) -> None:
        super().__init__(name, data, None)
        self._predictions, self._source, self._options = predictions, source, options

    @property
    def origin(self) -> Origin:
        return Origin(self.data.name, self.data.fingerprint, self._source, "", Settings(), VERSION)

    @property
    def measured(self) -> Measured:
        if not self._measured:
            TextRun.diagnose([self])
        assert self._measured
        return self._measured

    @staticmethod
    def diagnose(runs: Iterable[Run]) -> None:
        """Those that still need it, together, so that a passage is read once for all."""
        waiting = [run for run in runs if isinstance(run, TextRun) and not run._measured]
        for data in {id(run.data): run.data for run in waiting}.values():
            group = [run for run in waiting if run.data is data]
            systems, first = [run._predictions for run in group], group[0]
            tables = data.scorer.runs(systems, first._report, first._options.processes)
            for run, table in zip(group, tables, strict=True):
                run._measured = Measured(table, run.origin)

    def _report(self, done: int) -> None:
        self._options.on_progress("Sorting errors", done, len(self.data))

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
