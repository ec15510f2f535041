"""Intervals and paired tests. Questions on one paragraph are alike, so paragraphs are resampled."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from qaviz.data.arrays import Array

RESAMPLES = 2000
LEVEL = 0.95
DRAWN_AT_ONCE = 2_000_000


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float
    questions: int


def estimates(values: pd.DataFrame, paragraphs: pd.Series) -> dict[str, Estimate]:
    """Each column's mean, with a percentile bootstrap interval. Empty cells are left out."""
    means, resampled = _resampled_means(values, paragraphs)
    counts = values.count()
    return {
        name: _estimate(mean, resampled[:, index], counts.iloc[index])
        for index, (name, mean) in enumerate(zip(values, means, strict=True))
    }


def gap(one: pd.Series, other: pd.Series, paragraphs: pd.Series) -> Estimate:
    """The difference of two means, which may be over different questions."""
    values = pd.DataFrame({"one": one, "other": other})
    means, resampled = _resampled_means(values, paragraphs)
    count = values.notna().any(axis=1).sum()
    return _estimate(means[0] - means[1], resampled[:, 0] - resampled[:, 1], count)


def paired_p_value(differences: pd.Series, paragraphs: pd.Series) -> float:
    """Two-sided: how often swapping the systems on random paragraphs gives as large a gap."""
    sums = differences.groupby(paragraphs).sum().to_numpy()
    random, extreme = np.random.default_rng(0), 0
    for count in _blocks(len(sums)):
        signs = 2.0 * random.integers(2, size=(count, len(sums)), dtype=np.int8) - 1
        extreme += int((abs(signs @ sums) >= abs(sums.sum()) - 1e-9).sum())
    return (extreme + 1) / (RESAMPLES + 1)


def rank_agreement(one: Array, other: Array) -> float:
    """Spearman's correlation; not a number if either side is constant."""
    if len(set(one.tolist())) < 2 or len(set(other.tolist())) < 2:
        return float("nan")
    return float(pd.Series(one).rank().corr(pd.Series(other).rank()))


def _resampled_means(values: pd.DataFrame, paragraphs: pd.Series) -> tuple[Array, Array]:
    grouped = values.astype(float).groupby(paragraphs)
    sums, counts = grouped.sum().to_numpy(), grouped.count().to_numpy(float)
    size, random, resampled = len(sums), np.random.default_rng(0), []
    with np.errstate(invalid="ignore"):
        for count in _blocks(size):
            drawn = random.integers(size, size=(count, size)) + size * np.arange(count)[:, None]
            times = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
            resampled.append(times @ sums / (times @ counts))
        means = sums.sum(axis=0) / counts.sum(axis=0)
    # One paragraph says nothing of how paragraphs vary.
    return means, np.where((counts > 0).sum(axis=0) > 1, np.concatenate(resampled), np.nan)


def _estimate(mean: float, resampled: Array, questions: int) -> Estimate:
    found = resampled[~np.isnan(resampled)]
    tail = (1 - LEVEL) / 2
    low, high = np.quantile(found, [tail, 1 - tail]) if len(found) else (np.nan, np.nan)
    return Estimate(float(mean), float(low), float(high), int(questions))


def _blocks(paragraphs: int) -> Iterator[int]:
    size = max(1, DRAWN_AT_ONCE // max(1, paragraphs))
    return (min(size, RESAMPLES - done) for done in range(0, RESAMPLES, size))
