"""Causes in a run: stored without text, shown as they were stored, and summed into remedies."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ANSWER, PASSAGE, QUESTION, example, load, predicted, squad_json, write_json

import qaviz
from qaviz.analysis import remedies
from qaviz.analysis.diagnosis import diagnose
from qaviz.analysis.diagnosis.quoting import quote
from qaviz.analysis.experiments import Experiment, find_causes
from qaviz.analysis.explanations import Explanation
from qaviz.analysis.failures import errors_of, failures_in_run
from qaviz.analysis.runs import make_run
from qaviz.data.examples import Edit, Span
from qaviz.study import answering


def test_a_run_gives_back_each_experiment_and_holds_none_of_the_text(sample):
    run = qaviz.evaluate("hybrid", "sample")
    fresh = find_causes(load("hybrid"), list(load("hybrid").predict(sample)))
    failures = list(failures_in_run(errors_of(run.rows), run.data.by_id))
    assert sum(isinstance(each, Experiment) for each in fresh.values()) > 5
    for failure in failures:
        kept, made = failure.explanation.experiment, fresh[failure.example.id]
        if isinstance(made, Experiment):
            figures = {
                name: getattr(kept, name) for name in ("gold_before", "gold_after", "gold_control")
            }
            assert figures == pytest.approx(
                {name: getattr(made, name) for name in figures}, abs=2e-3
            )
            made = replace(made, **figures)
        assert kept == made
    assert not re.search(r"“[^”\"]{12}", " ".join(run.rows["explanation"]))


@given(st.text('ab “”…\n"\\é', min_size=1, max_size=120), st.data())
def test_any_evidence_reads_back_as_it_was(passage, data):
    start = data.draw(st.integers(0, len(passage) - 1))
    asked = example("q", passage, "b?", passage[start:])
    found = replace(
        diagnose(asked, ""), evidence=f"{quote(passage[start:])} or {quote('zz')}.", confidence=None
    )
    found = replace(found, question_edits=(Edit(Span(0, 1), passage[:start]),))
    assert Explanation.from_row(Explanation(found).columns(asked), asked, None).diagnosis == found


def test_a_card_shows_the_stored_diagnosis_and_never_another(monkeypatch, tmp_path):
    monkeypatch.setattr(
        "qaviz.analysis.diagnosis.triage._explain", lambda *_: pytest.fail("Again.")
    )
    run = qaviz.evaluate("hybrid", "sample")
    run.report(tmp_path / "report.html", examples=99)
    html, shown = (tmp_path / "report.html").read_text(), run.errors.query("basis == 'experiment'")
    assert html.count("· shown by experiment") == html.count("<td>Controls</td>") == len(shown) > 0
    assert "What would help most" in html and "the threshold refused it" in html


def test_the_errors_have_the_keys_that_say_what_is_known(run):
    errors = json.loads(run("errors", "sample", "hybrid", "--json"))
    passages = {e.id: e.passage for e in qaviz.dataset("sample").examples}
    for error in errors:
        texts = {"passage": passages[error["id"]], "question": error["question"]}
        assert all(0 <= at["start"] <= at["end"] <= len(texts[at["in"]]) for at in error["where"])
        assert error["best_span"] and error["best_span"] in texts["passage"]
        assert (
            (error["basis"] == "experiment")
            == bool(error["change"])
            == (error["answer_after"] is not None)
        )
        assert not error["withheld"] or not error["prediction"]
    assert any(error["withheld"] and error["best_span"] in error["gold"] for error in errors)
    from_file = json.loads(run("errors", "data.json", "guess.json", "--json"))
    assert {error["basis"] for error in from_file} == {"text"}


@pytest.mark.parametrize(
    ("text", "best", "withheld", "acceptable"),
    [
        ("", ANSWER, True, False),
        ("", "Ingrid", False, False),
        ("in 1874", None, False, True),
        ("built in 1874", None, False, False),
    ],
)
def test_withheld_and_acceptable(text, best, withheld, acceptable):
    asked = example("q", PASSAGE, QUESTION, "1874" if text else ANSWER)
    [row] = make_run([asked], [(asked, predicted(text, best=best))]).to_dict("records")
    assert (row["withheld"], row["acceptable"], row["exact"]) == (withheld, acceptable, 0)


def scripted_run(no_answer, answerable, threshold):
    """A passage a question. The best span is right wherever there is an answer."""
    asked = [
        example(str(n), f"{PASSAGE} {n}", QUESTION, ANSWER * int(has))
        for n, has in enumerate(answerable)
    ]
    answers = [predicted(ANSWER * int(p <= threshold), no_answer=p, best=ANSWER) for p in no_answer]
    return make_run(asked, zip(asked, answers, strict=True))


def test_a_threshold_that_withholds_right_answers_is_the_first_remedy():
    no_answer = np.random.default_rng(0).uniform(size=100)
    [first] = remedies.remedies(scripted_run(no_answer, [True] * 100, 0.05)).to_dict("records")
    assert (first["remedy"], first["gain_is"]) == (
        "A no-answer threshold of 1, which always answers",
        "measured",
    )
    assert first["low"] < first["gain"] == pytest.approx(100 * (no_answer > 0.05).mean())


def test_a_threshold_is_not_credited_with_what_it_gains_on_the_passages_that_chose_it():
    gains, tuned, sure = [], [], 0
    for seed in range(60):  # The scores are noise, so no threshold is truly better.
        random = np.random.default_rng(seed)
        run = scripted_run(random.uniform(size=40), random.uniform(size=40) < 0.5, 0.5)
        found = remedies.remedies(run).query("gain_is == 'measured'")
        gains.append(found["gain"].sum())
        tuned.append(remedies.threshold_curve(run)["f1"].max() - 100 * run["f1"].mean())
        sure += (found["low"] > 0).sum()
    assert np.mean(gains) < 3 < 6 < np.mean(tuned) and sure <= 5


def test_the_ceilings_and_the_errors_of_no_known_cause_make_up_all_that_is_lost():
    rows = qaviz.evaluate("bidaf", "sample").rows
    ceilings = remedies.remedies(rows).query("gain_is == 'ceiling'")
    read = rows["best_f1"].where(rows["outcome"] == "abstained", rows["f1"])
    unknown = 100 * (1 - read)[rows["category"] == "other"].sum() / len(rows)
    assert ceilings["gain"].sum() + unknown == pytest.approx(100 - 100 * rows["f1"].mean())


def test_recurring_causes_name_whole_words_and_those_that_the_passage_lacks(squad_file):
    data = qaviz.dataset(squad_file("dev-v2.0.json"))
    words = {word for each in data.examples for word in re.findall(r"\w+", each.question)}
    hybrid, bidaf = (qaviz.evaluate(name, data).recurring for name in ("hybrid", "bidaf"))
    assert "“oxygen” and any word of the passage" in set(hybrid["what"])
    named = re.findall(r"“(\w+)” for", " ".join(bidaf["such_as"]))
    assert named and set(named) <= words


def test_causes_that_recur_are_grouped():
    years = [
        example(str(n), PASSAGE, f"Who built the lighthouse in {n}?") for n in (1774, 1775, 1902)
    ]
    run = qaviz.evaluate(
        {e.id: ANSWER for e in years} | {"ok": "1987"},
        squad_json([*years, example("ok", PASSAGE, "When?", "1987")])["data"],
    )
    [found] = run.recurring.to_dict("records")
    assert (found["what"], found["errors"]) == (
        "number or date",
        3,
    ) and "“1774” for “1874”" in found["such_as"]


def test_a_slow_model_gets_its_scores_first_then_a_sample_then_the_rest(
    run, tmp_path, sample, monkeypatch
):
    write_json(tmp_path / "some.json", squad_json(sample[:32]))
    (tmp_path / "slow.py").write_text(
        "import qaviz\ndef Slow():\n    return qaviz.load('coattention')\n"
    )
    monkeypatch.setattr(answering, "SAMPLE", 6)
    searched = []

    def search(reader, answered):
        assert list(qaviz.dataset("some").results()) == ["Slow"]
        searched.extend(each.id for each, _ in answered)
        if len(searched) == 6:
            raise KeyboardInterrupt
        return find_causes(reader, answered)

    monkeypatch.setattr("qaviz.analysis.experiments.find_causes", search)
    assert run("record", "py:slow.py:Slow", "--data", "some.json") == 130
    run("record", "Slow", "--data", "some")
    assert len(searched) == 8 and len(set(searched)) == 6
    assert "a seeded sample of 6 of" in remedies.sample_note(qaviz.evaluate("Slow", "some").rows)
    assert "Experiments show the cause of" in run("experiments", "Slow", "--data", "some")
    run("record", "Slow", "--data", "some")
    whole = qaviz.evaluate("Slow", "some")
    assert list(whole.data.results()) == ["Slow"] and len(searched) == 2 + len(whole.errors)
    pd.testing.assert_frame_equal(whole.causes, qaviz.evaluate("coattention", "some").causes)


def test_scores_do_not_wait_for_experiments(sample, monkeypatch):
    monkeypatch.setattr("qaviz.analysis.experiments.find_causes", lambda *_: pytest.fail("Early."))
    assert qaviz.evaluate("coattention", squad_json(sample[:8])["data"]).scores["exact"] < 100
