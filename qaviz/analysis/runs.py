"""A run: one model's results on one data set, a row a question, without any of its text."""

import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from qaviz.analysis.diagnosis import diagnose
from qaviz.analysis.question_types import question_type
from qaviz.data.examples import Example, Span
from qaviz.data.model_folder import RUNS_FOLDER
from qaviz.files import check_format, reading, write_bytes
from qaviz.readers.answer import Prediction
from qaviz.scoring import score

FORMAT = 1
CORRECT = "correct"
SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "title": pa.string(),
        "question_type": pa.string(),
        "answerable": pa.bool_(),
        "passage_checksum": pa.uint32(),  # offsets mean nothing in another passage
        "start": pa.int32(),  # start == end: the model abstained
        "end": pa.int32(),
        "no_answer_probability": pa.float32(),
        "exact": pa.float64(),
        "f1": pa.float64(),
        "outcome": pa.string(),
        "category": pa.string(),
    },
    metadata={"format": str(FORMAT)},
)


def run_path(model_folder: Path, dataset: str) -> Path:
    return model_folder / RUNS_FOLDER / f"{dataset}.parquet"


def make_run(
    examples: Sequence[Example], predicted: Iterable[tuple[Example, Prediction]]
) -> pd.DataFrame:
    predictions = {example.id: prediction for example, prediction in predicted}
    return pd.DataFrame([_row(example, predictions[example.id]) for example in examples])


def save_run(run: pd.DataFrame, path: Path) -> None:
    table = pa.Table.from_pandas(run, SCHEMA).replace_schema_metadata(SCHEMA.metadata)
    content = pa.BufferOutputStream()
    pq.write_table(table, content, compression="zstd")
    write_bytes(path, content.getvalue().to_pybytes())


def load_run(path: Path) -> pd.DataFrame:
    with reading(path, pa.ArrowException), pq.ParquetFile(path) as stored:
        version = (stored.schema_arrow.metadata or {}).get(b"format", b"").decode()
        check_format({"format": version or None}, FORMAT, path)
        run: pd.DataFrame = stored.read().select(SCHEMA.names).to_pandas()
    return run


def passage_checksum(passage: str) -> int:
    return zlib.crc32(passage.encode(errors="surrogatepass"))


def _row(example: Example, prediction: Prediction) -> dict[str, Any]:
    text = prediction.text_in(example.passage)
    exact, f1 = score(text, example.gold_texts)
    diagnosis = None if exact else diagnose(example, text, prediction.span)
    span = prediction.span or Span(0, 0)
    return {
        "id": example.id,
        "title": example.title,
        "question_type": question_type(example.question),
        "answerable": bool(example.answers),
        "passage_checksum": passage_checksum(example.passage),
        "start": span.start,
        "end": span.end,
        "no_answer_probability": prediction.no_answer_probability,
        "exact": exact,
        "f1": f1,
        "outcome": diagnosis.outcome if diagnosis else CORRECT,
        "category": diagnosis.category if diagnosis else "",
    }
