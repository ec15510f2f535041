import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ANSWER, EXAMPLES, PASSAGE, QUESTION, SHIPPED, example, load

import qaviz
from qaviz import QavizError
from qaviz.data.model_folder import load_config
from qaviz.locations import TRAINED
from qaviz.readers.limits import answer_cap


@pytest.mark.parametrize("model", SHIPPED)
def test_an_answer_and_its_attention(model):
    answer = load(model).answer(PASSAGE, QUESTION)
    assert answer.text == PASSAGE[answer.start : answer.end]
    assert answer.text.endswith(ANSWER)
    assert answer.confidence > answer.runners_up[0].probability > 0
    heat = answer.attention["context_to_question"]
    assert heat.rows[:3] == ["[no answer]", "The", "lighthouse"]
    assert heat.columns == ["Who", "built", "the", "lighthouse", "on", "Skarv", "Point", "?"]
    assert heat.columns[heat.weights[heat.rows.index("built")].argmax()] == "built"
    for heat in answer.attention.values():
        np.testing.assert_allclose(heat.weights.sum(axis=1), 1, atol=1e-4)


def test_each_model_records_its_own_points():
    bidaf, rnet = (load(name).answer(PASSAGE, QUESTION).attention for name in ("bidaf", "rnet"))
    assert bidaf.keys() == {"context_to_question", "question_to_context", "pointer"}
    gates = {"question_gate", "self_matching_gate"}
    assert (
        rnet.keys()
        == {"context_to_question", "self_matching", "question_pooling", "pointer"} | gates
    )
    rightward, leftward = rnet["context_to_question"].heads.values()
    assert not np.allclose(rightward, leftward)
    np.testing.assert_allclose(rnet["context_to_question"].weights, (rightward + leftward) / 2)


@pytest.mark.parametrize("model", ["bidaf", "rnet", "hybrid", "ensemble"])
def test_abstaining(model):
    question = "Which football club won the cup?"
    answer = load(model).answer(PASSAGE, question)
    assert (answer.text, answer.start, answer.end) == ("", 0, 0)
    assert answer.no_answer_probability > answer.threshold
    forced = load(model).answer(PASSAGE, question, always_answer=True)
    assert forced.text == answer.runners_up[0].text != ""


@pytest.mark.parametrize("model", ["hybrid", "ensemble"])
def test_a_configured_reader_leaves_the_original_alone(model):
    reader, (answerable, unanswerable, _) = load(model), EXAMPLES
    short = reader.configured(threshold=1, max_answer_tokens=1)
    for each in (short.study(answerable), *short.predict_in_order(EXAMPLES)):
        assert len(each.text_in(PASSAGE).split()) == 1
    assert [reader.study(each).text for each in (answerable, unanswerable)] == [ANSWER, ""]
    if model == "ensemble":
        for _, predictions in short.predict_at_every_share(EXAMPLES):
            assert {len(each.text_in(PASSAGE).split()) for each in predictions} == {1}


@pytest.mark.parametrize(
    "setting", [{"threshold": 1.5}, {"threshold": float("nan")}, {"max_answer_tokens": 0}]
)
def test_impossible_settings_are_refused(setting):
    with pytest.raises(QavizError, match="must be"):
        load("bidaf").configured(**setting)


def test_a_reader_may_answer_pasted_text_and_still_abstain_on_data():
    reader, asked = load("bidaf").configured(), EXAMPLES[1]
    reader.answers_pasted_text = True
    assert reader.answer(PASSAGE, asked.question).span
    assert not reader.study(asked).span
    assert not reader.predict_in_order([replace(asked, labelled=False)])[0].span
    assert not reader.configured(threshold=0.5).answer(PASSAGE, asked.question).span


def test_the_cap_follows_the_gold_answers(sample):
    def cap(*lengths):
        return answer_cap(example("", "word " * n, "Who?", "word " * n) for n in lengths)

    assert answer_cap(sample) == cap() == cap(0, 3) == cap(*[2] * 200, 90) == 30
    assert (cap(2, 2, 61), cap(5000)) == (70, 250)


@pytest.mark.parametrize("model", SHIPPED)
def test_a_batch_gets_the_answers_that_single_questions_get(model, sample):
    for asked, batched in load(model).predict(sample[::15]):
        alone = load(model).study(asked)
        assert alone.span == batched.span
        assert alone.no_answer_probability == pytest.approx(batched.no_answer_probability, abs=1e-4)


def test_how_text_is_spaced_changes_only_offsets():
    messy = "\ufeff  " + PASSAGE.replace(". ", ".\r\n").replace(" ", "\u00a0 ", 3) + "\n"
    clean, other = (load("rnet").answer(text, QUESTION) for text in (PASSAGE, messy))
    assert (other.text, other.confidence) == (clean.text, clean.confidence)
    assert messy[other.start : other.end] == clean.text


def test_threads_sharing_a_reader_see_only_their_own_text(sample):
    def attention(asked):
        return load("rnet").answer(asked.passage, asked.question).attention["self_matching"].weights

    questions = sample[:48:8]
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(attention, questions))
    for asked, weights in zip(questions, together, strict=True):
        np.testing.assert_allclose(weights, attention(asked), atol=1e-5)


@settings(max_examples=40)
@given(st.sampled_from(SHIPPED), st.text(max_size=30), st.text(max_size=10))
def test_any_text_gets_a_span_or_a_message(model, passage, question):
    try:
        answer = load(model).answer(passage, question, always_answer=True)
    except QavizError as error:
        assert str(error) in ("The passage is empty.", "The question is empty.")
    else:
        assert answer.text == passage[answer.start : answer.end] != ""
        json.dumps(answer.to_json(), allow_nan=False)


@pytest.mark.parametrize(
    ("passage", "question", "message"),
    [
        (" \n", "Who?", "The passage is empty"),
        ("Gulls.", "\u200b", "The question is empty"),
        ("word " * 10**6, "Who?", "5,000,000 characters"),
        ("Gulls.", "why " * 201, "The question has 201 words"),
    ],
    ids=["no passage", "no question", "huge passage", "long question"],
)
def test_refusals(passage, question, message):
    with pytest.raises(QavizError, match=message):
        load("bidaf").answer(passage, question)
    with pytest.raises(QavizError, match=f"Question 'q1': .*{message}"):
        list(load("bidaf").predict([example("q1", passage, question)]))


def test_the_ensemble_is_the_weighted_mean_of_its_members():
    def pointers(model):
        return load(model).answer(PASSAGE, QUESTION).attention["pointer"].weights

    members = load_config(TRAINED / "ensemble").members
    assert members.keys() == {"rnet", "bidaf"}
    expected = sum(share * pointers(model) for model, share in members.items())
    np.testing.assert_allclose(pointers("ensemble"), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("weights.safetensors", lambda content: content[:999], "Cannot read .*weights"),
        ("config.json", lambda content: content[:20], "config.json is not valid JSON"),
        ("config.json", lambda c: c.replace(b'"format": ', b'"format": 9'), "a newer qaviz"),
        ("config.json", lambda c: c.replace(b'"hidden": 75', b'"hidden": 9'), "does not fit"),
        ("config.json", lambda c: c.replace(b'"threshold"', b'"cut"'), "Cannot read .*config"),
    ],
)
def test_a_damaged_model_names_its_file(tmp_path, name, damage, message):
    folder = shutil.copytree(TRAINED / "rnet", tmp_path / "copy")
    (folder / name).write_bytes(damage((folder / name).read_bytes()))
    with pytest.raises(QavizError, match=message):
        qaviz.load(folder)


@pytest.mark.parametrize("name", ["hybrid", "rnet"])
def test_a_model_of_format_1_answers_as_the_release_that_stored_it_did(name):
    folder = Path(__file__).parent / "stored" / "format-1" / name
    pointer = qaviz.load(folder).answer(PASSAGE, QUESTION).attention["pointer"].weights
    np.testing.assert_allclose(
        pointer, json.loads((folder / "pointer.json").read_text()), atol=1e-5
    )
