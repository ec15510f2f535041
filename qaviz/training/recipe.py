"""A recipe: every setting of a training run, read from a small TOML file."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from qaviz.exceptions import QavizError
from qaviz.files import read_text, reading

RECIPES = Path(__file__).parent / "recipes"


@dataclass(frozen=True)
class Recipe:
    architecture: str
    hidden: int
    windows: list[int]  # one entry an epoch: passages are cropped to this many tokens
    batch_size: int = 128
    learning_rate: float = 3e-3
    weight_decay: float = 0.05
    warmup: float = 0.02  # share of the steps
    cooldown: float = 0.6  # share of the steps over which the rate falls to zero
    dropout: float = 0.1
    word_dropout: float = 0.02  # share of a batch's words whose vector is replaced by noise
    average: float = 0.995  # decay of the weight average that is scored and saved
    clip: float = 5.0
    seed: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.windows, list) or not self.windows:
            raise ValueError("windows must be a list with one entry an epoch.")
        counts = [("hidden", self.hidden), ("batch_size", self.batch_size)]
        for name, count in counts + [("windows", window) for window in self.windows]:
            if type(count) is not int or count < 1:
                raise ValueError(f"{name} takes whole numbers above 0, not {count!r}.")
        if type(self.seed) is not int or not 0 <= self.seed < 2**31:
            raise ValueError(f"seed must be a whole number from 0, not {self.seed!r}.")
        for name in (field.name for field in fields(self) if field.type is float):
            value, most = getattr(self, name), 1000 if name == "clip" else 1
            if type(value) not in (int, float) or not 0 <= value <= most:
                raise ValueError(f"{name} must be a number from 0 to {most}, not {value!r}.")


def load_recipe(name: str, overrides: Sequence[str] = ()) -> Recipe:
    """A shipped recipe by name, or a file. Each override is a line of TOML."""
    shipped = {path.stem: path for path in sorted(RECIPES.glob("*.toml"))}
    path = shipped.get(name, Path(name))
    if not path.is_file():
        raise QavizError(f"No recipe {name!r}. Give a TOML file, or: {', '.join(shipped)}.")
    with reading(path):
        settings: dict[str, Any] = tomllib.loads(read_text(path))
    for override in overrides:
        try:
            settings |= tomllib.loads(override)
        except tomllib.TOMLDecodeError:
            raise QavizError(f"Cannot read {override!r}: write it like dropout=0.2.") from None
    known = [field.name for field in fields(Recipe)]
    if unknown := settings.keys() - known:
        raise QavizError(f"Unknown setting {min(unknown)!r}. Settings: {', '.join(known)}.")
    if missing := {"architecture", "hidden", "windows"} - settings.keys():
        raise QavizError(f"{path} does not set {min(missing)!r}.")
    try:
        return Recipe(**settings)
    except ValueError as error:
        raise QavizError(f"In the recipe, {error}") from None
