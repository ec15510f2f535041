"""Architectures by name. Each maps a `Batch` to start and end probabilities."""

from collections.abc import Callable

from torch import nn

from qaviz.exceptions import QavizError
from qaviz.models.bidaf import BiDAF
from qaviz.models.rnet import RNet

ARCHITECTURES: dict[str, Callable[[int, int, float], nn.Module]] = {"bidaf": BiDAF, "rnet": RNet}


def build_model(architecture: str, vector_size: int, hidden: int, dropout: float = 0) -> nn.Module:
    if architecture not in ARCHITECTURES:
        known = ", ".join(ARCHITECTURES)
        raise QavizError(f"Unknown architecture {architecture!r}. Choose from: {known}.")
    return ARCHITECTURES[architecture](vector_size, hidden, dropout)
