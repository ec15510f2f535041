"""Where a model runs: the device, and on a CPU the threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

import torch

from qaviz.exceptions import QavizError

Item = TypeVar("Item")
Result = TypeVar("Result")


def choose_device(name: str) -> torch.device:
    checks: dict[str, Callable[[], bool]] = {
        "cuda": torch.cuda.is_available,
        "mps": torch.backends.mps.is_available,
        "cpu": lambda: True,
    }
    if name == "auto":
        name = next(each for each, is_available in checks.items() if is_available())
    if name not in checks:
        raise QavizError(f"Unknown device {name!r}. Choose auto, cpu, cuda or mps.")
    if not checks[name]():
        raise QavizError(f"PyTorch finds no {name.upper()} device. Use --device cpu.")
    return torch.device(name)


def has_fast_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def map_on_threads(
    work: Callable[[Item], Result], batches: Iterable[Item], workers: int
) -> Iterator[Result]:
    """`map`, with each batch on a thread of its own.

    Threads that share one operation spin until the last is done, so a single core that is busy
    elsewhere stalls them all at every operation. Whole batches need not wait for each other.
    """
    if workers == 1:
        yield from map(work, batches)
        return

    def alone(batch: Item) -> Result:
        with one_thread():
            return work(batch)

    with ThreadPoolExecutor(workers) as pool:
        started: deque[Future[Result]] = deque()
        for batch in batches:
            started.append(pool.submit(alone, batch))
            if len(started) > workers:
                yield started.popleft().result()
        yield from (future.result() for future in started)


def one_thread() -> AbstractContextManager[object]:
    """For the calling thread alone. `torch.set_num_threads` would reach other tabs' threads."""
    torch.get_num_threads()  # A thread's first call into torch would undo the limit.
    limit: AbstractContextManager[object] = _openmp().limit(limits=1)
    return limit


@cache
def _openmp() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="openmp")
