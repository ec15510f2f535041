"""Several runs against each other, paired by question, and beside the R-Net report's scores."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from qaviz.analysis.failures import category_counts, errors_of
from qaviz.analysis.runs import MISSING, UNLABELLED
from qaviz.analysis.statistics import estimates, paired
from qaviz.data.arrays import Array
from qaviz.data.halves import DEV_HALF, TEST_HALF
from qaviz.exceptions import QavizError
from qaviz.scoring import summarise

log = logging.getLogger(__name__)

PARTS = {"all": "All questions", "dev": "Dev half", "test": "Test half"}
METRICS = {"f1": "F1", "exact": "EM"}
HANDFUL = 5  # More systems than this are each compared with one, and not with all the others.

# Each half's number of questions, and the sum of their passage checksums.
HALVES = {"dev": (6078, 13056855689083), "test": (5795, 12303676882324)}
# Tianyi Liu, Building a QA System using R-net (Stanford CS224N), Tables 1 and 2.
REPORTED = {
    ("bidaf", "dev"): {"f1": 63.36, "exact": 60.36},
    ("bidaf", "test"): {"f1": 62.56, "exact": 59.04},
    ("bidaf-word", "dev"): {"f1": 60.48, "exact": 57.18},
    ("rnet", "dev"): {"f1": 58.39, "exact": 55.03},
    ("rnet", "test"): {"f1": 57.90, "exact": 54.46},
    ("ensemble", "dev"): {"f1": 63.55, "exact": 60.56},
    ("ensemble", "test"): {"f1": 63.31, "exact": 59.93},
}


@dataclass(frozen=True, eq=False)
class Alignment:
    """Runs on the same questions, in one order, and counts of the questions that are left out."""

    runs: dict[str, pd.DataFrame]
    missing: dict[str, int]  # for each system, the questions that it has no prediction for
    unanswered: int  # by one system or more; a lone system's are kept, and are wrong
    other_text: int  # under the same id
    unlabelled: int

    @property
    def first(self) -> pd.DataFrame:
        return next(iter(self.runs.values()))

    @property
    def notices(self) -> list[str]:
        """A sentence for each reason that systems are not compared on every labelled question."""
        notices = []
        if self.other_text:
            notices.append(
                f"Left out {_questions(self.other_text)} with the same id but another passage, "
                "question or gold answer in another run."
            )
        if self.unanswered:
            lacking = ", ".join(f"{name} lacks {n:,}" for name, n in self.missing.items() if n)
            notices.append(
                f"Compared on the {_questions(len(self.first))} that every system answered: "
                f"{lacking}."
            )
        return notices

    def warn(self) -> None:
        for notice in self.notices:
            log.warning(notice)


def align(runs: Mapping[str, pd.DataFrame]) -> Alignment:
    """Keeps the labelled questions that every run answered on the same text, in the first's order.

    Runs that need no change keep their index, so rows found in one can be looked up in the others.
    """
    places = _places(runs)
    present = places >= 0

    def spread(columns: Iterable[pd.Series]) -> Array:
        """[runs, ids], with 0 where a run lacks the id."""
        rows = [column.to_numpy()[at] for column, at in zip(columns, places, strict=True)]
        return np.asarray(rows * present)

    tables = list(runs.values())
    questions = spread(
        run.get("question_checksum", pd.Series(0, run.index)).fillna(0) for run in tables
    )
    passages = spread(run["passage_checksum"] for run in tables)
    other_text = _disagree(passages, present) | _disagree(questions, questions != 0)
    unlabelled = spread(run["outcome"] == UNLABELLED for run in tables).any(axis=0) & ~other_text
    scorable = ~other_text & ~unlabelled
    missing = scorable & ~spread(run["outcome"] != MISSING for run in tables)
    unanswered = missing.any(axis=0) & (len(runs) > 1)
    kept = scorable & ~unanswered
    if not kept.any():
        shared = np.asarray(present.all(axis=0))
        raise QavizError(_why_none(list(runs), shared, other_text, unlabelled))
    index = tables[0].index
    unchanged = kept.all() and index.is_unique and (places == places[0]).all()
    if not (unchanged and all(run.index.equals(index) for run in tables)):
        tables = [
            run.take(at[kept]).reset_index(drop=True)
            for run, at in zip(tables, places, strict=True)
        ]
    return Alignment(
        dict(zip(runs, tables, strict=True)),
        dict(zip(runs, missing.sum(axis=1).tolist(), strict=True)),
        *(int(left_out.sum()) for left_out in (unanswered, other_text, unlabelled)),
    )


def aligned(runs: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """The runs as `align` gives them. What it leaves out is logged."""
    alignment = align(runs)
    alignment.warn()
    return alignment.runs


def part_of(run: pd.DataFrame, part: str) -> pd.DataFrame:
    if part not in PARTS:
        raise QavizError(f"The part must be one of: {', '.join(PARTS)}.")
    if part == "all":
        return run
    return run[run["title"].isin(DEV_HALF if part == "dev" else TEST_HALF)]


def in_part(runs: Mapping[str, pd.DataFrame], part: str) -> dict[str, pd.DataFrame]:
    parts = {name: part_of(run, part) for name, run in runs.items()}
    for name, run in parts.items():
        if run.empty and len(runs[name]):
            raise QavizError(f"{name} has no questions in SQuAD's {part} half.")
    return parts


def pairs_of(names: Iterable[str], baseline: str | None = None) -> list[tuple[str, str]]:
    """Every pair; or the baseline, which is the first past a handful, with each of the others."""
    names = list(names)
    if baseline is None:
        if len(names) <= HANDFUL:
            return list(combinations(names, 2))
        baseline = names[0]
    if baseline not in names:
        raise QavizError(f"The baseline {baseline!r} is not one of: {', '.join(names)}.")
    return [(baseline, name) for name in names if name != baseline]


def run_scores(run: pd.DataFrame) -> dict[str, float]:
    """The official scorer's figures for the labelled questions. A missing prediction is wrong."""
    labelled = run.loc[run["outcome"] != UNLABELLED, ["exact", "f1", "answerable"]]
    return summarise(*(labelled[column].tolist() for column in labelled))


def score_table(runs: Mapping[str, pd.DataFrame], part: str = "all") -> pd.DataFrame:
    """A row for each run, under the official scorer's keys, with intervals.

    `reported_f1` and `reported_exact` are empty where the report gives no figure.
    """
    return aligned_scores(align(in_part(runs, part)), part)


def aligned_scores(alignment: Alignment, part: str) -> pd.DataFrame:
    passages, rows = alignment.first["passage_checksum"], []
    # Other data sets, such as SQuAD 1.1 and translations, have the same articles.
    is_half = HALVES.get(part) == (len(passages), passages.astype("int64").sum())
    for name, run in alignment.runs.items():
        found = estimates(100 * run[list(METRICS)], passages)
        reported = REPORTED.get((name, part), {}) if is_half else {}
        rows.append(
            {"model": name, "missing": alignment.missing[name]}
            | run_scores(run)
            | {f"{metric}_low": found[metric].low for metric in METRICS}
            | {f"{metric}_high": found[metric].high for metric in METRICS}
            | {f"reported_{metric}": value for metric, value in reported.items()}
        )
    columns = [f"{metric}{bound}" for metric in METRICS for bound in ("", "_low", "_high")]
    columns += [
        f"{group}{metric}" for group in ("HasAns_", "NoAns_", "reported_") for metric in METRICS
    ]
    return pd.DataFrame(rows, columns=["model", "total", "missing", *columns])


def difference(a: pd.DataFrame, b: pd.DataFrame, metric: str) -> dict[str, float]:
    """B less A, in points, on the questions that both answered."""
    a, b = align({"A": a, "B": b}).runs.values()
    mean, low, high, questions, p = paired(100 * b[metric], 100 * a[metric], a["passage_checksum"])
    return {"difference": mean, "low": low, "high": high, "p": p, "questions": questions}


def changes(a: pd.DataFrame, b: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A's errors that B gets exactly right, and B's errors that A did."""
    a, b = align({"A": a, "B": b}).runs.values()
    return {"fixed": a[a["exact"] < b["exact"]], "broken": b[b["exact"] < a["exact"]]}


def missed_by_all(runs: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The first run's rows for the questions on which every run scores an F1 of 0."""
    alignment = align(runs)
    return alignment.first[np.all([run["f1"] == 0 for run in alignment.runs.values()], axis=0)]


def points_lost(run: pd.DataFrame) -> dict[str, float]:
    """F1 points by category. With the run's F1 they sum to 100."""
    labelled = run.loc[run["outcome"] != UNLABELLED, ["exact", "f1", "category"]]
    errors = errors_of(labelled)
    lost = (100 * (1 - errors["f1"]) / len(labelled)).groupby(errors["category"]).sum()
    return {category: float(lost.get(category, 0)) for category in category_counts(errors)}


def _places(runs: Mapping[str, pd.DataFrame]) -> Array:
    """[runs, ids]: the row at which each run has each id, or -1. The first run's ids come first."""
    if not runs:
        raise QavizError("There are no runs to compare.")
    for name, run in runs.items():
        if run.empty:
            raise QavizError(f"{name} has no questions.")
    first, *others = (run["id"] for run in runs.values())
    same = all(ids.equals(first) for ids in others)
    codes, distinct = pd.factorize(first if same else pd.concat([first, *others]))
    ends = np.cumsum([len(run) for run in runs.values()])
    places = np.full((len(runs), len(distinct)), -1)
    for at, end, (name, run) in zip(places, ends, runs.items(), strict=True):
        at[codes if same else codes[end - len(run) : end]] = np.arange(len(run))
        if (at >= 0).sum() < len(run):
            repeated = run["id"][run["id"].duplicated()].iloc[0]
            raise QavizError(f"{name} has the question id {repeated!r} more than once.")
    return places


def _disagree(checksums: Array, known: Array) -> Array:
    return np.asarray((known & (checksums != checksums.max(axis=0))).any(axis=0))


def _why_none(names: list[str], shared: Array, other_text: Array, unlabelled: Array) -> str:
    systems = names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
    if not shared.any():
        return f"{systems} have no question id in common."
    if other_text[shared].all():
        return (
            f"{systems} have no question in common: they share ids, but with other passages, "
            "questions or gold answers."
        )
    if (other_text | unlabelled)[shared].all():
        return f"{systems} cannot be scored: the questions have no gold answers."
    return f"{systems} have no question in common that each of them answered."


def _questions(count: int) -> str:
    return f"{count:,} question{'s' * (count != 1)}"
