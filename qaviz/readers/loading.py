"""From a model's name, folder or source to a reader."""

import runpy
from pathlib import Path

from qaviz.data.model_folder import EnsembleConfig, load_config
from qaviz.data.models import HUB, PYTHON, is_transformer, source_of
from qaviz.data.vectors import find_vectors
from qaviz.exceptions import QavizError
from qaviz.models.architectures import build_model
from qaviz.models.devices import choose_device
from qaviz.models.weights import load_weights
from qaviz.readers.checkpoints import load_checkpoint
from qaviz.readers.ensemble import Ensemble
from qaviz.readers.model_reader import ModelReader
from qaviz.readers.reader import Reader


def load_reader(name: str | Path, device: str) -> Reader:
    source = source_of(name)
    if isinstance(source, str) and source.startswith(PYTHON):
        return _load_python(source)
    if isinstance(source, str) or is_transformer(source):
        return load_checkpoint(str(source).removeprefix(HUB), choose_device(device))
    config = load_config(source)
    if isinstance(config, EnsembleConfig):
        members = [load_model(member, device) for member in config.members]
        return Ensemble(members, list(config.members.values()), config.threshold)
    return load_model(source, device)


def load_model(name: str | Path, device: str) -> ModelReader:
    folder = source_of(name)
    if isinstance(folder, str) or is_transformer(folder):
        raise QavizError(f"{name} is not a model that qaviz trained, and cannot be mixed.")
    config = load_config(folder)
    if isinstance(config, EnsembleConfig):
        raise QavizError(f"{name} is an ensemble. Mix its members instead.")
    vectors = find_vectors(config.vectors, folder)
    model = build_model(config.architecture, vectors.size, config.hidden, decoder=config.decoder)
    load_weights(model, folder)
    model.to(choose_device(device)).eval().requires_grad_(False)
    return ModelReader(model, vectors, config.threshold)


def _load_python(source: str) -> Reader:
    file, _, factory = source.removeprefix(PYTHON).rpartition(":")
    try:
        reader = runpy.run_path(file)[factory]()
    except Exception as error:  # It is the user's code, and must not take other models down.
        raise QavizError(f"Cannot make {factory}() from {file}: {error!r}") from error
    if not isinstance(reader, Reader):
        raise QavizError(f"{factory}() in {file} does not give a reader.")
    return reader
