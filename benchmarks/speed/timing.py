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
    words, started = [sys.executable, "-m", "qaviz", *line.split()], time.perf_counter()
    quiet = subprocess.DEVNULL
    with subprocess.Popen(words, cwd=folder, env=variables, stdout=quiet, stderr=quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"`qaviz {line}` failed.")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def of_length(examples: Sequence[Example], words: int, count: int = 5) -> list[Example]:
    by_passage = {example.passage: example for example in examples}.values()
    return sorted(by_passage, key=lambda e: abs(len(e.passage.split()) - words))[:count]


def long_passage(examples: Sequence[Example], words: int) -> str:
    return " ".join(" ".join(dict.fromkeys(e.passage for e in examples)).split()[:words])
