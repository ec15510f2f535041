"""Kernels for the layers that cost most, and the switch that chooses those in Triton.

Each plain layer defines what its kernel must compute. All but `unbatched` need Triton.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.util import find_spec

import torch

_forced: ContextVar[bool | None] = ContextVar("kernels_forced", default=None)


def run_on(device: torch.device) -> bool:
    forced = _forced.get()
    return _is_supported(device) if forced is None else forced


@contextmanager
def forced(choice: bool) -> Iterator[None]:
    """Use the kernels, or the plain layers, whatever the device."""
    token = _forced.set(choice)
    try:
        yield
    finally:
        _forced.reset(token)


@cache
def _is_supported(device: torch.device) -> bool:
    return (
        device.type == "cuda"
        and not os.environ.get("QAVIZ_PLAIN")
        and torch.cuda.get_device_capability(device) >= (8, 0)
        and find_spec("triton") is not None
    )
