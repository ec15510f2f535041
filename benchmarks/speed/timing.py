"""What the parts of the benchmark share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import TypeVar

from qaviz.data.examples import Example

T = TypeVar("T")
# Through a small process, because a child's peak memory starts at its parent's size.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], capture_output=True, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def timed(action: Callable[[T], object], inputs: Iterable[T]) -> float:
    """The median, in seconds."""
    seconds = []
    for each in inputs:
        started = time.perf_counter()
        action(each)
        seconds.append(time.perf_counter() - started)
    return median(seconds)


def report(what: str, seconds: float, ratio: str = "") -> None:
    print(f"| {what} | {seconds:.3g} | {ratio} |", flush=True)


def command(line: str, folder: Path) -> tuple[float, float]:
    """The seconds and peak megabytes of a `qaviz` command, with its data and home in `folder`."""
    variables = os.environ | {"QAVIZ_DATA": str(folder), "QAVIZ_HOME": str(folder / "home")}
    words = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "qaviz", *line.split()]
    seconds, kilobytes = subprocess.check_output(words, cwd=folder, env=variables).split()
    return float(seconds), int(kilobytes) / 1024


def of_length(examples: Sequence[Example], words: int, count: int = 5) -> list[Example]:
    by_passage = {example.passage: example for example in examples}.values()
    return sorted(by_passage, key=lambda e: abs(len(e.passage.split()) - words))[:count]


def long_passage(examples: Sequence[Example], words: int) -> str:
    return " ".join(" ".join(dict.fromkeys(e.passage for e in examples)).split()[:words])
