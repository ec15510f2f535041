"""Training every combination of a grid of settings."""

from collections.abc import Callable
from dataclasses import asdict
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from qaviz.data.history import SWEEP_FILE, Sweep, trial_folder
from qaviz.exceptions import QavizError
from qaviz.training.distributed import World
from qaviz.training.loop import OnStep, train
from qaviz.training.prepared import Prepared
from qaviz.training.recipe import Recipe, load_recipe
from qaviz.training.trainer import DivergedError

MAX_TRIALS = 1000


def plan_sweep(recipe: str, changes: dict[str, Any], grid: dict[str, Any]) -> Sweep:
    """Every trial's settings are checked here, before any of them trains."""
    for name, values in grid.items():
        if not isinstance(values, list) or not values:
            raise QavizError(f"The grid needs a list of values for {name}, as in {name}=[1, 2].")
    if (count := prod(map(len, grid.values()))) > MAX_TRIALS:
        raise QavizError(f"The grid has {count:,} trials, and the limit is {MAX_TRIALS:,}.")
    trials = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    recipes = [load_recipe(recipe, changes | settings) for settings in trials]
    return Sweep(asdict(recipes[0]), trials)


def run_sweep(
    sweep: Sweep, data: Prepared, folder: Path, world: World, on_trial: Callable[[Path], OnStep]
) -> Sweep:
    """Finished trials are kept, an unfinished one resumes, and one that diverges is noted."""
    if world.is_main:
        if (folder / SWEEP_FILE).exists():
            planned, sweep = sweep, Sweep.load(folder)
            if (planned.recipe, planned.trials) != (sweep.recipe, sweep.trials):
                raise QavizError(f"{folder} holds another sweep. Choose another folder with -o.")
        sweep.save(folder)
    sweep = world.broadcast(sweep)
    for number, settings in enumerate(sweep.trials, 1):
        if number in sweep.diverged:
            continue
        trial = trial_folder(folder, number)
        try:
            train(Recipe(**sweep.recipe | settings), data, trial, world, on_trial(trial))
        except DivergedError:
            sweep.diverged.append(number)
            if world.is_main:
                sweep.save(folder)
    return sweep
