"""Time what users wait for, each beside its peer. Prints a Markdown table."""

import argparse
import os
import shutil
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.speed.timing import Setting
from qaviz.data.datasets import DEV
from qaviz.data.formats import read_examples

PARTS = (
    "library",
    "predicting",
    "explaining",
    "heatmaps",
    "launch",
    "reruns",
    "commands",
    "scaling",
)

parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
parser.add_argument("dev", type=Path, help="SQuAD's dev-v2.0.json")
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
parser.add_argument(
    "--whole",
    action="store_true",
    help="time the peer on all of dev, and `qaviz predict` on 120,000 questions",
)
options = parser.parse_intermixed_args()
if unknown := set(options.parts) - set(PARTS):
    parser.error(f"there is no part {min(unknown)!r}")
os.environ["STREAMLIT_LOGGER_LEVEL"] = "warning"
examples = read_examples(options.dev)
print("| What | Seconds | Ratio |\n|---|--:|--:|")
for part in options.parts or PARTS:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(options.dev, Path(folder, f"{DEV}.json"))
        import_module(f"benchmarks.speed.{part}").run(
            Setting(examples, Path(folder), options.whole)
        )
