"""Whole commands, start-up included."""

import sys

from benchmarks.speed.timing import Setting, command, report, shipped_guesses
from qaviz.data.datasets import TRAIN, dataset_path
from qaviz.files import write_json

LINES = (
    "--help",
    "ask hybrid Who? --passage passage.txt",
    "evaluate dev-v2.0 out.json",
    "errors dev-v2.0 out.json",
    "compare dev-v2.0 out.json bidaf",
    "report dev-v2.0 out.json bidaf -o report.html",
    "import dev-v2.0 out.json",
)


def run(setting: Setting) -> None:
    folder = setting.folder
    (folder / "passage.txt").write_text("The ferry is run by Peter Quist.")
    write_json(folder / "out.json", shipped_guesses(setting.examples))
    for line in LINES:
        report(f"`qaviz {line}`", command(line, folder).seconds)
    if train := dataset_path(TRAIN):
        (folder / train.name).symlink_to(train.resolve())
        report("`qaviz prepare`", command("prepare", folder).seconds)
    else:
        print(f"`qaviz prepare` is left out: run `qaviz download {TRAIN}`.", file=sys.stderr)
