"""What ships in trained/ is what the models and rules give, and what the docs say."""

import re

import pandas as pd
import pytest
from support import SHIPPED, load, shipped

from qaviz.analysis.claims import measure
from qaviz.analysis.comparison import REPORTED, part_of, run_scores
from qaviz.analysis.diagnosis import CATEGORIES
from qaviz.analysis.experiments import Experiment, find_causes
from qaviz.analysis.failures import category_counts, errors_of, with_text
from qaviz.analysis.runs import make_run, predicted_span
from qaviz.analysis.stress.results import made_again
from qaviz.analysis.thresholds import share_curves
from qaviz.data.examples import Span
from qaviz.data.formats import read_examples
from qaviz.data.model_folder import load_config
from qaviz.locations import ROOT, TRAINED
from qaviz.readers.answer import Candidate, Prediction
from qaviz.training.thresholds import choose_threshold

REFERENCE = "hf:deepset/tinyroberta-squad2"


def assert_same_results(kept, fresh):
    columns = ["id", "start", "end", "exact", "f1", "outcome", "category", "question_type"]
    columns += ["subtype", "answer_type", "overlap"]
    kept = kept[kept["id"].isin(fresh["id"])].reset_index()
    for name in ("category", "subtype"):  # `fresh` is read from the text alone.
        kept[name] = kept[name].mask(kept["basis"] == "experiment", fresh[name])
    pd.testing.assert_frame_equal(kept[columns], fresh[columns], check_dtype=False)


@pytest.mark.parametrize("model", ["bidaf", "rnet", "ensemble"])
def test_models_beat_the_report_on_the_dev_half(model):
    run = shipped(model)
    assert [len(part_of(run, part)) for part in ("all", "dev", "test")] == [11_873, 6078, 5795]
    assert run_scores(part_of(run, "dev"))["f1"] > REPORTED[model, "dev"]["f1"]


@pytest.mark.parametrize("model", SHIPPED)
def test_the_sample_run_is_what_the_model_answers(model, sample):
    fresh = make_run(sample, load(model).predict(sample))
    assert_same_results(shipped(model, "sample"), fresh)


@pytest.mark.parametrize("model", ["bidaf", "rnet"])
def test_the_sample_shows_every_category(model):
    counts = category_counts(errors_of(shipped(model, "sample")))
    assert [name for name in CATEGORIES if not counts[name]] == []


@pytest.mark.parametrize("model", SHIPPED)
def test_the_dev_run_is_what_the_model_answers_and_the_rules_say(model, squad_file):
    examples, run = read_examples(squad_file("dev-v2.0.json")), shipped(model)
    assert len(with_text(run, {e.id: e for e in examples})) == len(examples)
    some = examples[::150]
    answered = list(load(model).predict(some))
    assert_same_results(run, make_run(some, answered))
    causes = find_causes(load(model), answered)
    shown = {key: each.category for key, each in causes.items() if isinstance(each, Experiment)}
    kept = run[run["id"].isin(causes) & (run["basis"] == "experiment")]
    assert shown == dict(zip(kept["id"], kept["category"], strict=True))


@pytest.mark.parametrize("model", ["hybrid", REFERENCE])
def test_a_whole_dev_run_is_what_the_rules_say(model, squad_file):
    examples, run = read_examples(squad_file("dev-v2.0.json")), shipped(model)
    best = [Candidate("", Span(0, 0), 0)]
    kept = [Prediction(predicted_span(row), 0, best, 0) for row in run.to_dict("records")]
    assert_same_results(run, make_run(examples, zip(examples, kept, strict=True)))


def test_the_reference_run_scores_as_its_model_card_says():
    assert run_scores(shipped(REFERENCE))["f1"] == pytest.approx(81.92, abs=0.5)


def test_the_ensembles_sliders_pass_through_its_run():
    run, config = shipped("ensemble"), load_config(TRAINED / "ensemble")
    curves = share_curves(run, shipped("ensemble", "dev-v2.0", "shares"))

    def f1_at(share, model):
        threshold = load_config(TRAINED / model).threshold
        return curves[round(10 * share)]["f1"][round(100 * threshold)]

    for share, model in ((config.members["rnet"], "ensemble"), (1, "rnet"), (0, "bidaf")):
        assert f1_at(share, model) == pytest.approx(run_scores(shipped(model))["f1"], abs=0.02)


@pytest.mark.parametrize("model", ["bidaf", "rnet", "hybrid"])
def test_stored_studies_are_what_the_code_gives(model, squad_file):
    examples = {e.id: e for e in read_examples(squad_file("dev-v2.0.json"))}
    measured = shipped(model, "dev-v2.0", "attention")[::600].reset_index(drop=True)
    fresh = pd.DataFrame(measure(load(model), [examples[key] for key in measured["id"]]))
    pd.testing.assert_frame_equal(measured, fresh, check_dtype=False, atol=2e-3)
    cases = shipped(model, "dev-v2.0", "stress")
    assert all(made_again(row, examples[row["id"]]) for row in cases.to_dict("records"))


@pytest.mark.parametrize(
    ("document", "models"),
    [
        ("README.md", ["hybrid", "ensemble", "bidaf", "rnet"]),
        ("docs/results.md", [*SHIPPED, REFERENCE]),
    ],
)
def test_the_docs_quote_the_runs(document, models):
    lines = (ROOT / document).read_text(encoding="utf-8").splitlines()
    for model in models:
        rows = " ".join(line for line in lines if line.startswith(f"| `{model}` |"))
        for part in ("dev", "test"):
            scores = run_scores(part_of(shipped(model), part))
            assert f"{scores['f1']:.2f}" in rows and f"{scores['exact']:.2f}" in rows


@pytest.mark.parametrize("model", [*SHIPPED, REFERENCE])
def test_the_dev_runs_quote_nothing_of_squad(model):
    assert not re.search(r"“[^”\"]{25}", " ".join(shipped(model)["explanation"]))


@pytest.mark.parametrize("model", SHIPPED)
def test_a_threshold_is_the_nearest_to_a_half_that_is_within_noise_of_the_best(model):
    run = part_of(shipped(model), "dev")
    gain = run["best_f1"] - ~run["answerable"]
    chosen = choose_threshold(run["no_answer_probability"], gain, run["passage_checksum"])
    assert chosen == load(model).threshold


def test_trained_stays_small():
    assert sum(path.stat().st_size for path in TRAINED.rglob("*") if path.is_file()) < 50e6
