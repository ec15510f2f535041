"""Every model that has a name, and the fingerprint of what decides its answers."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from qaviz.data.model_folder import (
    CONFIG_FILE,
    HUB,
    PYTHON,
    WEIGHTS_FILE,
    EnsembleConfig,
    ModelConfig,
    Source,
    is_transformer,
    load_config,
    python_parts,
)
from qaviz.exceptions import QavizError
from qaviz.files import file_digest, is_file
from qaviz.locations import TRAINED, home_folder, models_folder
from qaviz.store import index

DEFAULT_MODEL = "hybrid"
UPLOADS = "uploaded-models"
# A folder from a training script has logs and predictions beside these.
_CHECKPOINT_FILES = (CONFIG_FILE, "model*.safetensors", "tokenizer*.json")
_OLDER_TOKENISER_FILES = ("vocab.*", "merges.txt", "*.model", "*_tokens*.json")


@dataclass(frozen=True)
class Model:
    name: str
    source: Source
    threshold: float | None = None  # the user's, in place of the model's own

    @property
    def config(self) -> ModelConfig | EnsembleConfig | None:
        """None for a model that qaviz did not train."""
        source = self.source
        return None if isinstance(source, str) or is_transformer(source) else load_config(source)

    def fingerprint(self) -> str:
        """Of its files as they are now. "" if it is on the Hub, and has not been fetched."""
        deciding = _deciding(self.source)
        text = json.dumps([deciding, self.threshold])
        return hashlib.sha256(text.encode()).hexdigest()[:32] if deciding else ""


def model_folders(holding: str = CONFIG_FILE) -> dict[str, Path]:
    """The shipped folders and then the user's that hold this file, by name."""
    found: dict[str, Path] = {}
    for parent in (TRAINED, models_folder()):
        for file in sorted(parent.glob(f"*/{holding}")):
            name = file.parent.name
            is_shadowed = parent != TRAINED and (TRAINED / name).exists()
            found[f"user/{name}" if is_shadowed else name] = file.parent
    return found


def added_models() -> dict[str, Model]:
    """Kept apart from model folders, so that a folder from someone else can never name code."""

    def source(text: str) -> Source:
        return text if text.startswith((HUB, PYTHON)) else (home_folder() / text).resolve()

    return {
        row["name"]: Model(row["name"], source(row["source"]), row["threshold"])
        for row in index.rows("SELECT * FROM models ORDER BY name")
    }


def listed_models() -> dict[str, Model]:
    """A folder that appears under an added model's name does not take its place."""
    added = added_models()
    by_source = {model.source: model for model in added.values()}
    found = {}
    for name, folder in model_folders().items():
        if folder.resolve() not in by_source:
            name = f"user/{name}" if name in added else name
            found[name] = Model(name, folder.resolve())
    return found | added


def find_model(name: str | Path) -> Model:
    """From a name, a folder, hf:NAME or py:FILE.py:CLASS."""
    listed = listed_models()
    if isinstance(name, str) and name in listed:
        return listed[name]
    if not (source := _source(str(name))):
        known = ", ".join(listed)
        raise QavizError(f"No model {str(name)!r}. Give a model's folder, hf:NAME, or: {known}.")
    if isinstance(source, Path):
        short = source.name
    else:
        short = source if source.startswith(HUB) else python_parts(source)[1]
    unlisted = Model(index.unused_name(short, listed), source)
    return next((model for model in listed.values() if model.source == source), unlisted)


def add_model(model: Model, threshold: float | None = None) -> Model:
    """List it, unless it is listed. A `threshold` overrules its own from now on."""
    with index.transaction() as database:
        listed = listed_models()
        known = next((each for each in listed.values() if each.source == model.source), None)
        if known and threshold is None:
            return known
        model = known or replace(model, name=index.unused_name(model.name, listed))
        if model.name in added_models():
            database.execute(
                "UPDATE models SET threshold = ? WHERE name = ?", (threshold, model.name)
            )
        else:
            index.insert("models", name=model.name, source=str(model.source), threshold=threshold)
    return replace(model, threshold=threshold)


def add_upload(files: Mapping[str, bytes], name: str, threshold: float | None = None) -> Model:
    """Keep a copy of a model's files, by their names."""
    digests = sorted((file, hashlib.sha256(content).hexdigest()) for file, content in files.items())
    folder = f"{UPLOADS}/{hashlib.sha256(json.dumps(digests).encode()).hexdigest()[:32]}"
    with index.storing({f"{folder}/{file}": content for file, content in files.items()}) as give_to:
        if not index.rows("SELECT 1 FROM models WHERE source = ?", folder):
            name = index.unused_name(name, listed_models())
            give_to(index.insert("models", name=name, source=folder))
        return add_model(Model(name, (home_folder() / folder).resolve()), threshold)


def delete_model(model: Model) -> None:
    """With the results under its name. Its files stay, unless they are our copy."""
    with index.transaction():
        index.delete("models", "name = ?", model.name)
        if all(each.source != model.source for each in listed_models().values()):
            index.delete("results", "name = '' AND source = ?", model.name)
    index.sweep()


def _source(text: str) -> Source | None:
    if text.startswith(PYTHON):
        file, factory = python_parts(text)
        if not is_file(file):
            raise QavizError(f"No model {text!r}. Write py:FILE.py:CLASS, with a file that exists.")
        return f"{PYTHON}{file.resolve()}:{factory}"
    with suppress(OSError, RuntimeError, ValueError):
        if ((folder := Path(text.removeprefix(HUB)).expanduser()) / CONFIG_FILE).is_file():
            return folder.resolve()
    return text if text.startswith(HUB) else None


def _deciding(source: Source) -> Any:
    if isinstance(source, str) and source.startswith(PYTHON):
        file, factory = python_parts(source)
        return file_digest(file), factory
    if isinstance(source, str):
        return (folder := _fetched(source.removeprefix(HUB))) and _checkpoint_digests(folder)
    if is_transformer(source):
        return _checkpoint_digests(source)
    config = load_config(source)
    if isinstance(config, ModelConfig):
        layout = config.architecture, config.hidden, config.decoder, config.vectors
        return file_digest(source / WEIGHTS_FILE), *layout, config.threshold
    members = {name: find_model(name) for name in config.members}
    if mixed := [
        name for name, each in members.items() if not isinstance(each.config, ModelConfig)
    ]:
        raise QavizError(f"{mixed[0]} is not a single model that qaviz trained.")
    shares = [(_deciding(members[name].source), share) for name, share in config.members.items()]
    return shares, config.threshold


def _checkpoint_digests(folder: Path) -> list[tuple[str, str]]:
    is_older = not (folder / "tokenizer.json").exists()
    patterns = _CHECKPOINT_FILES + _OLDER_TOKENISER_FILES * is_older
    files = sorted({file for pattern in patterns for file in folder.glob(pattern)})
    return [(file.name, file_digest(file)) for file in files]


def _fetched(name: str) -> Path | None:
    """The Hub client's copy of its present revision. This does not use the network."""
    with suppress(ImportError, ValueError):
        from huggingface_hub import try_to_load_from_cache

        if isinstance(config := try_to_load_from_cache(name, CONFIG_FILE), str):
            return Path(config).parent
    return None
