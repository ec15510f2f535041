import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ANSWER, PASSAGE, QUESTION, example, load

from benchmarks.long_passages import among_others, scores_at
from qaviz.data.examples import Span
from qaviz.data.sentences import sentence_spans
from qaviz.data.tokens import tokenise
from qaviz.models.decoding import MAX_ANSWER_TOKENS, decode
from qaviz.readers.blocks import Block, flatten
from qaviz.readers.windows import lexical_priors, overlapping, sentence_windows

FILLER = "Gulls nest on the old pier, and the tide turns twice a day. "


@given(st.text("ab ,", min_size=1, max_size=120).filter(str.strip), st.integers(2, 14), st.data())
def test_windows_leave_nothing_out(text, size, data):
    overlap = data.draw(st.integers(1, size // 2))
    offsets = [match.span() for match in re.finditer(r"\w+|,", text)]
    windows = overlapping(text, offsets, size, overlap)
    assert (windows[0].start, windows[-1].end) == (0, len(text))
    assert all(sum(window.holds(Span(*each)) for each in offsets) <= size for window in windows)
    for (start, _), (_, end) in zip(offsets, offsets[overlap - 1 :], strict=False):
        assert any(window.holds(Span(start, end)) for window in windows)


@given(st.integers(1, 45), st.integers(0, 99))
def test_decoding_finds_what_trying_every_span_finds(count, seed):
    pointers = np.random.default_rng(seed).dirichlet(np.ones(count + 1), 2)
    offsets = np.array([[i, i + 1] for i in range(count)])
    spans = [
        Span(a, b)
        for a in range(count)
        for b in range(a + 1, min(count, a + MAX_ANSWER_TOKENS) + 1)
    ]
    spans.sort(key=lambda span: -pointers[0, span.start + 1] * pointers[1, span.end])
    assert decode(pointers, offsets, MAX_ANSWER_TOKENS, 3).spans == spans[:3]


@pytest.mark.parametrize("before", [0, 24, 200])
@pytest.mark.parametrize("model", ["hybrid", "ensemble"])
def test_an_answer_is_found_anywhere_in_a_long_passage(model, before):
    passage = FILLER * before + PASSAGE + " " + FILLER * (200 - before)
    asked = example("q", passage, QUESTION, ANSWER)
    answer = load(model).study(asked)
    assert (answer.span, len(answer.windows) > 5) == (asked.answers[0].span, True)
    assert answer.gold_probability >= answer.confidence - 1e-4
    axis = answer.attention["context_to_question"].row_axis
    assert [axis.labels[i] for i in axis.within(answer.span)] == ANSWER.split()
    [(_, batched)] = load(model).predict([asked])
    assert batched.span == answer.span


def test_attention_moves_through_a_long_passage():
    passage = PASSAGE + " " + FILLER * 200 + "Zebras graze."
    answer = load("bidaf").answer(passage, QUESTION)
    moved = load("bidaf").look(answer, Span(len(passage) - 5, len(passage)))
    axis = moved.attention["context_to_question"].row_axis
    assert (moved.text, axis.labels[-3:]) == (answer.text, ["Zebras", "graze", "."])
    assert [span.of(passage) for span in axis.spans[1:]] == axis.labels[1:]


def test_a_passage_of_600_tokens_is_one_window():
    answer = load("bidaf").answer("word " * 600, "Who?")
    assert len(answer.attention["context_to_question"].rows) == 601


@given(st.lists(st.integers(1, 200), min_size=1, max_size=30), st.sampled_from([1, 30, 130]))
def test_sentence_windows_hold_every_answer_whole(lengths, cap):
    text = "Word " * 601 + ". ".join("Word " * length for length in lengths)
    windows, offsets = sentence_windows(text, cap), tokenise(text).offsets
    assert (windows[0].start, windows[-1].end) == (0, len(text))
    assert max(len(window.of(text).split()) for window in windows) <= max(150, cap + 120)
    for (start, _), (_, end) in zip(offsets, offsets[cap - 1 :], strict=False):
        assert any(window.holds(Span(start, end)) for window in windows)


@pytest.mark.parametrize("question", ["Who?", "?", "Quelle heure?"])
def test_with_no_word_in_common_every_sentence_is_read(question):
    text = FILLER * 200
    read = lexical_priors(text, question, sentence_windows(text, 30))
    assert set(read.values()) == {0}
    assert all(any(window.holds(each) for window in read) for each in sentence_spans(text))


def test_other_paragraphs_cost_little(sample):
    alone = [replace(each, title="") for each in sample[::4]]
    longer = among_others(alone, alone, 9)
    before, after = (scores_at(0.5, list(load("hybrid").predict(each))) for each in (alone, longer))
    assert after["HasAns_f1"] > before["HasAns_f1"] - 4
    assert after["NoAns_f1"] > before["NoAns_f1"] - 10


def test_a_block_that_blocks_nothing_keeps_a_long_passages_answer(checkpoint):
    asked = example("q", FILLER * 50 + PASSAGE, QUESTION, ANSWER)
    for reader in (load("hybrid"), load(checkpoint)):
        plain, same, flat = (
            reader.study(asked, blocks)
            for blocks in ([], [Block("self_matching", columns=[])], [flatten("self_matching")])
        )
        assert (same.span, same.window) == (plain.span, plain.window)
        assert same.no_answer_probability == pytest.approx(plain.no_answer_probability, rel=1e-3)
        assert flat.no_answer_probability != pytest.approx(plain.no_answer_probability, rel=1e-3)
