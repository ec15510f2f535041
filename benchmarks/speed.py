"""Time what users wait for, through the library, the command line and Chromium.

    python -m benchmarks.speed DEV_FILE

With `transformers` installed, single answers are also timed against a small transformer.
"""

import importlib.util
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import TypeVar

import torch
from playwright.sync_api import sync_playwright

import qaviz
from qaviz.data.examples import Example
from qaviz.data.formats import read_examples
from qaviz.data.model_folder import model_folders
from tests.browser.driving import CHROMIUM, QUIET, dashboard, paste, settle

PEER = "deepset/tinyroberta-squad2"
QUESTIONS = 41
REPEATS = 5

T = TypeVar("T")


def timed(action: Callable[[T], object], inputs: Iterable[T]) -> float:
    seconds = []
    for each in inputs:
        started = time.perf_counter()
        action(each)
        seconds.append(time.perf_counter() - started)
    return median(seconds)


def report(what: str, seconds: float, peer: float | None = None) -> None:
    ratio = f"{peer / seconds:.1f}x" if peer else ""
    print(f"| {what} | {seconds:.3f} | {ratio} |", flush=True)


def time_peer(questions: Sequence[Example]) -> float:
    import transformers

    tokeniser = transformers.AutoTokenizer.from_pretrained(PEER)
    model = transformers.AutoModelForQuestionAnswering.from_pretrained(
        PEER, attn_implementation="eager"
    )

    def answer(asked: Example) -> None:
        inputs = tokeniser(asked.question, asked.passage, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            model(**inputs, output_attentions=True)

    return timed(answer, questions)


def time_library(examples: Sequence[Example]) -> None:
    questions = examples[:: len(examples) // QUESTIONS][:QUESTIONS]
    peer = time_peer(questions) if importlib.util.find_spec("transformers") else None
    if peer:
        report(f"One answer with attention, {PEER}", peer)

    def time_model(name: str) -> None:
        reader = qaviz.load(name)
        seconds = timed(lambda asked: reader.answer(asked.passage, asked.question), questions)
        report(f"One answer with attention, `{name}`", seconds, peer)

    for name in model_folders():
        time_model(name)


def time_commands(dev: Path, folder: Path) -> None:
    (folder / "passage.txt").write_text("The ferry is run by Peter Quist.")
    for command in (
        "--help",
        "ask rnet Who? --passage passage.txt",
        f"predict bidaf {dev.name} -o out.json",
        f"evaluate {dev.name} out.json",
        f"errors {dev.name} out.json",
    ):
        arguments = [sys.executable, "-m", "qaviz", *command.split()]
        seconds = timed(
            lambda words: subprocess.run(words, cwd=folder, capture_output=True, check=True),
            [arguments],
        )
        report(f"`qaviz {command}`", seconds)


def of_length(examples: Sequence[Example], words: int) -> list[Example]:
    by_passage = {example.passage: example for example in examples}.values()
    return sorted(by_passage, key=lambda e: abs(len(e.passage.split()) - words))[:REPEATS]


def time_browser(examples: Sequence[Example], folder: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(viewport={"width": 1440, "height": 1200})

        def until_changed(selector: str, action: Callable[[], object]) -> None:
            markup = f"document.querySelector('{selector}')?.outerHTML"
            before = page.evaluate(markup)
            action()
            page.wait_for_function(f"old => ({markup} ?? old) !== old", arg=before)

        def submit(asked: Example) -> None:
            until_changed(".hm image", lambda: paste(page, asked.passage, asked.question))

        launched = time.perf_counter()
        with dashboard(folder) as url:
            until_changed(".hm image", lambda: page.goto(url))
            report("Launch to the first example's heatmaps", time.perf_counter() - launched)
            report("Paste to heatmaps, about 130 words", timed(submit, of_length(examples, 130)))
            until_changed(".hm image", lambda: page.goto(f"{url}/?view=self_matching"))
            seconds = timed(submit, of_length(examples, 400))
            report("Paste to self-matching, about 400 words", seconds)
            page.goto(f"{url}/errors")
            settle(page)
            turn = page.get_by_role("button", name="Next").click
            report(
                "Next page of errors",
                timed(lambda _: until_changed(".qa-facts", turn), range(REPEATS)),
            )


def main(dev: Path) -> None:
    examples = read_examples(dev)
    print("| What | Seconds | Against the peer |\n|---|--:|--:|")
    time_library(examples)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(dev, folder)
        time_commands(dev, Path(folder))
        time_browser(examples, Path(folder))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
