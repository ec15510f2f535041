"""Each supported family of checkpoints, tiny and untrained, against transformers' own outputs."""

import numpy as np
import pytest
import torch
import transformers
from support import example
from tokenizers import Tokenizer, models, pre_tokenizers, processors

import qaviz
from qaviz import QavizError
from qaviz.analysis.probes.importance import importance
from qaviz.data.corpus import Corpus
from qaviz.models.batch import CPU
from qaviz.models.pretrained import FAMILIES
from qaviz.readers.blocks import flatten
from qaviz.training.teacher import Teacher

PASSAGE, QUESTION = "Ana built the old mill here", "Who made it"
ASKED = example("a", PASSAGE, QUESTION, "old mill")
WORDS = ["<s>", "<pad>", "</s>", "<unk>", "<blank>", *PASSAGE.split(), *QUESTION.split()]
SIZES = {
    "hidden_size embedding_size true_hidden_size intra_bottleneck_size intermediate_size "
    "hidden_dim d_ff d_inner encoder_ffn_dim decoder_ffn_dim input_embedding_size": 16,
    "num_hidden_layers decoder_layers num_decoder_layers num_attention_heads "
    "decoder_attention_heads block_size": 2,
    "d_kv d_head": 8,
    "attention_window": 4,
    "initializer_range init_std": 0.3,
    "vocab_size": len(WORDS),
    "bos_token_id cls_token_id decoder_start_token_id": 0,
    "pad_token_id num_random_blocks": 1,
    "eos_token_id sep_token_id": 2,
    "type_vocab_size": 3,
}
PAIRS = {
    "xlnet": "$A </s> $B:1 </s>:1 <s>:2",
    "gpt2": "$A $B",
    **dict.fromkeys(["t5", "mt5"], "$A </s> $B </s>"),
    **dict.fromkeys(["longformer", "roberta", "bart"], "<s> $A </s> </s> $B </s>"),
}


def save_tiny(family, folder):
    pair = PAIRS.get(family, "<s> $A </s> $B:1 </s>:1")
    backend = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "<unk>"))
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    backend.post_processor = processors.TemplateProcessing("$A", pair, [("<s>", 0), ("</s>", 2)])
    has_segments = family in ("bert", "albert", "electra", "mobilebert", "xlnet")
    tokeniser = transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend,
        pad_token="<pad>",
        padding_side="left" if family == "xlnet" else "right",
        model_input_names=["input_ids", "attention_mask", *["token_type_ids"] * has_segments],
        **({"cls_token": "<s>"} if "<s>" in pair else {}),
    )
    default = transformers.AutoConfig.for_model(family)
    sizes = {name: size for names, size in SIZES.items() for name in names.split()}
    sizes = {
        default.attribute_map.get(name, name): size
        for name, size in sizes.items()
        if hasattr(default, name) or name.endswith("token_id")
    }
    if family == "mobilebert":  # It has no layer norm to keep large weights in check.
        sizes["initializer_range"] = 0.2
    torch.manual_seed(0)
    model = transformers.AutoModelForQuestionAnswering.from_config(
        transformers.AutoConfig.for_model(family, **sizes), attn_implementation="eager"
    )
    with torch.no_grad():
        model.get_input_embeddings().weight[WORDS.index("<blank>")] = 0
        model.get_input_embeddings().weight[WORDS.index("<pad>")] = 1
    model.save_pretrained(folder)
    tokeniser.save_pretrained(folder)
    if family == "big_bird":  # It would on so short a text, but then lose its maps.
        model.bert.set_attention_type("original_full")
    return model.eval(), tokeniser


@pytest.mark.parametrize("family", sorted(FAMILIES))
def test_a_family_is_read_as_transformers_reads_it(family, tmp_path, monkeypatch):
    model, tokeniser = save_tiny(family, tmp_path)
    inputs = tokeniser(*[QUESTION, PASSAGE][:: -1 if family == "xlnet" else 1], return_tensors="pt")
    ids = inputs["input_ids"][0].tolist()
    passage, question = (
        [ids.index(WORDS.index(w)) for w in t.split()] for t in (PASSAGE, QUESTION)
    )
    rows = [len(ids) - 1 if family == "xlnet" else 0, *passage]

    @torch.no_grad()
    def reference(without=None):
        """A word is taken out by putting in its place one whose vector is zero."""
        blanked = inputs["input_ids"].clone()
        if without is not None:
            blanked[0, without] = WORDS.index("<blank>")
        output = model(**{**inputs, "input_ids": blanked}, output_attentions=True)
        return torch.cat([output.start_logits, output.end_logits])[:, rows], output

    reader, (logits, output) = qaviz.load(tmp_path), reference()
    answer, pointers = reader.study(ASKED), logits.softmax(dim=1)
    np.testing.assert_allclose(answer.attention["pointer"].weights, pointers, atol=1e-5)
    padded = reader.predict_in_order([ASKED, example("b", f"{PASSAGE} " * 3, QUESTION)])[0]
    assert padded.gold_probability == pytest.approx(
        float(pointers[0, 4] * pointers[1, 5]), rel=1e-3
    )

    if family == "longformer":
        assert list(answer.attention) == ["pointer"]
    else:
        layers = torch.cat(output.get("encoder_attentions") or output.attentions).flatten(0, 1)
        if family == "squeezebert":  # It gives the scores before their softmax.
            layers = layers.softmax(dim=2)
        for name, columns in (("context_to_question", question), ("self_matching", rows)):
            heat, part = answer.attention[name], layers[:, passage][:, :, columns]
            expected = part / part.sum(dim=2, keepdim=True)
            np.testing.assert_allclose(np.array([*heat.heads.values()])[:, 1:], expected, atol=1e-4)
            shares = part.sum(dim=2).mean(dim=1)
            np.testing.assert_allclose([*heat.shares.values()], shares, atol=1e-4)
        flat = reader.study(ASKED, [flatten("context_to_question", "layer 1")])
        assert flat.gold_probability != answer.gold_probability

    monkeypatch.setattr("qaviz.analysis.probes.importance.PATH_STEPS", [4])
    table = importance(reader, ASKED).table()
    without = [reference(position)[0].softmax(dim=1) for position in passage + question]
    expected = [each[0, 4] * each[1, 5] for each in without]
    np.testing.assert_allclose(table["probability_without"], expected, rtol=1e-3, atol=1e-6)
    assert table["integrated_gradients"].abs().min() > 0

    monkeypatch.setattr("qaviz.training.teacher.has_fast_bf16", lambda device: False)
    [(_, positions, scores)] = Teacher(str(tmp_path), CPU).logits(Corpus.encode([ASKED]))
    expected = np.take_along_axis(logits.numpy(), positions[0, :, : len(rows)], axis=1)
    np.testing.assert_allclose(scores[0, :, : len(rows)], expected, rtol=2e-3, atol=2e-3)


@pytest.mark.parametrize(
    ("config", "name"),
    [
        (transformers.FunnelConfig(), "funnel models"),
        (transformers.XLNetConfig(architectures=["XLNetForQuestionAnswering"]), "XLNetFor"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(config, name, tmp_path):
    config.save_pretrained(tmp_path)
    for load in (lambda: qaviz.load(f"hf:{tmp_path}"), lambda: Teacher(str(tmp_path), CPU)):
        with pytest.raises(QavizError, match=f"does not support {name}"):
            load()
