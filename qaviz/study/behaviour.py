"""How models behave over a data set: stress tests, and claims about their attention."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import pandas as pd

from qaviz.analysis import claims as measuring
from qaviz.analysis.stress import results as stressing
from qaviz.data.examples import Example
from qaviz.data.formats import squad_document
from qaviz.exceptions import QavizError
from qaviz.figures.documents import summary_html
from qaviz.figures.tables import readable
from qaviz.files import write_json
from qaviz.store.journals import Row
from qaviz.store.results import Kind, Origin
from qaviz.study.provenance import about, described
from qaviz.study.systems import Measured, System


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    kind: ClassVar[Kind]
    title: ClassVar[str]

    measured: Mapping[str, Measured]
    systems: Mapping[str, System] = field(default_factory=dict)  # none, if only read from the store

    @property
    def table(self) -> pd.DataFrame:
        raise NotImplementedError

    @property
    def origins(self) -> dict[str, Origin]:
        return {label: each.origin for label, each in self.measured.items()}

    def save(self) -> None:
        """Put it on the dashboard, with its data set."""
        for label, system in self.systems.items():
            system.data.save()
            if not self.measured[label].result:
                system.keep(self.measured[label], self.kind)

    def __repr__(self) -> str:
        return f"{self.title}\n{readable(self.table).to_string(index=False)}"

    def _repr_html_(self) -> str:
        lines = [described(label, origin) for label, origin in self.origins.items()]
        return summary_html(self.title, lines, {"": readable(self.table)})


class StressTests(Study):
    kind, title = "stress", "Stress tests, percent failed"

    @cached_property
    def table(self) -> pd.DataFrame:
        """How often each change broke a right answer, in percent, with intervals."""
        cases = {label: each.table for label, each in self.measured.items()}
        return stressing.failure_rates(cases).rename(columns={"mean": "failed"})

    @cached_property
    def failures(self) -> list[Example]:
        """The changed questions on which some model failed."""
        failed = {
            f"{row['id']}-{row['change']}": stressing.made_again(
                row, system.data.example(row["id"])
            )
            for label, system in self.systems.items()
            for row in self.measured[label].table.to_dict("records")
            if row["failed"]
        }
        return [replace(case, id=key) for key, case in failed.items() if case]

    def write_failures(self, path: Path) -> None:
        made_by = [about(label, origin) for label, origin in self.origins.items()]
        write_json(path, {"about": made_by} | squad_document(self.failures))


class Claims(Study):
    kind, title = "attention", "Claims about attention"

    @cached_property
    def table(self) -> pd.DataFrame:
        return measuring.claim_table({label: each.table for label, each in self.measured.items()})


def stress(
    systems: Mapping[str, System], questions: int = stressing.QUESTIONS, seed: int = 0
) -> StressTests:
    if questions < 1 or not 0 <= seed <= 2**31:
        raise QavizError("A stress test takes at least one question, and a seed from 0 to 2**31.")
    return StressTests(
        {name: _stress(each, questions, seed) for name, each in systems.items()}, systems
    )


def claims(systems: Mapping[str, System]) -> Claims:
    return Claims({label: _attention(system) for label, system in systems.items()}, systems)


def _stress(system: System, questions: int, seed: int) -> Measured:
    def chosen(count: int = questions) -> list[Example]:
        return stressing.chosen_questions(system.data.examples, count, seed)

    def work(examples: Sequence[Example]) -> Iterator[Row]:
        return stressing.stress(system.reader, examples, seed)

    is_usual = questions == stressing.QUESTIONS or len(chosen()) == len(chosen(stressing.QUESTIONS))
    return system.measure(
        "stress",
        "Stress tests",
        lambda: system.readable(chosen()),
        work,
        stressing.case_table,
        seed=seed,
        questions=None if is_usual else len(chosen()),
    )


def _attention(system: System) -> Measured:
    def labelled() -> list[Example]:
        system.data.check_labelled()
        return system.readable([example for example in system.data.examples if example.labelled])

    def work(examples: Sequence[Example]) -> Iterator[Row]:
        return measuring.measure(system.reader, examples)

    return system.measure("attention", "Measuring attention", labelled, work, pd.DataFrame)
