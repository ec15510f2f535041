"""Hugging Face checkpoints and users' own models, as readers."""

import json
import re
import shutil

import numpy as np
import pytest
import torch
import transformers
from support import PASSAGE, QUESTION, example, load, python

import qaviz
from benchmarks.reference_answers import reference_answer
from qaviz import QavizError
from qaviz.analysis.probes.importance import importance
from qaviz.data.examples import Span
from qaviz.locations import ROOT
from qaviz.readers.blocks import flatten


def test_subwords_merge_into_the_words_of_our_own_models(checkpoint):
    passage, question = "The lighthouse. Ana", "the mill?"
    answer = load(checkpoint).answer(passage, question)
    heat, ours = (
        a.attention["context_to_question"]
        for a in (answer, load("bidaf").answer(passage, question))
    )
    assert (heat.rows, heat.columns) == (ours.rows, ours.columns)
    assert list(heat.heads) == [
        f"layer {layer}, head {head}" for layer in (1, 2) for head in (1, 2)
    ]

    model = transformers.BertForQuestionAnswering.from_pretrained(
        checkpoint, attn_implementation="eager"
    )
    inputs = transformers.AutoTokenizer.from_pretrained(checkpoint)(
        question, passage, return_tensors="pt"
    )
    with torch.no_grad():
        output = model(**inputs, output_attentions=True)
    # [CLS] the m i l l ? [SEP] the light house . a n a [SEP]
    from_lighthouse = output.attentions[1][0, 0, 9:11, 1:7]
    shares = (from_lighthouse / from_lighthouse.sum(dim=1, keepdim=True)).mean(dim=0)
    expected = [shares[0], shares[1:5].sum(), shares[5]]
    np.testing.assert_allclose(heat.heads["layer 2, head 1"][2], expected, atol=1e-5)
    starts = output.start_logits[0, [0, *range(8, 15)]].softmax(dim=0)
    expected = [starts[0], starts[1], starts[2:4].sum(), starts[4], starts[5:].sum()]
    np.testing.assert_allclose(answer.attention["pointer"].weights[0], expected, atol=1e-5)
    layer = np.mean([heat.heads[f"layer 2, head {head}"] for head in (1, 2)], axis=0)
    np.testing.assert_allclose(heat.of("layer 2"), layer)
    share = pytest.approx(float(output.attentions[1][0, :, 8:15, 1:7].sum(dim=2).mean()), abs=1e-5)
    assert heat.shifted(9).share_of("layer 2") == share != heat.share_of("")
    assert answer.to_json()["attention"]["context_to_question"]["shares"] == heat.shares
    assert ours.share_of("") is None


@pytest.mark.parametrize(
    "passage", [PASSAGE * 4, " \ud800 [SEP] 🌊 \u200b x\u00ad y"], ids=["long", "odd"]
)
def test_a_checkpoint_reads_any_text_alone_as_in_a_batch(checkpoint, passage):
    asked = example("a", passage, QUESTION)
    answer = load(checkpoint).study(asked, always_answer=True)
    assert answer.text == passage[answer.start : answer.end] != ""
    assert answer.windows[-1].end == len(passage)
    for heat in answer.attention.values():
        np.testing.assert_allclose(heat.weights.sum(axis=1), 1, atol=1e-4)
    batched = dict(
        load(checkpoint).predict([asked, example("b", "Gulls.", "Who?")], always_answer=True)
    )
    assert batched[asked].span == answer.span


@pytest.mark.parametrize("seed", range(6))
def test_windows_compete_as_in_transformers_own_scripts(checkpoint, seed):
    passage = " ".join(np.random.default_rng(seed).choice(list("abcdefghij"), 1000))
    model = transformers.AutoModelForQuestionAnswering.from_pretrained(checkpoint)
    tokeniser = transformers.AutoTokenizer.from_pretrained(checkpoint)
    start, end, margin = reference_answer(model, tokeniser, passage, "a b?", tried=384)
    no_answer, asked = 1 / (1 + np.exp(-margin)), example("a", passage, "a b?")
    span = Span(start, end)
    for threshold, expected in ((1, span), (no_answer * 1.01, span), (no_answer * 0.99, None)):
        reader = load(checkpoint).configured(threshold=threshold)
        assert reader.study(asked).span == reader.predict_in_order([asked])[0].span == expected


def test_what_was_assumed_about_abstaining_is_said_until_it_is_overruled(checkpoint):
    assert "never to abstain" in load(checkpoint).assumption
    assert load(checkpoint).threshold == 1
    assert load(checkpoint).configured(max_answer_tokens=9).assumption
    assert load(checkpoint).configured(threshold=0.5).assumption == load("bidaf").assumption == ""


def test_probes_reach_one_layer_of_a_checkpoint(checkpoint):
    asked = example("a", "Ana built the lighthouse.", "Who?", "Ana")
    before = load(checkpoint).study(asked)
    after = load(checkpoint).study(asked, [flatten("self_matching", "layer 2")])
    old, new = (each.attention["self_matching"] for each in (before, after))
    np.testing.assert_array_equal(old.of("layer 1"), new.of("layer 1"))
    assert new.of("layer 2").std(axis=0).max() < 1e-6 < old.of("layer 2").std(axis=0).max()
    assert after.gold_probability != before.gold_probability
    assert importance(load(checkpoint), asked).passage.axis.labels == old.rows


def test_a_checkpoint_may_bring_neither_pickles_nor_code(checkpoint, tmp_path):
    pickled = shutil.copytree(checkpoint, tmp_path / "pickled")
    torch.save(load(checkpoint).model.state_dict(), pickled / "pytorch_model.bin")
    (pickled / "model.safetensors").unlink()
    with pytest.raises(QavizError, match=r"model\.safetensors"):
        qaviz.load(pickled)

    coded = shutil.copytree(checkpoint, tmp_path / "coded")
    (coded / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModelForQuestionAnswering": "own.Model"}
    (coded / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    with pytest.raises(QavizError, match="Cannot load"):
        qaviz.load(f"hf:{coded}")
    assert not (tmp_path / "ran").exists()


def test_a_checkpoint_that_is_incomplete(checkpoint, tmp_path):
    folder = shutil.copytree(checkpoint, tmp_path / "copy")
    for file in folder.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(QavizError, match=r"tokenizer\.json"):
        qaviz.load(folder)
    (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(QavizError, match=r"model\.safetensors"):
        qaviz.load(folder)
    load(checkpoint).model.bert.save_pretrained(folder)
    with pytest.raises(QavizError, match="not trained to answer questions"):
        qaviz.load(folder)


def test_without_transformers_the_message_says_what_to_install():
    blocked = "import sys; sys.modules['transformers'] = None; from qaviz.cli import main; main()"
    result = python("-c", blocked, "add", "hf:some/model")
    assert result.stderr.strip().endswith("pip install transformers")


def test_the_documented_reader_joins_every_command(run, tmp_path):
    [code] = re.findall(
        r"```python\n(# my_reader.*?)```", (ROOT / "docs/your-own.md").read_text(), re.S
    )
    assert len(code.splitlines()) <= 32
    (tmp_path / "my_reader.py").write_text(code)
    assert run("add", "py:my_reader.py:MyReader") == "MyReader\n"
    answer = json.loads(run("ask", "MyReader", QUESTION, "--passage", "passage.txt", "--json"))
    heat = answer["attention"]["context_to_question"]
    assert heat["columns"][np.argmax(heat["weights"][heat["rows"].index("built")])] == "built"
    run("import", "data.json")
    run("record", "MyReader", "--data", "data")
    assert json.loads(run("compare", "data", "MyReader", "--json"))["scores"][0]["total"] == 3
    found = importance(
        qaviz.load("MyReader"), example("a", "Ana built it.", "Who built it?", "Ana")
    )
    assert abs(found.unexplained) < 1e-3 < np.ptp(found.passage.methods["Occlusion"])
