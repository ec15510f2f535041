"""What JSON, JSON Lines, Parquet, CSV, TSV and spreadsheet files hold, within the limits."""

import csv
import io
import json
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from pathlib import Path
from typing import Any

from qaviz import files
from qaviz.data.formats.cells import is_empty, plain
from qaviz.data.formats.columns import INDEX, Columns, kind_of, known_count, listed, of_kind
from qaviz.exceptions import QavizError

MAX_RECORDS = 500_000
HEADER_ROWS = 20  # how far down a table's header may be
TEXT_TABLES = (".csv", ".tsv", ".tab")
SPREADSHEETS = (".xlsx", ".xlsm")

Placed = tuple[str, Any]  # such as ("line 7", the record)
BuildObject = Callable[[list[tuple[str, Any]]], Any]

_NOT_SPACE = re.compile(r"\S")


def ending(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def json_values(path: Path, build: BuildObject | None = None) -> list[Any]:
    """One document, or one value a line: Hugging Face names both kinds of file `.json`."""
    text, decoder = _json_text(path), json.JSONDecoder(object_pairs_hook=build)
    values: list[Any] = []
    position = 0
    try:
        while start := _NOT_SPACE.search(text, position):
            value, position = decoder.raw_decode(text, start.start())
            values.append(value)
            check_count(len(values) - 1, path)  # MRQA's first line is a header.
    except (ValueError, RecursionError) as error:
        hint = "" if "json" in ending(path) else " A table's name ends in .csv, .tsv or .xlsx."
        raise QavizError(f"{path} is not valid JSON: {error}.{hint}") from None
    if not values:
        raise QavizError(f"{path} is not valid JSON: it is empty.")
    return values


def check_count(count: int, label: object) -> None:
    if count > MAX_RECORDS:
        raise QavizError(f"{label} is over the limit of {MAX_RECORDS:,} questions.")


def parquet_rows(path: Path) -> Iterator[Placed]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    content = pa.BufferReader(files.read_bytes(path))
    with files.reading(path, pa.ArrowException), pq.ParquetFile(content) as stored:
        about = stored.metadata
        check_count(about.num_rows, path)
        groups = map(about.row_group, range(about.num_row_groups))
        files.check_size(sum(group.total_byte_size for group in groups), path)
        number = size = 0
        texts: dict[str, str] = {}
        for batch in stored.iter_batches(64):
            size += batch.nbytes  # A repeated passage is stored once, but unpacks every time.
            files.check_size(size, path)
            for row in batch.to_pylist():
                number += 1
                for name, cell in row.items():
                    row[name] = texts.setdefault(cell, cell) if type(cell) is str else plain(cell)
                if "__index_level_0__" in row:
                    row[INDEX] = row.pop("__index_level_0__")
                yield f"row {number}", row


def table_rows(path: Path, columns: Columns) -> Iterator[Placed]:
    """Rows of text, under the line that looks most like a header."""
    content = files.read_bytes(path)
    csv.field_size_limit(files.MAX_FILE_BYTES)
    with files.reading(path):
        lines = list(islice(_lines(content), HEADER_ROWS))
        headers = {
            (top, mark): next(csv.reader([line], delimiter=mark, skipinitialspace=True))
            for (top, line), mark in product(enumerate(lines), ",;\t|")
        }
        if not headers:
            raise QavizError(f"{path} is empty.")
        top, mark = max(headers, key=lambda at: _likeness(headers[at], at[0], columns))
        header = headers[top, mark]
        dialect = {"delimiter": mark, "skipinitialspace": f"{mark} " in lines[top]}
        filled = of_kind(header, "question") or of_kind(header, "id")
        if content.count(b"\n") > MAX_RECORDS and filled and not dialect["skipinitialspace"]:
            _check_row_count(content, top + 1, mark, header.index(filled[0]), path)
        rows = _rows(content, top + 1, dialect, path)
    return _under(header, ((f"line {line}", row) for line, row in rows), path)


def sheet_rows(path: Path, columns: Columns) -> Iterator[Placed]:
    """The rows of the one sheet that has the most like a header."""
    sheets = {name: rows for name, rows in _sheets(path).items() if rows}
    if not sheets:
        raise QavizError(f"{path} is empty.")
    likeness = {
        (name, top): _likeness(header, top, columns)
        for name, rows in sheets.items()
        for top, header in enumerate(rows[:HEADER_ROWS])
    }
    name, top = max(likeness, key=likeness.__getitem__)
    enough = min(2, likeness[name, top][0])
    rivals = dict.fromkeys(sheet for (sheet, _), like in likeness.items() if like[0] >= enough)
    if len(rivals) > 1:
        raise QavizError(
            f"{path} has tables in the sheets {listed(rivals)}. "
            "Save the one you mean as a file of its own."
        )
    header = ["" if cell is None else str(cell) for cell in sheets[name][top]]
    rows = enumerate(sheets[name][top + 1 :], top + 2)
    filled = [(f"row {number}", row) for number, row in rows if not all(map(is_empty, row))]
    check_count(len(filled), path)
    return _under(header, filled, path)


def _sheets(path: Path) -> dict[str, list[list[Any]]]:
    import pandas as pd

    content = io.BytesIO(files.read_bytes(path))
    # An XML parser's error is a SyntaxError.
    with files.reading(path, zipfile.BadZipFile, SyntaxError, TypeError), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # of styles, which we do not read
        files.check_size(sum(part.file_size for part in zipfile.ZipFile(content).filelist), path)
        frames = pd.read_excel(
            content, None, header=None, dtype=object, na_filter=False, engine="openpyxl"
        )
    return {name: plain(frame.to_numpy()) for name, frame in frames.items()}


def _likeness(header: Sequence[Any], top: int, columns: Columns) -> tuple[int, bool, int, int]:
    """The most names that we know; failing that, the first row of several cells."""
    count = sum(not is_empty(cell) for cell in header)
    known = known_count(header, columns)
    return known, count > 1 or known > 0, -top, count


def _json_text(path: Path) -> str:
    content = files.read_bytes(path)
    # Parsing would take seconds to find that there are too many. A string's quotes are escaped.
    check_count(content.count(b'"question":'), path)
    with files.reading(path):
        return content.decode("utf-8-sig")


def _lines(content: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", newline="")


def _check_row_count(content: bytes, first: int, delimiter: str, column: int, path: Path) -> None:
    """Arrow counts several times as fast as `_rows`, which judges whatever Arrow cannot read."""
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    name, count = f"f{column}", 0
    with suppress(pa.ArrowException):
        for batch in arrow_csv.open_csv(
            pa.BufferReader(content),
            arrow_csv.ReadOptions(skip_rows=first, autogenerate_column_names=True),
            arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
            arrow_csv.ConvertOptions(include_columns=[name], column_types={name: pa.binary()}),
        ):
            count += sum(bool(cell.strip()) for cell in batch[name].to_pylist())
            check_count(count, path)


def _rows(
    content: bytes, first: int, dialect: dict[str, Any], path: Path
) -> list[tuple[int, list[str]]]:
    reader = csv.reader(islice(_lines(content), first, None), strict=True, **dialect)
    rows, line = [], first + 1
    try:
        for row in reader:
            if any(map(str.strip, row)) or row == [""]:  # "" is how a lone empty cell is written.
                rows.append((line, row))
                check_count(len(rows), path)
            line = first + reader.line_num + 1
    except csv.Error as error:
        # Spreadsheets quote the cells of a TSV file; scripts that join with tabs do not.
        if dialect["delimiter"] == "\t" and "quoting" not in dialect:
            return _rows(content, first, dialect | {"quoting": csv.QUOTE_NONE}, path)
        raise QavizError(
            f"{path}: line {line} has a quotation mark out of place: {error}."
        ) from None
    return rows


def _under(
    header: list[str], rows: Iterable[tuple[str, list[Any]]], path: Path
) -> Iterator[Placed]:
    width = max((index for index, name in enumerate(header, 1) if name.strip()), default=0)
    names = distinct_names(header, path)
    for place, row in rows:
        if row == [""] and width > 1:
            continue
        if len(row) < width or not all(map(is_empty, row[len(names) :])):
            raise QavizError(
                f"{path}: {place} has {len(row)} cells, and the header has {width}. "
                "Check its separators and quotes."
            )
        if row != header:  # Files that were joined repeat it.
            yield place, dict(zip(names, row, strict=False))


def distinct_names(header: Sequence[str], label: object) -> list[str]:
    """Blank and repeated names as pandas makes them, unless it matters which one is meant."""
    seen: Counter[str] = Counter()
    names = []
    for place, cell in enumerate(header):
        name = cell.strip() or f"Unnamed: {place}"
        if seen[name] and kind_of(name):
            raise QavizError(f"{label} has {header.count(cell)} columns named {name!r}.")
        names.append(f"{name}.{seen[name]}" if seen[name] else name)
        seen[name] += 1
    return names
