"""Keeping a server's memory flat. This changes the whole process, so only a page asks for it."""

import ctypes
import os
import platform
from functools import cache

import pyarrow as pa

_M_ARENA_MAX = -8


@cache
def tune_allocators() -> None:
    # PyTorch keeps a compiled layer for each length of passage.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
    # Arrow's allocator and glibc's keep freed memory for each thread, and a rerun is a new thread.
    pa.set_memory_pool(pa.system_memory_pool())
    if glibc := _glibc():
        glibc.mallopt(_M_ARENA_MAX, 2)


def give_back() -> None:
    if glibc := _glibc():
        glibc.malloc_trim(0)


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
