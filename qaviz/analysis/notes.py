"""The user's own categories and notes, in SQLite. Saving adds a row; none is ever changed."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from qaviz.analysis.diagnosis import CATEGORIES
from qaviz.analysis.editions import model_of
from qaviz.exceptions import QavizError
from qaviz.files import check_format
from qaviz.locations import home_folder

FORMAT = 1
MAX_CATEGORY = 60
MAX_NOTE = 10_000
# A judgement is of one answer: it does not carry over to a retrained model's different one.
ANSWER = ["id", "passage_checksum", "start", "end"]
COLUMNS = ["revision", "dataset", "model", *ANSWER, "rule_category", "category", "note", "saved"]

_TABLE = """CREATE TABLE IF NOT EXISTS judgements (
    revision INTEGER PRIMARY KEY, dataset TEXT, model TEXT,
    id TEXT, passage_checksum INTEGER, start INTEGER, end INTEGER,
    rule_category TEXT, category TEXT, note TEXT, saved TEXT DEFAULT CURRENT_TIMESTAMP
)"""
_KEY = "dataset, model, id, passage_checksum, start, end"


class ChangedElsewhereError(QavizError):
    """Another tab saved first."""


def notes_file() -> Path:
    return home_folder() / "notes.sqlite"


def judgements() -> pd.DataFrame:
    """The latest for each answer. A category of "" leaves the rules' own."""
    if not notes_file().exists():
        return pd.DataFrame(columns=COLUMNS)
    with _transaction() as database:
        latest = f"SELECT max(revision) FROM judgements GROUP BY {_KEY}"
        rows = database.execute(f"SELECT * FROM judgements WHERE revision IN ({latest})")
        return pd.DataFrame(rows.fetchall(), columns=COLUMNS)


def judged(run: pd.DataFrame, dataset: str, model: str, saved: pd.DataFrame) -> pd.DataFrame:
    """The run with the user's categories in place of the rules', which go to `rule_category`."""
    own = saved[(saved["dataset"] == dataset) & (saved["model"] == model_of(model))]
    run = run.assign(rule_category=run["category"], note="", revision=0)
    if len(own):
        matched = run[ANSWER].reset_index().merge(own, on=ANSWER).set_index("index")
        run.loc[matched.index, ["note", "revision"]] = matched[["note", "revision"]]
        corrected = matched[matched["category"] != ""]
        run.loc[corrected.index, "category"] = corrected["category"]
    return run


def save_judgement(
    dataset: str, model: str, row: Mapping[str, Any], category: str, note: str
) -> None:
    """`row` is from `judged`. If the judgement in it is no longer the latest, this fails."""
    category = " ".join(category.split())
    if len(category) > MAX_CATEGORY or len(note) > MAX_NOTE:
        raise QavizError(
            f"A category has up to {MAX_CATEGORY} characters, and a note {MAX_NOTE:,}."
        )
    if (ours := category.lower().replace(" ", "_")) in CATEGORIES:
        category = ours
    key = dataset, model_of(model), row["id"], *(int(row[name]) for name in ANSWER[1:])
    rule = row["rule_category"]
    with _transaction() as database:
        query = f"SELECT max(revision) FROM judgements WHERE ({_KEY}) = (?, ?, ?, ?, ?, ?)"
        if (database.execute(query, key).fetchone()[0] or 0) != row["revision"]:
            raise ChangedElsewhereError(
                "Another tab has saved a judgement of this error. Save again to replace it."
            )
        database.execute(
            f"INSERT INTO judgements ({_KEY}, rule_category, category, note) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*key, rule, "" if category == rule else category, note),
        )


def own_categories(saved: pd.DataFrame) -> list[str]:
    return sorted(set(saved["category"]) - {"", *CATEGORIES})


def for_export(saved: pd.DataFrame) -> pd.DataFrame:
    kept = saved[(saved["category"] != "") | (saved["note"] != "")]
    return kept.drop(columns=["revision", "passage_checksum"])


@contextmanager
def _transaction() -> Iterator[sqlite3.Connection]:
    path = notes_file()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as database:
            database.execute("BEGIN IMMEDIATE")
            if version := database.execute("PRAGMA user_version").fetchone()[0]:
                check_format({"format": version}, FORMAT, path)
            else:
                database.execute(_TABLE)
                database.execute(f"PRAGMA user_version = {FORMAT}")
            yield database
            database.execute("COMMIT")
    except (sqlite3.Error, OSError) as error:
        raise QavizError(f"Cannot use the notes in {path}: {error}.") from None
