"""A model in training: its optimisers, its weight average, and one step of learning."""

import copy
from dataclasses import replace

import torch
from torch import Tensor, nn

from qaviz.data.arrays import Array
from qaviz.exceptions import QavizError
from qaviz.models.architectures import build_model
from qaviz.models.batch import Batch
from qaviz.models.devices import has_fast_bf16
from qaviz.training.recipe import Recipe


class Learner:
    def __init__(self, recipe: Recipe, vector_size: int, device: torch.device) -> None:
        torch.manual_seed(recipe.seed)
        self.recipe, self.device = recipe, device
        model = build_model(recipe.architecture, vector_size, recipe.hidden, recipe.dropout)
        self.average = copy.deepcopy(model).to(device).eval().requires_grad_(False)
        self.model = model.to(device)
        self.optimisers = _optimisers(model, recipe)

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=has_fast_bf16(self.device))

    def learn(self, batch: Batch, targets: Tensor, step: int, rate: float) -> float:
        """Take one step and return its loss."""
        # Seeded by step, so a resumed run draws the same dropout with no state to restore.
        torch.manual_seed(self.recipe.seed * 1_000_003 + step)
        batch = _drop_words(batch.to(self.device), self.recipe.word_dropout)
        with self.autocast():
            pointers = self.model(batch)
        chosen = pointers.gather(2, targets.to(self.device)[..., None])
        loss = -chosen.clamp(min=1e-30).log().sum() / len(targets)
        self.model.zero_grad()
        loss.backward()
        if not nn.utils.clip_grad_norm_(self.model.parameters(), self.recipe.clip).isfinite():
            raise QavizError(
                f"Training diverged at step {step + 1}; what was saved before it is intact. "
                "Try a lower learning_rate."
            )
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = rate
            optimiser.step()
        decay = min(self.recipe.average, step / (step + 10))
        for mean, weight in zip(self.average.parameters(), self.model.parameters(), strict=True):
            mean.lerp_(weight.detach(), 1 - decay)
        return float(loss.detach())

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
    """Muon for the weight matrices, and AdamW for vectors and character embeddings."""
    matrices: list[nn.Parameter] = []
    others: list[nn.Parameter] = []
    for name, parameter in model.named_parameters():
        is_matrix = parameter.ndim == 2 and min(parameter.shape) > 2 and "embedding" not in name
        (matrices if is_matrix else others).append(parameter)
    return [
        torch.optim.Muon(
            matrices, weight_decay=recipe.weight_decay, adjust_lr_fn="match_rms_adamw"
        ),
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0, fused=True),
    ]


def _drop_words(batch: Batch, share: float) -> Batch:
    """Make some words look unknown, as more of them will be in new text."""
    dropped = torch.rand(len(batch.vectors), device=batch.vectors.device) < share
    dropped[0] = False  # the no-answer slot
    vectors = batch.vectors.clone()
    vectors[dropped] = vectors[dropped].uniform_(-1.275, 1.275)
    return replace(batch, vectors=vectors)
