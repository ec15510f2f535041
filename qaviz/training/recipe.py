"""A recipe: every setting of a training run, read from a small TOML file."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from qaviz.exceptions import QavizError
from qaviz.files import read_text, reading
from qaviz.models.architectures import check_architecture

RECIPES = Path(__file__).parent / "recipes"
OPTIMISERS = ("muon", "adamw", "adadelta")
# Other whole numbers run from 1, and other fractions from 0 to 1.
RANGES = {"seed": (0, 2**31), "hidden": (1, 2048), "clip": (1e-3, 1000), "dropout": (0, 0.9)}


@dataclass(frozen=True)
class Recipe:
    architecture: str
    hidden: int
    epochs: int
    decoder: str = ""  # the architecture's own
    passage_limit: int = 400  # longer passages are cropped to this many tokens
    crops: list[int] = field(default_factory=list)  # tighter limits for the first epochs
    batch_size: int = 128
    optimiser: str = "muon"
    learning_rate: float = 3e-3
    weight_decay: float = 0.05
    warmup: float = 0.02  # share of the steps
    cooldown: float = 0.6  # share of the steps over which the rate falls to zero
    decay: float = 1.0  # the rate is multiplied by this every `decay_epochs`
    decay_epochs: int = 1
    dropout: float = 0.1
    word_dropout: float = 0.02  # share of a batch's words whose vector is replaced by noise
    average: float = 0.995  # decay of the weight average that is scored and saved
    clip: float = 5.0
    seed: int = 0

    def __post_init__(self) -> None:
        for setting in fields(self):
            _check(setting.name, getattr(self, setting.name), setting.type)
        check_architecture(self.architecture, self.decoder)
        if self.optimiser not in OPTIMISERS:
            raise QavizError(f"The optimiser must be one of: {', '.join(OPTIMISERS)}.")

    def window(self, epoch: int) -> int:
        """How many passage tokens this epoch trains on."""
        return min([self.passage_limit, *self.crops[epoch : epoch + 1]])


def load_recipe(name: str, changes: dict[str, Any] | None = None) -> Recipe:
    """A shipped recipe by name, or a file, with some settings changed."""
    shipped = {path.stem: path for path in sorted(RECIPES.glob("*.toml"))}
    path = shipped.get(name, Path(name))
    if not path.is_file():
        raise QavizError(f"No recipe {name!r}. Give a TOML file, or: {', '.join(shipped)}.")
    with reading(path):
        settings = tomllib.loads(read_text(path)) | (changes or {})
    known = [setting.name for setting in fields(Recipe)]
    if unknown := settings.keys() - known:
        raise QavizError(f"Unknown setting {min(unknown)!r}. Settings: {', '.join(known)}.")
    if missing := {"architecture", "hidden", "epochs"} - settings.keys():
        raise QavizError(f"{path} does not set {min(missing)!r}.")
    return Recipe(**settings)


def parse_settings(lines: Sequence[str]) -> dict[str, Any]:
    """Settings from the command line, each a line of TOML."""
    settings: dict[str, Any] = {}
    for line in lines:
        try:
            settings |= tomllib.loads(line)
        except tomllib.TOMLDecodeError:
            example = """dropout=0.2, 'crops=[48, 96]' or 'decoder="lstm"'"""
            raise QavizError(f"Cannot read {line!r}. Write it like {example}.") from None
    return settings


def _check(name: str, value: Any, kind: object) -> None:
    low, high = RANGES.get(name, (0, 1) if kind is float else (1, 1_000_000))
    if kind is str:
        is_valid, expected = isinstance(value, str), "text"
    elif kind in (int, float):
        is_valid = type(value) in (int, kind) and low <= value <= high
        expected = f"a {'whole ' * (kind is int)}number from {low:,} to {high:,}"
    else:
        is_valid = isinstance(value, list) and all(type(v) is int and v > 0 for v in value)
        expected = "a list of whole numbers above 0"
    if not is_valid:
        raise QavizError(f"The setting {name} must be {expected}, not {value!r}.")
