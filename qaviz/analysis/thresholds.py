"""What a run would score at another no-answer threshold or ensemble share, and its calibration."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from qaviz.analysis.runs import Row
from qaviz.data.examples import Example
from qaviz.exceptions import QavizError
from qaviz.readers.answer import Prediction
from qaviz.scoring import NO_SCORES, score

STEPS = 100  # thresholds are in hundredths
BINS = 10


def has_scores(run: pd.DataFrame) -> bool:
    return bool((run["no_answer_probability"].notna() & run["best_f1"].notna()).any())


def threshold_curve(run: pd.DataFrame) -> pd.DataFrame:
    """Scores at every threshold from 0 to 1. A missing prediction stays wrong."""
    if not has_scores(run):
        raise QavizError(NO_SCORES)
    first = _answers_from(run)
    answerable = run["answerable"].to_numpy()

    def mean_score(best: pd.Series, among: np.ndarray) -> np.ndarray:
        gains = np.bincount(first, (best - ~answerable) * among, STEPS + 1).cumsum()
        return np.asarray(100 * (gains + (among & ~answerable).sum()) / (among.sum() or np.nan))

    everyone = np.ones(len(run), bool)
    return pd.DataFrame(
        {
            "threshold": np.arange(STEPS + 1) / STEPS,
            "f1": mean_score(run["best_f1"], everyone),
            "exact": mean_score(run["best_exact"], everyone),
            "HasAns_f1": mean_score(run["best_f1"], answerable),
            "NoAns_f1": mean_score(run["best_f1"], ~answerable),
        }
    )


def f1_at(run: pd.DataFrame, threshold: float) -> pd.Series:
    """Each question's F1 at another threshold, in hundredths."""
    answers = _answers_from(run) <= round(STEPS * threshold)
    return run["best_f1"].where(answers, 1.0 * ~run["answerable"])


def _answers_from(run: pd.DataFrame) -> np.ndarray:
    # Rounded, so that a probability of 0.07 in single precision is not above 0.07.
    first = np.ceil((STEPS * run["no_answer_probability"].astype(float)).round(5))
    return np.asarray(first.fillna(0).to_numpy(int))


def calibration(stated: pd.Series, happened: pd.Series) -> pd.DataFrame:
    """In bins of the stated probability: its mean, how often the thing happened, and the count."""
    table = pd.DataFrame({"stated": stated, "observed": happened.astype(float)}).dropna()
    bins = table.groupby((BINS * table["stated"]).astype(int).clip(upper=BINS - 1))
    return bins.mean().assign(questions=bins.size()).reset_index(drop=True)


def calibrations(run: pd.DataFrame) -> dict[str, pd.DataFrame]:
    tables = {
        "No answer": calibration(run["no_answer_probability"], ~run["answerable"]),
        "Best span is exact": calibration(run["confidence"], run["best_exact"]),
    }
    return {name: table for name, table in tables.items() if len(table)}


def calibration_error(table: pd.DataFrame) -> float:
    return float(np.average(abs(table["stated"] - table["observed"]), weights=table["questions"]))


def shares_row(example: Example, predictions: Sequence[Prediction]) -> Row:
    """An entry for each share. `answers_from` is the lowest threshold at which it answers."""
    texts = [prediction.candidates[0].text for prediction in predictions]
    scores = {text: score(text, example.gold_texts) for text in set(texts)}
    return {
        "id": example.id,
        "answers_from": [math.ceil(STEPS * each.no_answer_probability) for each in predictions],
        "best_exact": [scores[text][0] for text in texts],
        "best_f1": [scores[text][1] for text in texts],
    }


def share_curves(run: pd.DataFrame, shares: pd.DataFrame) -> list[pd.DataFrame]:
    """An ensemble's threshold curve at each share of its first member, in tenths."""
    joined = run[["id", "answerable"]].merge(shares, on="id")
    lists = "answers_from", "best_exact", "best_f1"
    first, exact, f1 = (np.stack(joined[name].tolist()).T for name in lists)
    return [
        threshold_curve(joined.assign(no_answer_probability=at / STEPS, best_exact=em, best_f1=f))
        for at, em, f in zip(first, exact, f1, strict=True)
    ]
