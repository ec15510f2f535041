"""Prediction files: `{id: text}`, Hugging Face's list, n-best and null odds, and `Id,Predicted`."""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from qaviz.data.examples import Example
from qaviz.data.formats import containers
from qaviz.data.formats.containers import cell_text, named_fields
from qaviz.data.tokens import storable
from qaviz.exceptions import QavizError

COLUMNS = {
    "id": ("id", "qid", "question_id", "uuid"),
    "prediction": ("predicted", "prediction", "prediction_text"),
    "score": ("no_answer_probability", "no_answer_score"),
}
# Fewer mismatches than this prove nothing about which data set a file is for.
TELLING_COUNT = 20
TELLING_SHARE = 0.1

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TextPrediction:
    """Another system's answer. `best_text` is what it would answer if it could not abstain."""

    text: str
    best_text: str
    no_answer_score: float | None = None  # higher is likelier to have no answer
    confidence: float | None = None


class _Pairs(list[tuple[str, Any]]):
    """A JSON object as it is written, so that a repeated key is not lost."""


def read_predictions(
    path: str | Path, examples: Sequence[Example], scores: str | Path | None = None
) -> dict[str, TextPrediction]:
    """The predictions for `examples`, with no-answer scores from a second file if there is one."""
    guesses: dict[str, TextPrediction] = {}
    for key, guess in _guesses(Path(path)):
        guess = replace(guess, text=storable(guess.text))
        if guesses.setdefault(storable(key), guess).text != guess.text:
            raise QavizError(f"{path} has two different predictions for {key!r}.")
    if not guesses:
        raise QavizError(f"{path} holds no predictions.")
    found = {example.id: guesses[example.id] for example in examples if example.id in guesses}
    missing, extra = len(examples) - len(found), len(guesses) - len(found)
    if sign := _sign_of_other_data(found, examples, missing, extra):
        raise QavizError(f"{path} is for another data set: {sign}.")
    if missing:
        log.warning("%s: %d questions have no prediction and count as wrong.", path, missing)
    if extra:
        log.warning("%s: %d predictions match no question and are ignored.", path, extra)
    if scores:
        return _with_scores(found, Path(scores))
    if len({guess.no_answer_score for guess in found.values()}) == 1:  # a placeholder, often 0.0
        return {key: replace(guess, no_answer_score=None) for key, guess in found.items()}
    if lacking := [key for key, guess in found.items() if guess.no_answer_score is None]:
        raise QavizError(f"{path} has no-answer scores, but none for {lacking[0]!r}.")
    return found


def _guesses(path: Path) -> Iterator[tuple[str, TextPrediction]]:
    if containers.is_table(path):
        records = containers.table_rows(path, COLUMNS, ("id", "prediction"))
    elif containers.ending(path) == ".parquet":
        records = containers.parquet_rows(path)
    else:
        values = containers.json_values(path, _Pairs)
        containers.check_count(len(values[0]) if isinstance(values[0], list) else 0, path)
        if len(values) == 1 and isinstance(values[0], _Pairs):
            if not {"id", "prediction"} <= named_fields(dict(values[0]), COLUMNS).keys():
                yield from ((key, _keyed(key, value, path)) for key, value in values[0])
                return
        elif len(values) == 1 and isinstance(values[0], list):
            values = values[0]
        records = ((f"record {number}", _object(value)) for number, value in enumerate(values, 1))
    for place, record in records:
        fields = named_fields(record, COLUMNS)
        if not {"id", "prediction"} <= fields.keys():
            raise QavizError(
                f"{path} is not a prediction file: {place} lacks an 'id' or a 'prediction_text'."
            )
        key, text = (
            cell_text(fields[name], name, f"{path}: {place}") for name in ("id", "prediction")
        )
        score = fields.get("score")
        score = None if score in (None, "") else _number(score, key, path)
        yield key.strip(), TextPrediction(text, text, score)


def _keyed(key: str, value: Any, path: Path) -> TextPrediction:
    if isinstance(value, str):
        return TextPrediction(value, value)
    if isinstance(value, float):
        raise QavizError(
            f"{path} holds numbers, as for {key!r}. If they are no-answer scores, "
            "give them beside the file of answer texts."
        )
    ranked = list(map(_object, value)) if type(value) is list else []
    if not ranked or not all(isinstance(each.get("text"), str) for each in ranked):
        raise QavizError(f'{path}: the prediction for {key!r} is not text. Use "" for no answer.')
    best = next((each for each in ranked if each["text"]), ranked[0])
    none = next((each for each in ranked if not each["text"]), {})
    if "probability" not in best:
        return TextPrediction(ranked[0]["text"], best["text"])
    answering, abstaining = (
        _number(each.get("probability", 0), key, path) for each in (best, none)
    )
    score = abstaining / (abstaining + answering) if abstaining + answering > 0 else 0
    return TextPrediction(ranked[0]["text"], best["text"], score, answering)


def _with_scores(guesses: dict[str, TextPrediction], path: Path) -> dict[str, TextPrediction]:
    [scores, *_] = containers.json_values(path)
    if not isinstance(scores, dict):
        raise QavizError(f"{path} is not a file of no-answer scores: expected {{id: number}}.")
    if lacking := [key for key in guesses if key not in scores]:
        raise QavizError(f"{path} lacks {len(lacking):,} scores, the first for {lacking[0]!r}.")
    return {
        key: replace(guess, no_answer_score=_number(scores[key], key, path))
        for key, guess in guesses.items()
    }


def _sign_of_other_data(
    found: dict[str, TextPrediction], examples: Sequence[Example], missing: int, extra: int
) -> str:
    if not found:
        return "none of its ids is a question's"
    if min(missing, extra) >= max(TELLING_COUNT, TELLING_SHARE * len(found)):
        return f"it lacks {missing:,} of these questions, and answers {extra:,} others"
    # Ids that only count rows match any data set.
    answered = [e for e in examples if e.id in found and found[e.id].text.strip()][:500]
    inside = sum(_squeezed(found[e.id].text) in _squeezed(e.passage) for e in answered)
    if len(answered) >= TELLING_COUNT and inside < TELLING_SHARE * len(answered):
        return "its ids match, but hardly any of its answers is in that question's passage"
    return ""


def _squeezed(text: str) -> str:
    return "".join(text.lower().split())


def _object(value: Any) -> dict[str, Any]:
    return dict(value) if isinstance(value, _Pairs) else {}


def _number(value: Any, key: str, path: Path) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise QavizError(f"{path}: the score for {key!r} is {value!r}, which is not a number.")
    return number
