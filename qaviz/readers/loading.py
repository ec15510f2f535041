"""From a model's name or folder to a reader."""

from pathlib import Path

from qaviz.data.model_folder import EnsembleConfig, find_model, load_config
from qaviz.data.vectors import find_vectors
from qaviz.exceptions import QavizError
from qaviz.models.architectures import build_model
from qaviz.models.devices import choose_device
from qaviz.models.weights import load_weights
from qaviz.readers.ensemble import Ensemble
from qaviz.readers.pointer_reader import ModelReader, PointerReader


def load_reader(name: str | Path, device: str) -> PointerReader:
    config = load_config(find_model(name))
    if isinstance(config, EnsembleConfig):
        members = [load_model(member, device) for member in config.members]
        return Ensemble(members, list(config.members.values()), config.threshold)
    return load_model(name, device)


def load_model(name: str | Path, device: str) -> ModelReader:
    folder = find_model(name)
    config = load_config(folder)
    if isinstance(config, EnsembleConfig):
        raise QavizError(f"{name} is an ensemble. Mix its members instead.")
    vectors = find_vectors(config.vectors, folder)
    model = build_model(config.architecture, vectors.size, config.hidden, decoder=config.decoder)
    load_weights(model, folder)
    return ModelReader(model.to(choose_device(device)).eval(), vectors, config.threshold)
