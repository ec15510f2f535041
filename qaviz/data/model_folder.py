"""A model's folder and its description, readable without torch."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from qaviz.exceptions import QavizError
from qaviz.files import check_format, read_json, reading, write_json
from qaviz.locations import TRAINED, models_folder

FORMAT = 1
CONFIG_FILE = "config.json"
WEIGHTS_FILE = "weights.safetensors"
HISTORY_FILE = "history.json"


@dataclass(frozen=True)
class ModelConfig:
    architecture: str
    hidden: int
    parameters: int
    vectors: str  # the fingerprint of the word-vector table
    threshold: float  # abstain when the no-answer probability is above this
    step: int
    recipe: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise ValueError(f"the threshold is {json.dumps(self.threshold)}, not from 0 to 1.")

    @classmethod
    def load(cls, folder: Path) -> "ModelConfig":
        path = folder / CONFIG_FILE
        stored = read_json(path)
        with reading(path, TypeError, AttributeError):
            check_format(stored, FORMAT, path)
            return cls(**{key: value for key, value in stored.items() if key != "format"})

    def save(self, folder: Path) -> None:
        write_json(folder / CONFIG_FILE, {"format": FORMAT, **asdict(self)})


def model_folders() -> dict[str, Path]:
    """The shipped models and then the user's, by name."""
    found: dict[str, Path] = {}
    for parent in (TRAINED, models_folder()):
        for config in sorted(parent.glob(f"*/{CONFIG_FILE}")):
            name = config.parent.name
            found[f"user/{name}" if name in found else name] = config.parent
    return found


def find_model(name: str | Path) -> Path:
    """The folder of a model given by name or by path."""
    folders = model_folders()
    if isinstance(name, str) and name in folders:
        return folders[name]
    if (Path(name).expanduser() / CONFIG_FILE).is_file():
        return Path(name).expanduser()
    raise QavizError(f"No model {str(name)!r}. Give a model's folder, or: {', '.join(folders)}.")
