import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import ANSWER, PASSAGE, QUESTION, example, predicted, shipped

from benchmarks.error_rates import rate, shuffled_run
from qaviz import QavizError
from qaviz.analysis import comparison, slices, thresholds
from qaviz.analysis.runs import make_run
from qaviz.analysis.summary import summary_tables
from qaviz.figures.tables import TITLES, readable

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def runs():
    return {name: shipped(name) for name in ("rnet", "hybrid")}


@pytest.fixture(scope="module")
def small(runs):
    return [run[:600] for run in runs.values()]


def without_predictions(run, rows):
    lacking = run.index.isin(run.index[rows])
    wrong = {"exact": 0.0, "f1": 0.0, "best_f1": 0.0, "outcome": "missing", "category": "other"}
    return run.assign(**{name: run[name].mask(lacking, value) for name, value in wrong.items()})


def assert_same(tables, expected, names=None):
    for name in names or expected:
        pd.testing.assert_frame_equal(
            tables[name].reset_index(drop=True), expected[name].reset_index(drop=True)
        )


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


def test_on_squad_the_intervals_are_about_scipys_bootstrap(runs):
    tables, (a, b) = summary_tables(runs), runs.values()
    score, pair = tables["scores"].iloc[0], tables["pairs"].iloc[0]
    found = [(score["f1_low"], score["f1_high"]), (pair["low"], pair["high"])]
    for (low, high), values in zip(found, (a["f1"], b["f1"] - a["f1"]), strict=True):
        grouped = (100 * values).groupby(a["passage_checksum"])
        expected = stats.bootstrap(
            (grouped.sum(), grouped.size()),
            lambda sums, counts, axis: sums.sum(axis) / counts.sum(axis),
            n_resamples=4000,
            paired=True,
            method="percentile",
            rng=0,
        ).confidence_interval
        assert (low, high) == pytest.approx(tuple(expected), abs=0.1)


def test_a_shuffled_run_seldom_has_a_worst_slice():
    assert rate(shuffled_run, 100, 100) <= 5


def test_order_and_index_change_nothing(small):
    a, b = small
    mixed = b.sample(frac=1, random_state=0)
    expected = summary_tables({"a": a, "b": b})
    for index in (mixed.index, a.index, [0] * len(a), mixed["id"]):
        assert_same(summary_tables({"a": a.set_axis(index), "b": mixed.set_axis(index)}), expected)
    itself = summary_tables({"b": b, "mixed": mixed.reset_index(drop=True)})
    assert itself["pairs"][["difference", "p"]].values.tolist() == [[0, 1], [0, 1]]
    assert not itself["changes"]["total"].any()
    assert comparison.difference(a, mixed, "f1") == comparison.difference(a, b, "f1")
    assert len(comparison.changes(b, mixed)["fixed"]) == 0
    assert comparison.missed_by_all({"a": a, "b": mixed})["id"].tolist() == list(
        expected["missed_by_all"]["id"]
    )
    assert slices.slice_table({"a": a, "b": mixed}).equals(expected["slices"])


def test_rows_of_aligned_runs_can_be_looked_up_in_them(small):
    a, b = (run[100:] for run in small)
    fixed = comparison.changes(a, b)["fixed"]
    assert len(fixed) and b.loc[fixed.index, "id"].equals(fixed["id"])


@pytest.mark.parametrize("column", ["passage_checksum", "question_checksum"])
def test_the_same_id_on_other_text_is_left_out(small, column, caplog):
    a, b = (run.assign(question_checksum=np.uint32(7)) for run in small)
    edited = b.assign(**{column: b[column].mask(b.index < 40, 1)})
    tables = summary_tables({"a": a, "b": edited})
    assert len(caplog.messages) == 1 and "40 questions" in caplog.text
    assert_same(tables, summary_tables({"a": a[40:], "b": b[40:]}))
    with pytest.raises(QavizError, match="share ids, but with other"):
        summary_tables({"a": a[:40], "b": edited})


def test_an_unknown_question_checksum_agrees_with_any(small):
    run = small[0].drop(columns="question_checksum", errors="ignore")
    runs = {"absent": run} | {str(n): run.assign(question_checksum=n) for n in (0, 5)}
    assert len(comparison.align(runs).first) == len(run)
    with pytest.raises(QavizError, match="no question in common"):
        comparison.align(runs | {"6": run.assign(question_checksum=6)})


@pytest.mark.parametrize("as_rows", [True, False])
def test_a_partial_file_does_not_look_worse(small, as_rows, caplog):
    a, b = small
    partial = without_predictions(a, slice(250, None)) if as_rows else a[:250]
    tables = summary_tables({"a": a, "b": b, "partial": partial})
    assert len(caplog.messages) == 1 and "partial lacks 350" in caplog.text
    assert tables["scores"][["total", "missing"]].values.tolist() == [
        [250, 0],
        [250, 0],
        [250, 350],
    ]
    pairs = tables["pairs"].query("metric == 'f1'")
    assert pairs["questions"].tolist() == [600, 250, 250] and pairs["difference"].iloc[1] == 0
    expected = summary_tables({"a": a[:250], "b": b[:250], "partial": a[:250]})
    assert tables["scores"]["f1"].equals(expected["scores"]["f1"])
    assert_same(tables, expected, ["points_lost", "slices", "no_answer", "missed_by_all"])


def test_a_lone_systems_missing_predictions_are_wrong(small):
    run = small[0]
    scores = summary_tables({"a": without_predictions(run, slice(250, None))})["scores"].iloc[0]
    assert (scores["total"], scores["missing"]) == (600, 350)
    assert scores["f1"] == pytest.approx(run["f1"][:250].sum() / 6)


def test_unlabelled_questions_are_not_scored(small):
    a, b = small
    mixed = a.assign(outcome=a["outcome"].mask(a.index >= 300, "unlabelled"))
    assert_same(summary_tables({"a": mixed}), summary_tables({"a": a[:300]}))
    assert_same(summary_tables({"a": mixed, "b": b}), summary_tables({"a": a[:300], "b": b[:300]}))
    assert comparison.points_lost(mixed) == comparison.points_lost(a[:300])


def test_runs_that_cannot_be_compared_say_why(small):
    a, b = small
    for reason, runs, options in [
        ("no runs", {}, {}),
        ("b has no questions", {"a": a, "b": b[:0]}, {}),
        ("b has the question id .* more than once", {"a": a, "b": pd.concat([b, b[:1]])}, {}),
        ("a has the question id", {"a": pd.concat([a, a])}, {}),
        ("no question id in common", {"a": a[:9], "b": b[9:]}, {}),
        ("each of them answered", {"a": a, "b": without_predictions(b, slice(None))}, {}),
        ("no gold answers", {"a": a.assign(outcome="unlabelled")}, {}),
        ("no questions in SQuAD's test half", {"a": a.assign(title="Mine")}, {"part": "test"}),
        ("all, dev, test", {"a": a}, {"part": "train"}),
        ("not one of: a, b", {"a": a, "b": b}, {"baseline": "c"}),
    ]:
        with pytest.raises(QavizError, match=reason):
            summary_tables(runs, **options)


@pytest.mark.parametrize("answerable", [True, False])
def test_one_question_gives_scores_and_too_few_passages(small, answerable):
    tables = summary_tables(
        {
            name: run[run["answerable"] == answerable][:1]
            for name, run in zip("ab", small, strict=True)
        }
    )
    assert tables["scores"]["f1"].notna().all() and tables["worst_slices"].empty
    assert tables["pairs"][["low", "high", "p", "p_adjusted"]].isna().all(axis=None)
    assert (tables["slices"]["gap"] == 0).all()
    for name in ("scores", "pairs", "slices"):
        assert set(readable(tables[name])["Note"]) == {"too few passages"}


def test_many_systems_are_compared_with_one(small):
    def pairs(count, **options):
        tables = summary_tables({str(n): small[n % 2] for n in range(count)}, **options)
        assert sum(len(tables[name]) for name in TITLES) <= (9 if count > 5 else 16) * count
        return tables["pairs"].query("metric == 'f1'")

    assert len(pairs(5)) == 10
    assert pairs(3, baseline="1")[["a", "b"]].values.tolist() == [["1", "0"], ["1", "2"]]
    many = pairs(6)
    assert many["a"].tolist() == ["0"] * 5
    assert many["p_adjusted"].min() == pytest.approx(5 * many["p"].min(), abs=0)


def test_the_reports_figures_are_only_for_squads_halves(runs):
    def reported(run, part):
        return summary_tables({"rnet": run}, part)["scores"]["reported_f1"].item()

    run = runs["rnet"]
    assert (reported(run, "dev"), reported(run, "test")) == (58.39, 57.90)
    translated = run.assign(passage_checksum=run["passage_checksum"] // 2)
    assert np.isnan([reported(run, "all"), reported(translated, "test")]).all()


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
