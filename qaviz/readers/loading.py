"""From a model's name or folder to a reader."""

from pathlib import Path

from qaviz.data.model_folder import ModelConfig, find_model
from qaviz.data.vectors import find_vectors
from qaviz.models.architectures import build_model
from qaviz.models.devices import choose_device
from qaviz.models.weights import load_weights
from qaviz.readers.pointer_reader import ModelReader, PointerReader


def load_reader(name: str | Path, device: str) -> PointerReader:
    folder = find_model(name)
    config = ModelConfig.load(folder)
    vectors = find_vectors(config.vectors, folder)
    model = build_model(config.architecture, vectors.size, config.hidden)
    load_weights(model, folder)
    return ModelReader(model.to(choose_device(device)).eval(), vectors, config.threshold)
