"""The user's own categories and notes. Saving adds a row; none is ever changed."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from qaviz.analysis.diagnosis import CATEGORIES
from qaviz.exceptions import QavizError
from qaviz.store import index
from qaviz.store.results import UNKNOWN, Result

MAX_CATEGORY = 60
MAX_NOTE = 10_000
# A note is on one answer: it does not carry over to a retrained model's different one.
ANSWER = ["id", "passage_checksum", "start", "end"]
EXPORTED = ["dataset", "model", "id", "start", "end", "rule_category", "category", "note"]
EXPORTED += ["saved", "threshold"]

# The same questions and the same system: by content or, where that is unknown or new, by name.
_OF_RESULT = f"""
    (CASE WHEN '{UNKNOWN}' IN (data_fingerprint, ?2)
          THEN dataset = ?1 ELSE data_fingerprint = ?2 END)
    AND (model = ?3 AND coalesce(is_named_run, ?5) = ?5
         OR model_fingerprint = ?4 AND ?4 NOT IN ('', '{UNKNOWN}'))
"""


class ChangedElsewhereError(QavizError):
    """Another tab saved first."""


def with_notes(run: pd.DataFrame, result: Result | None) -> pd.DataFrame:
    """The run with the user's categories in place of the rules', which go to `rule_category`."""
    run = run.assign(rule_category=run["category"], note="", revision=0)
    if result and (latest := _latest_on(result)):
        own = pd.DataFrame(map(dict, latest.values()))
        matched = run[ANSWER].reset_index().merge(own, on=ANSWER).set_index("index")
        run.loc[matched.index, ["note", "revision"]] = matched[["note", "revision"]]
        corrected = matched[matched["category"] != ""]
        run.loc[corrected.index, "category"] = corrected["category"]
    return run


def save_note(result: Result, row: Mapping[str, Any], category: str, note: str) -> None:
    """`row` is from `with_notes`. If the note in it is no longer the latest, this fails."""
    category = " ".join(category.split())
    if len(category) > MAX_CATEGORY or len(note) > MAX_NOTE:
        raise QavizError(
            f"A category has up to {MAX_CATEGORY} characters, and a note {MAX_NOTE:,}."
        )
    if (ours := category.lower().replace(" ", "_")) in CATEGORIES:
        category = ours
    answer, rule = (row["id"], *(int(row[name]) for name in ANSWER[1:])), row["rule_category"]
    with index.transaction():
        latest = _latest_on(result).get(answer)
        if (latest["revision"] if latest else 0) != row["revision"]:
            raise ChangedElsewhereError(
                "Another tab has saved a note on this error. Save again to replace it."
            )
        index.insert(
            "notes",
            **_about(result),
            **dict(zip(ANSWER, answer, strict=True)),
            threshold=result.origin.settings.threshold,
            rule_category=rule,
            category="" if category == rule else category,
            note=note,
        )


def all_notes() -> pd.DataFrame:
    """The latest on each answer. A category of "" leaves the rules' own."""
    key = f"dataset, data_fingerprint, model, is_named_run, {', '.join(ANSWER)}"
    rows = index.rows(
        f"SELECT {', '.join(EXPORTED)} FROM notes WHERE category || note != '' AND revision IN "
        f"(SELECT max(revision) FROM notes GROUP BY {key}) ORDER BY revision"
    )
    return pd.DataFrame(map(tuple, rows), columns=EXPORTED)


def latest_revision() -> int:
    """Changes when a note is saved."""
    return max((row[0] or 0 for row in index.rows("SELECT max(revision) FROM notes")), default=0)


def own_categories() -> list[str]:
    return sorted(set(all_notes()["category"]) - {"", *CATEGORIES})


def _about(result: Result) -> dict[str, Any]:
    origin = result.origin
    return {
        "dataset": origin.data,
        "data_fingerprint": origin.data_fingerprint,
        "model": result.name or origin.source,
        "model_fingerprint": origin.model_fingerprint,
        "is_named_run": bool(result.name),
    }


def _latest_on(result: Result) -> dict[tuple[Any, ...], Any]:
    query = f"SELECT * FROM notes WHERE {_OF_RESULT} ORDER BY revision"
    rows = index.rows(query, *_about(result).values())
    return {tuple(row[name] for name in ANSWER): row for row in rows}
