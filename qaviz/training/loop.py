"""The training loop, with checkpoints that resume exactly."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from qaviz.data.arrays import open_arrays, pack, save_arrays, unpack
from qaviz.data.model_folder import CONFIG_FILE, FORMAT, HISTORY_FILE, ModelConfig
from qaviz.data.vectors import keep_vectors
from qaviz.exceptions import QavizError
from qaviz.files import write_json
from qaviz.models.batch import Batcher
from qaviz.models.weights import save_weights
from qaviz.training.learner import Learner
from qaviz.training.prepared import Prepared
from qaviz.training.recipe import Recipe
from qaviz.training.schedule import learning_rate, lessons, steps_per_epoch
from qaviz.training.validation import validate

CHECKPOINT_FILE = "checkpoint.safetensors"
CHECKPOINT_STEPS = 100


@dataclass
class Progress:
    """How far a run has come. `history` has one entry an epoch."""

    steps: int
    step: int = 0
    seconds: float = 0
    losses: list[float] = field(default_factory=list)  # of this epoch's steps
    history: list[dict[str, float]] = field(default_factory=list)


def train(
    recipe: Recipe,
    data: Prepared,
    folder: Path,
    device: torch.device,
    on_step: Callable[[Progress], None] = lambda progress: None,
) -> Progress:
    """Train into `folder`, from its checkpoint if it has one. The best epoch is kept."""
    learner = Learner(recipe, data.vectors.size, device)
    per_epoch = steps_per_epoch(data.train, recipe)
    identity = {**asdict(recipe), "prepared data": data.fingerprint}
    progress = _resume(learner, identity, folder) or Progress(per_epoch * len(recipe.windows))
    _save_checkpoint(learner, identity, progress, folder)
    keep_vectors(data.vectors, folder)
    batcher = Batcher(data.train.corpus, data.vectors)
    started = time.monotonic() - progress.seconds
    for lesson in lessons(data.train, recipe, progress.step):
        batch = batcher.batch(lesson.questions, lesson.windows)
        rate = learning_rate(recipe, progress.step, progress.steps)
        loss = learner.learn(batch, torch.from_numpy(lesson.targets), progress.step, rate)
        progress.step += 1
        progress.losses.append(loss)
        progress.seconds = time.monotonic() - started
        if progress.step % per_epoch == 0:
            _finish_epoch(learner, data, progress, folder)
        if progress.step % per_epoch == 0 or progress.step % CHECKPOINT_STEPS == 0:
            _save_checkpoint(learner, identity, progress, folder)
        on_step(progress)
    return progress


def _finish_epoch(learner: Learner, data: Prepared, progress: Progress, folder: Path) -> None:
    with learner.autocast():
        scores = validate(learner.average, data.dev, Batcher(data.dev.corpus, data.vectors))
    if all(scores.f1 >= earlier["dev_f1"] for earlier in progress.history):
        save_weights(learner.average, folder)
        ModelConfig(
            architecture=learner.recipe.architecture,
            hidden=learner.recipe.hidden,
            parameters=sum(parameter.numel() for parameter in learner.model.parameters()),
            vectors=data.vectors.fingerprint,
            threshold=scores.threshold,
            step=progress.step,
            recipe=asdict(learner.recipe),
        ).save(folder)
    progress.history.append(
        {
            "epoch": len(progress.history) + 1,
            "step": progress.step,
            "seconds": round(progress.seconds, 1),
            "train_nll": round(fmean(progress.losses), 4),
            **{f"dev_{name}": round(value, 4) for name, value in asdict(scores).items()},
        }
    )
    progress.losses = []
    write_json(folder / HISTORY_FILE, {"format": FORMAT, "epochs": progress.history})


def _save_checkpoint(
    learner: Learner, identity: dict[str, Any], progress: Progress, folder: Path
) -> None:
    notes = {"identity": pack(identity), "progress": pack(asdict(progress))}
    save_arrays(folder / CHECKPOINT_FILE, learner.state() | notes, FORMAT)


def _resume(learner: Learner, identity: dict[str, Any], folder: Path) -> Progress | None:
    if not (folder / CHECKPOINT_FILE).exists():
        if (folder / CONFIG_FILE).exists():
            raise QavizError(f"{folder} already holds a model. Train into another folder.")
        return None
    with open_arrays(folder / CHECKPOINT_FILE, FORMAT) as state:
        stored = unpack(state["identity"])
        if changed := [name for name, value in identity.items() if stored.get(name) != value]:
            raise QavizError(
                f"{folder} holds a run that differs in {', '.join(changed)}. "
                "Train into another folder, or go back to that run's settings."
            )
        learner.restore(state)
        return Progress(**unpack(state["progress"]))
