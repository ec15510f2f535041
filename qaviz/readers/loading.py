"""From a model's folder or other source to a reader."""

import runpy
from collections.abc import Callable

from qaviz.data.model_folder import (
    HUB,
    PYTHON,
    EnsembleConfig,
    Source,
    is_transformer,
    load_config,
    python_parts,
)
from qaviz.data.vectors import find_vectors
from qaviz.exceptions import QavizError
from qaviz.models.architectures import build_model
from qaviz.models.devices import choose_device
from qaviz.models.weights import load_weights
from qaviz.readers.checkpoints import load_checkpoint
from qaviz.readers.ensemble import Ensemble
from qaviz.readers.model_reader import ModelReader
from qaviz.readers.reader import Reader


def load_reader(source: Source, device: str, locate: Callable[[str], Source]) -> Reader:
    """`locate` finds the members that an ensemble names."""
    if isinstance(source, str) and source.startswith(PYTHON):
        return _load_python(source)
    if isinstance(source, str) or is_transformer(source):
        return load_checkpoint(str(source).removeprefix(HUB), choose_device(device))
    config = load_config(source)
    if isinstance(config, EnsembleConfig):
        members = [load_model(locate(member), device) for member in config.members]
        return Ensemble(members, list(config.members.values()), config.threshold)
    return load_model(source, device)


def load_model(folder: Source, device: str) -> ModelReader:
    if isinstance(folder, str) or is_transformer(folder):
        raise QavizError(f"{folder} is not a model that qaviz trained, and cannot be mixed.")
    config = load_config(folder)
    if isinstance(config, EnsembleConfig):
        raise QavizError(f"{folder} is an ensemble. Mix its members instead.")
    vectors = find_vectors(config.vectors, folder)
    model = build_model(config.architecture, vectors.size, config.hidden, decoder=config.decoder)
    load_weights(model, folder)
    model.to(choose_device(device)).eval().requires_grad_(False)
    reader = ModelReader(model, vectors, config.threshold)
    reader.answers_pasted_text = config.answers_pasted_text
    return reader


def _load_python(source: str) -> Reader:
    file, factory = python_parts(source)
    try:
        reader = runpy.run_path(str(file))[factory]()
    except Exception as error:  # It is the user's code, and must not take other models down.
        raise QavizError(f"Cannot make {factory}() from {file}: {error!r}") from error
    if not isinstance(reader, Reader):
        raise QavizError(f"{factory}() in {file} does not give a reader.")
    return reader
