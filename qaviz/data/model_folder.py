"""A model's folder and its description, readable without torch."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from qaviz.exceptions import QavizError
from qaviz.files import read_record, write_record
from qaviz.locations import TRAINED, models_folder

FORMAT = 1
CONFIG_FILE = "config.json"
WEIGHTS_FILE = "weights.safetensors"
RUNS_FOLDER = "runs"


@dataclass(frozen=True)
class ReaderConfig:
    parameters: int
    threshold: float  # abstain when the no-answer probability is above this

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise ValueError(f"the threshold is {self.threshold}, and must be from 0 to 1.")

    def save(self, folder: Path) -> None:
        for stale in (folder / RUNS_FOLDER).rglob("*.parquet"):  # They describe the old model.
            stale.unlink()
        write_record(folder / CONFIG_FILE, FORMAT, asdict(self))


@dataclass(frozen=True)
class ModelConfig(ReaderConfig):
    architecture: str
    hidden: int
    decoder: str
    vectors: str  # the fingerprint of the word-vector table
    step: int
    recipe: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class EnsembleConfig(ReaderConfig):
    members: dict[str, float]  # each model's name or folder, and its share


def load_config(folder: Path) -> ModelConfig | EnsembleConfig:
    def build(**fields: Any) -> ModelConfig | EnsembleConfig:
        return EnsembleConfig(**fields) if "members" in fields else ModelConfig(**fields)

    return read_record(folder / CONFIG_FILE, FORMAT, build)


def refuse_to_replace(folder: Path) -> None:
    if (folder / CONFIG_FILE).exists():
        raise QavizError(f"{folder} already holds a model. Choose another folder with -o.")


def model_folders(holding: str = CONFIG_FILE) -> dict[str, Path]:
    """The shipped folders and then the user's that hold this file, by name."""
    found: dict[str, Path] = {}
    for parent in (TRAINED, models_folder()):
        for file in sorted(parent.glob(f"*/{holding}")):
            name = file.parent.name
            is_shadowed = parent != TRAINED and (TRAINED / name).exists()
            found[f"user/{name}" if is_shadowed else name] = file.parent
    return found
