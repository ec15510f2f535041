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
from qaviz.models.layers import MASKED
from qaviz.training.distributed import World
from qaviz.training.graphs import Graphed
from qaviz.training.muon import Muon
from qaviz.training.prepared import Prepared
from qaviz.training.recipe import Recipe
from qaviz.training.schedule import BatchPlan

TEMPERATURE = 2  # Softened, the teacher's second choices count too.
FLOOR = 1e-30


class DivergedError(QavizError):
    """The gradient is no longer a number."""


class Trainer:
    def __init__(self, recipe: Recipe, data: Prepared, world: World) -> None:
        torch.manual_seed(recipe.seed)
        self.recipe, self._world = recipe, world
        self._uses_kernels = kernels.run_on(world.device)
        # Distributed processes wait for each other within a step, which a graph cannot hold.
        is_graphed = self._uses_kernels and world.device.type == "cuda" and world.size == 1
        self._batcher = Batcher(data.train.corpus, data.vectors, world.device, is_graphed)
        self._step = Graphed(self._take_step) if is_graphed else self._take_step
        self.model = build_model(
            recipe.architecture, data.vectors.size, recipe.hidden, recipe.dropout, recipe.decoder
        )
        # Copied before the move, which is what lays an RNN's weights out for cuDNN.
        self.average = copy.deepcopy(self.model).to(world.device).eval().requires_grad_(False)
        self._synchronised = world.synchronised(self.model.to(world.device))
        self.optimisers = _optimisers(self.model, recipe, is_graphed)

    @contextmanager
    def computing(self) -> Iterator[None]:
        """The precision and the kernels that this model trains with."""
        device = self._world.device
        autocast = torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bf16(device))
        with autocast, kernels.forced(self._uses_kernels):
            yield

    def run(self, plans: Iterable[BatchPlan]) -> Iterator[float]:
        """Take a step for each batch, and give its loss."""
        world = self._world
        prepared = ((plan.step, self._inputs(plan)) for plan in plans)
        following = next(prepared, None)
        while following:
            step, inputs = following
            # Seeded by step, so a resumed run draws the same dropout with no state to restore.
            torch.manual_seed((self.recipe.seed * 1_000_003 + step) * world.size + world.rank)
            loss, gradient_norm = self._step(*inputs)
            following = next(prepared, None)  # A GPU is still at work meanwhile.
            if not math.isfinite(gradient_norm):
                raise DivergedError(
                    f"Training diverged at step {step + 1}; what was saved before it is intact. "
                    "Try a lower learning_rate."
                )
            yield world.mean(loss)

    def _inputs(self, plan: BatchPlan) -> list[Tensor]:
        """This process's share of the batch. All that varies by step is a tensor."""
        world, recipe, send = self._world, self.recipe, self._batcher.send
        # A process with no share still has to join in, so it takes a question that counts for 0.
        has_share = world.rank < len(plan.questions)
        share = slice(world.rank, None, world.size) if has_share else slice(1)
        rates = [
            has_share * world.size / len(plan.questions),
            plan.learning_rate / (recipe.learning_rate or 1),
            1 - min(recipe.average, plan.step / (plan.step + 10)),
        ]
        batch = self._batcher.batch(plan.questions[share], plan.windows[share])
        labels = (send(array[share]) for array in (plan.targets, *plan.teacher_logits))
        return [send(np.array(rates, np.float32)), *batch.tensors(), *labels]

    def _take_step(self, rates: Tensor, *inputs: Tensor) -> Tensor:
        """The answers' negative log-likelihood, and the gradient's norm."""
        loss_scale, pace, averaging = rates
        count = len(Batch.__match_args__)
        batch, (targets, *teacher_logits) = Batch(*inputs[:count]), inputs[count:]
        self.model.zero_grad()
        with self.computing():
            pointers = self._synchronised(_drop_words(batch, self.recipe.word_dropout))
        nll = answer_loss(pointers, targets)
        loss = distillation_loss(nll, pointers, *teacher_logits) if teacher_logits else nll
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


def answer_loss(pointers: Tensor, targets: Tensor) -> Tensor:
    """[batch], from pointers of [batch, 2, passage]."""
    return -pointers.gather(2, targets[..., None]).clamp(min=FLOOR).log().sum(dim=(1, 2))


def distillation_loss(
    answers: Tensor, pointers: Tensor, positions: Tensor, scores: Tensor, generated: Tensor
) -> Tensor:
    """Distillation (Hinton et al., 2015), in equal parts with the loss on real answers."""
    logits = pointers.clamp(min=FLOOR).log().masked_fill(pointers == 0, MASKED)
    softened = (logits / TEMPERATURE).log_softmax(dim=2).gather(2, positions).clamp(min=-100)
    following = -((scores / TEMPERATURE).softmax(dim=2) * softened).sum(dim=(1, 2))
    return (answers * ~generated + TEMPERATURE**2 * following) / 2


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
