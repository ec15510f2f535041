"""Each kernel against the plain layer that defines it: on a GPU, or in Triton's interpreter."""

import os
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import torch
from support import example, one_sentence, python
from torch import nn
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode

from qaviz.data.corpus import Corpus
from qaviz.data.vectors import shipped_vectors
from qaviz.models import kernels
from qaviz.models.architectures import ARCHITECTURES, build_model
from qaviz.models.attention_rnn import AttentionRNN
from qaviz.models.batch import Batcher
from qaviz.models.directional import DirectionalGRU, DirectionalLSTM, InputGate
from qaviz.models.layers import BiRNN, lowered
from qaviz.models.points import Recorder, hooked
from qaviz.models.rnet import SelfMatching
from qaviz.models.scorers import AdditiveScorer, BilinearScorer, DistanceScorer
from qaviz.training.distributed import World
from qaviz.training.prepared import prepare
from qaviz.training.recipe import Recipe
from qaviz.training.schedule import batch_plans
from qaviz.training.trainer import Trainer

pytest.importorskip("triton")
DEVICE = torch.device("cpu" if os.environ.get("TRITON_INTERPRET") else "cuda")
on_gpu = pytest.mark.skipif(DEVICE.type != "cuda", reason="needs a GPU")
SHORT = [example("a", "Gulls nest here", "Who nests?"), example("b", "Rain", "Is it wet now")]


@pytest.fixture(autouse=True)
def seeded_and_exact():
    torch.manual_seed(0)
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        yield


def texts(batch, length, size):
    """Random features, padding included, and lengths from 1 to the whole."""
    lengths = torch.randint(1, length + 1, (batch,))
    lengths[0], lengths[-1] = length, 1
    mask = torch.arange(length) < lengths[:, None]
    return torch.randn(batch, length, size, device=DEVICE, requires_grad=True), mask.to(DEVICE)


def assert_same_both_ways(layer, inputs, mask):
    """Outputs at real tokens, and the gradient of every input and weight."""
    layer.to(DEVICE)
    learned = [*layer.parameters(), *(x for x in inputs if getattr(x, "requires_grad", False))]
    results = []
    for choice in (False, True):
        with kernels.forced(choice):
            output = layer(*inputs) * mask
        direction = torch.linspace(0, 999, output.numel(), device=DEVICE).sin().view(output.shape)
        results.append([output, *torch.autograd.grad(output, learned, direction)])
    assert results[0][0].abs().sum() > 0
    for plain, fused in zip(*results, strict=True):
        assert_close(fused, plain, rtol=1e-3, atol=1e-5 + 1e-4 * plain.abs().max().item())


# 18 texts need two programs, and 130 units two tiles.
@pytest.mark.parametrize(("batch", "length", "hidden"), [(18, 5, 7), (2, 3, 130), (1, 1, 32)])
@pytest.mark.parametrize("cell", [nn.LSTM, nn.GRU])
def test_rnn(cell, batch, length, hidden):
    sequence, mask = texts(batch, length, 6)
    assert_same_both_ways(BiRNN(cell, 6, hidden, 0), (sequence, mask), mask[..., None])


@pytest.mark.parametrize(
    ("scorer", "cell", "gate", "batch", "words", "size", "hidden"),
    [
        (AdditiveScorer, DirectionalGRU, InputGate, 18, 4, 10, 5),
        (AdditiveScorer, DirectionalGRU, InputGate, 2, 35, 130, 33),
        (AdditiveScorer, DirectionalLSTM, None, 18, 17, 10, 5),
        (AdditiveScorer, DirectionalLSTM, None, 2, 3, 130, 130),
        (BilinearScorer, DirectionalGRU, InputGate, 3, 4, 10, 5),
        (DistanceScorer, DirectionalLSTM, None, 3, 4, 10, 5),
    ],
)
def test_attention_rnn(scorer, cell, gate, batch, words, size, hidden):
    layer = AttentionRNN(scorer(size, hidden), cell(2 * size, hidden), 0, gate and gate(size))
    for parameter in layer.parameters():  # Biases start at zero, which would hide their loss.
        nn.init.normal_(parameter, std=parameter.shape[-1] ** -0.5)
    (passage, mask), (question, asked) = texts(batch, 3, size), texts(batch, words, size)
    assert_same_both_ways(layer, (passage, question, mask, asked), mask[..., None])


def test_self_matching():
    passage, mask = texts(2, 18, 6)
    assert_same_both_ways(SelfMatching(6, 33, 0), (passage, mask), mask[..., None])


@on_gpu
@pytest.mark.parametrize(
    "make",
    [
        lambda: BiRNN(nn.LSTM, 150, 100, 0),
        lambda: BiRNN(nn.GRU, 150, 75, 0),
        lambda: BiRNN(nn.LSTM, 150, 150, 0),
        lambda: AttentionRNN(AdditiveScorer(150, 75), DirectionalGRU(300, 75), 0, InputGate(150)),
        lambda: AttentionRNN(AdditiveScorer(150, 150), DirectionalLSTM(300, 150), 0, None),
    ],
)
def test_full_size_in_bfloat16_is_close_and_has_no_race(make):
    layer, (passage, mask), (question, asked) = make(), texts(250, 90, 150), texts(250, 14, 150)
    learned, direction = [passage, *layer.to(DEVICE).parameters()], None
    results = []
    for choice in (False, True, True):
        with kernels.forced(choice), torch.autocast("cuda", torch.bfloat16, enabled=choice):
            read, about = lowered(passage / 3), lowered(question / 3)
            inputs = (read, mask) if isinstance(layer, BiRNN) else (read, about, mask, asked)
            output = layer(*inputs).float() * mask[..., None]
        direction = torch.randn_like(output) if direction is None else direction
        results.append([output, *torch.autograd.grad(output, learned, direction)])
    for plain, fused, again in zip(*results, strict=True):
        assert (fused - plain).norm() < 0.05 * plain.norm()
        assert torch.equal(fused, again)


class HostReads(TorchDispatchMode):
    """Notes the operations that would wait for a GPU, which a CUDA graph cannot hold."""

    def __init__(self):
        super().__init__()
        self.seen = set()

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        is_indexed = operation.overloadpacket in (torch.ops.aten.index, torch.ops.aten.index_put_)
        by_mask = is_indexed and any(i is not None and i.dtype == torch.bool for i in arguments[1])
        if by_mask or {torch.Tag.data_dependent_output} & set(operation.tags):
            self.seen.add(operation)
        return operation(*arguments, **(options or {}))


@pytest.mark.parametrize(
    "architecture", ["bidaf", "rnet", "match-lstm", "coattention", "hybrid-rereading"]
)
def test_a_whole_model_agrees_and_never_waits_for_the_device(architecture):
    batch = Batcher(Corpus.encode(SHORT), shipped_vectors(), DEVICE).batch(np.arange(2))
    model = build_model(architecture, 300, 4)
    assert_same_both_ways(model, (batch,), batch.passage_mask[:, None])
    with kernels.forced(True), HostReads() as reads:
        pointers = model(batch)
        assert reads.seen == set()
        pointers[0, 0, 0].item()
        assert reads.seen


def test_hooks_still_see_the_attention_rnn():
    batch = Batcher(Corpus.encode(SHORT), shipped_vectors(), DEVICE).batch(np.arange(2))
    recorder = Recorder()
    with kernels.forced(True), hooked(recorder):
        build_model("match-lstm", 300, 4).to(DEVICE)(batch)
    assert "context_to_question" in [point.name for point in recorder.recorded()]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_rounding_shapes_up_changes_no_answer(architecture, sample):
    model, corpus = build_model(architecture, 300, 6).eval(), Corpus.encode(sample[:3])
    exact, rounded = (
        model(Batcher(corpus, shipped_vectors(), few_shapes=few).batch(np.arange(3)))
        for few in (False, True)
    )
    assert rounded.shape[-1] % 32 == 0 != exact.shape[-1] % 32
    assert_close(rounded[..., : exact.shape[-1]], exact)


def test_the_kernels_compile_and_fit_a_desktop_card(tmp_path):
    environment = os.environ | {"TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(tmp_path)}
    script = Path(__file__).with_name("compile_kernels.py")
    result = python(script, "89", "rnet", "match-lstm", env=environment)
    assert result.returncode == 0, result.stderr
    compiled = [line.split() for line in result.stdout.splitlines()]
    assert len({name for name, _ in compiled}) == 6
    assert max(int(shared_bytes) for _, shared_bytes in compiled) <= 99 * 1024


@on_gpu
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_graphs_and_kernels_train_as_the_plain_layers_do(architecture, sample):
    data = prepare(one_sentence(sample[8:]), sample[:1], shipped_vectors())
    recipe = Recipe(architecture, 75, epochs=9, batch_size=40, dropout=0, word_dropout=0)
    losses = []
    for choice in (False, True):
        with kernels.forced(choice):
            trainer = Trainer(recipe, data, World(DEVICE))
        losses.append(list(islice(trainer.run(batch_plans(data.train, recipe, 0)), 24)))
    assert np.mean(losses[1][-6:]) < np.mean(losses[1][:6])
    np.testing.assert_allclose(losses[1], losses[0], rtol=0.1)
