"""A run: one system's results on one data set, a row a question, without the data's text."""

import math
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from qaviz.analysis.diagnosis import diagnose
from qaviz.analysis.features import question_features
from qaviz.analysis.question_types import question_type
from qaviz.analysis.tables import load_table, save_table
from qaviz.data.examples import Example, Span, occurrences
from qaviz.data.formats import TextPrediction
from qaviz.data.journal import Row
from qaviz.readers.answer import Prediction
from qaviz.scoring import score

FORMAT = 2
CORRECT, MISSING, UNLABELLED = "correct", "missing", "unlabelled"
_FORMAT_1 = {
    "id": pa.string(),
    "title": pa.string(),
    "question_type": pa.string(),
    "answerable": pa.bool_(),
    "passage_checksum": pa.uint32(),  # offsets mean nothing in another passage
    "start": pa.int32(),
    "end": pa.int32(),
    "no_answer_probability": pa.float32(),
    "exact": pa.float64(),
    "f1": pa.float64(),
    "outcome": pa.string(),
    "category": pa.string(),
}
_TEXTS = {
    "text": pa.string(),  # only of an imported prediction that is not passage[start:end]
    "subtype": pa.string(),
    "verdict": pa.string(),  # of the category's test; "" where none was run
    "answer_type": pa.string(),
}
_NUMBERS = {
    "confidence": pa.float32(),  # of the best span, as are the next two, even if it abstained
    "best_exact": pa.float64(),
    "best_f1": pa.float64(),
    "answer_words": pa.float32(),
    "passage_words": pa.float32(),
    "overlap": pa.float32(),
    "unknown_words": pa.float32(),
}
SCHEMAS = {1: pa.schema(_FORMAT_1), 2: pa.schema(_FORMAT_1 | _TEXTS | _NUMBERS)}


def make_run(
    examples: Sequence[Example], predicted: Iterable[tuple[Example, Prediction]]
) -> pd.DataFrame:
    rows = {example.id: predicted_row(example, prediction) for example, prediction in predicted}
    return run_from_rows([rows[example.id] for example in examples])


def run_from_guesses(
    examples: Sequence[Example], guesses: Mapping[str, TextPrediction]
) -> pd.DataFrame:
    return run_from_rows(list(guessed_rows(guesses, examples)))


def guessed_rows(
    guesses: Mapping[str, TextPrediction], examples: Iterable[Example]
) -> Iterator[Row]:
    return (_row(example, guesses.get(example.id), None) for example in examples)


def run_from_rows(rows: Sequence[Row]) -> pd.DataFrame:
    """No-answer scores that are not all probabilities are taken for log-odds."""
    run = pd.DataFrame(rows).astype(dict.fromkeys(["no_answer_probability", *_NUMBERS], float))
    scores = run["no_answer_probability"]
    if not scores.dropna().between(0, 1).all():
        run["no_answer_probability"] = 1 / (1 + (-scores.clip(-80, 80)).map(math.exp))
    return run


def predicted_row(example: Example, prediction: Prediction) -> Row:
    best, text = prediction.candidates[0], prediction.text_in(example.passage)
    guess = TextPrediction(text, best.text, prediction.no_answer_probability, best.probability)
    return _row(example, guess, prediction.span)


def predicted_text(row: Mapping[str, Any], example: Example) -> str:
    return str(row["text"]) or example.passage[row["start"] : row["end"]]


def predicted_span(row: Mapping[str, Any]) -> Span | None:
    return Span(row["start"], row["end"]) if row["start"] < row["end"] else None


def save_run(run: pd.DataFrame, path: Path, *, replace: bool = True) -> None:
    save_table(run, path, SCHEMAS[FORMAT], FORMAT, replace=replace)


def load_run(path: Path) -> pd.DataFrame:
    """The columns that an older format lacks are empty."""
    run = load_table(path, SCHEMAS)
    empty = dict.fromkeys(_TEXTS, "") | dict.fromkeys(_NUMBERS, math.nan)
    return run.assign(**{name: value for name, value in empty.items() if name not in run})


def scored(run: pd.DataFrame) -> pd.DataFrame:
    """The rows whose question has gold answers, or is known to have none."""
    return run[run["outcome"] != UNLABELLED]


def passage_checksum(passage: str) -> int:
    return zlib.crc32(passage.encode(errors="surrogatepass"))


def _row(example: Example, guess: TextPrediction | None, span: Span | None) -> Row:
    golds, text = example.gold_texts, guess.text if guess else ""
    exact, f1 = score(text if guess else None, golds)
    best_exact, best_f1 = score(guess.best_text if guess else None, golds)
    outcome, category, subtype = CORRECT, "", ""
    if not example.labelled:
        outcome = UNLABELLED
    elif not guess:
        outcome, category = MISSING, "other"
    elif not exact:
        found = diagnose(example, text, span)
        outcome, category, subtype, span = (
            found.outcome,
            found.category,
            found.subtype,
            found.predicted,
        )
    if span is None and (exact or not example.labelled):
        places = occurrences(text, example.passage)
        at_gold = (place for place in places if any(map(place.overlaps, example.gold_spans)))
        span = next(at_gold, places[0] if places else None)
    span = span or Span(0, 0)
    return {
        "id": example.id,
        "title": example.title,
        "question_type": question_type(example.question),
        "answerable": bool(example.answers),
        "passage_checksum": passage_checksum(example.passage),
        "start": span.start,
        "end": span.end,
        "text": "" if text == span.of(example.passage) else text,
        "no_answer_probability": guess and guess.no_answer_score,
        "confidence": guess and guess.confidence,
        "exact": exact,
        "f1": f1,
        "best_exact": best_exact,
        "best_f1": best_f1,
        "outcome": outcome,
        "category": category,
        "subtype": subtype,
        "verdict": "",
        **question_features(example),
    }
