"""The runs that the Compare page shows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import pandas as pd

from qaviz.data.models import DEFAULT_MODEL
from qaviz.ui.common import caches, url

T = TypeVar("T")
ALL_EXAMPLES = ("page", "category", "change", "slice")


@dataclass(frozen=True)
class Compared:
    dataset: str
    part: str
    runs: dict[str, pd.DataFrame]  # aligned
    version: str

    def cached(self, key: object, compute: Callable[[], T]) -> T:
        """For what does not depend on the user's categories."""
        return caches.derived((self.version, self.part, key), compute)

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
