"""What the parts of the benchmark share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NamedTuple, TypeVar

import qaviz
from qaviz.data.examples import Example
from qaviz.data.formats import squad_document
from qaviz.store.models import DEFAULT_MODEL

T = TypeVar("T")
MODELS = ("bidaf", "hybrid", "rnet")
# Through a small process, because a child's peak memory starts at its parent's size.
_MEASURE = """
import resource, subprocess, sys, time
if cap := int(sys.argv[1]):
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
started = time.perf_counter()
status = subprocess.call(sys.argv[2:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, status)
"""


@dataclass(frozen=True)
class Setting:
    examples: list[Example]
    folder: Path  # for this part alone; it holds the dev file
    whole: bool  # the slowest measurements are wanted too


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def timed(action: Callable[[T], object], inputs: Iterable[T]) -> float:
    """The median, in seconds."""
    seconds = []
    for each in inputs:
        started = time.perf_counter()
        action(each)
        seconds.append(time.perf_counter() - started)
    return median(seconds)


def report(what: str, seconds: float, ratio: str = "") -> None:
    shown = f"{seconds:.3g}" if seconds < 100 else f"{seconds:,.0f}"
    print(f"| {what} | {shown} | {ratio} |", flush=True)


def attempt(words: Sequence[str], folder: Path, cap: int = 0) -> tuple[Cost, str | None]:
    """A `qaviz` command with its data and home in `folder`, and at most `cap` bytes of memory.

    Gives its cost and, if it failed, its standard error.
    """
    variables = os.environ | {"QAVIZ_DATA": str(folder), "QAVIZ_HOME": str(folder / "home")}
    line = [sys.executable, "-c", _MEASURE, str(cap), sys.executable, "-m", "qaviz", *words]
    ended = subprocess.run(
        line, cwd=folder, env=variables, capture_output=True, text=True, check=True
    )
    seconds, peak, status = map(float, ended.stdout.split())
    return Cost(seconds, megabytes(peak)), ended.stderr if status else None


def command(line: str, folder: Path) -> Cost:
    cost, error = attempt(line.split(), folder)
    if error is not None:
        sys.exit(f"`qaviz {line}` failed: {error}")
    return cost


def megabytes(peak: float) -> float:
    """From `ru_maxrss`, whose unit depends on the system."""
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def shipped_guesses(examples: Sequence[Example]) -> dict[str, str]:
    """The default model's answers, so that there are real errors to sort."""
    return qaviz.evaluate(DEFAULT_MODEL, squad_document(examples)["data"]).predictions


def of_length(examples: Sequence[Example], words: int, count: int = 5) -> list[Example]:
    by_passage = {example.passage: example for example in examples}.values()
    return sorted(by_passage, key=lambda e: abs(len(e.passage.split()) - words))[:count]


def long_passages(examples: Sequence[Example], words: int, count: int = 5) -> list[str]:
    """Each of exactly so many words, from its own part of the data."""
    text = " ".join(dict.fromkeys(example.passage for example in examples)).split()
    return [" ".join(text[n * len(text) // count :][:words]) for n in range(count)]
