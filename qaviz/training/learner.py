"""A model in training: its optimisers, its weight average, and one step of learning."""

import copy
from dataclasses import replace

import torch
from torch import Tensor, nn

from qaviz.data.arrays import Array
from qaviz.data.vectors import UNKNOWN_RANGE
from qaviz.exceptions import QavizError
from qaviz.models.architectures import build_model
from qaviz.models.batch import Batch, Batcher
from qaviz.models.devices import has_fast_bf16
from qaviz.training.recipe import Recipe
from qaviz.training.schedule import Lesson
from qaviz.training.team import Team


class DivergedError(QavizError):
    """The gradient is no longer a number."""


class Learner:
    def __init__(self, recipe: Recipe, batcher: Batcher, team: Team) -> None:
        torch.manual_seed(recipe.seed)
        self.recipe, self._batcher, self._team = recipe, batcher, team
        self.model = build_model(
            recipe.architecture, batcher.vector_size, recipe.hidden, recipe.dropout, recipe.decoder
        )
        # Copied before the move, which is what lays an RNN's weights out for cuDNN.
        self.average = copy.deepcopy(self.model).to(team.device).eval().requires_grad_(False)
        self._synchronised = team.synchronised(self.model.to(team.device))
        self.optimisers = _optimisers(self.model, recipe)

    def autocast(self) -> torch.autocast:
        device = self._team.device
        return torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bf16(device))

    def learn(self, lesson: Lesson) -> float:
        """Take one step and return its loss."""
        step, team = lesson.step, self._team
        # Seeded by step, so a resumed run draws the same dropout with no state to restore.
        torch.manual_seed((self.recipe.seed * 1_000_003 + step) * team.size + team.rank)
        loss = self._summed_loss(lesson) * team.size / len(lesson.questions)
        self.model.zero_grad()
        loss.backward()
        if not nn.utils.clip_grad_norm_(self.model.parameters(), self.recipe.clip).isfinite():
            raise DivergedError(
                f"Training diverged at step {step + 1}; what was saved before it is intact. "
                "Try a lower learning_rate."
            )
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = lesson.learning_rate
            optimiser.step()
        decay = min(self.recipe.average, step / (step + 10))
        for mean, weight in zip(self.average.parameters(), self.model.parameters(), strict=True):
            mean.lerp_(weight.detach(), 1 - decay)
        return team.mean(loss)

    def _summed_loss(self, lesson: Lesson) -> Tensor:
        """The negative log-likelihood of this process's share of the lesson."""
        team = self._team
        # A process with no share still has to join in, so it takes a question that counts for 0.
        has_share = team.rank < len(lesson.questions)
        share = slice(team.rank, None, team.size) if has_share else slice(1)
        batch = self._batcher.batch(lesson.questions[share], lesson.windows[share]).to(team.device)
        with self.autocast():
            pointers: Tensor = self._synchronised(_drop_words(batch, self.recipe.word_dropout))
        targets = torch.tensor(lesson.targets[share], device=team.device)
        return -pointers.gather(2, targets[..., None]).clamp(min=1e-30).log().sum() * has_share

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


def _optimisers(model: nn.Module, recipe: Recipe) -> list[torch.optim.Optimizer]:
    decay = recipe.weight_decay
    if recipe.optimiser == "adadelta":
        return [torch.optim.Adadelta(model.parameters(), rho=0.9, eps=1e-6, weight_decay=decay)]
    if recipe.optimiser == "adamw":
        return [torch.optim.AdamW(model.parameters(), weight_decay=decay, fused=True)]
    # Muon is for weight matrices; AdamW takes the vectors and the embeddings.
    matrices: list[nn.Parameter] = []
    others: list[nn.Parameter] = []
    for name, parameter in model.named_parameters():
        is_matrix = parameter.ndim == 2 and min(parameter.shape) > 2 and "embedding" not in name
        (matrices if is_matrix else others).append(parameter)
    return [
        torch.optim.Muon(matrices, weight_decay=decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0, fused=True),
    ]


def _drop_words(batch: Batch, share: float) -> Batch:
    """Make some words look unknown, as more of them will be in new text."""
    dropped = torch.rand(len(batch.vectors), device=batch.vectors.device) < share
    dropped[0] = False  # the no-answer slot
    vectors = batch.vectors.clone()
    vectors[dropped] = vectors[dropped].uniform_(-UNKNOWN_RANGE, UNKNOWN_RANGE)
    return replace(batch, vectors=vectors)
