import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import ANSWER, PASSAGE, QUESTION, example, predicted

from qaviz.analysis import comparison, slices, thresholds
from qaviz.analysis.runs import load_run, make_run
from qaviz.analysis.statistics import estimates, gap, paired_p_value, rank_agreement
from qaviz.analysis.store import stored


@pytest.fixture
def clustered():
    """Nearly equal within a paragraph, so that resampling questions would be too sure."""
    random = np.random.default_rng(1)
    paragraphs = pd.Series(np.repeat(np.arange(60), random.integers(3, 15, 60)))
    return pd.Series(
        random.normal(0.2, 1, 60)[paragraphs] + random.normal(0, 0.1, len(paragraphs))
    ), paragraphs


@pytest.fixture(scope="module")
def runs():
    return {name: load_run(stored("dev-v2.0")[name]) for name in ("rnet", "hybrid")}


def test_intervals_agree_with_scipy_on_whole_paragraphs(clustered):
    values, paragraphs = clustered
    grouped = values.groupby(paragraphs)
    expected = stats.bootstrap(
        (grouped.sum(), grouped.size()),
        lambda sums, counts, axis: sums.sum(axis) / counts.sum(axis),
        paired=True,
        method="percentile",
        rng=0,
    ).confidence_interval
    found = estimates(values.to_frame("x"), paragraphs)["x"]
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=0.025)
    assert found.high - found.low > 2 * 2 * 1.96 * values.sem()
    assert gap(values + 1, values, paragraphs)[:3] == pytest.approx((1, 1, 1))
    assert np.isnan(estimates(values.to_frame("x"), paragraphs * 0)["x"].low)


def test_the_paired_test_agrees_with_scipy(clustered):
    values, paragraphs = clustered
    sums = values.groupby(paragraphs).sum()
    expected = stats.permutation_test((sums,), np.sum, permutation_type="samples", rng=0).pvalue
    assert paired_p_value(values, paragraphs) == pytest.approx(expected, abs=0.03)
    assert paired_p_value(values * 0, paragraphs) == 1


def test_rank_agreement_is_spearmans():
    one, other = np.random.default_rng(0).integers(6, size=(2, 40))
    assert rank_agreement(one, other) == pytest.approx(stats.spearmanr(one, other).statistic)


def test_the_figures_add_up(runs):
    a, b = runs.values()
    changes = comparison.changes(a, b)
    net = 100 * (len(changes["fixed"]) - len(changes["broken"])) / len(a)
    assert comparison.difference(a, b, "exact")["difference"] == pytest.approx(net)
    assert sum(comparison.points_lost(a).values()) == pytest.approx(100 - 100 * a["f1"].mean())
    assert len(comparison.missed_by_all(runs)) == ((a["f1"] == 0) & (b["f1"] == 0)).sum()
    table = slices.slice_table({"a": a})
    assert set(table.groupby("dimension")["questions"].sum()) == {len(a), a["answerable"].sum()}
    balance = (table["gap"] * table["questions"]).groupby(table["dimension"]).sum()
    np.testing.assert_allclose(balance, 0, atol=1e-6)


def test_a_planted_weakness_is_the_worst_slice(runs):
    run = runs["rnet"]
    rare = run.index[run["question_type"] == "why"][:20]
    run = run.drop(run.index[run["question_type"] == "why"].difference(rare))
    f1 = np.where(
        run["question_type"] == "why", 0, np.where(run["question_type"] == "where", 0.3, 1)
    )
    worst = slices.worst_slices(slices.slice_table({"m": run.assign(f1=f1)}), "m")
    assert worst[["slice", "small"]].iloc[[0, -1]].values.tolist() == [
        ["where", False],
        ["why", True],
    ]


def test_runs_are_compared_on_the_questions_that_they_share(runs):
    a, b = comparison.aligned({"a": runs["rnet"][:50], "b": runs["rnet"][20:90][::-1]}).values()
    assert len(a) == 30 and a.equals(b)


def test_the_threshold_curve_is_what_answering_again_would_score():
    asked = [(ANSWER, ANSWER, 0.07), (None, ANSWER, 0.3), (ANSWER, "Ingrid", 0.9)]
    examples = [example(str(n), PASSAGE, QUESTION, gold) for n, (gold, _, _) in enumerate(asked)]

    def run_at(threshold):
        answers = [
            predicted(best * (p <= threshold), no_answer=p, best=best) for _, best, p in asked
        ]
        return make_run(examples, zip(examples, answers, strict=True))

    curve = thresholds.threshold_curve(run_at(0.5).astype({"no_answer_probability": "float32"}))
    for row in curve.iloc[[0, 6, 7, 29, 30, 90, 100]].to_dict("records"):
        scores = comparison.run_scores(run_at(row.pop("threshold")))
        assert row == pytest.approx({key: scores[key] for key in row})


def test_calibration():
    stated = pd.Series(np.random.default_rng(0).uniform(size=20_000))
    happened = np.random.default_rng(1).uniform(size=20_000) < stated
    assert thresholds.calibration_error(thresholds.calibration(stated, happened)) < 0.02
    assert thresholds.calibration_error(
        thresholds.calibration(stated, stated < 0)
    ) == pytest.approx(0.5, abs=0.01)
