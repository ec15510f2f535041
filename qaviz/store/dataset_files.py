"""The Parquet format of an imported data set."""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa

from qaviz.data.examples import Example, Gold, Span
from qaviz.files import reading
from qaviz.store.tables import parquet_bytes, read_parquet

FORMAT = 1
# The user's own columns are named with one of these: as Arrow holds them, or else as JSON.
NATIVE, JSON = "extra:", "json:"
_FIELDS = ("id", "title", "passage", "passage_row", "question", "answers", "labelled", "rows")


def dataset_bytes(examples: Sequence[Example]) -> bytes:
    """A passage stands only in the first row that has it."""
    first: dict[str, int] = {}
    passage_rows = [first.setdefault(e.passage, row) for row, e in enumerate(examples)]
    columns = {
        "id": [e.id for e in examples],
        "title": [e.title for e in examples],
        "passage": [e.passage if first[e.passage] == row else "" for row, e in enumerate(examples)],
        "passage_row": passage_rows,
        "question": [e.question for e in examples],
        "answers": [list(map(_gold_record, e.answers)) for e in examples],
        "labelled": [e.labelled for e in examples],
        "rows": [list(e.rows) for e in examples],
    }
    for name in dict.fromkeys(name for example in examples for name in example.extra):
        prefix, column = _extra_column([example.extra.get(name) for example in examples])
        columns[f"{prefix}{name}"] = column
    return parquet_bytes(pa.table(columns), {"format": str(FORMAT)})


def load_dataset(path: Path) -> list[Example]:
    with reading(path, pa.ArrowException):
        columns = read_parquet(path, FORMAT)[0].to_pydict()
        ids, titles, passages, passage_rows, questions, answers, labelled, rows = map(
            columns.pop, _FIELDS
        )
        extras = {
            name.partition(":")[2]: list(map(json.loads, cells)) if name.startswith(JSON) else cells
            for name, cells in columns.items()
        }
        return [
            Example(
                ids[row],
                titles[row],
                passages[passage_rows[row]],
                questions[row],
                tuple(map(_gold, answers[row])),
                labelled[row],
                {name: cells[row] for name, cells in extras.items()},
                tuple(rows[row]),
            )
            for row in range(len(ids))
        ]


def _gold_record(gold: Gold) -> dict[str, Any]:
    span = gold.span or Span(-1, -1)
    return {"text": gold.text, "start": span.start, "end": span.end}


def _gold(record: dict[str, Any]) -> Gold:
    return Gold(
        record["text"], Span(record["start"], record["end"]) if record["end"] >= 0 else None
    )


def _extra_column(cells: list[Any]) -> tuple[str, Any]:
    types = {type(cell) for cell in cells if cell is not None}
    if len(types) == 1 and types <= {str, bool, int, float, date, datetime}:
        with suppress(pa.ArrowException, OverflowError, UnicodeError):
            return NATIVE, pa.array(cells)
    return JSON, [json.dumps(cell, default=str, skipkeys=True) for cell in cells]
