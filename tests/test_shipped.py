"""What ships in trained/ is what the models and rules give, and what the docs say."""

import pandas as pd
import pytest
from support import SHIPPED

import qaviz
from qaviz.analysis.comparison import REPORTED, part_of, run_scores
from qaviz.analysis.diagnosis import CATEGORIES
from qaviz.analysis.failures import category_counts, errors_of, with_text
from qaviz.analysis.runs import load_run, make_run, run_path
from qaviz.data.examples import Span
from qaviz.data.squad import read_examples
from qaviz.locations import ROOT, TRAINED
from qaviz.readers.answer import Prediction


def shipped_run(model, dataset="dev-v2.0"):
    return load_run(run_path(TRAINED / model, dataset))


def assert_same_results(stored, fresh):
    columns = ["id", "start", "end", "exact", "f1", "outcome", "category", "question_type"]
    stored = stored[stored["id"].isin(fresh["id"])].reset_index()
    pd.testing.assert_frame_equal(stored[columns], fresh[columns], check_dtype=False)


@pytest.mark.parametrize("model", ["bidaf", "rnet", "ensemble"])
def test_models_beat_the_report_on_the_dev_half(model):
    run = shipped_run(model)
    assert [len(part_of(run, part)) for part in ("all", "dev", "test")] == [11_873, 6078, 5795]
    assert run_scores(part_of(run, "dev"))["f1"] > REPORTED[model, "dev"]["f1"]


@pytest.mark.parametrize("model", SHIPPED)
def test_the_sample_run_is_what_the_model_answers(model, sample):
    fresh = make_run(sample, qaviz.load(model).predict(sample))
    assert_same_results(shipped_run(model, "sample"), fresh)


@pytest.mark.parametrize("model", ["bidaf", "rnet"])
def test_the_sample_shows_every_category(model):
    counts = category_counts(errors_of(shipped_run(model, "sample")))
    assert [name for name in CATEGORIES if not counts[name]] == []


@pytest.mark.parametrize("model", SHIPPED)
def test_the_dev_run_is_what_the_model_answers_and_the_rules_say(model, squad_file):
    examples, run = read_examples(squad_file("dev-v2.0.json")), shipped_run(model)
    assert len(with_text(run, {e.id: e for e in examples})) == len(examples)
    some = examples[::100]
    assert_same_results(run, make_run(some, qaviz.load(model).predict(some)))
    spans = [Span(a, b) if a < b else None for a, b in zip(run["start"], run["end"], strict=True)]
    stored = [Prediction(span, 0) for span in spans]
    assert_same_results(run, make_run(examples, zip(examples, stored, strict=True)))


@pytest.mark.parametrize("document", ["README.md", "docs/results.md"])
def test_the_docs_quote_the_runs(document):
    lines = (ROOT / document).read_text(encoding="utf-8").splitlines()
    for model in SHIPPED:
        rows = " ".join(line for line in lines if line.startswith(f"| `{model}` |"))
        for part in ("dev", "test"):
            scores = run_scores(part_of(shipped_run(model), part))
            assert f"{scores['f1']:.2f}" in rows and f"{scores['exact']:.2f}" in rows


def test_trained_stays_small():
    assert sum(path.stat().st_size for path in TRAINED.rglob("*") if path.is_file()) < 50e6
