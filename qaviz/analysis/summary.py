"""Every figure of the Compare page at once, for the command line and the report."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import pandas as pd

from qaviz.analysis import comparison, slices, thresholds
from qaviz.analysis.diagnosis import CATEGORIES
from qaviz.analysis.failures import category_counts


def summary_tables(runs: Mapping[str, pd.DataFrame], part: str = "all") -> dict[str, pd.DataFrame]:
    """For aligned runs. In a pair, differences are B less A."""
    pairs = list(combinations(runs, 2))
    by_slice = slices.slice_table(runs)
    return {
        "scores": comparison.score_table(runs, part),
        "pairs": pd.DataFrame(
            {"a": a, "b": b, "metric": metric} | comparison.difference(runs[a], runs[b], metric)
            for a, b in pairs
            for metric in comparison.METRICS
        ),
        "changes": pd.DataFrame(
            {"a": a, "b": b, "change": change, "total": len(rows)} | _columns(category_counts(rows))
            for a, b in pairs
            for change, rows in comparison.changes(runs[a], runs[b]).items()
        ).fillna(0),
        "points_lost": lost_table(runs),
        "worst_slices": pd.concat([slices.worst_slices(by_slice, name) for name in runs]),
        "slices": by_slice,
        "no_answer": pd.DataFrame(
            {"model": name} | _no_answer_figures(run)
            for name, run in runs.items()
            if thresholds.has_scores(run)
        ),
        "missed_by_all": comparison.missed_by_all(runs)[["id"]],
    }


def lost_table(runs: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    rows = ({"model": name} | _columns(comparison.points_lost(run)) for name, run in runs.items())
    return pd.DataFrame(rows).fillna(0)


def _columns(by_category: Mapping[str, float]) -> dict[str, Any]:
    """A user's category may be named like any other column."""
    return {name if name in CATEGORIES else f"{name} (yours)": n for name, n in by_category.items()}


def _no_answer_figures(run: pd.DataFrame) -> dict[str, Any]:
    curve = thresholds.threshold_curve(run)
    best = curve.loc[curve["f1"].idxmax()]
    error = thresholds.calibration_error(thresholds.calibrations(run)["No answer"])
    return {"best_threshold": best["threshold"], "best_f1": best["f1"], "calibration_error": error}
