"""Make the shipped results again. Nothing else writes them.

    python -m tools.refresh_shipped [MODEL ...] [--kind KIND]... [--data NAME]...
    python -m tools.refresh_shipped [MODEL ...] --thresholds

It needs SQuAD 2.0 dev in QAVIZ_DATA. The second form chooses each model's no-answer threshold from
its shipped run on the dev half; a model whose threshold changes needs the first form next.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from qaviz.analysis.comparison import part_of
from qaviz.cli.common import options_for
from qaviz.data.datasets import BUILT_IN, DEV, find_data
from qaviz.data.download import CHECKSUMS
from qaviz.data.formats import read_examples
from qaviz.data.model_folder import load_config
from qaviz.files import file_digest, read_record, write_bytes, write_record
from qaviz.locations import TRAINED
from qaviz.store import shipped
from qaviz.store.models import find_model, model_folders
from qaviz.store.results import Kind, Result, index_row
from qaviz.store.tables import FORMATS, load_table, table_bytes
from qaviz.study import answering, behaviour
from qaviz.study.datasets import Dataset
from qaviz.study.systems import Measured, System
from qaviz.training.thresholds import choose_threshold

MODELS = [name for name, folder in model_folders().items() if folder.parent == TRAINED]
REFERENCE = "hf:deepset/tinyroberta-squad2"
KINDS: dict[Kind, list[str]] = {
    "answers": [*MODELS, REFERENCE],
    "shares": ["ensemble"],
    "stress": MODELS,
    "attention": ["bidaf", "rnet", "hybrid"],
}


def measure(kind: Kind, system: System) -> Measured | None:
    if kind in ("answers", "shares"):
        return (
            answering.answers(system, explain=True)
            if kind == "answers"
            else answering.shares(system)
        )
    study = behaviour.stress if kind == "stress" else behaviour.claims
    return study({system.name: system}).measured[system.name]


def file_of(kind: Kind, data: str, model: str) -> str:
    return f"{data}/{kind}/{quote(model, safe='')}.parquet"


def ship(kind: Kind, measured: Measured) -> None:
    origin = measured.origin
    file = file_of(kind, origin.data, origin.source)
    shared = shipped.QUESTION_COLUMNS if kind == "answers" else set()
    write_bytes(shipped.FOLDER / file, table_bytes(measured.table, kind, without=shared))
    if shared:
        questions = table_bytes(measured.table, kind, without=FORMATS[kind][-1].keys() - shared)
        write_bytes(shipped.FOLDER / origin.data / shipped.QUESTIONS_FILE, questions)
    index: dict[str, Any] = read_record(shipped.INDEX_FILE, shipped.FORMAT, dict)
    rows = {row["file"]: row for row in index["results"]}
    rows[file] = index_row(Result(kind, "", origin, Path(file)), file)
    # The official file has the same questions as any complete copy, whatever else it holds.
    official = [CHECKSUMS[DEV].removeprefix("md5:")] * (origin.data == DEV)
    files = sorted({file_digest(find_data(origin.data), "md5"), *official})
    index["datasets"][origin.data] = {"fingerprint": origin.data_fingerprint, "files": files}
    index["results"] = [rows[file] for file in sorted(rows)]
    write_record(shipped.INDEX_FILE, shipped.FORMAT, index)


def choose_again(model: str) -> None:
    files = (
        shipped.FOLDER / file_of("answers", DEV, model),
        shipped.FOLDER / DEV / shipped.QUESTIONS_FILE,
    )
    run = part_of(load_table(files[0], "answers", files[1]), "dev")
    gain = run["best_f1"] - ~run["answerable"]
    threshold = choose_threshold(run["no_answer_probability"], gain, run["passage_checksum"])
    config = load_config(TRAINED / model)
    replace(config, threshold=threshold).save(TRAINED / model)
    print(f"{model}: from {config.threshold} to {threshold}")


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.refresh_shipped", description=__doc__)
    parser.add_argument("models", nargs="*")
    parser.add_argument("--kind", action="append", choices=list(KINDS))
    parser.add_argument("--data", action="append", choices=list(BUILT_IN))
    parser.add_argument("--thresholds", action="store_true")
    asked = parser.parse_args()
    if unknown := set(asked.models) - set(KINDS["answers"]):
        parser.error(f"{min(unknown)} has no shipped results")
    if asked.thresholds:
        for model in asked.models or MODELS:
            choose_again(model)
        return
    for name in asked.data or BUILT_IN:
        data = Dataset(name, read_examples(find_data(name)))
        for model in asked.models or KINDS["answers"]:
            with options_for(device="auto") as options:
                system = System(find_model(model), data, replace(options, again=True))
                for kind in asked.kind or KINDS:
                    if model in KINDS[kind] and (measured := measure(kind, system)):
                        ship(kind, measured)
                        print(file_of(kind, name, model), flush=True)


if __name__ == "__main__":
    main()
