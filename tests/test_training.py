import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file
from support import (
    ANSWER,
    PASSAGE,
    QUESTION,
    example,
    one_sentence,
    python,
    shipped,
    squad_json,
    write_json,
)
from support import qaviz_command as command

import qaviz
from qaviz import QavizError
from qaviz.data.examples import Span
from qaviz.data.halves import passage_checksum
from qaviz.data.history import History, Sweep
from qaviz.data.model_folder import load_config
from qaviz.data.vectors import WordVectors, shipped_vectors
from qaviz.scoring import evaluate
from qaviz.store.models import model_folders
from qaviz.training import trainer
from qaviz.training.distributed import World
from qaviz.training.loop import train
from qaviz.training.muon import Muon
from qaviz.training.prepared import prepare
from qaviz.training.recipe import Recipe, load_recipe, parse_settings
from qaviz.training.schedule import batch_plans, crop, learning_rate
from qaviz.training.sweep import plan_sweep, run_sweep
from qaviz.training.thresholds import choose_threshold

CPU = World(torch.device("cpu"))
TINY = Recipe("bidaf", hidden=8, epochs=3, crops=[12], batch_size=16, word_dropout=0.1)


class Interrupted(Exception):
    pass


@pytest.fixture(scope="module")
def data(sample):
    return prepare(one_sentence(sample[:49]), one_sentence(sample[56:80]), shipped_vectors())


@pytest.fixture(scope="module")
def whole(sample):
    return prepare(sample[:200], sample[200:], shipped_vectors()).train


@pytest.fixture
def prepared(data, tmp_path):
    data.save(tmp_path / "prepared")
    return tmp_path / "prepared"


def options(**settings):
    return [word for name, value in settings.items() for word in ("--set", f"{name}={value}")]


def model_in(folder):
    return {k: v for k, v in load_file(folder / "checkpoint.safetensors").items() if "model/" in k}


def test_answer_tokens_are_the_fewest_that_hold_the_gold_answer(sample, whole):
    for row, e in enumerate(sample[:200]):
        first, last = whole.answers[row]
        offsets = whole.corpus.passages.offsets_of(whole.corpus.passage_of[row])
        gold = e.answers[0].span if e.answers else Span(0, 0)
        touched = [i for i, token in enumerate(offsets) if Span(*token).overlaps(gold)] or [-1]
        assert (first, last) == (touched[0], touched[-1])


def test_an_unanswerable_question_focuses_on_the_sentence_most_like_it(sample):
    asked = example("1", PASSAGE, "Who converted the lamp to gas?")
    data = prepare([asked], sample[:1], shipped_vectors()).train
    words = [data.corpus.words[i] for i in data.corpus.passages.words[slice(*data.focus[0])]]
    assert (words[0], words[-2]) == ("Its", "1931")


def test_dev_passages_are_never_trained_on_nor_the_test_half_tuned_on(monkeypatch):
    known = {passage_checksum("a"): "Normans", passage_checksum("b"): "Oxygen"}
    monkeypatch.setattr("qaviz.data.halves._titles", lambda: known)

    def asked(passage, title="Mine"):
        return example(title, passage, "Why?", title=title)

    training = [asked("a"), asked(" B"), asked("C "), asked("d", "Normans")]
    data = prepare(training, [asked("a"), asked("b"), asked("c", "Oxygen")], shipped_vectors())
    assert [data.train.corpus.words[i] for i in data.train.corpus.passages.words] == ["d"]
    assert data.dev.passages == ["a", "c"]


@given(size=st.integers(1, 400), seed=st.integers(0, 1000))
def test_a_crop_lies_in_its_passage_and_holds_its_answer(whole, size, seed):
    starts, ends = crop(whole, size, np.random.default_rng(seed)).T
    first, last = whole.answers.T
    assert ((starts >= 0) & (starts < ends) & (ends <= whole.corpus.passage_lengths)).all()
    assert ((first < 0) | ((starts <= first) & (last < ends))).all()
    fits = np.diff(whole.focus)[:, 0] <= size
    assert ((starts <= whole.focus[:, 0]) & (whole.focus[:, 1] <= ends))[fits].all()


def test_an_epoch_shows_each_question_once_with_its_own_target(whole):
    epoch = list(batch_plans(whole, replace(TINY, epochs=1), 0))
    questions, windows, targets = (
        np.concatenate([getattr(plan, name) for plan in epoch])
        for name in ("questions", "windows", "targets")
    )
    assert sorted(questions) == list(range(200))
    restored = np.where(targets == 0, -1, targets - 1 + windows[:, :1])
    assert np.array_equal(restored, whole.answers[questions])


def test_learning_rates():
    ours = replace(TINY, epochs=10, learning_rate=1, warmup=0.1, cooldown=0.5)
    rates = [learning_rate(ours, step, per_epoch=10) for step in (0, 9, 50, 75, 99)]
    assert rates == pytest.approx([0.1, 1, 1, 0.5, 0.02])
    rates = [learning_rate(load_recipe("paper-match-lstm"), step, 10) for step in (0, 69, 70, 140)]
    assert rates == pytest.approx([1e-3, 1e-3, 1e-4, 1e-5])


def test_the_threshold_leaves_a_half_only_for_a_gain_beyond_noise():
    no_answer, gains = np.tile([[0.05, 0.1, 0.195, 0.205, 0.9], [1, -0.5, 1, -1, 0.5]], 20)
    assert choose_threshold(no_answer, gains, np.arange(100) // 5) == 0.2
    assert choose_threshold(no_answer, gains, np.zeros(100)) == 0.5


@pytest.mark.parametrize("losing", [26, 27, 28, 40])
def test_noise_is_a_t_statistic_over_passages(losing):
    from scipy.stats import ttest_1samp

    gains = np.where(np.arange(40) < losing, -1.0, 1.0) + np.linspace(0, 0.01, 40)
    expected = 0.29 if ttest_1samp(gains, 0).statistic < -1.96 else 0.5
    assert (expected == 0.5) == (losing == 26)
    # Asking each question nine times over adds no evidence.
    assert choose_threshold([0.3] * 360, gains.repeat(9), np.arange(40).repeat(9)) == expected


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("dropuot=0.1", "Unknown setting 'dropuot'"),
        ("hidden=1.5", "hidden must be a whole number"),
        ("learning_rate=nan", "learning_rate must be a number"),
        ("crops=[0]", "crops must be a list"),
        ("architecture='bert'", "Unknown architecture"),
        ("decoder='lstm'", "bidaf has no decoder"),
        ("decoder=lstm", "Write it like"),
    ],
)
def test_a_bad_setting_is_named(setting, message):
    with pytest.raises(QavizError, match=message):
        load_recipe("bidaf", parse_settings([setting]))


@pytest.mark.parametrize(
    ("architecture", "optimiser"), [("rnet", "muon"), ("bidaf", "adadelta"), ("hybrid", "adamw")]
)
def test_resuming_within_an_epoch_is_exact(data, tmp_path, monkeypatch, architecture, optimiser):
    def interrupt(history):
        if history.step == 6:
            raise Interrupted

    recipe = replace(TINY, architecture=architecture, optimiser=optimiser)
    straight = train(recipe, data, tmp_path / "a", CPU)
    monkeypatch.setattr("qaviz.training.loop.CHECKPOINT_SECONDS", 0)
    with pytest.raises(Interrupted):
        train(recipe, data, tmp_path / "b", CPU, interrupt)
    steps = []
    resumed = train(recipe, data, tmp_path / "b", CPU, lambda history: steps.append(history.step))
    assert steps == list(range(7, 13))
    assert resumed.epochs[-1] | {"seconds": 0} == straight.epochs[-1] | {"seconds": 0}
    np.testing.assert_equal(model_in(tmp_path / "a"), model_in(tmp_path / "b"))


def test_the_command_resumes_exactly_after_a_kill(prepared, tmp_path):
    arguments = ["train", "bidaf", "--prepared", str(prepared), "--device", "cpu"]
    arguments += [*options(hidden=8, epochs=25, batch_size=16), "-o"]
    killed = [sys.executable, "-m", "qaviz", *arguments, tmp_path / "b"]
    with subprocess.Popen(killed, stderr=subprocess.PIPE, text=True) as process:
        assert any("epoch 2," in line for line in process.stderr)
        process.kill()
    assert not History.load(tmp_path / "b").is_finished
    resumed, straight = command(*arguments, tmp_path / "b"), command(*arguments, tmp_path / "a")
    assert "epoch 1," in straight.stderr and "epoch 1," not in resumed.stderr
    for name in ("weights.safetensors", "config.json"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_two_processes_learn_what_one_does(prepared, tmp_path):
    # In full precision, and with no dropout, only the order of sums differs.
    script = tmp_path / "exact.py"
    script.write_text(
        "import qaviz.cli, qaviz.training.trainer as trainer\n"
        "trainer.has_fast_bf16 = lambda device: False\n"
        "qaviz.cli.main()\n"
    )
    arguments = [script, "train", "rnet", "--prepared", prepared, "--device", "cpu"]
    arguments += options(hidden=8, epochs=2, batch_size=16, dropout=0, word_dropout=0)
    arguments += options(optimiser="'adadelta'", learning_rate=1)
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    torchrun += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    for launcher, name in (([], "one"), (torchrun, "two")):
        result = python(*launcher, *arguments, "-o", tmp_path / name)
        assert result.stdout == f"{tmp_path / name}\n", result.stderr
    one, two = model_in(tmp_path / "one"), model_in(tmp_path / "two")
    for name, weights in one.items():
        np.testing.assert_allclose(two[name], weights, atol=1e-4)
    losses = [History.load(tmp_path / name).epochs[-1]["train_nll"] for name in ("one", "two")]
    assert losses[0] == pytest.approx(losses[1], abs=1e-3)


def poison(monkeypatch):
    def not_numbers(batch, share):
        return replace(batch, vectors=batch.vectors * torch.nan)

    monkeypatch.setattr(trainer, "_drop_words", not_numbers)


def test_a_nan_loses_no_checkpoint(data, tmp_path, monkeypatch):
    with pytest.raises(QavizError, match="diverged at step 6"):
        train(TINY, data, tmp_path, CPU, lambda history: history.step == 5 and poison(monkeypatch))
    assert History.load(tmp_path).step == 4
    assert all(np.isfinite(weights).all() for weights in model_in(tmp_path).values())
    assert 0 < qaviz.load(tmp_path).answer(PASSAGE, QUESTION).no_answer_probability < 1


def test_training_never_replaces_another_model(data, tmp_path):
    train(replace(TINY, epochs=1), data, tmp_path, CPU)
    weights = (tmp_path / "weights.safetensors").read_bytes()
    with pytest.raises(QavizError, match="differs in epochs"):
        train(TINY, data, tmp_path, CPU)
    (tmp_path / "checkpoint.safetensors").unlink()
    with pytest.raises(QavizError, match="already holds a model"):
        train(TINY, data, tmp_path, CPU)
    assert (tmp_path / "weights.safetensors").read_bytes() == weights


def test_the_saved_model_scores_what_training_logged(data, sample, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "has_fast_bf16", lambda device: False)
    monkeypatch.setattr("qaviz.training.validation.choose_threshold", lambda *scores: 0.99)
    history = train(replace(TINY, epochs=8, learning_rate=0.02), data, tmp_path, CPU)
    dev = one_sentence(sample[56:80])
    texts = {e.id: p.text_in(e.passage) for e, p in qaviz.load(tmp_path).predict(dev)}
    assert any(texts.values())
    assert evaluate(dev, texts)["f1"] == pytest.approx(history.best["dev_f1"], abs=1e-3)
    assert load_config(tmp_path).step == history.best["step"]


def test_training_needs_only_pytorchs_usual_kit(prepared, tmp_path):
    absent = "import sys; sys.modules.update(spacy=None, streamlit=None, platformdirs=None)"
    arguments = ["train", "rnet", "--prepared", prepared, *options(hidden=4, epochs=1)]
    result = python("-c", f"{absent}; import qaviz.__main__", *arguments, "-o", tmp_path / "m")
    assert result.returncode == 0, result.stderr


def test_own_data_and_vectors_give_a_model_that_the_dashboard_lists(sample, tmp_path):
    own = write_json(tmp_path / "own.json", squad_json(one_sentence(sample[:32])))
    dev = write_json(tmp_path / "dev.json", squad_json([example("1", PASSAGE, QUESTION, ANSWER)]))
    (tmp_path / "glove.txt").write_text("the 1 0 2 1\nof 0 1 1 3\nwho 2 2 0 1\n")
    for arguments in (
        ["vectors", "glove.txt", "--train", own, "-o", "table"],
        ["prepare", "--train", own, "--dev", dev, "--vectors", "table"],
        ["train", "coattention", *options(hidden=4, epochs=1)],
        ["record", "my-coattention"],
        ["models", "--json"],
    ):
        result = command(*arguments, cwd=tmp_path)
        assert result.returncode == 0, result.stderr
    assert "my-coattention" in [model["name"] for model in json.loads(result.stdout)]
    folder = model_folders()["my-coattention"]
    assert WordVectors.load(folder / "vectors.safetensors").words == ["the", "of", "who"]
    assert shipped("my-coattention", "sample")["id"].tolist() == [each.id for each in sample]


def test_a_sweep_resumes_and_survives_a_diverging_trial(data, tmp_path, monkeypatch):
    def plan(**grid):
        return plan_sweep("coattention", {"epochs": 1, "batch_size": 16}, grid)

    def stop_in_the_second(trial):
        if trial.name == "trial-2":
            raise Interrupted
        return lambda history: None

    def poison_the_fourth(trial):
        if trial.name == "trial-4":
            poison(monkeypatch)
        return lambda history: trained.add(trial.name)

    grid, trained = {"decoder": ["lstm", "pointer"], "hidden": [4, 6]}, set()
    with pytest.raises(Interrupted):
        run_sweep(plan(**grid), data, tmp_path, CPU, stop_in_the_second)
    run_sweep(plan(**grid), data, tmp_path, CPU, poison_the_fourth)
    assert trained == {"trial-2", "trial-3"}
    rows = Sweep.load(tmp_path).results(tmp_path)
    assert [row["done"] for row in rows] == ["100%", "100%", "100%", "diverged"]
    third = load_config(tmp_path / "trial-3")
    assert (third.decoder, third.hidden) == ("pointer", 4)
    with pytest.raises(QavizError, match="holds another sweep"):
        run_sweep(plan(hidden=[4]), data, tmp_path, CPU, poison_the_fourth)


def test_muon_steps_as_pytorchs_does():
    torch.manual_seed(0)
    start = [torch.randn(shape) for shape in [(20, 7), (20, 7), (5, 33), (16, 16)]]
    ours, theirs = ([torch.nn.Parameter(matrix.clone()) for matrix in start] for _ in range(2))
    reference = torch.optim.Muon(theirs, 0.1, weight_decay=0.2, adjust_lr_fn="match_rms_adamw")
    optimiser = Muon(ours, 0.1, 0.2)
    for _ in range(4):
        for one, other in zip(ours, theirs, strict=True):
            one.grad = other.grad = torch.randn_like(one)
        optimiser.step()
        reference.step()
    for one, other, old in zip(ours, theirs, start, strict=True):
        assert (one - other).norm() < 0.03 * (other - old).norm()
        assert optimiser.state[one].keys() == reference.state[other].keys()
