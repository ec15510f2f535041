"""Result tables in Parquet, with a format version."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from qaviz.files import check_format, reading, write_bytes


def save_table(
    table: pd.DataFrame, path: Path, schema: pa.Schema, version: int, *, replace: bool = True
) -> None:
    stored = pa.Table.from_pandas(table, schema, preserve_index=False)
    content = pa.BufferOutputStream()
    pq.write_table(
        stored.replace_schema_metadata({"format": str(version)}),
        content,
        compression="zstd",
        compression_level=9,
    )
    write_bytes(path, content.getvalue().to_pybytes(), replace=replace)


def load_table(path: Path, schemas: dict[int, pa.Schema]) -> pd.DataFrame:
    """`schemas` has each format that can be read."""
    with reading(path, pa.ArrowException), pq.ParquetFile(path) as stored:
        found = (stored.schema_arrow.metadata or {}).get(b"format", b"").decode()
        version = next((number for number in schemas if str(number) == found), max(schemas))
        check_format({"format": found or None}, version, path)
        table: pd.DataFrame = stored.read().select(schemas[version].names).to_pandas()
    return table
