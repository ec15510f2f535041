"""Scores of several runs, beside the R-Net report's."""

from collections.abc import Mapping

import pandas as pd

from qaviz.data.halves import DEV_HALF, TEST_HALF
from qaviz.scoring import GROUPS, summarise

PARTS = {"all": "All questions", "dev": "Dev half", "test": "Test half"}
METRICS = {"f1": "F1", "exact": "EM"}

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


def score_table(runs: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """A row for each model and part that has questions, under the official scorer's keys.

    `reported_f1` and `reported_exact` are empty where the report gives no figure.
    """
    rows = [
        {"model": model, "part": part}
        | run_scores(questions)
        | {f"reported_{key}": value for key, value in REPORTED.get((model, part), {}).items()}
        for part in PARTS
        for model, run in runs.items()
        if len(questions := part_of(run, part))
    ]
    figures = [f"{group}{metric}" for group in (*GROUPS, "reported_") for metric in METRICS]
    return pd.DataFrame(rows, columns=["model", "part", "total", *figures])
