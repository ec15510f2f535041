"""Generated questions, a teacher's logits, and learning from them."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from support import example, one_sentence
from torch.distributions import Categorical, kl_divergence
from torch.testing import assert_close

import qaviz
from qaviz import QavizError
from qaviz.data.corpus import Corpus, Texts
from qaviz.data.vectors import shipped_vectors
from qaviz.models.batch import CPU, Batcher
from qaviz.training.distillation import with_teacher_logits
from qaviz.training.distributed import World
from qaviz.training.prepared import Prepared, prepare
from qaviz.training.recipe import Recipe
from qaviz.training.schedule import batch_plans
from qaviz.training.teacher import Teacher
from qaviz.training.trainer import Trainer, distillation_loss
from qaviz.training.variants import with_variants

REAL = 24


@pytest.fixture(scope="module")
def teacher(checkpoint):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("qaviz.training.teacher.has_fast_bf16", lambda device: False)
        return Teacher(str(checkpoint), CPU)


@pytest.fixture(scope="module")
def data(sample, teacher):
    return with_teacher_logits(
        prepare(one_sentence(sample[:REAL]), sample[-2:], shipped_vectors()), teacher, 3
    )


def test_tokens_spell_their_texts_again(sample):
    corpus = Corpus.encode([*sample[:30], example("", " Gulls  (it’s\nsaid) nest.", "Who?")])
    asked = corpus.questions
    assert asked.spelt(corpus.words)[:30] == [e.question for e in sample[:30]]
    assert corpus.passages.spelt(corpus.words)[-1] == "Gulls (it's said) nest."
    again = Texts.from_spacing(asked.words, asked.spaced, asked.bounds, corpus.words)
    assert np.array_equal(again.offsets, asked.offsets)


def test_variants_are_new_repeatable_and_follow_the_real_questions(sample):
    corpus = Corpus.encode(sample)
    first, second = (with_variants(corpus, shipped_vectors(), 900, CPU) for _ in range(2))
    pairs = list(zip(first.questions.spelt(corpus.words), first.passage_of, strict=True))
    real, made = pairs[: len(sample)], pairs[len(sample) :]
    assert [question for question, _ in real] == corpus.questions.spelt(corpus.words)
    assert len(made) == 900 and len(set(made) - set(real)) > 750
    assert np.array_equal(first.questions.words, second.questions.words)


@pytest.mark.parametrize("text", ["?", "Why", "1 2", "Who is Ana?"])
def test_the_least_of_texts_can_be_varied(text):
    corpus = with_variants(Corpus.encode([example("", text, text)]), shipped_vectors(), 99, CPU)
    assert corpus.question_lengths.min() >= 1


def test_teacher_logits_are_what_the_teacher_says_as_a_reader(data, checkpoint):
    reader, corpus, teacher_logits = (
        qaviz.load(checkpoint),
        data.train.corpus,
        data.train.teacher_logits,
    )
    passages, questions = (x.spelt(corpus.words) for x in (corpus.passages, corpus.questions))
    for number in range(0, len(corpus), 7):
        pair = passages[corpus.passage_of[number]], questions[number]
        logs, subwords = reader.forward(*pair)[0].log().numpy(), reader.offsets(*pair)[0]
        tokens = corpus.passages.offsets_of(corpus.passage_of[number])
        best = [
            logs[:, 1:][:, (start <= subwords[:, 0]) & (subwords[:, 1] <= end)].max(axis=1)
            for start, end in tokens
        ]
        expected = np.sort(np.array(best).T - logs[:, :1])[:, ::-1][:, :8]
        scores = teacher_logits.scores[number].astype(float)
        np.testing.assert_allclose(scores[:, 1:9] - scores[:, :1], expected, atol=0.02)
        assert teacher_logits.positions[number, :, 0].tolist() == [0, 0]
        assert (teacher_logits.positions[number, :, 1] - 1).tolist() == np.argmax(
            best, axis=0
        ).tolist()


def test_a_passage_too_long_for_the_teacher_is_left_out(sample, teacher, caplog):
    long = example("long", "Gulls nest. " * 200, "Who nests?", "Gulls")
    plain = prepare([long, *one_sentence(sample[:2])], sample[-2:], shipped_vectors())
    kept = with_teacher_logits(plain, teacher, 0)
    assert np.array_equal(kept.train.answers, plain.train.answers[1:])
    assert "Left out 1 questions" in caplog.text
    with pytest.raises(QavizError, match="has a teacher already"):
        with_teacher_logits(kept, teacher, 0)


def test_teacher_logits_are_stored_and_make_other_data(data, tmp_path):
    data.save(tmp_path)
    assert Prepared.load(tmp_path).fingerprint == data.fingerprint
    assert (
        replace(data, train=replace(data.train, teacher_logits=None)).fingerprint
        != data.fingerprint
    )


def test_every_epoch_has_the_real_questions_and_the_generated_take_turns(data):
    recipe = Recipe("hybrid", 4, epochs=3, batch_size=10)
    seen = Counter(q for plan in batch_plans(data.train, recipe, 0) for q in plan.questions)
    assert [seen[number] for number in range(4 * REAL)] == [3] * REAL + [1] * 3 * REAL


def test_a_crop_keeps_teacher_logits_on_their_tokens(data):
    teacher_logits = data.train.teacher_logits
    for plan in batch_plans(data.train, Recipe("hybrid", 4, epochs=1, passage_limit=6), 0):
        for row, question in enumerate(plan.questions):
            (first, end), before = plan.windows[row], teacher_logits.positions[question]
            positions, scores = plan.teacher_logits[0][row], plan.teacher_logits[1][row]
            is_kept = np.isfinite(scores)
            is_inside = (before == 0) | np.isin(before - 1, range(first, end))
            assert np.array_equal(is_kept, is_inside & np.isfinite(teacher_logits.scores[question]))
            assert np.array_equal((positions + first * (positions > 0))[is_kept], before[is_kept])


def test_the_loss_has_the_gradient_of_a_softened_divergence():
    torch.manual_seed(0)
    logits, scores = torch.randn(3, 2, 5, requires_grad=True), torch.randn(3, 2, 5)
    positions, generated = torch.arange(5).expand(3, 2, 5), torch.tensor([True, False, True])
    answers = -logits.log_softmax(dim=2)[..., 1].sum(dim=1)
    ours = distillation_loss(answers, logits.softmax(dim=2), positions, scores, generated).sum()
    divergence = kl_divergence(Categorical(logits=scores / 2), Categorical(logits=logits / 2)).sum()
    theirs = (answers[1] + 4 * divergence) / 2
    assert_close(*(torch.autograd.grad(x, logits, retain_graph=True)[0] for x in (ours, theirs)))


def test_a_model_learns_its_teachers_scores_on_generated_questions(data):
    plain = {"dropout": 0, "word_dropout": 0, "batch_size": 48, "learning_rate": 0.02}
    trainer = Trainer(recipe := Recipe("hybrid", 16, epochs=60, **plain), data, World(CPU))
    batch = Batcher(data.train.corpus, data.vectors).batch(np.arange(REAL, 4 * REAL))
    positions, scores = (
        x[REAL:, :, :8]
        for x in (data.train.teacher_logits.positions, data.train.teacher_logits.scores)
    )

    def agreement():
        ours = np.take_along_axis(trainer.model(batch).log().detach().numpy(), positions, 2)
        return np.corrcoef([(x - x.mean(2, keepdims=True)).ravel() for x in (ours, scores)])[0, 1]

    before = agreement()
    list(trainer.run(batch_plans(data.train, recipe, 0)))
    assert before < 0.2 and agreement() > 0.5
