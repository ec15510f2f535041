"""The Parquet formats of results."""

import math
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from qaviz.analysis.claims import MEASURES
from qaviz.files import check_format, reading

Columns = dict[str, pa.DataType]

_QUESTION = {"id": pa.string(), "passage_checksum": pa.uint32()}
_SPAN = {"start": pa.int32(), "end": pa.int32()}
_RUN_1 = (
    _QUESTION
    | _SPAN
    | dict.fromkeys(["title", "question_type", "outcome", "category"], pa.string())
    | {"answerable": pa.bool_(), "no_answer_probability": pa.float32()}
    | dict.fromkeys(["exact", "f1"], pa.float64())
)
_RUN_2 = (
    _RUN_1
    | dict.fromkeys(["text", "subtype", "verdict", "answer_type"], pa.string())
    | dict.fromkeys(["best_exact", "best_f1"], pa.float64())
    | dict.fromkeys(["confidence", "answer_words", "passage_words"], pa.float32())
    | dict.fromkeys(["overlap", "unknown_words"], pa.float32())
)
_ATTENTION_1 = (
    _QUESTION
    | {"right": pa.bool_()}
    | dict.fromkeys(["dates", "other_words", "related", "related_share"], pa.float32())
    | dict.fromkeys(["entropy", "gold", "gold_share"], pa.float32())
)
_SHARES = {"id": pa.string(), "answers_from": pa.list_(pa.uint8())} | dict.fromkeys(
    ["best_exact", "best_f1"], pa.list_(pa.float64())
)
_STRESS = (
    _QUESTION
    | _SPAN
    | {"seed": pa.int64(), "change": pa.string(), "case_checksum": pa.uint32()}
    | {"failed": pa.bool_()}
)
# Each kind's formats, from 1.
FORMATS: dict[str, list[Columns]] = {
    "answers": [_RUN_1, _RUN_2, _RUN_2 | {"question_checksum": pa.uint32()}],
    "attention": [_ATTENTION_1, _ATTENTION_1 | dict.fromkeys(MEASURES, pa.float32())],
    "shares": [_SHARES],
    "stress": [_STRESS],
}
_NOISY = ("no_answer_probability", "confidence")  # These pack better a byte at a time.
_UNKNOWN = {pa.string(): "", pa.uint32(): 0}


def table_bytes(table: pd.DataFrame, kind: str) -> bytes:
    schema = pa.schema(FORMATS[kind][-1])
    stored = pa.Table.from_pandas(table, schema, preserve_index=False)
    return parquet_bytes(stored, {"format": str(len(FORMATS[kind]))})


def load_table(path: Path, kind: str) -> pd.DataFrame:
    """The columns that an older format lacks are empty."""
    stored, version = read_parquet(path, len(FORMATS[kind]))
    with reading(path, pa.ArrowException):
        table: pd.DataFrame = stored.select(list(FORMATS[kind][version - 1])).to_pandas()
    latest = FORMATS[kind][-1].items()
    return table.assign(
        **{name: _UNKNOWN.get(type_, math.nan) for name, type_ in latest if name not in table}
    )


def parquet_bytes(table: pa.Table, metadata: Mapping[str, str]) -> bytes:
    content = pa.BufferOutputStream()
    stamped = table.replace_schema_metadata(metadata)
    split = [name for name in _NOISY if name in table.column_names]
    others = [
        name for name in table.column_names if name not in (*split, "id", "question_checksum")
    ]
    pq.write_table(
        stamped,
        content,
        compression="zstd",
        compression_level=9,
        use_dictionary=others,
        use_byte_stream_split=split,
    )
    return bytes(content.getvalue().to_pybytes())


def read_parquet(path: Path, latest: int) -> tuple[pa.Table, int]:
    """With its format, which may be any from 1 to `latest`."""
    with reading(path, pa.ArrowException), pq.ParquetFile(path) as stored:
        found = (stored.schema_arrow.metadata or {}).get(b"format", b"").decode()
        version = check_format({"format": found or None}, latest, path)
        return stored.read(), version
