"""Any file, DataFrame or collection of records as one flat table."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from qaviz.data.formats import containers
from qaviz.data.formats.cells import cell_text, is_empty, json_value, plain, typed
from qaviz.data.formats.columns import INDEX, Columns, kind_of
from qaviz.data.formats.containers import BuildObject, Placed
from qaviz.data.formats.layouts import flat_records, records_in
from qaviz.exceptions import QavizError

VALUE = "prediction"  # the column of a source that names none, such as {id: text}
SAMPLE_ROWS = 200

# A path; or a DataFrame, a Series, a mapping, or an iterable such as a datasets.Dataset.
Source: TypeAlias = str | PathLike[str] | Iterable[Any]

_MACHINERY = re.compile(r"Unnamed: [\d.]+|plausible_answers|(?:context|question)_tokens")
_FLOAT_ID = re.compile(r"\d+\.0")
_LABEL_STUDIO = ("annotation_id", "annotator", "created_at", "updated_at", "lead_time")


@dataclass(frozen=True)
class Table:
    label: str  # what messages call it
    rows: list[Placed]
    is_text: bool = False  # Every cell is a string.
    is_grid: bool = False  # It was typed or may have been, so an empty text is a slip.
    is_bare: bool = False  # It has no columns of its own: only `VALUE`, and perhaps `INDEX`.

    @cached_property
    def shapes(self) -> list[tuple[str, ...]]:
        """The distinct sets of keys. JSON's records need not all have the same."""
        return list(dict.fromkeys(tuple(row) for _, row in self.rows))

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for shape in self.shapes for name in shape))

    @property
    def own_names(self) -> list[str]:
        """Without what only serves a format."""
        bookkeeping = _LABEL_STUDIO if {"annotation_id", "lead_time"} <= {*self.names} else ()
        return [
            name
            for name in self.names
            if not (_MACHINERY.fullmatch(name) or name in bookkeeping)
            and (name != "annotations" or self.sample(name, 1))
        ]

    def cells(self, name: str) -> list[Any]:
        return [row.get(name) for _, row in self.rows]

    def drained(self) -> Iterator[Placed]:
        """Each row, for the last time: a large file should not be held twice."""
        self.rows.reverse()
        while self.rows:
            yield self.rows.pop()

    def sample(self, name: str, count: int = SAMPLE_ROWS) -> list[dict[str, Any]]:
        """The first rows that have something in this column."""
        return list(islice((row for _, row in self.rows if not is_empty(row.get(name))), count))

    def keys(self, names: Iterable[str]) -> list[str]:
        """Each row's id, from the first of these columns that it has, or "" if it has none."""
        keys = [""] * len(self.rows)
        for name in names:
            for index, (place, row) in enumerate(self.rows):
                if not (keys[index] or is_empty(cell := row.get(name))):
                    keys[index] = cell_text(cell, name, f"{self.label}: {place}").strip()
        if all(map(_FLOAT_ID.fullmatch, filter(None, keys))):  # pandas made floats of them all.
            return [key.removesuffix(".0") for key in keys]
        return keys

    def values(self, name: str) -> list[Any]:
        """A column as plain Python values, with None for an empty cell."""
        cells = [None if type(c) is str and not c.strip() else c for c in self.cells(name)]
        return [json_value(cell) for cell in (typed(cells) if self.is_text else cells)]


def read_table(source: Source, columns: Columns, build: BuildObject | None = None) -> Table:
    label = label_of(source)
    if isinstance(source, str | PathLike):
        return _file_table(Path(source), columns, build)
    if hasattr(source, "iloc"):
        return _pandas_table(source, label)
    if isinstance(source, Mapping):
        if any(hasattr(part, "column_names") for part in source.values()):
            raise QavizError(f"Give one split of this data set: {', '.join(map(str, source))}.")
        return _document_table(plain(source), columns, label)
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        raise QavizError(f"Expected a path, a DataFrame or records, not {type(source).__name__}.")
    records = list(islice(source, containers.MAX_RECORDS + 1))
    containers.check_count(len(records), label)
    return _document_table(plain(records), columns, label)


def label_of(source: Source) -> str:
    return str(source) if isinstance(source, str | PathLike) else f"The {type(source).__name__}"


def _file_table(path: Path, columns: Columns, build: BuildObject | None) -> Table:
    label, ending = str(path), containers.ending(path)
    if ending in containers.TEXT_TABLES:
        return Table(label, list(containers.table_rows(path, columns)), is_text=True, is_grid=True)
    if ending in containers.SPREADSHEETS:
        return Table(label, list(containers.sheet_rows(path, columns)), is_grid=True)
    if ending in (".xls", ".ods", ".numbers"):
        raise QavizError(f"{path} is a kind of spreadsheet that is not read. Save it as .xlsx.")
    if ending == ".parquet":
        return _flat_table(list(containers.parquet_rows(path)), label)
    values = containers.json_values(path, build)
    is_document = len(values) == 1 and isinstance(values[0], dict | list)
    return _document_table(values[0] if is_document else values, columns, label)


def _document_table(document: dict[str, Any] | list[Any], columns: Columns, label: str) -> Table:
    if isinstance(document, list):
        records = document
    elif (found := records_in(document, columns)) is not None:
        records = found
    else:
        containers.check_count(len(document), label)
        rows = [(f"id {key!r}", {INDEX: key, VALUE: value}) for key, value in document.items()]
        return Table(label, rows, is_bare=True)
    if len(records) == 2 and _are_probabilities(records[1]):
        records = records[0] if isinstance(records[0], list) else records
    placed = ((f"record {number}", record) for number, record in enumerate(records, 1))
    if any(isinstance(record, dict) for record in records):
        return _flat_table(placed, label)
    containers.check_count(len(records), label)
    return Table(label, [(place, {VALUE: value}) for place, value in placed], is_bare=True)


def _are_probabilities(part: Any) -> bool:
    """Simple Transformers' `predict` gives its answers, and then these."""
    first = part[0] if isinstance(part, list) and part else None
    return isinstance(first, dict) and first.keys() == {"id", "probability"}


def _flat_table(records: Iterable[Placed], label: str) -> Table:
    try:
        rows = list(islice(flat_records(records), containers.MAX_RECORDS + 1))
    except QavizError as error:
        raise QavizError(f"{label}: {error}") from None
    containers.check_count(len(rows), label)
    return Table(label, rows)


def _pandas_table(frame: Any, label: str) -> Table:
    containers.check_count(len(frame), label)
    keys = plain(frame.index)
    counts_rows = frame.index.name is None and keys == list(range(len(frame)))
    if frame.ndim == 1:
        rows = [{VALUE: value} for value in plain(frame)]
    else:
        levels = [name for name in frame.index.names if name is not None and name not in frame]
        frame = frame.reset_index(levels) if levels else frame
        names = containers.distinct_names(list(map(str, frame.columns)), label)
        cells = frame.itertuples(index=False, name=None)
        rows = [dict(zip(names, plain(row), strict=True)) for row in cells]
        counts_rows |= any(kind_of(str(name)) for name in levels) or len(levels) > 1
    if not counts_rows and frame.index.nlevels == 1:
        rows = [row | {INDEX: key} for key, row in zip(keys, rows, strict=True)]
    placed: Iterator[Placed] = ((f"row {number}", row) for number, row in enumerate(rows, 1))
    if frame.ndim == 1:
        return Table(label, list(placed), is_bare=True)
    return _flat_table(placed, label)
