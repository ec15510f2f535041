"""Intervals and tests that hold at any size. docs/statistics.md has the methods and their checks.

Questions on one passage are alike, so passages are the sample. Every bound comes from weighting
them at random (a Bayesian bootstrap, in closed form) beside one unseen passage that tells against
the bound. That passage keeps a few lucky ones from looking certain, and fades among many.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy  # It loads `special` on first use.

from qaviz.data.arrays import Array

ALPHA = 0.05
TAIL = ALPHA / 2
# Five passages all favour the same one of two equal systems 1 time in 16, which is over ALPHA.
FEWEST_PASSAGES = 6
TOO_FEW = "too few passages"

Range = tuple[float, float]  # the least and the most that one question can score
PERCENT: Range = (0.0, 100.0)
SHARE: Range = (0.0, 1.0)

_ROUNDING = 1e-6  # of a range
_HALVINGS = 22


class Estimate(NamedTuple):
    """`low` and `high` are NaN if there are too few passages."""

    mean: float
    low: float
    high: float
    questions: int


class Difference(NamedTuple):
    """The interval excludes zero just when `p` is under ALPHA. With too few passages, all NaN."""

    mean: float
    low: float
    high: float
    questions: int
    p: float


class Totals(NamedTuple):
    """What each group of questions has on each passage, [groups, passages] each."""

    sums: Array
    counts: Array

    def take(self, groups: Array | list[int]) -> "Totals":
        return Totals(self.sums[groups], self.counts[groups])

    def without(self, part: "Totals") -> "Totals":
        return Totals(self.sums - part.sums, self.counts - part.counts)


class Groups:
    """Sets of questions, which may overlap. `members` is [groups, questions], true or false."""

    def __init__(self, members: Array, passages: pd.Series) -> None:
        codes, distinct = pd.factorize(passages, use_na_sentinel=False)
        groups, self._questions = np.nonzero(members)
        self._shape = len(members), len(distinct)
        self._cells = groups * len(distinct) + codes[self._questions]
        self._groups = groups
        self._counts = self._add(np.ones(len(groups)))

    def totals(self, values: Array) -> Totals:
        """`values` is [questions], or [groups, questions] if each group has its own."""
        own = values[self._questions] if values.ndim == 1 else values[self._groups, self._questions]
        return Totals(self._add(own), self._counts)

    def _add(self, values: Array) -> Array:
        return np.bincount(self._cells, values, np.prod(self._shape)).reshape(self._shape)


def estimates(
    values: pd.DataFrame, passages: pd.Series, within: Range = PERCENT
) -> dict[Any, Estimate]:
    """Each column's mean, with its interval. Empty cells are left out."""
    return dict(zip(values, means(_totals(values, passages, within), within), strict=True))


def gap(
    one: pd.Series, other: pd.Series, passages: pd.Series, within: Range = PERCENT
) -> Difference:
    """One mean less another, over different questions, which may share passages."""
    values = pd.DataFrame({"one": one, "other": other})
    totals = _totals(values, passages, within)
    (found,) = gaps(totals.take([0]), totals.take([1]), within)
    return found._replace(questions=int(values.notna().any(axis=1).sum()))


def paired(
    one: pd.Series, other: pd.Series, passages: pd.Series, within: Range = PERCENT
) -> Difference:
    """One score less another, on the questions that have both.

    With one question a passage and scores of right or wrong, `p` is McNemar's exact test.
    """
    reach = within[1] - within[0]
    sums, counts = _totals((one - other).to_frame(), passages, (-reach, reach))
    sums, counts = sums[counts > 0] / reach, counts[counts > 0]
    questions = int(counts.sum())
    mean = float(sums.sum() / questions) if questions else np.nan
    if len(counts) < FEWEST_PASSAGES:
        return Difference(reach * mean, np.nan, np.nan, questions, np.nan)
    # The fewer disagreements have been seen, the more of a passage the next one may take.
    unseen = max(1.0, _usual_size(counts) / (1 + (abs(sums) > _ROUNDING).sum()))
    low, p_above = _lower_bound(
        lambda at: _paired_tail(sums - at * counts, unseen * (1 + at)), mean
    )
    high, p_below = _lower_bound(
        lambda at: _paired_tail(-sums - at * counts, unseen * (1 + at)), -mean
    )
    p = min(1.0, 2 * p_above, 2 * p_below)
    return Difference(reach * mean, reach * low, -reach * high, questions, p)


def means(totals: Totals, within: Range = PERCENT) -> list[Estimate]:
    """With one question a passage and scores of right or wrong, Clopper and Pearson's interval."""
    least, most = within
    shares = _Shares(totals, within)
    low, high = (
        scipy.special.betaincinv(*shares.beside(end).shape, level)
        for end, level in ((0, TAIL), (1, 1 - TAIL))
    )
    bounds = np.array([np.minimum(low, shares.mean), np.maximum(high, shares.mean)])
    # One passage says nothing of how passages vary.
    bounds[:, shares.passages < 2] = np.nan
    figures = least + (most - least) * np.array([shares.mean, *bounds])
    return [
        Estimate(mean, low, high, int(count))
        for (mean, low, high), count in zip(figures.T.tolist(), shares.questions, strict=True)
    ]


def gaps(one: Totals, other: Totals, within: Range = PERCENT) -> list[Difference]:
    """Each group's mean in `one`, less its mean in `other`."""
    first, second = _Shares(one, within), _Shares(other, within)
    low, p_above = _gap_bound(first.beside(0), second.beside(1))
    high, p_below = _gap_bound(second.beside(0), first.beside(1))
    mean, reach = first.mean - second.mean, within[1] - within[0]
    low, high = np.clip(low, -1, mean), np.clip(-high, mean, 1)
    p = np.minimum(1, 2 * np.minimum(p_above, p_below))
    figures = np.array([reach * mean, reach * low, reach * high, p])
    figures[1:, np.minimum(first.passages, second.passages) < FEWEST_PASSAGES] = np.nan
    counts = first.questions + second.questions
    return [
        Difference(mean, low, high, int(count), p)
        for (mean, low, high, p), count in zip(figures.T.tolist(), counts, strict=True)
    ]


def adjusted(p: pd.Series) -> pd.Series:
    """Holm's correction. A test that could not be made is NaN, and does not count."""
    rank = p.rank(method="first")
    scaled = (p * (p.count() + 1 - rank)).clip(upper=1).to_numpy(float, copy=True)
    order = np.argsort(rank.to_numpy())
    scaled[order] = np.maximum.accumulate(scaled[order])
    return pd.Series(scaled, p.index)


def rank_agreement(one: Array, other: Array) -> float:
    """Spearman's correlation; not a number if either side is constant."""
    if len(set(one.tolist())) < 2 or len(set(other.tolist())) < 2:
        return float("nan")
    return float(pd.Series(one).rank().corr(pd.Series(other).rank()))


def _totals(values: pd.DataFrame, passages: pd.Series, within: Range) -> Totals:
    """A group for each column: its cells that are not empty."""
    cells = values.to_numpy(float, na_value=np.nan).T
    least, most = within
    if (abs(cells - cells.clip(least, most)) > _ROUNDING * (most - least)).any():
        raise ValueError(f"These values are not all from {least:g} to {most:g}.")
    return Groups(~np.isnan(cells), passages.reindex(values.index)).totals(cells)


def _usual_size(sizes: Array) -> Array:
    """The size of a random question's passage."""
    return np.asarray((sizes**2).sum(axis=-1) / np.maximum(sizes.sum(axis=-1), 1))


class _Beta(NamedTuple):
    """How a mean from 0 to 1 varies under random weights."""

    mean: Array
    size: Array  # as many independent questions, each right or wrong, would vary as much
    residuals: Array  # of the seen passages, scaled so that with the unseen one's their norm is 1

    @property
    def shape(self) -> tuple[Array, Array]:
        return self.size * self.mean, self.size * (1 - self.mean)

    @property
    def variance(self) -> Array:
        return np.asarray(self.mean * (1 - self.mean) / (self.size + 1))

    @property
    def third_moment(self) -> Array:
        return np.asarray(2 * (1 - 2 * self.mean) * self.variance / (self.size + 2))


class _Shares:
    """Totals on a scale from 0 to 1."""

    def __init__(self, totals: Totals, within: Range) -> None:
        least, most = within
        self.counts = totals.counts
        self.sums = (totals.sums - least * self.counts) / (most - least)
        self.questions, self.passages = self.counts.sum(axis=1), (self.counts > 0).sum(axis=1)
        self.mean = self.sums.sum(axis=1) / np.where(self.questions, self.questions, np.nan)

    def beside(self, end: int) -> _Beta:
        """With an unseen passage on which every question scores `end`."""
        unseen = _usual_size(self.counts)
        questions = self.questions + unseen
        mean = (self.mean * self.questions + end * unseen) / questions
        mean = mean.clip(_ROUNDING**2, 1 - _ROUNDING**2)
        residuals = self.sums - mean[:, None] * self.counts
        squares = (residuals**2).sum(axis=1) + (unseen * (end - mean)) ** 2
        size = mean * (1 - mean) * questions**2 / squares
        return _Beta(mean, size, residuals / np.sqrt(squares)[:, None])


def _gap_bound(one: _Beta, other: _Beta) -> tuple[Array, Array]:
    """The lower bound of `one` less `other`, and the chance of zero or less.

    Both are of a shifted gamma distribution with the difference's first three moments.
    """
    apart = one.variance + other.variance
    correlation = (one.residuals * other.residuals).sum(axis=1)
    spread = np.sqrt(apart - 2 * correlation * np.sqrt(one.variance * other.variance))
    skew = (one.third_moment - other.third_moment) / apart**1.5
    skew = np.copysign(abs(skew).clip(0.01, 2), skew)
    shape, scale, mean = 4 / skew**2, spread * skew / 2, one.mean - other.mean
    quantile = scipy.special.gammaincinv(shape, np.where(skew > 0, TAIL, 1 - TAIL))
    zero = np.maximum(shape - mean / scale, 0)
    chance = np.where(
        skew > 0, scipy.special.gammainc(shape, zero), scipy.special.gammaincc(shape, zero)
    )
    return mean + scale * (quantile - shape), chance


def _paired_tail(residuals: Array, least_unseen: float) -> float:
    """The chance that the weighted gains are no more than the losses, with one unseen loss.

    Each side is taken for a gamma variable, so that their ratio has a beta distribution.
    """
    gains = np.maximum(residuals, 0)
    losses = gains - residuals
    gained, gain_squares, loss_squares = gains.sum(), gains @ gains, losses @ losses
    if not gain_squares:
        return 1.0
    # A disagreement of the size that makes up the variance.
    unseen = max(least_unseen, abs(residuals) @ residuals**2 / (gain_squares + loss_squares))
    lost, loss_squares = losses.sum() + unseen, loss_squares + unseen**2
    up, down = gain_squares / gained, loss_squares / lost
    return float(scipy.special.betainc(gained / up, lost / down, down / (up + down)))


def _lower_bound(tail: Callable[[float], float], mean: float) -> tuple[float, float]:
    """Where `tail` reaches TAIL, from -1 to `mean`, and `tail` at zero, which decides the side."""
    at_zero = tail(0)
    low, high = (0.0, mean) if at_zero < TAIL else (-1.0, min(mean, 0.0))
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if tail(middle) < TAIL else (low, middle)
    return (high if at_zero < TAIL else low), at_zero
