"""A model's folder and its description, readable without torch."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from qaviz.exceptions import QavizError
from qaviz.files import read_json, read_record, write_record

FORMAT = 1  # of the weights
CONFIG_FORMAT = 2
CONFIG_FILE = "config.json"
WEIGHTS_FILE = "weights.safetensors"
HUB = "hf:"
PYTHON = "py:"

Source = str | Path  # a folder, or a text that starts with one of those two


@dataclass(frozen=True)
class ReaderConfig:
    parameters: int
    threshold: float  # abstain when the no-answer probability is above this

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise ValueError(f"the threshold is {self.threshold}, and must be from 0 to 1.")

    def save(self, folder: Path) -> None:
        write_record(folder / CONFIG_FILE, CONFIG_FORMAT, asdict(self))


@dataclass(frozen=True)
class ModelConfig(ReaderConfig):
    architecture: str
    hidden: int
    decoder: str
    vectors: str  # the fingerprint of the word-vector table
    step: int
    recipe: dict[str, Any] = field(default_factory=dict)
    answers_pasted_text: bool = False  # It then abstains only on data sets.


@dataclass(frozen=True)
class EnsembleConfig(ReaderConfig):
    members: dict[str, float]  # each model's name or folder, and its share


def load_config(folder: Path) -> ModelConfig | EnsembleConfig:
    def build(**fields: Any) -> ModelConfig | EnsembleConfig:
        return EnsembleConfig(**fields) if "members" in fields else ModelConfig(**fields)

    return read_record(folder / CONFIG_FILE, CONFIG_FORMAT, build)


def refuse_to_replace(folder: Path) -> None:
    if (folder / CONFIG_FILE).exists():
        raise QavizError(f"{folder} already holds a model. Choose another folder with -o.")


def is_transformer(folder: Path) -> bool:
    config = read_json(folder / CONFIG_FILE)
    return isinstance(config, dict) and "model_type" in config


def python_parts(source: str) -> tuple[Path, str]:
    """The file and the class of py:FILE.py:CLASS."""
    file, _, factory = source.removeprefix(PYTHON).rpartition(":")
    return Path(file).expanduser(), factory
