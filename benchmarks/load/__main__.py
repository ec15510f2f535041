"""Eight tabs for five minutes. The exit status is 1 on any problem."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.load.memory import memory_problems, thirds
from benchmarks.load.rounds import run_load
from benchmarks.speed.timing import command
from qaviz.data.datasets import DEV
from qaviz.data.formats import read_examples
from qaviz.locations import TRAINED
from qaviz.store.models import model_folders
from tests.browser.driving import CHROMIUM, QUIET

parser = argparse.ArgumentParser("python -m benchmarks.load", description=__doc__)
parser.add_argument("dev", type=Path, help="SQuAD's dev-v2.0.json")
parser.add_argument("--tabs", type=int, default=8)
parser.add_argument("--seconds", type=float, default=300)
parser.add_argument("--also", metavar="hf:NAME", help="a transformer for every tab to ask too")
options = parser.parse_args()

shipped = [name for name, folder in model_folders().items() if folder.is_relative_to(TRAINED)]
with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
    folder = Path(name)
    shutil.copy(options.dev, folder / f"{DEV}.json")
    if options.also:
        command(f"add {options.also}", folder)
    outcome = run_load(
        playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET),
        folder,
        read_examples(options.dev),
        [
            shipped[tab :: options.tabs] + [options.also] * bool(options.also)
            for tab in range(options.tabs)
        ],
        options.seconds,
    )
problems = outcome.problems + memory_problems(outcome.megabytes)
print("| | |\n|---|--:|")
for what, figure in {
    "Tabs": options.tabs,
    "Models loaded": len(shipped) + bool(options.also),
    "Answers and heatmaps checked": f"{outcome.checked:,}",
    "The server's median memory in each third, MB": " / ".join(
        f"{each:,.0f}" for each in thirds(outcome.megabytes)
    ),
    "The most seen, MB": f"{max(outcome.megabytes):,.0f}",
    "Problems": len(problems),
}.items():
    print(f"| {what} | {figure} |")
sys.exit("\n".join(problems) or 0)
