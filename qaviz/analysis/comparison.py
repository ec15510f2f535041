"""Several runs against each other, and beside the R-Net report's scores."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from qaviz.analysis.failures import category_counts, errors_of
from qaviz.analysis.runs import MISSING
from qaviz.analysis.statistics import Estimate, estimates, paired_p_value
from qaviz.data.halves import DEV_HALF, TEST_HALF
from qaviz.exceptions import QavizError
from qaviz.scoring import summarise

PARTS = {"all": "All questions", "dev": "Dev half", "test": "Test half"}
METRICS = {"f1": "F1", "exact": "EM"}

HALF_SIZES = {"dev": 6078, "test": 5795}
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


def part_of(run: pd.DataFrame, part: str) -> pd.DataFrame:
    if part == "all":
        return run
    return run[run["title"].isin(DEV_HALF if part == "dev" else TEST_HALF)]


def run_scores(run: pd.DataFrame) -> dict[str, float]:
    return summarise(run["exact"].tolist(), run["f1"].tolist(), run["answerable"].tolist())


def aligned(runs: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """The runs on the questions that all of them have, in one order, with one index."""
    first, *others = runs.values()
    if all(run["id"].equals(first["id"]) for run in others):
        return dict(runs)
    ids = first["id"]
    for run in others:
        ids = ids[ids.isin(run["id"])]
    if ids.empty:
        raise QavizError("These runs have no question in common.")
    return {name: run.set_index("id").loc[ids].reset_index() for name, run in runs.items()}


def score_table(runs: Mapping[str, pd.DataFrame], part: str = "all") -> pd.DataFrame:
    """A row for each aligned run, under the official scorer's keys, with intervals.

    `reported_f1` and `reported_exact` are empty where the report gives no figure.
    """
    values = {(name, metric): 100 * run[metric] for name, run in runs.items() for metric in METRICS}
    found: dict[Any, Estimate] = estimates(pd.DataFrame(values), paragraphs_of(runs))
    rows = [
        {"model": name, "missing": int((run["outcome"] == MISSING).sum())}
        | run_scores(run)
        | {f"{metric}_low": found[name, metric].low for metric in METRICS}
        | {f"{metric}_high": found[name, metric].high for metric in METRICS}
        | {f"reported_{key}": value for key, value in _reported(name, part, run).items()}
        for name, run in runs.items()
    ]
    columns = [f"{metric}{bound}" for metric in METRICS for bound in ("", "_low", "_high")]
    columns += [
        f"{group}{metric}" for group in ("HasAns_", "NoAns_", "reported_") for metric in METRICS
    ]
    return pd.DataFrame(rows, columns=["model", "total", "missing", *columns])


def _reported(model: str, part: str, run: pd.DataFrame) -> dict[str, float]:
    """Other data sets, such as SQuAD 1.1, have the same articles."""
    return REPORTED.get((model, part), {}) if len(run) == HALF_SIZES.get(part) else {}


def paragraphs_of(runs: Mapping[str, pd.DataFrame]) -> pd.Series:
    return next(iter(runs.values()))["passage_checksum"]


def difference(a: pd.DataFrame, b: pd.DataFrame, metric: str) -> dict[str, float]:
    """B less A, in points."""
    gaps, paragraphs = 100 * (b[metric] - a[metric]), a["passage_checksum"]
    mean, low, high, _ = estimates(gaps.to_frame("gap"), paragraphs)["gap"]
    return {"difference": mean, "low": low, "high": high, "p": paired_p_value(gaps, paragraphs)}


def changes(a: pd.DataFrame, b: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A's errors that B gets exactly right, and B's errors that A did."""
    return {"fixed": a[a["exact"] < b["exact"]], "broken": b[b["exact"] < a["exact"]]}


def missed_by_all(runs: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The first run's rows for the questions on which every run scores an F1 of 0."""
    best = pd.concat([run["f1"] for run in runs.values()], axis=1).max(axis=1)
    return next(iter(runs.values()))[best == 0]


def points_lost(run: pd.DataFrame) -> dict[str, float]:
    """F1 points by category. With the run's F1 they sum to 100."""
    errors = errors_of(run)
    lost = (100 * (1 - errors["f1"]) / len(run)).groupby(errors["category"]).sum()
    return {category: float(lost.get(category, 0)) for category in category_counts(errors)}
