"""Every figure of the Compare page at once, for the command line and the report."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from qaviz.analysis import comparison, slices, thresholds
from qaviz.analysis.diagnosis import CATEGORIES
from qaviz.analysis.failures import category_counts, errors_of
from qaviz.analysis.remedies import is_shown
from qaviz.analysis.statistics import adjusted

PAIR_COLUMNS = ["a", "b", "metric", "difference", "low", "high", "p", "p_adjusted", "questions"]
WORST_OF_MANY = 2  # slices a system, past a handful of systems


def summary_tables(
    runs: Mapping[str, pd.DataFrame], part: str = "all", baseline: str | None = None
) -> dict[str, pd.DataFrame]:
    """A pair is B less A, on the questions that both answered; the rest, on those that all did."""
    pairs = comparison.pairs_of(runs, baseline)
    runs = comparison.in_part(runs, part)
    alignment = comparison.align(runs)
    alignment.warn()
    shared = alignment.runs
    if not alignment.notices:  # No pair has more in common, so none need be ordered again.
        runs = shared
    by_pair = {(a, b): comparison.align({a: runs[a], b: runs[b]}).runs.values() for a, b in pairs}
    by_slice = slices.slice_table(shared)
    most = slices.WORST if len(runs) <= comparison.HANDFUL else WORST_OF_MANY
    return {
        "scores": comparison.aligned_scores(alignment, part),
        "pairs": _pair_table(by_pair),
        "changes": pd.DataFrame(
            {"a": a, "b": b, "change": change, "total": len(rows)} | _columns(category_counts(rows))
            for (a, b), both in by_pair.items()
            for change, rows in comparison.changes(*both).items()
        ).fillna(0),
        "points_lost": lost_table(shared),
        "causes": pd.DataFrame({"model": name} | _of_errors(run) for name, run in shared.items()),
        "worst_slices": pd.concat([slices.worst_slices(by_slice, name, most) for name in runs]),
        "slices": by_slice,
        "no_answer": pd.DataFrame(
            {"model": name} | _no_answer_figures(run)
            for name, run in shared.items()
            if thresholds.has_scores(run)
        ),
        "missed_by_all": comparison.missed_by_all(shared)[["id"]],
    }


def lost_table(runs: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    shared = comparison.align(runs).runs
    rows = ({"model": name} | _columns(comparison.points_lost(run)) for name, run in shared.items())
    return pd.DataFrame(rows).fillna(0)


def _pair_table(by_pair: Mapping[tuple[str, str], Iterable[pd.DataFrame]]) -> pd.DataFrame:
    """Each metric's tests are corrected for the number of pairs."""
    rows = [
        {"a": a, "b": b, "metric": metric} | comparison.difference(first, second, metric)
        for (a, b), (first, second) in by_pair.items()
        for metric in comparison.METRICS
    ]
    table = pd.DataFrame(rows, columns=PAIR_COLUMNS)
    return table.assign(p_adjusted=table.groupby("metric")["p"].transform(adjusted))


def _of_errors(run: pd.DataFrame) -> dict[str, Any]:
    errors = errors_of(run)
    withheld = errors[errors["withheld"]]
    return {
        "errors": len(errors),
        "experiments": int(errors["is_tested"].sum()),
        "shown_by_experiment": int(is_shown(errors).sum()),
        "withheld": len(withheld),
        "withheld_points": 100 * (1 - withheld["f1"]).sum() / len(run),
    }


def _columns(by_category: Mapping[str, float]) -> dict[str, Any]:
    """A user's category may be named like any other column."""
    return {name if name in CATEGORIES else f"{name} (yours)": n for name, n in by_category.items()}


def _no_answer_figures(run: pd.DataFrame) -> dict[str, Any]:
    curve = thresholds.threshold_curve(run)
    best = curve.loc[curve["f1"].idxmax()]
    error = thresholds.calibration_error(thresholds.calibrations(run)["No answer"])
    return {"best_threshold": best["threshold"], "best_f1": best["f1"], "calibration_error": error}
