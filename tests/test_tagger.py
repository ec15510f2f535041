import numpy as np
import pytest
import torch
from scipy.optimize import minimize
from scipy.special import log_softmax

from benchmarks import label_agreement
from qaviz.analysis.diagnosis import tagger
from qaviz.analysis.diagnosis.passages import read_passage
from qaviz.analysis.diagnosis.questions import Question
from qaviz.data.examples import Example
from tools.causes import read_causes, read_rationales
from tools.tagger_network import Labelled, Network, export, make_batches, train_network
from tools.train_tagger import fit_softmax

PASSAGE = "The mill stands by the weir. Ilse Brandt bought the mill in 1902, and did not sell it."
QUESTIONS = {
    "Who bought the brewery in 1902?": ("entity", "brewery"),
    "Who bought the mill in 1912?": ("number_or_date", "1912"),
    "In which year did Ilse Brandt never buy the mill?": ("negation", "never"),
    "Why?": ("", "Why"),
}
SUBTYPES = [subtype for _, subtype in tagger.CAUSES]


def labelled(text):
    question, (subtype, blamed) = Question(text), QUESTIONS[text]
    inputs = tagger.tagger_inputs(read_passage(PASSAGE), question, None)
    return Labelled(inputs, SUBTYPES.index(subtype), [w.text == blamed for w in question.words])


@pytest.fixture(scope="module")
def questions():
    return sorted(map(labelled, QUESTIONS), key=lambda question: len(question.rationale))


def test_numpy_gives_what_torch_gives_in_a_padded_batch(questions):
    [batch] = make_batches(questions)
    torch.manual_seed(0)
    networks = [Network(batch.features.shape[-1], batch.vectors.shape[-1]).eval() for _ in range(3)]
    expected = torch.stack([network(batch).exp() for network in networks]).mean(0).detach()
    for question, joint in zip(questions, expected, strict=True):
        found = tagger.forward(export(networks), question.inputs)
        np.testing.assert_allclose(found, joint[: len(found)], rtol=1e-4)


def test_training_learns_causes_and_blame(questions):
    batches = make_batches(questions)
    weights = export([train_network(batches * 8, batches, torch.ones(len(SUBTYPES)), seed=0)])
    for question in questions:
        joint = tagger.forward(weights, question.inputs)
        word, cause = np.unravel_index(joint.argmax(), joint.shape)
        assert (cause, question.rationale[word]) == (question.cause, True)


@pytest.mark.parametrize("text", list(QUESTIONS)[:3])
def test_the_shipped_tagger_names_the_cause_and_the_word(text):
    question = labelled(text)
    found = tagger.tag(question.inputs)
    assert found.subtype == SUBTYPES[question.cause]
    assert question.rationale[np.argmax(found.blame)]
    assert sum(found.blame) == pytest.approx(1, abs=1e-5)


def test_the_shipped_weights_fit_their_budget():
    assert tagger.WEIGHTS.stat().st_size <= 300_000


def test_the_logistic_fit_is_scipys():
    chance = np.random.default_rng(0)
    features, importance = chance.normal(size=(60, 4)), chance.uniform(0.2, 3, 60)
    classes = (features[:, :3] + chance.normal(size=(60, 3))).argmax(axis=1)

    def loss(flat):
        fits = log_softmax(features @ flat.reshape(4, 3), axis=1)[range(60), classes]
        return -60 * np.average(fits, weights=importance) + 0.5 * flat @ flat

    expected = minimize(loss, np.zeros(12)).x.reshape(4, 3)
    np.testing.assert_allclose(fit_softmax(features, classes, 0.5, importance), expected, atol=1e-3)


def test_labels_and_rationales_are_read(tmp_path):
    causes, rationales = tmp_path / "causes.tsv", tmp_path / "rationales.tsv"
    causes.write_text("qid\treason\na\t#\nb\tX\nc\tI\n")
    assert read_causes(causes) == {
        "a": ("attention_confusion", "number_or_date"),
        "b": ("attention_confusion", "mutual_exclusion"),
        "c": ("unsupported_answer", ""),
    }
    question = 'Was the mill "the weir"?'
    rationales.write_text("qid\tquestion\tword_att\na\tWas the mill `` the weir ?\t0,0,0,1,1,1,0\n")
    marked = read_rationales(rationales, {"a": Example("a", "", PASSAGE, question)})["a"]
    assert [(span.start, span.of(question)) for span in marked] == [(14, "the"), (18, "weir")]


def test_the_sure_diagnoses_agree_with_people(squad_file):
    causes = read_causes(squad_file("causes/dev-half.tsv"))
    squad_file("predictions/v2.0-bidaf-elmo.json")
    folder = squad_file("dev-v2.0.json").parent
    found = label_agreement.diagnose_unanswerable(
        folder, label_agreement.read_dev(folder), "bidaf-elmo"
    )
    sure = [causes[key] == (f.category, f.subtype) for key, f in found.items() if not f.unsure]
    assert len(sure) > len(found) / 3
    assert np.mean(sure) > 0.8
