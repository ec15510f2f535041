"""The Parquet formats of results."""

import math
from collections.abc import Collection, Mapping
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
_RUN_3 = (
    _RUN_2
    | {"question_checksum": pa.uint32(), "best_start": pa.int32(), "best_end": pa.int32()}
    | dict.fromkeys(["basis", "explanation"], pa.string())
    | dict.fromkeys(["withheld", "acceptable", "unsure", "is_tested"], pa.bool_())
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
    "answers": [_RUN_1, _RUN_2, _RUN_3],
    "attention": [_ATTENTION_1, _ATTENTION_1 | dict.fromkeys(MEASURES, pa.float32())],
    "shares": [_SHARES],
    "stress": [_STRESS],
}
_NOISY = ("no_answer_probability", "confidence")  # These pack better a byte at a time.
_UNKNOWN = {pa.string(): "", pa.uint32(): 0, pa.int32(): 0, pa.bool_(): False}


def table_bytes(table: pd.DataFrame, kind: str, without: Collection[str] = ()) -> bytes:
    columns = {name: type_ for name, type_ in FORMATS[kind][-1].items() if name not in without}
    stored = pa.Table.from_pandas(_completed(table, kind), pa.schema(columns), preserve_index=False)
    return parquet_bytes(stored, {"format": str(len(FORMATS[kind]))})


def load_table(path: Path, kind: str, beside: Path | None = None) -> pd.DataFrame:
    """`beside` has, row for row, the columns that `path` was stored without."""
    stored, version = read_parquet(path, len(FORMATS[kind]))
    with reading(path, pa.ArrowException):
        if beside:
            shared = read_parquet(beside, len(FORMATS[kind]))[0]
            for name in shared.column_names:
                stored = stored.append_column(name, shared[name])
        return _completed(stored.select(list(FORMATS[kind][version - 1])).to_pandas(), kind)


def _completed(table: pd.DataFrame, kind: str) -> pd.DataFrame:
    """What an older format lacks is empty, as is what only an older one had."""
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
