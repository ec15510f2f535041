"""Whether a server's memory stayed small and flat."""

from collections.abc import Sequence

import numpy as np

MAX_MEGABYTES = 1500
MAX_GROWTH = 0.05  # from the middle third to the last; caches fill during the first


def thirds(megabytes: Sequence[float]) -> list[float]:
    return [float(np.median(part)) for part in np.array_split(megabytes, 3)]


def memory_problems(megabytes: Sequence[float]) -> list[str]:
    problems = []
    _, middle, last = thirds(megabytes)
    if last > middle * (1 + MAX_GROWTH):
        problems.append(f"The server's memory grew from {middle:,.0f} to {last:,.0f} MB.")
    if max(megabytes) > MAX_MEGABYTES:
        problems.append(f"The server took {max(megabytes):,.0f} MB, over {MAX_MEGABYTES:,}.")
    return problems
