"""One system's results on one data set."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qaviz.data.edits import rewritten
from qaviz.exceptions import QavizError
from qaviz.store import index
from qaviz.store.results import Origin, save_result
from qaviz.study import answering
from qaviz.study.datasets import UNSCORABLE, Dataset
from qaviz.study.provenance import about, assumptions, described
from qaviz.study.systems import Measured, System
from qaviz.version import VERSION

if TYPE_CHECKING:
    import pandas as pd

    from qaviz.analysis.probes.category_tests import CategoryTest
    from qaviz.analysis.probes.importance import Importance
    from qaviz.readers.answer import Answer
    from qaviz.readers.blocks import Block
    from qaviz.readers.reader import Reader
    from qaviz.study.behaviour import Claims, StressTests


class Run:
    """`system` is the model that answered, if it is at hand. Scores need no experiments, so those
    may wait until something asks for the errors."""

    def __init__(
        self,
        name: str,
        data: Dataset,
        measured: Measured | None,
        system: System | None = None,
        *,
        awaits_experiments: bool = False,
    ) -> None:
        self.name, self.data, self.system = name, data, system
        self._measured = measured
        self._awaits_experiments = awaits_experiments

    @property
    def measured(self) -> Measured:
        assert self._measured
        if self._awaits_experiments and self.system:
            count = answering.usual_count(self.system)
            self._measured = answering.experiments(self.system, self._measured, count)
            self._awaits_experiments = False
        return self._measured

    @property
    def origin(self) -> Origin:
        return self._answers.origin

    @property
    def _answers(self) -> Measured:
        return self._measured or self.measured

    @property
    def about(self) -> dict[str, Any]:
        """Which data, model and threshold it came from."""
        return about(self.name, self.origin)

    @property
    def rows(self) -> "pd.DataFrame":
        """What `qaviz.analysis` takes: no text, and the user's corrections."""
        from qaviz.store.notes import with_notes

        return with_notes(self.measured.table, self.measured.result)

    @property
    def scores(self) -> dict[str, float]:
        """Under the official scorer's keys, with `missing` if any predictions are."""
        from qaviz.analysis.comparison import run_scores
        from qaviz.analysis.runs import MISSING

        rows = self._scored(self._answers.table)
        missing = int((rows["outcome"] == MISSING).sum())
        return run_scores(rows) | ({"missing": missing} if missing else {})

    @property
    def best_thresholds(self) -> dict[str, float]:
        """The best EM and F1 at any threshold, under the official scorer's keys."""
        from qaviz.analysis.thresholds import threshold_curve

        curve = threshold_curve(self._scored(self._answers.table))
        found: dict[str, float] = {}
        for metric in ("exact", "f1"):
            best = curve.loc[curve[metric].idxmax()]
            found |= {f"best_{metric}": best[metric], f"best_{metric}_thresh": best["threshold"]}
        return {key: float(value) for key, value in found.items()}

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row a question, with its text and the user's own columns."""
        from qaviz.study.tables import result_table

        return result_table(self.rows, self.data.by_id)

    @cached_property
    def errors(self) -> "pd.DataFrame":
        """The rows of `table` that are not exact matches."""
        from qaviz.analysis.failures import errors_of
        from qaviz.study.tables import result_table

        return result_table(errors_of(self.scored_rows()), self.data.by_id)

    @property
    def remedies(self) -> "pd.DataFrame":
        """What would help most, by the F1 that it would gain."""
        from qaviz.analysis.remedies import remedies

        return remedies(self.scored_rows())

    @property
    def causes(self) -> "pd.DataFrame":
        """Each category's errors, by how their cause is known, and how many were withheld."""
        from qaviz.analysis.remedies import cause_table

        return cause_table(self.scored_rows())

    @property
    def recurring(self) -> "pd.DataFrame":
        """The word pairs most often not linked, and the kinds of detail that are ignored."""
        from qaviz.analysis.remedies import recurring

        return recurring(self.scored_rows(), self.data.by_id)

    def experiments(self, errors: int | None = None) -> "Run":
        """The run with an experiment on every error, or on a seeded sample of so many."""
        system = self.needed_system()
        if self.origin.version != VERSION:
            raise QavizError(f"{self.name} is from an earlier release. Run the model again first.")
        if errors is not None and errors < 0:
            raise QavizError("The number of errors cannot be negative.")
        return Run(
            self.name, self.data, answering.experiments(system, self._answers, errors), system
        )

    @property
    def predictions(self) -> dict[str, str]:
        """The official {id: text}."""
        from qaviz.study.tables import predicted_texts

        return predicted_texts(self._answers.table, self.data.by_id)

    def save(self, name: str | None = None) -> str:
        """Put it and its data set on the dashboard. Gives its name there.

        A name that another run has gets a number. With none, it is its model's result.
        """
        self.data.save()
        measured = replace(self.measured, origin=replace(self.origin, data=self.data.name))
        if name is None and measured.result:
            if not measured.is_changed:
                return self.name
            name = measured.result.name or None
        if name is not None or not self.origin.model_fingerprint:
            name = index.clean_name(self.name if name is None else name)
        if self.system:
            self._measured = self.system.keep(measured, "answers", name or "")
        else:
            result = save_result(measured.table, "answers", measured.origin, name or "")
            self._measured = Measured(measured.table, result.origin, result)
        assert self._measured.result
        self.name = self._measured.result.label
        return self.name

    @property
    def reader(self) -> "Reader":
        """The model, with this run's settings."""
        return self.needed_system().reader

    def answer(
        self,
        key: object,
        blocks: Sequence["Block"] = (),
        *,
        passage: str | None = None,
        question: str | None = None,
    ) -> "Answer":
        """The question with this id, with its attention; or with `blocks`, or with other text."""
        example = self.data.example(key)
        texts = (
            example.passage if passage is None else passage,
            example.question if question is None else question,
        )
        return self.reader.study(rewritten(example, *texts), blocks)

    def importance(self, key: object) -> "Importance":
        """Which words the gold answer's probability depends on."""
        from qaviz.analysis.probes.importance import importance

        return importance(self.reader, self.data.example(key))

    def test(self, key: object) -> "CategoryTest":
        """One error's experiment, with each reading behind it."""
        from qaviz.analysis.probes.category_tests import run_category_tests

        example = self.data.example(key)
        if not (tests := run_category_tests(self.reader, list(self.reader.predict([example])))):
            raise QavizError(f"The answer to {key!r} is not wrong, so there is nothing to test.")
        return tests[example.id]

    def stress(self, questions: int = 1000, seed: int = 0) -> "StressTests":
        from qaviz.study.behaviour import stress

        return stress({self.name: self.needed_system()}, questions, seed)

    def claims(self) -> "Claims":
        from qaviz.study.behaviour import claims

        return claims({self.name: self.needed_system()})

    def report(self, path: str | Path, examples: int = 5) -> None:
        """One HTML file, with up to so many `examples` of each category."""
        from qaviz.study.reports import write_report

        write_report(Path(path), {self.name: self}, examples=examples)

    def needed_system(self) -> System:
        if not self.system:
            result = self.measured.result
            reason = (result and result.outdated) or "Only its predictions are known."
            raise QavizError(f"This needs the model behind {self.name}. {reason}")
        return self.system

    def scored_rows(self) -> "pd.DataFrame":
        """`rows`, for the questions with gold answers."""
        return self._scored(self.rows)

    def _scored(self, rows: "pd.DataFrame") -> "pd.DataFrame":
        from qaviz.analysis.runs import scored

        if (rows := scored(rows)).empty:
            self.data.check_labelled()
            raise QavizError(f"{self.data.name} {UNSCORABLE}")
        return rows

    def _headline(self) -> str:
        try:
            scores = self.scores
        except QavizError as error:
            return str(error)
        return (
            f"F1 {scores['f1']:.2f} and EM {scores['exact']:.2f} on {scores['total']:,} questions."
        )

    def __repr__(self) -> str:
        return f"<Run of {self.name} on {self.data.name}: {self._headline()}>"

    def _repr_html_(self) -> str:
        from qaviz.analysis.runs import scored
        from qaviz.figures.documents import cause_tables, summary_html

        lines = [self._headline(), described(self.name, self.origin)]
        tables = cause_tables(rows, {}) if len(rows := scored(self.rows)) else {}
        return summary_html(self.name, lines + assumptions(self.name, self.origin), tables)
