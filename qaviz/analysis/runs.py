"""A run: one system's results on one data set, a row a question, without the data's text."""

import math
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from qaviz.analysis.diagnosis import Diagnosis, diagnose
from qaviz.analysis.experiments import is_right
from qaviz.analysis.explanations import Explanation
from qaviz.analysis.features import question_features, question_type
from qaviz.data.examples import Example, Span, occurrences
from qaviz.data.formats import TextPrediction
from qaviz.readers.answer import Prediction
from qaviz.scoring import score

CORRECT, MISSING, UNLABELLED = "correct", "missing", "unlabelled"
NO_PREDICTION = Diagnosis(
    MISSING, "other", "", "There is no prediction for this question.", None, None, (), ()
)
_NUMBERS = (
    "no_answer_probability",
    "confidence",
    "answer_words",
    "passage_words",
    "overlap",
    "unknown_words",
)
_NO_CAUSE = {"outcome": CORRECT, "unsure": False, "is_tested": False} | dict.fromkeys(
    ["category", "subtype", "basis", "explanation"], ""
)

Row = dict[str, Any]


def make_run(
    examples: Sequence[Example], predicted: Iterable[tuple[Example, Prediction]]
) -> pd.DataFrame:
    rows = {example.id: predicted_row(example, prediction) for example, prediction in predicted}
    return run_from_rows([rows[example.id] for example in examples])


def run_from_guesses(
    examples: Sequence[Example], predictions: Mapping[str, TextPrediction]
) -> pd.DataFrame:
    """From another system's predictions. `TextScorer` is quicker for several."""
    return run_from_rows([_row(example, predictions.get(example.id)) for example in examples])


def run_from_rows(rows: Sequence[Row] | pd.DataFrame) -> pd.DataFrame:
    """No-answer scores that are not all probabilities are taken for log-odds."""
    run = pd.DataFrame(rows).astype(dict.fromkeys(_NUMBERS, float))
    scores = run["no_answer_probability"]
    if not scores.dropna().between(0, 1).all():
        run["no_answer_probability"] = 1 / (1 + (-scores.clip(-80, 80)).map(math.exp))
    return run


def predicted_row(example: Example, prediction: Prediction | None) -> Row:
    """With no `prediction`, the reader could not be asked."""
    found = None
    if prediction:
        best, text = prediction.candidates[0], prediction.text_in(example.passage)
        found = TextPrediction(text, best.text, prediction.no_answer_probability, best.probability)
    spans = (prediction.span, prediction.candidates[0].span) if prediction else (None, None)
    return _row(example, found, *spans)


def _row(example: Example, found: TextPrediction | None, *spans: Span | None) -> Row:
    return question_cells(example) | answer_cells(example, found, *spans) | probability_cells(found)


def predicted_text(row: Mapping[str, Any], example: Example) -> str:
    return str(row["text"]) or example.passage[row["start"] : row["end"]]


def predicted_span(row: Mapping[str, Any]) -> Span | None:
    return Span(row["start"], row["end"]) if row["start"] < row["end"] else None


def best_text(row: Mapping[str, Any], example: Example) -> str:
    """What the system would have said, had it answered; "" if that is not known."""
    return predicted_text(row, example) or example.passage[row["best_start"] : row["best_end"]]


def scored(run: pd.DataFrame) -> pd.DataFrame:
    """The rows whose question has gold answers, or is known to have none."""
    return run[run["outcome"] != UNLABELLED]


def passage_checksum(passage: str) -> int:
    return zlib.crc32(passage.encode(errors="surrogatepass"))


def question_checksum(example: Example) -> int:
    """Of the question and its gold answers. In a run, 0 stands for unknown."""
    texts = [example.question, *sorted(example.gold_texts)]
    return passage_checksum("\n".join(" ".join(text.split()) for text in texts))


def question_cells(example: Example) -> Row:
    return {
        "id": example.id,
        "title": example.title,
        "question_type": question_type(example.question),
        "answerable": bool(example.answers),
        "passage_checksum": passage_checksum(example.passage),  # Offsets mean nothing in another.
        "question_checksum": question_checksum(example),
        **question_features(example),
    }


def answer_cells(
    example: Example,
    prediction: TextPrediction | None,
    span: Span | None = None,
    best_span: Span | None = None,
) -> Row:
    golds, text = example.gold_texts, prediction.text if prediction else ""
    exact, f1 = best = score(text if prediction else None, golds)
    declined = prediction.best_text if prediction and prediction.best_text != text else ""
    if declined:
        best = score(declined, golds)
    cause = _NO_CAUSE if example.labelled else _NO_CAUSE | {"outcome": UNLABELLED}
    if is_wrong := example.labelled and not exact:
        found = diagnose(example, text, span) if prediction else NO_PREDICTION
        cause, span = Explanation(found).columns(example), found.predicted
    is_lenient = is_wrong and bool(golds)
    if span is None and (exact or not example.labelled):
        places = occurrences(text, example.passage)
        at_gold = (place for place in places if any(map(place.overlaps, example.gold_spans)))
        span = next(at_gold, places[0] if places else None)
    span = span or Span(0, 0)
    best_span = (
        declined and (best_span or next(iter(occurrences(declined, example.passage)), None))
    ) or Span(0, 0)
    return {
        "start": span.start,
        "end": span.end,
        "text": "" if text == span.of(example.passage) else text,
        "exact": exact,
        "f1": f1,
        # What it would have said. Its place is kept only where that is not what it said.
        "best_start": best_span.start,
        "best_end": best_span.end,
        "best_exact": best[0],
        "best_f1": best[1],
        "withheld": is_lenient and not text and best[1] > 0 and is_right(declined, golds),
        "acceptable": is_lenient and f1 > 0 and is_right(text, golds),
        **cause,
    }


def probability_cells(prediction: TextPrediction | None) -> Row:
    return {
        "no_answer_probability": prediction and prediction.no_answer_score,
        "confidence": prediction and prediction.confidence,
    }
