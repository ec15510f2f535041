"""Reading the data sets, readers, results and notes of releases before 0.4.0."""

import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import cast
from urllib.parse import quote

import pandas as pd

from qaviz.analysis.diagnosis import diagnose
from qaviz.analysis.explanations import TEXT, Explanation
from qaviz.analysis.failures import with_text
from qaviz.analysis.features import question_type
from qaviz.analysis.runs import (
    MISSING,
    NO_PREDICTION,
    UNLABELLED,
    passage_checksum,
    predicted_span,
    predicted_text,
    question_checksum,
)
from qaviz.data.datasets import BUILT_IN, all_answerable
from qaviz.data.examples import Example, Gold, Span
from qaviz.data.model_folder import CONFIG_FILE, ModelConfig
from qaviz.files import check_format, read_json, read_record, reading
from qaviz.locations import TRAINED, home_folder
from qaviz.scoring import score
from qaviz.store import index
from qaviz.store.datasets import StoredDataset, find_dataset, save_dataset
from qaviz.store.models import DEFAULT_MODEL, UPLOADS, Model, added_models
from qaviz.store.results import UNKNOWN, Kind, Origin, Result, Settings, index_row, listed_results
from qaviz.store.tables import load_table, table_bytes

VERSION = "0.3.0 or earlier"
OTHER_QUESTION = 1  # as a checksum


def bring_in(path: Path, kind: str, name: str, dataset: str, model: Model | None) -> None:
    """Within a transaction. `model` is the one whose folder holds the file."""
    if kind == "dataset":
        saved = save_dataset(_examples(path), name)
        [(number,)] = index.rows("SELECT number FROM datasets WHERE name = ?", saved.name)
        _own(path, f"datasets {number}")
        if saved.name != name:  # Its results and notes must follow it.
            index.insert("migrated", key=f"renamed {name}\n{saved.name}")
    elif kind == "reader":
        _reader(path, name)
    elif kind == "notes":
        _notes(path)
    else:
        _result(path, cast(Kind, kind), name, dataset, model)


def _examples(path: Path) -> list[Example]:
    """Exactly as they were stored. The reader of users' files would interpret them again."""

    def gold(answer: dict[str, str | int]) -> Gold:
        text, start = str(answer["text"]), int(answer["answer_start"])
        return Gold(text, Span(start, start + len(text)) if start >= 0 else None)

    document = read_json(path)
    with reading(path, TypeError, AttributeError):
        check_format({"format": document.get("qaviz_format")}, 1, path)
        return [
            Example(
                asked["id"],
                article["title"],
                paragraph["context"],
                asked["question"],
                tuple(map(gold, asked.get("answers", ()))),
                "answers" in asked,
            )
            for article in document["data"]
            for paragraph in article["paragraphs"]
            for asked in paragraph["qas"]
        ]


def _reader(path: Path, name: str) -> None:
    source = read_record(path, 1, lambda source: str(source))
    upload = home_folder() / UPLOADS / path.name.removesuffix(".json")
    if is_upload := Path(source).parts[-2:] == upload.parts[-2:] and upload.is_dir():
        source = upload.relative_to(home_folder()).as_posix()
    owner = index.insert("models", name=index.unused_name(name, added_models()), source=source)
    for file in [path, *(upload.iterdir() if is_upload else ())]:
        if file.is_file():
            _own(file, owner)


def _result(path: Path, kind: Kind, name: str, dataset: str, model: Model | None) -> None:
    table, data = load_table(path, kind), _dataset(dataset)
    examples = {e.id: e for e in data.examples()} if data and data.path else {}
    fits = data is not None and _fits(table, kind, data, examples)
    if model and not fits and dataset not in BUILT_IN:
        return  # It is on another home's data set of this name.
    if kind == "answers":
        table["basis"] = table["basis"].mask(table["category"] != "", TEXT)
        table["withheld"] = (table["outcome"] == "abstained") & (table["best_exact"] == 1)
    if examples and kind == "answers":  # The text of a row that does not fit is then never shown.
        table["question_checksum"] = [
            question_checksum(examples[row["id"]])
            if row["id"] in examples and _scores_alike(row, examples[row["id"]])
            else OTHER_QUESTION
            for row in table.to_dict("records")
        ]
        table = _with_evidence(table, examples)

    source = re.sub(r"@[0-9a-f]{8}$", "", name)
    source = source if (TRAINED / source / CONFIG_FILE).is_file() else name
    is_models = model or (TRAINED / quote(source) / CONFIG_FILE).is_file() or name in added_models()
    is_models = is_models or kind != "answers" or (table["verdict"] != "").any()
    fingerprint, settings = UNKNOWN if is_models else "", Settings()
    # Those releases emptied `runs` whenever they wrote a config, and wrote only format 1.
    config = model.config if model else None
    if (
        model
        and isinstance(config, ModelConfig)
        and read_json(Path(model.source, CONFIG_FILE))["format"] == 1
    ):
        fingerprint = replace(model, threshold=None).fingerprint()
        is_unusual = config.threshold < 1 and all_answerable(list(examples.values()))
        settings = Settings(config.threshold, "user" if is_unusual else "model")
    if kind == "stress" and len(table):
        settings = replace(settings, seed=int(table["seed"].iloc[0]))

    known = data.fingerprint if data and fits else UNKNOWN
    origin = Origin(data.name if data else dataset, known, source, fingerprint, settings, VERSION)
    content = table_bytes(table, kind)
    file = index.table_file(content)
    with index.storing({file: content}) as give_to:
        result = Result(kind, "" if is_models else name, origin, path)
        give_to(owner := index.insert("results", **index_row(result, file)))
        if not model:
            _own(path, owner)


def _with_evidence(run: pd.DataFrame, examples: dict[str, Example]) -> pd.DataFrame:
    """Evidence was not stored. Today's serves where it leads to the stored category."""
    cells = {}
    for number, row in with_text(run[run["category"] != ""], examples).to_dict("index").items():
        example, text = examples[row["id"]], predicted_text(row, examples[row["id"]])
        found = (
            NO_PREDICTION
            if row["outcome"] == MISSING
            else diagnose(example, text, predicted_span(row))
        )
        if (found.outcome, found.category) == (row["outcome"], row["category"]):
            cells[number] = Explanation(found).columns(example)["explanation"]
    return run.assign(explanation=pd.Series(cells, dtype=str).reindex(run.index, fill_value=""))


def _fits(
    table: pd.DataFrame, kind: Kind, data: StoredDataset, examples: dict[str, Example]
) -> bool:
    """Whether it can have been made on these questions."""
    checksums = {key: passage_checksum(example.passage) for key, example in examples.items()}
    if not examples:  # SQuAD is not downloaded, but a shipped run has its checksums.
        reference = listed_results(data)[DEFAULT_MODEL].load()
        checksums = dict(zip(reference["id"], reference["passage_checksum"], strict=True))
    rows = table.to_dict("records")
    if (kind != "stress" and len(rows) != len(checksums)) or any(
        row["id"] not in checksums
        or checksums[row["id"]] != row.get("passage_checksum", checksums[row["id"]])
        for row in rows
    ):
        return False
    # The same passages may have had other gold answers.
    return (
        kind != "answers"
        or not examples
        or all(_scores_alike(row, examples[row["id"]]) for row in rows)
    )


def _scores_alike(row: dict[str, object], example: Example) -> bool:
    if (row["answerable"], row["question_type"]) != (
        bool(example.answers),
        question_type(example.question),
    ):
        return False
    texts = [predicted_text(row, example), *example.gold_texts]
    # Scoring has since changed for scripts without spaces.
    if row["outcome"] in (MISSING, UNLABELLED) or not all(map(str.isascii, texts)):
        return True
    return row["exact"] == score(texts[0], texts[1:])[0]


def _notes(path: Path) -> None:
    with (
        reading(path, sqlite3.Error),
        closing(sqlite3.connect(path, timeout=index.LOCK_SECONDS)) as old,
    ):
        old.row_factory = sqlite3.Row
        if not (version := old.execute("PRAGMA user_version").fetchone()[0]):
            return
        check_format({"format": version}, 1, path)
        rows = list(map(dict, old.execute("SELECT * FROM judgements ORDER BY revision")))
    datasets = {name: _dataset(name) for name in {row["dataset"] for row in rows}}
    for row in rows:
        # An older qaviz may go on adding to the file.
        key = f"note {row.pop('revision')} {row['saved']}"
        if not index.rows("SELECT 1 FROM migrated WHERE key = ?", key):
            index.insert("migrated", key=key)
            data = datasets[row["dataset"]]
            about = {"dataset": data.name, "data_fingerprint": data.fingerprint} if data else {}
            index.insert("notes", **row | {"data_fingerprint": UNKNOWN} | about)


def _dataset(name: str) -> StoredDataset | None:
    start = f"renamed {name}\n"
    renamed = index.rows("SELECT key FROM migrated WHERE substr(key, 1, ?) = ?", len(start), start)
    return find_dataset(renamed[-1]["key"].removeprefix(start) if renamed else name)


def _own(path: Path, owner: str) -> None:
    """Removing an import then removes the old copy too."""
    index.insert("files", path=path.relative_to(home_folder()).as_posix(), owner=owner)
