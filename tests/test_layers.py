"""Layers against PyTorch's own, and against the papers' equations written out plainly."""

import ast
from contextlib import ExitStack
from graphlib import TopologicalSorter

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import PASSAGE, QUESTION, load
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from torch.testing import assert_close

from qaviz.data.corpus import Corpus
from qaviz.data.examples import Example
from qaviz.data.vectors import shipped_vectors
from qaviz.locations import PACKAGE
from qaviz.models import additive
from qaviz.models.attention_rnn import AttentionRNN
from qaviz.models.batch import Batcher
from qaviz.models.bidaf import AttentionFlow
from qaviz.models.characters import CharacterCNN
from qaviz.models.decoding import MAX_ANSWER_TOKENS, decode
from qaviz.models.directional import DirectionalGRU, DirectionalLSTM, InputGate
from qaviz.models.hybrid import match_features
from qaviz.models.layers import BiRNN
from qaviz.models.points import Recorder, hooked
from qaviz.models.scorers import AdditiveScorer, BilinearScorer, DistanceScorer, DotScorer


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def mask(*lengths):
    return torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]


def randomised(module):
    for parameter in module.parameters():
        nn.init.normal_(parameter, std=0.5)
    return module.eval()


@pytest.mark.parametrize("cell", [nn.LSTM, nn.GRU])
def test_birnn_equals_a_packed_bidirectional_rnn(cell):
    ours, theirs = BiRNN(cell, 5, 3, 0), cell(5, 3, batch_first=True, bidirectional=True)
    backward = {f"{name}_reverse": value for name, value in ours.leftward.state_dict().items()}
    theirs.load_state_dict(ours.rightward.state_dict() | backward)
    inputs, real = torch.randn(3, 7, 5), mask(7, 4, 1)
    packed, _ = theirs(pack_padded_sequence(inputs, [7, 4, 1], batch_first=True))
    assert_close(ours(inputs, real)[real], pad_packed_sequence(packed, batch_first=True)[0][real])


@pytest.mark.parametrize("length", [1, 7, 16, 35])
@pytest.mark.parametrize("cell", [nn.LSTM, nn.GRU])
def test_one_text_without_gradients_takes_a_quicker_way_to_the_same_result(cell, length):
    layer, text = randomised(BiRNN(cell, 5, 3, 0)), torch.randn(1, length, 5)
    threads = torch.get_num_threads()
    with torch.inference_mode():
        quick = layer(text, mask(length))
    assert torch.get_num_threads() == threads
    assert_close(quick, layer(text, mask(length)))


@pytest.mark.parametrize(("length", "words"), [(1, 1), (9, 4)])
def test_so_does_rnets_attention_and_its_points_see_the_same(length, words):
    layer = randomised(AttentionRNN(AdditiveScorer(6, 5), DirectionalGRU(12, 5), 0, InputGate(6)))
    inputs = torch.randn(1, length, 6), torch.randn(1, words, 6), mask(length), mask(words)
    results = []
    for is_quick in (True, False):
        with torch.inference_mode(is_quick), hooked(recorder := Recorder()):
            results.append([layer(*inputs), *recorder.recorded().values()])
    assert len(results[0]) == 3
    assert_close(*results)


def test_character_cnn_is_a_convolution():
    layer, characters = CharacterCNN(), torch.randint(0, 200, (4, 16))
    kernel = layer.filters.weight.view(100, 5, -1).mT
    convolved = torch.conv1d(layer.embedding(characters).mT, kernel, layer.filters.bias)
    assert_close(layer(characters), convolved.relu().amax(dim=-1))


def test_attention_flow_follows_the_paper():
    layer, (h, u) = randomised(AttentionFlow(4)), (torch.randn(5, 4), torch.randn(3, 4))
    w = torch.cat([layer.passage_weight, layer.question_weight, layer.product_weight])
    similarity = torch.stack([torch.stack([w @ torch.cat([a, b, a * b]) for b in u]) for a in h])
    to_question, to_context = similarity.softmax(1) @ u, similarity.amax(1).softmax(0) @ h
    expected = torch.cat([h, to_question, h * to_question, h * to_context], dim=1)
    assert_close(layer(h[None], u[None], mask(5), mask(3))[0], expected)


def reference_score(scorer, side, word, asked, state):
    if isinstance(scorer, AdditiveScorer):
        inner = scorer.question_keys.weights[side] @ asked + scorer.passage_query.bias[side, 0]
        inner += (
            scorer.passage_query.weights[side] @ word + scorer.state_query.weights[side] @ state
        )
        return scorer.score / 2 @ torch.tanh(inner / 2)
    if isinstance(scorer, DistanceScorer):
        return -(asked - word).square().sum()
    return asked @ (scorer.weight @ word if isinstance(scorer, BilinearScorer) else word)


def reference_direction(layer, side, passage, question):
    """One text in one direction, a token at a time, with PyTorch's own cell."""
    is_lstm = isinstance(layer.cell, DirectionalLSTM)
    cell = (nn.LSTMCell if is_lstm else nn.GRUCell)(8, 3)
    for suffix, linear in (("ih", layer.cell.from_input), ("hh", layer.cell.from_state)):
        cell.get_parameter(f"weight_{suffix}").copy_(linear.weights[side])
        cell.get_parameter(f"bias_{suffix}").copy_(linear.bias[side, 0])
    state, memory, outputs, attention = torch.zeros(3), torch.zeros(3), [], []
    for word in passage.flip(0) if side else passage:
        scores = [reference_score(layer.scorer, side, word, asked, state) for asked in question]
        attention.append(torch.stack(scores).softmax(0))
        joined = torch.cat([word, attention[-1] @ question])
        if gate := layer.gate:
            weight = torch.cat([gate.from_word.weights[side], gate.from_attended.weights[side]], 1)
            joined = joined * torch.sigmoid(weight @ joined + gate.from_word.bias[side, 0])
        state, memory = cell(joined, (state, memory)) if is_lstm else (cell(joined, state), memory)
        outputs.append(state)
    return [torch.stack(rows[::-1] if side else rows) for rows in (outputs, attention)]


@pytest.mark.parametrize("scorer", [AdditiveScorer, DotScorer, BilinearScorer, DistanceScorer])
@pytest.mark.parametrize("cell", [DirectionalGRU, DirectionalLSTM])
@torch.no_grad()
def test_attention_rnn_follows_the_papers(scorer, cell):
    gate = InputGate(4) if cell is DirectionalGRU else None
    layer = randomised(AttentionRNN(scorer(4, 3), cell(8, 3), 0, gate))
    passage, question, recorder = torch.randn(2, 7, 4), torch.randn(2, 5, 4), Recorder()
    with hooked(recorder):
        outputs = layer(passage, question, mask(7, 4), mask(5, 3))[1, :4].chunk(2, dim=-1)
    for side in (0, 1):
        expected, attention = reference_direction(layer, side, passage[1, :4], question[1, :3])
        assert_close(outputs[side], expected)
        assert_close(recorder.recorded()[layer.attention][side, 1, :4, :3], attention)


@pytest.mark.parametrize("budget", [1, 50, 300, 10_000])
def test_chunked_scores_and_gradients_equal_the_plain_ones(monkeypatch, budget):
    monkeypatch.setitem(additive.CHUNK_ELEMENTS, "cpu", budget)
    inputs = [torch.randn(shape, requires_grad=True) for shape in [(3, 5, 4), (3, 6, 4), (4,)]]
    upstream = torch.randn(3, 5, 6)
    plain, chunked = additive.additive_scores(*inputs), additive.chunked_additive_scores(*inputs)
    assert_close(chunked, plain)
    assert_close(*(torch.autograd.grad(scores, inputs, upstream) for scores in (chunked, plain)))


def test_match_features():
    corpus = Corpus.encode([Example("", "", "lamp Oil keepers gull", "lamp oil keeper")])
    passage, _ = match_features(Batcher(corpus, shipped_vectors()).batch(np.array([0])))
    assert passage[0, :, :3].tolist() == [[0, 0, 0], [1, 1, 1], [0, 1, 1], [0, 0, 1], [0, 0, 0]]
    assert passage[0, 1, 3] == pytest.approx(1, abs=1e-5)
    assert passage[0, 3, 3] > passage[0, 4, 3]


@given(st.integers(1, 45), st.integers(0, 10**6))
def test_decoding_equals_a_search_of_every_span(tokens, seed):
    start, end = pointers = np.random.default_rng(seed).dirichlet(np.ones(tokens + 1) / 3, size=2)
    legal = [(i, j) for i in range(tokens) for j in range(i, min(tokens, i + MAX_ANSWER_TOKENS))]
    best = sorted(legal, key=lambda span: -start[span[0] + 1] * end[span[1] + 1])[:5]
    decoded = decode(
        pointers, np.array([(3 * i, 3 * i + 2) for i in range(tokens)]), MAX_ANSWER_TOKENS, 5
    )
    assert [(s.start, s.end) for s in decoded.spans] == [(3 * i, 3 * j + 2) for i, j in best]
    slot, span = start[0] * end[0], start[best[0][0] + 1] * end[best[0][1] + 1]
    assert decoded.no_answer_probability == pytest.approx(slot / (slot + span))


@pytest.mark.parametrize("kind", ["forward_hook", "forward_pre_hook"])
@pytest.mark.parametrize("is_global", [False, True])
def test_a_users_own_hook_sees_every_layer_of_rnet(kind, is_global):
    reader, seen = load("rnet"), set()
    layers = {m for m in reader.model.modules() if type(m).forward is not torch.nn.Module.forward}
    owners = [torch.nn.modules.module] if is_global else layers
    before = reader.answer(PASSAGE, QUESTION)
    with ExitStack() as hooks:
        for owner in owners:
            register = getattr(owner, f"register_{'module_' * is_global}{kind}")
            hooks.enter_context(register(lambda layer, *_: seen.add(layer)))
        after = reader.answer(PASSAGE, QUESTION)
    assert layers <= seen
    assert after.confidence == pytest.approx(before.confidence, abs=1e-5)


def test_one_hook_deep_in_rnet_can_change_its_answer():
    reader = load("rnet")
    before, model = reader.answer(PASSAGE, QUESTION).confidence, reader.model
    changes = {
        model.encoder.layers[0].leftward: lambda _, __, output: (0 * output[0], output[1]),
        model.question_matching.gate.point: lambda _, __, output: 0 * output,
    }
    for layer, change in changes.items():
        with layer.register_forward_hook(change):
            assert abs(reader.answer(PASSAGE, QUESTION).confidence - before) > 0.01


def test_the_models_have_no_import_cycle():
    files = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path
        for folder in ("models", "readers", "training")
        for path in (PACKAGE / folder).rglob("*.py")
    }
    imported = {
        name: files.keys()
        & {
            each
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            if isinstance(node, ast.ImportFrom)
            for each in (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
        }
        for name, path in files.items()
    }
    TopologicalSorter(imported).prepare()
    inside = {each for name in files if ".kernels." in name for each in imported[name]}
    assert all(".kernels." in name for name in inside)
