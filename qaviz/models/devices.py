"""Where a model runs."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import torch

from qaviz.exceptions import QavizError


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name not in ("cpu", "cuda"):
        raise QavizError(f"Unknown device {name!r}. Choose auto, cpu or cuda.")
    if name == "cuda" and not torch.cuda.is_available():
        raise QavizError("PyTorch finds no CUDA device. Use --device cpu.")
    return torch.device(name)


def has_fast_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def one_thread() -> AbstractContextManager[object]:
    """For the calling thread alone. `torch.set_num_threads` would reach other tabs' threads."""
    limit: AbstractContextManager[object] = _openmp().limit(limits=1)
    return limit


@cache
def _openmp() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="openmp")
