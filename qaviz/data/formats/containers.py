"""Records out of JSON, JSON Lines, Parquet, CSV and TSV files, each with its place in the file."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import islice, product
from pathlib import Path
from typing import Any

from qaviz import files
from qaviz.data.tokens import storable
from qaviz.exceptions import QavizError

MAX_RECORDS = 500_000
HEADER_ROWS = 20  # how far down a table's header may be

Placed = tuple[str, Any]  # such as ("line 7", the record)
Columns = Mapping[str, tuple[str, ...]]  # our name for a field, and the names that files use

_NOT_SPACE = re.compile(r"\S")


def ending(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_table(path: Path) -> bool:
    return ending(path) in (".csv", ".tsv", ".tab")


def named_fields(record: Any, columns: Columns) -> dict[str, Any]:
    """The record's fields under our names, whatever their case and spacing."""
    if not isinstance(record, dict):
        return {}
    fields = {_plain(name): value for name, value in record.items()}
    found = {ours: [name for name in theirs if name in fields] for ours, theirs in columns.items()}
    return {ours: fields[names[0]] for ours, names in found.items() if names}


def cell_text(value: Any, name: str, place: str) -> str:
    """A table tool may have stored a text such as 1874 as a number."""
    if type(value) not in (str, int, float) or value != value:
        raise QavizError(f"{place} has no '{name}' string.")
    return storable(str(int(value) if isinstance(value, float) and value.is_integer() else value))


def json_values(
    path: Path, build: Callable[[list[tuple[str, Any]]], Any] | None = None
) -> list[Any]:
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
        hint = "" if "json" in ending(path) else " A table's name must end in .csv or .tsv."
        raise QavizError(f"{path} is not valid JSON: {error}.{hint}") from None
    if not values:
        raise QavizError(f"{path} is not valid JSON: it is empty.")
    return values


def check_count(count: int, path: Path) -> None:
    if count > MAX_RECORDS:
        raise QavizError(f"{path} is over the limit of {MAX_RECORDS:,} questions.")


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
        for batch in stored.iter_batches(64):
            size += batch.nbytes  # A repeated passage is stored once, but unpacks every time.
            files.check_size(size, path)
            for row in batch.to_pylist():
                number += 1
                yield f"row {number}", row


def table_rows(path: Path, columns: Columns, required: tuple[str, ...]) -> Iterator[Placed]:
    """Rows of text under the first line that names the `required` columns."""
    content = files.read_bytes(path)
    csv.field_size_limit(files.MAX_FILE_BYTES)
    with files.reading(path):
        for (top, line), delimiter in product(
            enumerate(islice(_lines(content), HEADER_ROWS)), ",;\t|"
        ):
            header = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            places = named_fields({name: place for place, name in enumerate(header)}, columns)
            if set(required) <= places.keys():
                dialect = {"delimiter": delimiter, "skipinitialspace": f"{delimiter} " in line}
                if content.count(b"\n") > MAX_RECORDS and not dialect["skipinitialspace"]:
                    _check_row_count(content, top + 1, delimiter, places[required[-1]], path)
                return _under(header, _rows(content, top + 1, dialect, path), columns, path)
    wanted = " and ".join("/".join(columns[name]) for name in required)
    raise QavizError(f"{path} has no header row with the columns {wanted}.")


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
            if any(map(str.strip, row)):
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
    header: list[str], rows: list[tuple[int, list[str]]], columns: Columns, path: Path
) -> Iterator[Placed]:
    names = [_plain(name) for name in header]
    for name in (name for aliases in columns.values() for name in aliases):
        if names.count(name) > 1:
            raise QavizError(f"{path} has {names.count(name)} columns named {name!r}.")
    width = max(index for index, name in enumerate(names, 1) if name)
    for line, row in rows:
        if len(row) < width or any(map(str.strip, row[len(names) :])):
            raise QavizError(
                f"{path}: line {line} has {len(row)} cells, and the header has {width}. "
                "Check its separators and quotes."
            )
        if row != header:  # Files that were joined repeat it.
            yield f"line {line}", dict(zip(names, row, strict=False))


def _plain(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").split())
