import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import ANSWER, PASSAGE, QUESTION, example, load

from qaviz import QavizError
from qaviz.analysis.attention_evidence import attention_evidence
from qaviz.analysis.claims import claim_table, measure
from qaviz.analysis.diagnosis import diagnose
from qaviz.analysis.probes.importance import importance
from qaviz.analysis.probes.what_if import attention_change, described
from qaviz.data.edits import edited, rewritten
from qaviz.data.examples import Edit, Span, occurrences
from qaviz.data.sentences import sentence_spans
from qaviz.data.tokens import tokenise
from qaviz.models.points import AttentionPoint
from qaviz.readers.blocks import Block, flatten, hide, steer
from qaviz.readers.reader import Reader

ASKED = example("q", PASSAGE, QUESTION, ANSWER)


class Scripted(Reader):
    """Points at the word that `rule` names, or abstains, with the probability that it gives."""

    def __init__(self, rule):
        self.rule = rule

    def forward(self, passage, question, masks=None):
        words, asked = ["", *tokenise(passage).words], tokenise(question).words
        word, probability = self.rule(passage, question)
        pointers = torch.full((1, 2, len(words)), (1 - probability) / (len(words) - 1))
        pointers[..., words.index(word)] = probability
        # Years look only at the question's first word; other words look everywhere.
        weights = torch.tensor(
            [[float(i == 0 or not w.isdigit()) for i in range(len(asked))] for w in words]
        )
        point = AttentionPoint("context_to_question", "passage", "question")
        point((weights / weights.sum(dim=1, keepdim=True))[None, None])
        return pointers


@pytest.mark.parametrize("model", ["bidaf", "rnet", "match-lstm", "ensemble"])
def test_blocking_one_cell(model):
    cell = occurrences("built", PASSAGE), occurrences("built", QUESTION)
    before = load(model).study(ASKED)
    after = load(model).study(ASKED, [Block("context_to_question", *cell)])
    old, new = (each.attention["context_to_question"] for each in (before, after))
    row, column = old.rows.index("built"), old.columns.index("built")
    assert new.weights[row, column] == 0 < old.weights[row, column]
    np.testing.assert_allclose(new.weights.sum(axis=1), 1, atol=1e-5)
    assert after.gold_probability != before.gold_probability
    assert load(model).study(ASKED).gold_probability == before.gold_probability
    if "left to right" in old.heads:  # What a direction read before the cell cannot change.
        for head, earlier in (
            ("left to right", slice(row)),
            ("right to left", slice(row + 1, None)),
        ):
            np.testing.assert_allclose(
                new.heads[head][earlier], old.heads[head][earlier], atol=1e-5
            )


def test_flattening_steering_and_blocking_nothing():
    reader, sentence = load("hybrid"), sentence_spans(PASSAGE)[1]
    flat = reader.study(ASKED, [flatten("context_to_question")]).attention["context_to_question"]
    np.testing.assert_allclose(flat.weights, 1 / 8)
    heat = reader.study(ASKED, [steer("self_matching", sentence, PASSAGE)]).attention[
        "self_matching"
    ]
    np.testing.assert_allclose(
        heat.weights[:, [0, *heat.column_axis.within(sentence)]].sum(1), 1, 1e-5
    )
    untouched = reader.study(ASKED, [Block("self_matching", columns=[])])
    assert untouched.gold_probability == reader.study(ASKED).gold_probability
    with pytest.raises(QavizError, match="No map 'self_matching'"):
        load("bidaf").study(ASKED, [flatten("self_matching")])


@pytest.mark.parametrize(
    ("model", "block", "message"),
    [
        ("rnet", flatten("context_to_question", "upward"), "no head 'upward'.*'left to right'"),
        ("ensemble", flatten("context_to_question", "layer 1"), "no head 'layer 1'"),
        ("bidaf", flatten("context_to_question", "left to right"), "only one"),
        ("tiny", flatten("self_matching", "layer 3"), "no head 'layer 3'"),
        ("tiny", flatten("self_matching", "layer 1, head 3"), "no head"),
        ("tiny", flatten("pointer"), "No map 'pointer' can be blocked"),
        ("rnet", flatten("question_gate"), "'question_gate' is a gate"),
        ("hybrid", hide("question_pooling", [Span(0, 3)]), "not over the passage"),
        ("bidaf", Block("pointer", rows=[Span(0, 3)]), "not a text's words"),
        ("bidaf", Block("context_to_question", columns=[Span(90, 99)]), "question, which has no"),
        ("bidaf", hide("context_to_question", [Span(3, 4)]), "no word from 3 to 4"),
    ],
)
def test_a_block_that_would_do_nothing_is_refused(model, block, message, checkpoint):
    with pytest.raises(QavizError, match=message):
        load(checkpoint if model == "tiny" else model).study(ASKED, [block])


def test_hiding_asks_a_users_own_point_which_side_is_the_passage():
    class Own(Scripted):
        def forward(self, passage, question, masks=None):
            shape = 1 + len(tokenise(passage).words), len(tokenise(question).words)
            weights = torch.eye(*shape).mul(9).softmax(dim=1)
            AttentionPoint("mine", "passage", "question")(weights[None, None])
            return super().forward(passage, question)

    reader = Own(lambda p, q: ("", 0.9))
    weights = reader.study(ASKED, [hide("mine", [Span(0, 3)])]).attention["mine"].weights
    assert weights[1].max() == pytest.approx(1 / 8) and weights[2].max() > 0.99


@pytest.mark.parametrize("model", ["bidaf", "rnet", "hybrid"])
def test_gradients_sum_to_the_change_and_occlusion_matches_one_reading(model):
    found = importance(load(model), ASKED)
    assert abs(found.unexplained) < 0.05 * found.answer.gold_probability
    labels = found.passage.axis.labels
    start, end = (labels.index(word) for word in ANSWER.split())
    masks = torch.ones(1, len(labels)), torch.ones(1, 8)
    masks[1][0, 0] = 0
    pointers = load(model).forward(PASSAGE, QUESTION, masks)[0]
    [row] = found.table().query("word == 'Who'").to_dict("records")
    assert row["probability_without"] == pytest.approx(
        float(pointers[0, start] * pointers[1, end]), abs=1e-4
    )


def test_importance_in_a_long_passage_reads_around_the_gold_answer():
    passage = "Gulls nest on the old pier. " * 120 + PASSAGE
    found = importance(load("match-lstm"), example("q", passage, QUESTION, ANSWER))
    assert len(found.passage.axis.labels) <= 501 and ANSWER in found.answer.passage


def test_what_if_compares_a_word_with_the_one_that_it_replaced():
    changed = rewritten(ASKED, "Indeed " + PASSAGE, QUESTION.replace("built", "erected"))
    assert changed.answers[0].span.of(changed.passage) == ANSWER
    assert described(ASKED, changed) == "question: “built” → “erected”; passage: “” → “Indeed”"
    before, after = (load("bidaf").study(each) for each in (ASKED, changed))
    name = "context_to_question"
    old, new = before.attention[name].weights, after.attention[name].weights
    change = attention_change(before, after, name).attention[name].weights
    assert np.isnan(change[1]).all()
    np.testing.assert_allclose(change[2:], new[2:] - old[1:])


@given(
    st.lists(st.integers(0, 30), min_size=6, max_size=6, unique=True),
    st.text(max_size=4),
    st.integers(0, 2),
)
def test_edits_around_a_gold_answer_keep_it_in_place(cuts, text, which):
    passage, cuts = "abcdefghijklmnopqrstuvwxyz01234", sorted(cuts)
    spans = [Span(*cuts[i : i + 2]) for i in (0, 2, 4)]
    gold = spans.pop(which).of(passage)
    changed = edited(example("q", passage, "?", gold), [Edit(span, text) for span in spans])
    assert changed.answers[0].span.of(changed.passage) == gold


LOOK_ALIKE = example(
    "l",
    "Ana built the barn. Gulls nest on the pier. Bo built the mill.",
    "Who built the mill?",
    "Bo",
)
SWAPPED = example(
    "s", "Marta opened the foundry in 1884 beside the river.", "Who opened the foundry in 1894?"
)


def test_attention_adds_evidence_on_the_words_that_the_diagnosis_names():
    def evidence(asked, word):
        answer = Scripted(lambda p, q: (word, 0.9)).study(asked)
        return attention_evidence(diagnose(asked, answer.text, answer.span), answer)

    assert evidence(SWAPPED, "Marta") == (
        "The passage's “1884” puts 0% of its attention on “1894”; even attention would put 14%."
    )
    assert evidence(ASKED, "Ingrid").endswith("first word 90%, and its last 0%.")
    assert evidence(LOOK_ALIKE, "Ana") == ""  # This reader has no map onto the passage.

    answer = load("bidaf").study(LOOK_ALIKE)
    on_gold = answer.attention["question_to_context"].weights[0, -5:].sum()
    found = attention_evidence(diagnose(LOOK_ALIKE, "Ana"), answer)
    assert f"{on_gold:.0%} is on the gold answer's sentence and " in found


def test_claims_measure_attention_that_is_known():
    examples = [
        example(str(n), f"Ana left in 19{n}0 today", "When did Ana leave", f"19{n}0")
        for n in range(4)
    ]
    rows = pd.DataFrame(
        measure(Scripted(lambda p, q: ("1900" if "1900" in p else "", 0.9)), examples)
    )
    table = claim_table({"m": rows}).set_index(["claim", "of"])["mean"]
    assert table["when"].to_dict() == {
        "Dates": 1,
        "Other words": 0.25,
        "Difference": 0.75,
        "All words": 0.4,
    }
    assert table["entropy", "Right answers"] == pytest.approx(4 / 5)
    assert list(rows["right"]) == [True, False, False, False]


def test_hiding_a_word_finds_the_passages_axis_in_the_hybrids_own_maps():
    hidden = occurrences("built", PASSAGE)
    blocks = [hide(name, hidden) for name in ("rereading", "question_support")]
    maps = load("hybrid").study(ASKED, blocks).attention
    again, support = maps["rereading"], maps["question_support"]
    np.testing.assert_allclose(again.weights[again.rows.index("built")], 1 / len(again.columns))
    assert not support.weights[:, support.columns.index("built")].any()
