"""Whole commands, start-up included."""

import os
import random
import sys
from unittest.mock import patch

import qaviz
from benchmarks.speed.timing import Setting, command, report, shipped_guesses
from qaviz.data.datasets import DEV, TRAIN, dataset_path
from qaviz.files import write_json

SYSTEMS = 30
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
    names = _write_systems(setting)
    files = " ".join(f"{name}.json" for name in names)
    report(
        f"`qaviz compare`, {SYSTEMS} prediction files",
        command(f"compare {DEV} {files}", folder).seconds,
    )
    with patch.dict(os.environ, QAVIZ_DATA=str(folder), QAVIZ_HOME=str(folder / "home")):
        data = qaviz.dataset(DEV)
        for name in names:
            qaviz.evaluate(folder / f"{name}.json", data).save()
    report(
        f"`qaviz compare`, {SYSTEMS} stored runs",
        command(f"compare {DEV} {' '.join(names)}", folder).seconds,
    )
    if train := dataset_path(TRAIN):
        (folder / train.name).symlink_to(train.resolve())
        report("`qaviz prepare`", command("prepare", folder).seconds)
    else:
        print(f"`qaviz prepare` is left out: run `qaviz download {TRAIN}`.", file=sys.stderr)


def _write_systems(setting: Setting) -> list[str]:
    """Each takes every answer from one of two shipped runs, so that no two are alike."""
    data, chance = qaviz.dataset(setting.folder / f"{DEV}.json"), random.Random(0)
    shipped = [qaviz.evaluate(name, data).predictions for name in data.results()]
    names = [f"system-{number}" for number in range(SYSTEMS)]
    for name in names:
        two = chance.sample(shipped, 2)
        write_json(
            setting.folder / f"{name}.json", {key: chance.choice(two)[key] for key in two[0]}
        )
    return names
