from itertools import islice

import numpy as np
import pytest
import torch
from support import example, one_sentence
from torch.testing import assert_close

from qaviz.data.corpus import Corpus
from qaviz.data.vectors import shipped_vectors
from qaviz.models.architectures import ARCHITECTURES, build_model
from qaviz.models.batch import Batcher
from qaviz.models.inference import pointers_for
from qaviz.models.points import Recorder, hooked
from qaviz.training.distributed import World
from qaviz.training.prepared import prepare
from qaviz.training.recipe import RECIPES, Recipe, load_recipe
from qaviz.training.schedule import batch_plans
from qaviz.training.trainer import Trainer

VARIANTS = [(name, "") for name in ARCHITECTURES]
VARIANTS += [("match-lstm", "lstm"), ("coattention", "pointer")]


def run(model, examples):
    batcher, recorder = Batcher(Corpus.encode(examples), shipped_vectors()), Recorder()
    with torch.no_grad(), hooked(recorder):
        pointers = model(batcher.batch(np.arange(len(examples))))
    return pointers, {point.name: weights for point, weights in recorder.recorded().items()}


@pytest.mark.parametrize(("architecture", "decoder"), VARIANTS)
def test_neither_batch_nor_padding_changes_answers_or_attention(architecture, decoder, sample):
    torch.manual_seed(0)
    model = build_model(architecture, 300, 12, 0.3, decoder).eval()
    short = example("s", "Gulls nest on the old pier.", "Who nests?")
    alone, attention = run(model, [short])
    padded, padded_attention = run(model, [sample[1], short, sample[50]])
    assert_close(padded[1, :, :8], alone[0])
    assert padded[1, :, 8:].sum() == 0
    assert {"context_to_question", "pointer"} <= attention.keys()
    for name, weights in attention.items():
        _, _, rows, columns = weights.shape
        assert_close(padded_attention[name][:, 1:2, :rows, :columns], weights, atol=1e-4, rtol=0)
        assert_close(weights.sum(-1), torch.ones(weights.shape[:-1]))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_recording_changes_nothing(architecture, sample):
    model = build_model(architecture, 300, 12).eval()
    batch = Batcher(Corpus.encode(sample[:2]), shipped_vectors()).batch(np.arange(2))
    with torch.no_grad():
        assert torch.equal(model(batch), run(model, sample[:2])[0])


@pytest.mark.parametrize(("architecture", "decoder"), VARIANTS)
def test_every_architecture_overfits_100_examples(architecture, decoder, sample):
    examples = one_sentence([e for e in sample if e.answers][:90])
    examples += one_sentence([e for e in sample if not e.answers][-10:])
    prepared = prepare(examples, sample[:1], shipped_vectors())
    data = prepared.train
    plain = {"dropout": 0, "word_dropout": 0, "batch_size": 50, "learning_rate": 0.02}
    recipe = Recipe(architecture, hidden=24, epochs=100, decoder=decoder, **plain)
    batcher = Batcher(data.corpus, shipped_vectors())
    trainer = Trainer(recipe, prepared, World(torch.device("cpu")))
    losses, right = trainer.run(batch_plans(data, recipe, 0)), 0
    while right < 100 and list(islice(losses, 10)):
        answered = pointers_for(trainer.model, batcher)
        right = sum((p.argmax(1) == data.answers[q] + 1).all() for q, p in answered)
    assert right == 100
    assert all(parameter.grad is not None for parameter in trainer.model.parameters())


def test_shipped_recipes_cover_every_architecture():
    recipes = {path.stem: load_recipe(path.stem) for path in RECIPES.glob("*.toml")}
    assert all(
        recipes[name].architecture.startswith(name) for name in recipes.keys() & ARCHITECTURES
    )
    assert ARCHITECTURES.keys() - recipes.keys() == {recipes["hybrid"].architecture}
    hybrid = build_model(recipes["hybrid"].architecture, 300, recipes["hybrid"].hidden)
    assert sum(parameter.numel() for parameter in hybrid.parameters()) <= 6_000_000
