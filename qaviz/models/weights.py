"""A model's weights on disk, at half precision."""

from pathlib import Path

import torch
from torch import nn

from qaviz.data.arrays import open_arrays, save_arrays
from qaviz.data.model_folder import FORMAT, WEIGHTS_FILE
from qaviz.exceptions import QavizError


def save_weights(model: nn.Module, folder: Path) -> None:
    arrays = {name: value.half().cpu().numpy() for name, value in model.state_dict().items()}
    save_arrays(folder / WEIGHTS_FILE, arrays, FORMAT)


def load_weights(model: nn.Module, folder: Path) -> None:
    path = folder / WEIGHTS_FILE
    with open_arrays(path, FORMAT) as arrays:
        try:
            model.load_state_dict({name: torch.tensor(value) for name, value in arrays.items()})
        except RuntimeError:
            raise QavizError(f"{path} does not fit the model that its config describes.") from None
