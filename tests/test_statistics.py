import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks import error_rates
from benchmarks.error_rates import SCORES, SIZES, rate
from qaviz.analysis.statistics import SHARE, adjusted, estimates, gap, paired, rank_agreement

pytestmark = pytest.mark.filterwarnings("error")


def estimate(values, passages=None):
    passages = pd.Series(range(len(values)) if passages is None else passages)
    return estimates(pd.DataFrame({"x": values}), passages, SHARE)["x"]


@pytest.fixture
def clustered():
    """Alike within a passage, so that a test on questions would be too sure."""
    random = np.random.default_rng(1)
    sizes = random.integers(3, 15, 600)
    one, other = (pd.Series(error_rates.scores(random, "partial credit", sizes)) for _ in "ab")
    return one, other, pd.Series(np.arange(600).repeat(sizes))


@pytest.mark.parametrize(("right", "asked"), [(0, 2), (3, 3), (1, 8), (20, 20), (640, 1000)])
def test_right_or_wrong_has_the_exact_binomial_interval(right, asked):
    expected = stats.binomtest(right, asked).proportion_ci()
    values = np.arange(asked) < right
    assert estimate(values)[1:3] == pytest.approx(tuple(expected), abs=1e-9)
    # Copies on the same passage add nothing.
    copied = estimate(values.repeat(9), np.arange(asked).repeat(9))
    assert copied[1:3] == pytest.approx(tuple(expected), abs=1e-9)


@pytest.mark.parametrize(("fixed", "broken"), [(0, 0), (5, 0), (6, 0), (3, 12), (60, 41)])
def test_right_or_wrong_has_mcnemars_exact_test(fixed, broken):
    places = pd.Series(range(300))
    one, other = 1.0 * (places < fixed), 1.0 * (places >= 300 - broken)
    expected = stats.binomtest(fixed, fixed + broken).pvalue if fixed + broken else 1
    assert paired(one, other, places, SHARE).p == pytest.approx(expected)


def test_the_paired_test_agrees_with_scipy_on_whole_passages(clustered):
    one, other, passages = clustered
    other *= 0.96
    sums = (one - other).groupby(passages).sum()
    expected = stats.permutation_test((sums,), np.sum, permutation_type="samples", rng=0).pvalue
    assert expected <= paired(one, other, passages, SHARE).p <= 1.5 * expected


def test_a_gap_agrees_with_scipy_on_whole_passages(clustered):
    values, _, passages = clustered
    inside = np.random.default_rng(0).random(len(values)) < 0.3
    sides = [values.where(inside), values.mask(inside)]
    totals = [side.groupby(passages).agg(total) for side in sides for total in ("sum", "count")]
    expected = stats.bootstrap(
        totals,
        lambda a, m, b, n, axis: a.sum(axis) / m.sum(axis) - b.sum(axis) / n.sum(axis),
        paired=True,
        method="percentile",
        rng=0,
    ).confidence_interval
    found = gap(*sides, passages, SHARE)
    assert found[1:3] == pytest.approx(tuple(expected), abs=0.003)
    assert found.questions == len(values)


@pytest.mark.parametrize("value", [0, 0.4, 1])
@pytest.mark.parametrize("passages", [6, 500])
def test_equal_scores_are_not_certain(value, passages):
    values, of_question = pd.Series([value] * 3 * passages), pd.Series(range(3 * passages)) // 3
    mean, low, high, _ = estimate(values, of_question)
    assert 0 <= low <= mean <= high <= 1 and high - low > 1 / passages
    for found in (
        paired(values, values, of_question, SHARE),
        gap(values[::3], values[1::3], of_question, SHARE),
    ):
        assert -1 <= found.low < 0 < found.high <= 1 and found.p == pytest.approx(1)


def test_too_few_passages_give_no_interval():
    passages = pd.Series(range(1000)) // 10
    ones = pd.Series(100.0, passages.index)
    assert np.isnan(estimate([0.2, 0.6], [7, 7])[1:3]).all()
    assert np.isnan(estimate([np.nan, np.nan])[:3]).all()
    for compare in (paired, gap):
        few, enough = (compare(ones[:n], 0 * ones, passages) for n in (50, 60))
        assert few.mean == 100 and np.isnan([few.low, few.high, few.p]).all()
        assert enough.low > 0


def test_an_interval_excludes_zero_just_when_p_is_small():
    random, seen = np.random.default_rng(0), set()
    for _ in range(150):
        sizes = SIZES["skewed"](random, random.integers(6, 60))
        passages = pd.Series(np.arange(len(sizes)).repeat(sizes))
        one, other = (
            pd.Series(error_rates.scores(random, "partial credit", sizes, shift))
            for shift in random.uniform(-0.6, 0.3, 2)
        )
        for compare in (paired, gap):
            mean, low, high, _, p = compare(one, other, passages, SHARE)
            assert -1 <= low <= mean <= high <= 1 and (p < 0.05) == (low > 0 or high < 0)
            seen.add((compare, p < 0.05))
    assert len(seen) == 4


@pytest.mark.parametrize("passages", [2, 3, 5, 8, 12, 20, 50])
def test_errors_are_rare_at_every_size(passages):
    settings = [(kind, size) for kind in SCORES for size in SIZES]
    for study in (
        error_rates.one_mean,
        error_rates.two_systems,
        lambda *setting: error_rates.two_groups(*setting, "apart"),
    ):

        def in_any_setting(random, passages, study=study):
            return study(*settings[random.integers(len(settings))])(random, passages)

        assert not rate(in_any_setting, passages, 200) > 5


def test_real_differences_are_found():
    assert rate(error_rates.two_systems("right or wrong", "unequal", loss=0.05), 1000, 20) > 80
    assert rate(error_rates.two_groups("right or wrong", "unequal", "apart", 0.2), 50, 50) > 90


def test_values_outside_the_range_are_refused():
    with pytest.raises(ValueError, match="from 0 to 1"):
        estimate([0.5, 50])


def test_holms_correction():
    p = pd.Series([0.04, np.nan, 0.01, 0.03, 0.6, 0.01], list("abcdef"))
    assert adjusted(p).tolist() == pytest.approx([0.09, np.nan, 0.05, 0.09, 0.6, 0.05], nan_ok=True)


def test_rank_agreement_is_spearmans():
    one, other = np.random.default_rng(0).integers(6, size=(2, 40))
    assert rank_agreement(one, other) == pytest.approx(stats.spearmanr(one, other).statistic)
