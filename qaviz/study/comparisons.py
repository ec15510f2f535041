"""Several runs, paired by question."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from qaviz.analysis import comparison
from qaviz.analysis.summary import summary_tables
from qaviz.exceptions import QavizError
from qaviz.figures.tables import TITLES, csv_file, latex_scores, readable
from qaviz.files import check_ending, write_bytes
from qaviz.store.results import Origin, unused_label
from qaviz.study.datasets import ColumnNames, Dataset
from qaviz.study.evaluating import evaluate
from qaviz.study.provenance import about, described, stamped
from qaviz.study.runs import Run
from qaviz.study.systems import Options, System
from qaviz.study.text_runs import TextRun

if TYPE_CHECKING:
    from qaviz.study.behaviour import Claims, StressTests

SCORE_ENDINGS = (".csv", ".tex")


class Comparison:
    """In a pair, a difference is B less A."""

    def __init__(
        self, runs: Mapping[str, Run], part: str = "all", baseline: str | None = None
    ) -> None:
        self.runs, self.part, self.baseline = dict(runs), part, baseline
        comparison.pairs_of(runs, baseline)
        TextRun.diagnose(runs.values())
        self._rows = {name: run.scored_rows() for name, run in runs.items()}
        self.alignment = comparison.align(comparison.in_part(self._rows, part))

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """By the names that `qaviz compare --json` gives them."""
        return summary_tables(self._rows, self.part, self.baseline) | {"about": self.about}

    @cached_property
    def scores(self) -> pd.DataFrame:
        return comparison.aligned_scores(self.alignment, self.part)

    @property
    def pairs(self) -> pd.DataFrame:
        return self.tables["pairs"]

    @property
    def changes(self) -> pd.DataFrame:
        return self.tables["changes"]

    @property
    def points_lost(self) -> pd.DataFrame:
        return self.tables["points_lost"]

    @property
    def causes(self) -> pd.DataFrame:
        return self.tables["causes"]

    @property
    def slices(self) -> pd.DataFrame:
        return self.tables["slices"]

    @property
    def worst_slices(self) -> pd.DataFrame:
        return self.tables["worst_slices"]

    @property
    def no_answer(self) -> pd.DataFrame:
        return self.tables["no_answer"]

    @property
    def missed_by_all(self) -> pd.DataFrame:
        return self.tables["missed_by_all"]

    @property
    def origins(self) -> dict[str, Origin]:
        return {name: run.origin for name, run in self.runs.items()}

    @property
    def about(self) -> pd.DataFrame:
        """Which data, part, model and threshold each run came from."""
        return pd.DataFrame(about(name, each, self.part) for name, each in self.origins.items())

    @property
    def descriptions(self) -> list[str]:
        return [described(name, origin, self.part) for name, origin in self.origins.items()]

    def latex(self) -> str:
        """The scores, for the booktabs package."""
        return latex_scores(self.scores, self.descriptions + self.alignment.notices)

    def write_scores(self, path: str | Path) -> None:
        """As CSV or LaTeX, by the ending."""
        if check_ending(Path(path), *SCORE_ENDINGS) == ".tex":
            write_bytes(Path(path), self.latex().encode(errors="replace"))
        else:
            write_bytes(Path(path), csv_file(stamped(self.scores, self.origins, self.part)))

    def report(self, path: str | Path, examples: int = 5) -> None:
        """One HTML file, with up to so many `examples` of each category."""
        from qaviz.study.reports import write_report

        write_report(Path(path), self.runs, self.part, self.baseline, examples)

    def stress(self, questions: int = 1000, seed: int = 0) -> "StressTests":
        from qaviz.study.behaviour import stress

        return stress(self._systems(), questions, seed)

    def claims(self) -> "Claims":
        from qaviz.study.behaviour import claims

        return claims(self._systems())

    def _systems(self) -> dict[str, System]:
        return {name: run.needed_system() for name, run in self.runs.items()}

    def _shown(self) -> dict[str, pd.DataFrame]:
        tables = {TITLES[name]: readable(self.tables[name]) for name in ("scores", "pairs")}
        return {title: table for title, table in tables.items() if len(table)}

    def __repr__(self) -> str:
        return "\n\n".join(
            f"{title}\n{table.to_string(index=False, float_format='{:.2f}'.format)}"
            for title, table in self._shown().items()
        )

    def _repr_html_(self) -> str:
        from qaviz.figures.documents import summary_html

        return summary_html("Comparison", self.descriptions + self.alignment.notices, self._shown())


def compare(
    sources: Mapping[str, Any] | Iterable[Any],
    data: Dataset | None,
    options: Options,
    part: str = "all",
    baseline: str | None = None,
    columns: ColumnNames = None,
) -> Comparison:
    """`sources` are runs or, with `data`, anything that `evaluate` takes."""
    if part not in comparison.PARTS:
        raise QavizError(f"The part must be one of: {', '.join(comparison.PARTS)}.")

    def run_of(source: Any) -> Run:
        if isinstance(source, Run):
            return source
        if data is None:
            raise QavizError("Compare runs from `qaviz.evaluate`, or give `data` too.")
        return evaluate(source, data, options, columns=columns)

    if isinstance(sources, Mapping):
        runs = {str(name): run_of(source) for name, source in sources.items()}
    elif isinstance(sources, str | Path | Run):
        raise QavizError("Give a list of runs to compare, or a dict of them by name.")
    else:
        found = [(source, run_of(source)) for source in sources]
        runs = _by_name(found)
        given = {
            str(source): name
            for (source, _), name in zip(found, runs, strict=True)
            if isinstance(source, str | Path)
        }
        baseline = baseline if baseline in runs else given.get(str(baseline), baseline)
    return Comparison(runs, part, baseline)


def _by_name(found: list[tuple[Any, Run]]) -> dict[str, Run]:
    """Runs that share a name go by what they were given as, and failing that by number."""
    counts = Counter(run.name for _, run in found)
    runs: dict[str, Run] = {}
    for source, run in found:
        name = str(source) if counts[run.name] > 1 and isinstance(source, str | Path) else run.name
        runs[unused_label(name, runs)] = run
    return runs
