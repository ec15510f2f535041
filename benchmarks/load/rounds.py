"""Rounds in which every tab submits a new passage at the same moment."""

import random
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import count, cycle, islice
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Error

import qaviz
from benchmarks.load.tab import Tab
from qaviz.data.examples import Example
from qaviz.readers.windows import window_at
from qaviz.store.models import DEFAULT_MODEL
from qaviz.ui.inspect.map_view import leading
from tests.browser.driving import APP, serving

PATIENCE = 120_000  # milliseconds
REOPEN_ROUNDS = 3
_reader = cache(qaviz.load)


@dataclass
class Outcome:
    checked: int = 0
    problems: list[str] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)  # the server's, after each tab's answer


def run_load(
    browser: Browser,
    folder: Path,
    examples: Sequence[Example],
    models: Sequence[Sequence[str]],
    seconds: float,
) -> Outcome:
    """A tab for each list of `models`. All also share the default, where a hook could leak."""
    outcome, log_file = Outcome(), folder / "server.log"
    command = [sys.executable, *APP, "--logger.level=warning"]
    with (
        log_file.open("w") as log,
        serving(command, folder, log=log) as (url, pid),
        browser.new_context(viewport={"width": 1440, "height": 900}) as context,
    ):
        context.set_default_timeout(PATIENCE)
        tabs = [Tab(context, url, list(dict.fromkeys([*own, DEFAULT_MODEL]))) for own in models]
        questions, server = _on_distinct_passages(examples), psutil.Process(pid)
        end = time.monotonic() + seconds
        try:
            for number in count(1):
                _ask(dict(zip(tabs, islice(questions, len(tabs)), strict=True)), server, outcome)
                if time.monotonic() > end:
                    break
                if number % REOPEN_ROUNDS == 0:  # Sessions end, and must leave nothing behind.
                    _browse(tabs[number // REOPEN_ROUNDS % len(tabs)], outcome)
        except Error as error:
            outcome.problems.append(f"A tab stopped responding: {error.message}")
    if "Traceback" in (logged := log_file.read_text()):
        outcome.problems.append(f"The server logged an error:\n{logged}")
    return outcome


def _on_distinct_passages(examples: Sequence[Example]) -> Iterator[Example]:
    chosen = list({example.passage: example for example in examples}.values())
    random.Random(0).shuffle(chosen)
    return cycle(chosen)


def _ask(asked: dict[Tab, Example], server: psutil.Process, outcome: Outcome) -> None:
    for tab, example in asked.items():
        tab.fill(example)
    for tab in asked:
        tab.submit()
    for tab, example in asked.items():
        tab.wait_for(example)
        outcome.megabytes.append(server.memory_info().rss / 1e6)
    for tab, example in asked.items():
        texts = example.passage, example.question
        answers = {model: _reader(model).answer(*texts) for model in tab.models}
        focus = leading(answers).candidates[0].span  # The page shows this window for every model.
        expected = {
            model: _reader(model).look(answer, window_at(focus, answer.windows))
            for model, answer in answers.items()
        }
        problems = tab.errors() or tab.differences(expected)
        outcome.problems += [f"Question {example.id}: {problem}" for problem in problems]
        outcome.checked += len(expected)


def _browse(tab: Tab, outcome: Outcome) -> None:
    for page in ("errors", "compare", ""):
        tab.open(page)
        outcome.problems += tab.errors()
