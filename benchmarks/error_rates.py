"""How often intervals and tests are wrong, on simulated scores whose truth is known.

    python -m benchmarks.error_rates [TRIALS]

Each cell is a percentage of the trials, which are seeded. "-" is "too few passages" in all of them.
"""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations, product

import numpy as np
import pandas as pd
from numpy.random import Generator

import qaviz
from qaviz.analysis.slices import slice_table, worst_slices
from qaviz.analysis.statistics import ALPHA, SHARE, Totals, adjusted, gaps, means, paired
from qaviz.data.arrays import Array

PASSAGES = (2, 3, 5, 8, 12, 20, 50, 1000)
TRIALS = 2000
REST = 200  # passages, beside a group that is in few

# Questions on each of so many passages.
SIZES: dict[str, Callable[[Generator, int], Array]] = {
    "one": lambda random, passages: np.ones(passages, int),
    "unequal": lambda random, passages: random.integers(1, 16, passages),
    "skewed": lambda random, passages: np.ceil(random.lognormal(0.5, 1.5, passages)).astype(int),
}
# The true mean, and how little passages differ: at 0.01, each is all right or all wrong.
SCORES = {
    "right or wrong": (0.65, 5.0),
    "nearly all right": (0.97, 5.0),
    "whole passages": (0.85, 0.01),
    "partial credit": (0.65, 5.0),
}
# The share of passages on which two systems' scores are drawn apart.
DISAGREEMENTS = {"often": 1.0, "rarely": 0.1}

Trial = Callable[[Generator, int], float]  # 1 or 0; NaN for too few passages


@cache
def shipped_run() -> pd.DataFrame:
    return qaviz.evaluate("rnet", "dev-v2.0").rows


def scores(random: Generator, kind: str, sizes: Array, shift: float = 0) -> Array:
    mean, alike = SCORES[kind]
    mean += shift
    chances = random.beta(alike * mean, alike * (1 - mean), len(sizes)).repeat(sizes)
    if kind == "partial credit":
        return np.asarray(random.beta(chances + 1e-9, 1 - chances + 1e-9))
    return np.asarray(random.random(len(chances)) < chances, float)


def totals(values: Array, sizes: Array) -> Totals:
    return Totals(np.add.reduceat(values, sizes.cumsum() - sizes)[None], sizes[None].astype(float))


def outside(low: float, high: float, truth: float = 0) -> float:
    return np.nan if np.isnan(low) else float(not low <= truth <= high)


def paired_outside(one: Array, other: Array, sizes: Array, truth: float = 0) -> float:
    passages = pd.Series(np.arange(len(sizes)).repeat(sizes))
    found = paired(pd.Series(one), pd.Series(other), passages, SHARE)
    return outside(found.low, found.high, truth)


def one_mean(kind: str, size: str) -> Trial:
    def trial(random: Generator, passages: int) -> float:
        sizes = SIZES[size](random, passages)
        (found,) = means(totals(scores(random, kind, sizes), sizes), SHARE)
        return outside(found.low, found.high, SCORES[kind][0])

    return trial


def two_systems(
    kind: str, size: str, disagree: str = "often", loss: float = 0, truth: float = 0
) -> Trial:
    def trial(random: Generator, passages: int) -> float:
        sizes = SIZES[size](random, passages)
        one, other = scores(random, kind, sizes), scores(random, kind, sizes, -loss)
        apart = (random.random(passages) < DISAGREEMENTS[disagree]).repeat(sizes)
        return paired_outside(one, np.where(apart, other, one), sizes, truth)

    return trial


def unlike_systems(size: str, wrong: float) -> Trial:
    """Equal on average, but one fails on whole passages and the other here and there."""

    def trial(random: Generator, passages: int) -> float:
        sizes = SIZES[size](random, passages)
        one = (random.random(passages) > wrong).repeat(sizes)
        return paired_outside(1.0 * one, 1.0 * (random.random(len(one)) > wrong), sizes)

    return trial


def two_groups(kind: str, size: str, where: str, loss: float = 0) -> Trial:
    """The first group is in few passages of its own, or both are spread over the same ones."""

    def trial(random: Generator, passages: int) -> float:
        sizes = SIZES[size](random, passages + REST * (where == "apart"))
        values = scores(random, kind, sizes)
        inside = random.random(len(values)) < 0.3
        if where == "apart":
            inside = np.arange(len(values)) < sizes[:passages].sum()
            values[inside] = scores(random, kind, sizes[:passages], -loss)
        one, other = (
            Totals(totals(values * chosen, sizes).sums, totals(1.0 * chosen, sizes).sums)
            for chosen in (inside, ~inside)
        )
        (found,) = gaps(one, other, SHARE)
        return outside(found.low, found.high)

    return trial


def shuffled_run(random: Generator, passages: int) -> float:
    run = shipped_run()
    chosen = random.choice(run["passage_checksum"].unique(), passages, replace=False)
    run = run[run["passage_checksum"].isin(chosen)]
    table = slice_table({"run": run.assign(f1=random.permutation(run["f1"].to_numpy()))})
    return np.nan if table["p"].isna().all() else float(len(worst_slices(table, "run")) > 0)


def five_systems(random: Generator, passages: int) -> float:
    sizes = SIZES["unequal"](random, passages)
    of_question = pd.Series(np.arange(passages).repeat(sizes))
    systems = [pd.Series(scores(random, "right or wrong", sizes)) for _ in range(5)]
    p = pd.Series([paired(*pair, of_question, SHARE).p for pair in combinations(systems, 2)])
    return np.nan if p.isna().all() else float(adjusted(p).min() < ALPHA)


def rate(trial: Trial, passages: int, trials: int) -> float:
    random = np.random.default_rng(passages)
    found = np.array([trial(random, passages) for _ in range(trials)])
    return np.nan if np.isnan(found).all() else float(100 * np.nansum(found) / trials)


def studies() -> Iterator[tuple[str, list[Trial]]]:
    """A study's figure is that of its worst setting."""
    settings = list(product(SCORES, SIZES))
    yield "A mean's interval misses it", [one_mean(*each) for each in settings]
    for often in DISAGREEMENTS:
        yield (
            f"Equal systems that {often} disagree seem to differ",
            [two_systems(*each, often) for each in settings],
        )
    yield (
        "A difference's interval misses a true 10 points",
        [two_systems(*each, loss=0.1, truth=0.1) for each in settings],
    )
    for where, words in (
        ("apart", f"beside {REST} other passages"),
        ("shared", "on the same passages"),
    ):
        yield (
            f"A group seems to differ from its equal {words}",
            [two_groups(*each, where) for each in settings],
        )
    yield "A slice of a shuffled run is named among the worst", [shuffled_run]
    yield "Any pair of five equal systems seems to differ", [five_systems]
    for wrong in (0.3, 0.15, 0.05):
        yield (
            f"Limit: both get {wrong:.0%} wrong, one of them by whole passages",
            [unlike_systems(size, wrong) for size in SIZES],
        )
    yield "Power: 15 points between systems", [two_systems("right or wrong", "unequal", loss=0.15)]
    yield "Power: 20 points between groups", [two_groups("right or wrong", "unequal", "apart", 0.2)]


def row(name: str, settings: list[Trial], trials: int) -> str:
    if settings[0] in (shuffled_run, five_systems):  # Each trial is many tests.
        trials //= 4
    worst = [pd.Series([rate(each, n, trials) for each in settings]).max() for n in PASSAGES]
    cells = ("-" if np.isnan(each) else f"{each:.1f}" for each in worst)
    return f"| {name} | {' | '.join(cells)} |"


def main(trials: int = TRIALS) -> None:
    print("| Passages |", " | ".join(f"{count:,}" for count in PASSAGES), "|")
    print("|---|" + "--:|" * len(PASSAGES))
    for name, settings in studies():
        print(row(name, settings, trials), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
