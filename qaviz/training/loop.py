"""The training loop, with checkpoints that resume exactly."""

import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

from qaviz.data.arrays import Array, open_arrays, pack, save_arrays, unpack
from qaviz.data.history import History
from qaviz.data.model_folder import ModelConfig, refuse_to_replace
from qaviz.data.vectors import keep_vectors
from qaviz.exceptions import QavizError
from qaviz.models.batch import Batcher
from qaviz.models.inference import pointers_for
from qaviz.models.weights import save_weights
from qaviz.training.distributed import World
from qaviz.training.prepared import Prepared
from qaviz.training.recipe import Recipe
from qaviz.training.schedule import batch_plans, steps_per_epoch
from qaviz.training.trainer import Trainer
from qaviz.training.validation import validate

FORMAT = 1
CHECKPOINT_FILE = "checkpoint.safetensors"
CHECKPOINT_SECONDS = 20

OnStep = Callable[[History], None]


def train(
    recipe: Recipe,
    data: Prepared,
    folder: Path,
    world: World,
    on_step: OnStep = lambda history: None,
) -> History:
    """Train into `folder`, from its checkpoint if it has one. The best epoch is kept."""
    trainer = Trainer(recipe, data, world)
    per_epoch = steps_per_epoch(data.train, recipe)
    identity = {**asdict(recipe), "prepared data": data.fingerprint}
    history = History(steps=per_epoch * recipe.epochs)
    if state := world.broadcast(_read_checkpoint(identity, folder) if world.is_main else None):
        trainer.restore(state)
        history = History(**unpack(state["history"]))
    if world.is_main:
        _save_checkpoint(trainer, identity, history, folder)
        keep_vectors(data.vectors, folder)
    started, saved_at = time.monotonic() - history.seconds, history.seconds
    for loss in trainer.run(batch_plans(data.train, recipe, history.step)):
        history.losses.append(round(loss, 4))
        history.step += 1
        history.seconds = round(time.monotonic() - started, 1)
        if not world.is_main:
            continue
        if ends_epoch := history.step % per_epoch == 0:
            _finish_epoch(trainer, data, history, folder)
        if ends_epoch or history.seconds - saved_at >= CHECKPOINT_SECONDS:
            _save_checkpoint(trainer, identity, history, folder)
            saved_at = history.seconds
        on_step(history)
    return history


def _finish_epoch(trainer: Trainer, data: Prepared, history: History, folder: Path) -> None:
    batcher = Batcher(data.dev.corpus, data.vectors, next(trainer.model.parameters()).device)
    with trainer.computing():
        scores = validate(pointers_for(trainer.average, batcher), data.dev)
    epoch = {
        "epoch": len(history.epochs) + 1,
        "step": history.step,
        "seconds": history.seconds,
        "train_nll": round(fmean(history.losses), 4),
        **{f"dev_{name}": round(value, 4) for name, value in asdict(scores).items()},
    }
    history.epochs.append(epoch)
    history.losses = []
    if history.best is epoch:
        save_weights(trainer.average, folder)
        ModelConfig(
            parameters=sum(parameter.numel() for parameter in trainer.model.parameters()),
            threshold=scores.threshold,
            architecture=trainer.recipe.architecture,
            hidden=trainer.recipe.hidden,
            decoder=trainer.recipe.decoder,
            vectors=data.vectors.fingerprint,
            step=history.step,
            recipe=asdict(trainer.recipe),
        ).save(folder)


def _save_checkpoint(
    trainer: Trainer, identity: dict[str, Any], history: History, folder: Path
) -> None:
    notes = {"identity": pack(identity), "history": pack(asdict(history))}
    save_arrays(folder / CHECKPOINT_FILE, trainer.state() | notes, FORMAT)
    history.save(folder)


def _read_checkpoint(identity: dict[str, Any], folder: Path) -> dict[str, Array] | None:
    if not (folder / CHECKPOINT_FILE).exists():
        refuse_to_replace(folder)
        return None
    with open_arrays(folder / CHECKPOINT_FILE, FORMAT) as state:
        stored = unpack(state["identity"])
        if changed := [name for name, value in identity.items() if stored.get(name) != value]:
            raise QavizError(
                f"{folder} holds a run that differs in {', '.join(changed)}. "
                "Choose another folder with -o, or go back to that run's settings."
            )
        return state
