"""One member of the tagger's ensemble in PyTorch, and how it learns."""

import copy
import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from qaviz.analysis.diagnosis.tagger import CAUSES, Inputs
from qaviz.data.arrays import Array

EMBEDDING, HIDDEN = 16, 64
# Brings the values of a unit vector to the size of the other features.
VECTOR_SCALE = 8
EPOCHS, BATCH_SIZE, LEARNING_RATE = 10, 64, 5e-3
DROPOUT, WEIGHT_DECAY, RATIONALE_WEIGHT = 0.1, 0.3, 0.2
_NEVER = -1e4


class Labelled(NamedTuple):
    inputs: Inputs
    cause: int
    rationale: list[bool]  # all False where there is none


class Batch(NamedTuple):
    features: Tensor  # [questions, words, features]
    vectors: Tensor  # [questions, words, 2, size]
    mask: Tensor  # [questions, words], as is the next
    rationales: Tensor
    causes: Tensor


class Network(nn.Module):
    def __init__(self, features: int, vector_size: int) -> None:
        super().__init__()
        self.embed = nn.Linear(vector_size, EMBEDDING, bias=False)
        self.features = nn.Linear(features, HIDDEN)
        self.vectors = nn.Linear(3 * EMBEDDING, HIDDEN, bias=False)
        self.context = nn.Conv1d(HIDDEN, HIDDEN, 3, padding=1)
        self.output = nn.Linear(HIDDEN, len(CAUSES))
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, batch: Batch) -> Tensor:
        """[questions, words, causes]: log-probabilities over words and causes together."""
        mask = batch.mask[..., None]
        asked, stated = self.embed(batch.vectors).mul(VECTOR_SCALE).unbind(2)
        vectors = torch.cat([asked, asked * batch.features[..., :1], stated], -1)
        hidden = (self.features(batch.features) + self.vectors(self.dropout(vectors))).relu() * mask
        hidden = hidden + self.context(self.dropout(hidden).mT).mT.relu()
        scores: Tensor = self.output(self.dropout(hidden)).masked_fill(~mask, _NEVER)
        return scores - scores.logsumexp((1, 2), keepdim=True)


def make_batches(questions: Sequence[Labelled]) -> list[Batch]:
    """Questions of like length together."""

    def padded(rows: Sequence[Array | list[bool]]) -> Tensor:
        return nn.utils.rnn.pad_sequence([torch.as_tensor(row) for row in rows], batch_first=True)

    ordered = sorted(questions, key=lambda question: len(question.rationale))
    groups = (ordered[at : at + BATCH_SIZE] for at in range(0, len(ordered), BATCH_SIZE))
    return [
        Batch(
            padded([each.inputs.features for each in group]),
            padded([each.inputs.vectors().swapaxes(0, 1) for each in group]),
            padded([[True] * len(each.rationale) for each in group]),
            padded([each.rationale for each in group]),
            torch.tensor([each.cause for each in group]),
        )
        for group in groups
    ]


def train_network(
    training: Sequence[Batch], held_out: Sequence[Batch], cause_weights: Tensor, seed: int
) -> Network:
    """As it stood after the epoch with the least held-out loss."""
    torch.manual_seed(seed)
    network = Network(training[0].features.shape[-1], training[0].vectors.shape[-1])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, EPOCHS * len(training), pct_start=0.15
    )
    chance, epochs = random.Random(seed), []
    for _ in range(EPOCHS):
        network.train()
        for batch in chance.sample(training, len(training)):
            optimiser.zero_grad()
            _loss(network, batch, cause_weights).backward()
            optimiser.step()
            schedule.step()
        with torch.no_grad():
            loss = sum(float(_loss(network.eval(), batch, cause_weights)) for batch in held_out)
        epochs.append((loss, copy.deepcopy(network)))
    return min(epochs, key=lambda epoch: epoch[0])[1]


def export(networks: Sequence[Network]) -> dict[str, Array]:
    """As `tagger.forward` takes them: [members, inputs, outputs]. A bias has one input."""

    def arrays(network: Network) -> dict[str, Tensor]:
        return {
            "embed": network.embed.weight.T * VECTOR_SCALE,
            "vectors": network.vectors.weight.T,
            "features": network.features.weight.T,
            "context": network.context.weight.permute(2, 1, 0).flatten(0, 1),
            "output": network.output.weight.T,
            **{
                f"{name}_bias": network.get_parameter(f"{name}.bias")[None]
                for name in ("features", "context", "output")
            },
        }

    members = [arrays(network) for network in networks]
    return {name: np.stack([each[name].detach() for each in members]) for name in members[0]}


def _loss(network: Network, batch: Batch, cause_weights: Tensor) -> Tensor:
    joint: Tensor = network(batch)
    cause = functional.nll_loss(joint.logsumexp(1), batch.causes, cause_weights)
    # A rationale often marks more than the word that decides, so any word of it may take the blame.
    marked = joint.logsumexp(2).masked_fill(~batch.rationales, _NEVER).logsumexp(1)
    return cause - RATIONALE_WEIGHT * (marked * batch.rationales.any(1)).mean()
