"""Has a released qaviz fill a home and a models folder, for test_migration.py to open.

python tests/stored/write_store.py CHECKOUT VERSION
"""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORK = Path("/tmp/stored")  # Old records name their sources by full path.
PASSAGES = {
    "The ferry to Holm is run by Peter Quist. It was launched in 1962 and carries twelve cars.": {
        "Who runs the ferry to Holm?": "Peter Quist",
        "When was the ferry launched?": "1962",
        "How many cars does the ferry carry?": "twelve",
        "Who sank the ferry?": "",
    },
    "Marta Lind opened the foundry in 1884. Her son sold it to the railway company in 1920.": {
        "Who opened the foundry?": "Marta Lind",
        "Who bought the foundry?": "the railway company",
        "Who opened the foundry in 1894?": "",
    },
}
PREDICTIONS = ["Peter", "1962", "twelve", "", "Marta Lind", "a railway firm", "Marta Lind"]
READER = """import qaviz

def Mine():
    return qaviz.load("coattention")
"""
NOTE = """
from qaviz.analysis import notes, runs, store
for data, model in (("questions", "theirs"), ("questions", "tiny"), ("questions", "Mine"),
                    ("questions", "bidaf"), ("sample", "tiny")):
    for text in ("first thought", f"on {model}"):
        run = runs.load_run(store.stored(data)[model])
        run = notes.judged(run, data, model, notes.judgements())
        notes.save_judgement(data, model, run[run.exact == 0].iloc[0], "my own", text)
"""


def main(checkout, version):
    shutil.rmtree(WORK, ignore_errors=True)
    shutil.copytree(HERE / "format-1" / "rnet", WORK / "models" / "tiny")
    (WORK / "models" / "tiny" / "pointer.json").unlink()
    folders = {f"QAVIZ_{name.upper()}": str(WORK / name) for name in ("home", "models", "data")}

    def python(*arguments):
        variables = os.environ | folders | {"PYTHONPATH": str(Path(checkout).resolve())}
        subprocess.run([sys.executable, *arguments], cwd=WORK, env=variables, check=True)

    commands = ["record tiny"]
    if version != "0.1.0":
        rows = [(text, *pair) for text, asked in PASSAGES.items() for pair in asked.items()]
        with (WORK / "questions.csv").open("w", newline="") as stream:
            numbered = ((f"q{number}", *row) for number, row in enumerate(rows))
            csv.writer(stream).writerows([("id", "context", "question", "answer"), *numbered])
        texts = {f"q{number}": text for number, text in enumerate(PREDICTIONS)}
        (WORK / "theirs.json").write_text(json.dumps(texts))
        (WORK / "mine.py").write_text(READER)
        recorded = ("tiny", "bidaf", "py:mine.py:Mine", "my-ensemble")
        commands += ["import questions.csv theirs.json", "ensemble tiny bidaf --dev questions.csv"]
        commands += [f"record {model} --data questions" for model in recorded]
        commands += ["stress bidaf --data questions", "claims tiny --data questions"]
    for command in commands:
        python("-m", "qaviz", *command.split())
    if version != "0.1.0":
        python("-c", NOTE)
    (WORK / "models" / "tiny" / "weights.safetensors").unlink()  # The test puts them back.
    shutil.copytree(WORK, HERE / version, ignore=shutil.ignore_patterns("unfinished"))


if __name__ == "__main__":
    main(*sys.argv[1:])
