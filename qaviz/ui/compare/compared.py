"""The comparison that the Compare page shows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import pandas as pd
import streamlit as st

from qaviz.store.models import DEFAULT_MODEL
from qaviz.store.notes import latest_revision
from qaviz.store.results import Result
from qaviz.study.comparisons import Comparison
from qaviz.study.datasets import Dataset
from qaviz.study.runs import Run
from qaviz.ui.common import caches, url
from qaviz.ui.common.tables import Stamp, stamp_of

T = TypeVar("T")
ALL_EXAMPLES = ("page", "category", "change", "slice")


@dataclass(frozen=True)
class Compared:
    data: Dataset
    results: dict[str, Result]
    comparison: Comparison

    @classmethod
    def of(cls, data: Dataset, runs: Mapping[str, Run], part: str) -> "Compared":
        results = {name: result for name, run in runs.items() if (result := run.measured.result)}
        key = ascii((results, part, latest_revision()))
        return cls(data, results, _comparison(key, runs, part))

    @property
    def runs(self) -> dict[str, pd.DataFrame]:
        """Aligned."""
        return self.comparison.alignment.runs

    @property
    def stamp(self) -> Stamp:
        return stamp_of(self.comparison.origins, self.comparison.part)

    def only(self, *names: str) -> "Compared":
        """On all the questions that these answered, whatever the others lack."""
        runs = {name: self.comparison.runs[name] for name in names}
        return Compared.of(self.data, runs, self.comparison.part)

    def cached(self, key: object, compute: Callable[[], T]) -> T:
        """For what does not depend on the user's categories."""
        return caches.derived((self.results, self.comparison.part, key), compute)

    def choose_pair(self) -> tuple[str, str]:
        names = list(self.runs)
        best = max(
            self.runs, key=lambda name: (name == DEFAULT_MODEL, self.runs[name]["f1"].mean())
        )
        other = next((name for name in names if name != best), best)
        return (
            url.select("A", "a", names, other, ALL_EXAMPLES),
            url.select("B", "b", names, best, ALL_EXAMPLES),
        )


@st.cache_resource(max_entries=8, show_spinner=False)
def _comparison(key: str, _runs: Mapping[str, Run], _part: str) -> Comparison:
    return Comparison(_runs, _part)
