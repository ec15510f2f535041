"""A model in training: its optimisers, its weight average, and one step of learning."""

import copy
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn, optim

from qaviz.data.arrays import Array
from qaviz.data.vectors import UNKNOWN_RANGE
from qaviz.exceptions import QavizError
from qaviz.models import kernels
from qaviz.models.architectures import build_model
from qaviz.models.batch import Batch, Batcher
from qaviz.models.devices import has_fast_bf16
from qaviz.training.graphs import Graphed
from qaviz.training.losses import answer_loss, taught_loss
from qaviz.training.muon import Muon
from qaviz.training.prepared import Prepared
from qaviz.training.recipe import Recipe
from qaviz.training.schedule import Lesson
from qaviz.training.team import Team


class DivergedError(QavizError):
    """The gradient is no longer a number."""


class Learner:
    def __init__(self, recipe: Recipe, data: Prepared, team: Team) -> None:
        torch.manual_seed(recipe.seed)
        self.recipe, self._team = recipe, team
        self._uses_kernels = kernels.run_on(team.device)
        # The processes of a team wait for each other within a step, which a graph cannot hold.
        is_graphed = self._uses_kernels and team.device.type == "cuda" and team.size == 1
        self._batcher = Batcher(data.train.corpus, data.vectors, team.device, is_graphed)
        self._step = Graphed(self._take_step) if is_graphed else self._take_step
        self.model = build_model(
            recipe.architecture, data.vectors.size, recipe.hidden, recipe.dropout, recipe.decoder
        )
        # Copied before the move, which is what lays an RNN's weights out for cuDNN.
        self.average = copy.deepcopy(self.model).to(team.device).eval().requires_grad_(False)
        self._synchronised = team.synchronised(self.model.to(team.device))
        self.optimisers = _optimisers(self.model, recipe, is_graphed)

    @contextmanager
    def computing(self) -> Iterator[None]:
        """The precision and the kernels that this model trains with."""
        device = self._team.device
        autocast = torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bf16(device))
        with autocast, kernels.forced(self._uses_kernels):
            yield

    def learn(self, lessons: Iterable[Lesson]) -> Iterator[float]:
        """Take a step for each lesson, and give its loss."""
        team = self._team
        prepared = ((lesson.step, self._inputs(lesson)) for lesson in lessons)
        following = next(prepared, None)
        while following:
            step, inputs = following
            # Seeded by step, so a resumed run draws the same dropout with no state to restore.
            torch.manual_seed((self.recipe.seed * 1_000_003 + step) * team.size + team.rank)
            loss, gradient_norm = self._step(*inputs)
            following = next(prepared, None)  # A GPU is still at work meanwhile.
            if not math.isfinite(gradient_norm):
                raise DivergedError(
                    f"Training diverged at step {step + 1}; what was saved before it is intact. "
                    "Try a lower learning_rate."
                )
            yield team.mean(loss)

    def _inputs(self, lesson: Lesson) -> list[Tensor]:
        """This process's share of the lesson. All that varies by step is a tensor."""
        team, recipe, send = self._team, self.recipe, self._batcher.send
        # A process with no share still has to join in, so it takes a question that counts for 0.
        has_share = team.rank < len(lesson.questions)
        share = slice(team.rank, None, team.size) if has_share else slice(1)
        rates = [
            has_share * team.size / len(lesson.questions),
            lesson.learning_rate / (recipe.learning_rate or 1),
            1 - min(recipe.average, lesson.step / (lesson.step + 10)),
        ]
        batch = self._batcher.batch(lesson.questions[share], lesson.windows[share])
        labels = (send(array[share]) for array in (lesson.targets, *lesson.hints))
        return [send(np.array(rates, np.float32)), *batch.tensors(), *labels]

    def _take_step(self, rates: Tensor, *inputs: Tensor) -> Tensor:
        """The answers' negative log-likelihood, and the gradient's norm."""
        loss_scale, pace, averaging = rates
        count = len(Batch.__match_args__)
        batch, (targets, *hints) = Batch(*inputs[:count]), inputs[count:]
        self.model.zero_grad()
        with self.computing():
            pointers = self._synchronised(_drop_words(batch, self.recipe.word_dropout))
        nll = answer_loss(pointers, targets)
        loss = taught_loss(nll, pointers, *hints) if hints else nll
        (loss.sum() * loss_scale).backward()
        weights: list[Tensor] = list(self.model.parameters())
        gradient_norm = nn.utils.clip_grad_norm_(weights, self.recipe.clip)
        with torch.no_grad():
            # A graph fixes the optimisers' rate. Their steps are linear in it, so the schedule
            # is kept by taking a part of each step.
            moves = torch._foreach_neg(weights)
            for optimiser in self.optimisers:
                optimiser.step()
            torch._foreach_add_(moves, weights)
            torch._foreach_add_(weights, torch._foreach_mul(moves, pace - 1))
            means: list[Tensor] = list(self.average.parameters())
            gaps = torch._foreach_sub(weights, means)
            torch._foreach_add_(means, torch._foreach_mul(gaps, averaging))
        return torch.stack([nll.detach().sum() * loss_scale, gradient_norm])

    def state(self) -> dict[str, Array]:
        tensors = {f"model/{name}": value for name, value in self.model.state_dict().items()}
        tensors |= {f"average/{name}": value for name, value in self.average.state_dict().items()}
        for number, optimiser in enumerate(self.optimisers):
            for parameter, slots in optimiser.state_dict()["state"].items():
                tensors |= {f"{number}/{parameter}/{slot}": value for slot, value in slots.items()}
        return {name: value.cpu().numpy() for name, value in tensors.items()}

    def restore(self, state: dict[str, Array]) -> None:
        def under(prefix: str) -> dict[str, Tensor]:
            names = [name for name in state if name.startswith(prefix)]
            return {name.removeprefix(prefix): torch.tensor(state[name]) for name in names}

        self.model.load_state_dict(under("model/"))
        self.average.load_state_dict(under("average/"))
        for number, optimiser in enumerate(self.optimisers):
            fresh = optimiser.state_dict()
            parameters = fresh["param_groups"][0]["params"]
            slots = {parameter: under(f"{number}/{parameter}/") for parameter in parameters}
            optimiser.load_state_dict(fresh | {"state": slots})


def _optimisers(model: nn.Module, recipe: Recipe, is_graphed: bool) -> list[optim.Optimizer]:
    rate, decay, weights = recipe.learning_rate, recipe.weight_decay, model.parameters()
    if recipe.optimiser == "adadelta":
        return [optim.Adadelta(weights, rate, 0.9, 1e-6, decay, capturable=is_graphed)]
    adamw = partial(optim.AdamW, lr=rate, fused=True, capturable=is_graphed)
    if recipe.optimiser == "adamw":
        return [adamw(weights, weight_decay=decay)]
    # Muon is for weight matrices; AdamW takes the vectors and the embeddings.
    matrices: list[nn.Parameter] = []
    others: list[nn.Parameter] = []
    for name, parameter in model.named_parameters():
        is_matrix = parameter.ndim == 2 and min(parameter.shape) > 2 and "embedding" not in name
        (matrices if is_matrix else others).append(parameter)
    return [
        Muon(matrices, rate, decay),
        adamw(others, betas=(0.9, 0.98), weight_decay=0),
    ]


def _drop_words(batch: Batch, share: float) -> Batch:
    """Make some words look unknown, as more of them will be in new text."""
    dropped = torch.rand_like(batch.vectors[:, :1]) < share
    dropped[0].zero_()  # the no-answer slot
    noise = torch.empty_like(batch.vectors).uniform_(-UNKNOWN_RANGE, UNKNOWN_RANGE)
    return replace(batch, vectors=torch.where(dropped, noise, batch.vectors))
