"""Trains the tagger and the rewording model, and writes them to trained/tagger/."""

import argparse
import random
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from qaviz.analysis.diagnosis import tagger
from qaviz.analysis.diagnosis.locating import closest_gold, locate
from qaviz.analysis.diagnosis.passages import read_passage
from qaviz.analysis.diagnosis.questions import Question
from qaviz.analysis.diagnosis.rewording import compare_wording
from qaviz.data.arrays import Array, save_arrays
from qaviz.data.formats import read_examples, read_predictions
from qaviz.files import read_json
from tools.causes import read_causes, read_rationales
from tools.tagger_network import Labelled, export, make_batches, train_network

MEMBERS = 4
HELD_OUT_ONE_IN = 8  # articles
# Rare causes count for more, since the mix among a model's errors is not the training set's.
BALANCE = 0.5
CALIBRATION_PENALTY, REWORDING_PENALTY = 0.05, 0.25
MISS_LABELS = Path(__file__).with_name("miss_labels.json")
_MISS_CLASSES = {"semantic_relation": 0, "missed_answer": 1, "attention_confusion": 1, "other": 2}


def read_labelled(data_folder: Path) -> tuple[list[Labelled], list[Labelled]]:
    """The questions to learn from, and those of the held-out training articles."""
    causes = read_causes(data_folder / "causes" / "train.tsv")
    everything = read_examples(data_folder / "train-v2.0.json.gz")
    examples = {example.id: example for example in everything if example.id in causes}
    rationales = read_rationales(data_folder / "causes" / "rationales-train.tsv.gz", examples)
    training: list[Labelled] = []
    held_out: list[Labelled] = []
    for key, example in examples.items():
        question = Question(example.question)
        if question.words:
            inputs = tagger.tagger_inputs(read_passage(example.passage), question, None)
            marked = [any(map(w.span.overlaps, rationales.get(key, ()))) for w in question.words]
            part = training if zlib.crc32(example.title.encode()) % HELD_OUT_ONE_IN else held_out
            part.append(Labelled(inputs, tagger.CAUSES.index(causes[key]), marked))
    random.Random(0).shuffle(training)
    return training, held_out


def train_tagger(training: Sequence[Labelled], held_out: Sequence[Labelled]) -> dict[str, Array]:
    counts = torch.bincount(torch.tensor([question.cause for question in training]))
    cause_weights = (counts / counts.max()) ** -BALANCE
    batches = make_batches(training), make_batches(held_out)
    weights = export([train_network(*batches, cause_weights, seed) for seed in range(MEMBERS)])
    chances = np.array([tagger.forward(weights, each.inputs).sum(axis=0) for each in held_out])
    causes = np.array([question.cause for question in held_out])
    is_right = chances.argmax(axis=1) == causes
    print(f"Held-out training articles: {is_right.mean():.1%} of {len(held_out)}")
    features = np.array([tagger.calibration_features(row) for row in chances])
    fitted = fit_softmax(features, is_right, CALIBRATION_PENALTY, cause_weights.numpy()[causes])
    return weights | {"calibration": fitted}


def read_misses(data_folder: Path) -> tuple[Array, Array]:
    """The wording features and the class of each model-labelled miss on an answerable question."""
    examples = read_examples(data_folder / "dev-v2.0.json")
    rows, classes = [], []
    for file, labels in read_json(MISS_LABELS).items():
        predictions = read_predictions(data_folder / "predictions" / file, examples)
        for example in (example for example in examples if example.id in labels):
            passage, question = read_passage(example.passage), Question(example.question)
            text = predictions[example.id].text
            predicted = locate(text, passage, question, example.answers) if text else None
            gold = closest_gold(example.answers, text, predicted, passage, question)
            assert gold.span
            rows.append(compare_wording(passage, question, predicted, gold.span).features)
            classes.append(_MISS_CLASSES[labels[example.id]])
    return np.array(rows), np.array(classes)


def fit_softmax(
    features: Array, classes: Array, penalty: float, importance: Array | None = None
) -> Array:
    """[features, classes]: a multinomial logistic regression with a ridge penalty."""
    inputs, targets = torch.tensor(features).double(), torch.tensor(classes).long()
    scale = 1 if importance is None else torch.tensor(importance / importance.mean())
    weights = inputs.new_zeros(inputs.shape[1], int(targets.max()) + 1).requires_grad_()
    optimiser = torch.optim.LBFGS([weights], max_iter=300, line_search_fn="strong_wolfe")

    def objective() -> float:
        optimiser.zero_grad()
        losses = functional.cross_entropy(inputs @ weights, targets, reduction="none")
        loss = (losses * scale).sum() + penalty * weights.square().sum()
        loss.backward()
        return float(loss.detach())

    optimiser.step(objective)
    return weights.detach().numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path, metavar="DATA_FOLDER")
    data_folder = parser.parse_args().data_folder
    torch.set_num_threads(1)  # The same weights with any number of cores.
    weights = train_tagger(*read_labelled(data_folder))
    weights["rewording"] = fit_softmax(*read_misses(data_folder), REWORDING_PENALTY)
    halved = {name: array.astype(np.float16) for name, array in weights.items()}
    save_arrays(tagger.WEIGHTS, halved, tagger.FORMAT)
    print(f"Wrote {tagger.WEIGHTS}")


if __name__ == "__main__":
    main()
