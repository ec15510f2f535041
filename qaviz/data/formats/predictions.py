"""Another system's predictions, from a file or from memory, in the shapes that tools give them."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from qaviz.data.examples import Example
from qaviz.data.formats.cells import cell_text, decoded, is_empty
from qaviz.data.formats.choosing import Chooser
from qaviz.data.formats.columns import INDEX, UNNAMED, Columns, kind_of, of_kind
from qaviz.data.formats.no_answer import counted, says_no_answer
from qaviz.data.formats.pairing import Pairing, Pairs, pair, squeezed
from qaviz.data.formats.tables import VALUE, Source, Table, label_of, read_table
from qaviz.exceptions import QavizError

# Fewer mismatches than this prove nothing about which data set a file is for.
TELLING_COUNT = 20
TELLING_SHARE = 0.1
CHECKED_ANSWERS = 500

Ranked = list[tuple[str, float | None]]  # texts, the best first, and their probabilities

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TextPrediction:
    """Another system's answer. `best_text` is what it would answer if it could not abstain."""

    text: str
    best_text: str
    no_answer_score: float | None = None  # higher is likelier to have no answer
    confidence: float | None = None


def read_predictions(
    source: Source,
    examples: Sequence[Example],
    scores: Source | None = None,
    columns: Columns = UNNAMED,
) -> dict[str, TextPrediction]:
    """The predictions for `examples`, by id, with the no-answer `scores` if they come apart."""
    table = _read(source, columns, examples)
    label, chooser = table.label, Chooser(table, columns)
    if not table.rows:
        raise QavizError(f"{label} holds no predictions.")
    column = VALUE if table.is_bare else chooser.choose("prediction", required=True) or ""
    notes: list[str] = []
    ranked = _rankings(chooser, column, notes)
    pairing = pair(chooser, examples, lambda pairs: sum(_suited(pairs, ranked)))
    _check_not_gold(chooser, column, pairing.examples, ranked)
    found = _by_id(table, pairing.examples, ranked, examples, notes)
    missing, extra = len(examples) - len(found), sum(each is None for each in pairing.examples)
    if sign := _sign_of_other_data(pairing, ranked, len(found), missing, extra):
        raise QavizError(f"{label} is for another data set: {sign}.")
    found = (
        _checked_scores(found, label) if scores is None else _with_scores(found, scores, examples)
    )
    if not table.is_bare and kind_of(column) in ("prediction", "output"):
        chooser.warn_of_rivals("prediction", column, "output")
    notes += [pairing.note] if pairing.note else []
    notes += [f"{missing} questions have no prediction and count as wrong"] if missing else []
    notes += [f"{extra} predictions match no question and are ignored"] if extra else []
    for note in notes:
        log.warning("%s: %s.", label, note)
    if len({each.no_answer_score for each in found.values()}) == 1:  # a placeholder, often 0.0
        return {key: replace(each, no_answer_score=None) for key, each in found.items()}
    return found


def _read(source: Source, columns: Columns, examples: Sequence[Example]) -> Table:
    def unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            if keys := [key for key, value in pairs if found[key] != value]:
                raise QavizError(
                    f"{label_of(source)} has two different predictions for {keys[0]!r}."
                )
        return found

    table = read_table(source, columns, unrepeated)
    if table.is_bare and table.names == [VALUE]:
        cells, ids = table.cells(VALUE), {example.id for example in examples}
        if all(isinstance(cell, list) and len(cell) == 2 for cell in cells):
            if 2 * sum(str(key) in ids for key, _ in cells) > min(len(cells), len(ids)):
                rows = [(f"id {key!r}", {INDEX: key, VALUE: value}) for key, value in cells]
                return replace(table, rows=rows)  # They are (id, text), and not the best two.
    return table


def _rankings(chooser: Chooser, column: str, notes: list[str]) -> list[Ranked]:
    table, names = chooser.table, chooser.spellings(column)
    cells = []
    for place, row in table.rows:
        if not (present := [name for name in names if name in row]):
            raise QavizError(f"{table.label}: {place} has no {column!r}.")
        cells.append(row[present[0]])
    numbers = [cell for cell in cells if type(cell) in (int, float)]
    if table.is_bare and len(numbers) == len(cells) and float in map(type, numbers):
        raise QavizError(
            f"{table.label} holds numbers, as for {table.rows[0][0]}. If they are no-answer "
            "scores, give them beside the file of answer texts."
        )
    filled = [cell for cell in cells if not is_empty(cell)]
    if all(
        isinstance(cell, str) and cell.startswith(("['", '["', "[{", "[]", "{")) for cell in filled
    ):
        cells = [decoded(cell, table.label) for cell in cells]
    if nulls := sum(cell is None or cell != cell for cell in cells):
        notes.append(f"null is read as no answer ({nulls:,})")
    if any(isinstance(cell, list) and cell[1:] and isinstance(cell[0], str) for cell in cells):
        notes.append("each list is read as ranked, and its first text is the prediction")
    return [
        [_candidate(each, f"{table.label}: {place}") for each in _as_list(cell)]
        for (place, _), cell in zip(table.rows, cells, strict=True)
    ]


def _as_list(cell: Any) -> list[Any]:
    return cell if isinstance(cell, list) and cell else [cell]


def _candidate(value: Any, place: str) -> tuple[str, float | None]:
    if isinstance(value, dict) and (names := of_kind(value, "prediction", "answer", "text")):
        text, _ = _candidate(value[names[0]], place)
        if text == "empty" and value.get("start_logit") == value.get("end_logit") == 0:
            text = "<empty>"  # Hugging Face's placeholder, even if the passage has that word.
        return text, _number(value["probability"], place) if "probability" in value else None
    if isinstance(value, dict | bool) or (isinstance(value, list) and value):
        raise QavizError(f'{place}: the prediction is not text. Use "" for no answer.')
    return "" if is_empty(value) else cell_text(value, "prediction", place), None


def _by_id(
    table: Table, pairs: Pairs, ranked: list[Ranked], examples: Sequence[Example], notes: list[str]
) -> dict[str, TextPrediction]:
    score_name = next(iter(of_kind(table.names, "no_answer_score")), "")
    found: dict[str, TextPrediction] = {}
    phrases: dict[str, str] = {}
    for (place, row), example, candidates in zip(table.rows, pairs, ranked, strict=True):
        if example is None:
            continue
        abstains = partial(_is_abstention, example)
        prediction = _prediction([("" if abstains(text) else text, p) for text, p in candidates])
        if prediction.text != candidates[0][0]:
            phrases[example.id] = candidates[0][0].strip()
        if not is_empty(score := row.get(score_name)):
            score = _number(score, f"{table.label}: {place}")
            prediction = replace(prediction, no_answer_score=score)
        if found.setdefault(example.id, prediction).text != prediction.text:
            raise QavizError(f"{table.label} has two different predictions for {example.id!r}.")
    if phrases:
        notes.append(f"predictions read as no answer: {counted(Counter(phrases.values()))}")
    return {example.id: found[example.id] for example in examples if example.id in found}


def _is_abstention(example: Example, text: str) -> bool:
    return says_no_answer(text, example.passage, placeholders=True) and not _is_gold(text, example)


def _is_gold(text: str, example: Example) -> bool:
    return any(squeezed(text).strip(".") == squeezed(g).strip(".") for g in example.gold_texts)


def _prediction(ranked: Ranked) -> TextPrediction:
    best, answering = next((each for each in ranked if each[0]), ranked[0])
    if answering is None:
        return TextPrediction(ranked[0][0], best)
    if not best:
        return TextPrediction("", "", 1.0)
    abstaining = next((probability or 0 for text, probability in ranked if not text), 0)
    score = abstaining / (abstaining + answering) if abstaining + answering > 0 else 0
    return TextPrediction(ranked[0][0], best, score, answering)


def _check_not_gold(chooser: Chooser, column: str, pairs: Pairs, ranked: list[Ranked]) -> None:
    """A data file given as its own predictions would score 100."""
    if chooser.columns.prediction or kind_of(column) not in ("answer", "answers"):
        return
    if not chooser.candidates("passage"):
        return
    if any(kind_of(name) not in ("answer", "answers") for name in chooser.candidates("gold")):
        return
    if all(_is_gold(r[0][0], e) for e, r in zip(pairs, ranked, strict=True) if e and e.answers):
        raise chooser.asking(f"has no predictions: {column!r} holds the gold answers", "prediction")


def _checked_scores(found: dict[str, TextPrediction], label: str) -> dict[str, TextPrediction]:
    lacking = [key for key, each in found.items() if each.no_answer_score is None]
    if 0 < len(lacking) < len(found):
        raise QavizError(f"{label} has no-answer scores, but none for {lacking[0]!r}.")
    return found


def _with_scores(
    found: dict[str, TextPrediction], source: Source, examples: Sequence[Example]
) -> dict[str, TextPrediction]:
    table = read_table(source, UNNAMED)
    names = [VALUE] if table.is_bare else of_kind(table.names, "no_answer_score")
    if not (names and table.rows):
        raise QavizError(
            f"{table.label} is not a file of no-answer scores: expected {{id: number}}."
        )
    pairs = pair(Chooser(table, UNNAMED), examples, lambda _: 0).examples
    scores = {
        example.id: _number(row.get(names[0]), f"{table.label}: {place}")
        for example, (place, row) in zip(pairs, table.rows, strict=True)
        if example and example.id in found
    }
    if lacking := [key for key in found if key not in scores]:
        raise QavizError(
            f"{table.label} lacks {len(lacking):,} scores, the first for {lacking[0]!r}."
        )
    return {key: replace(each, no_answer_score=scores[key]) for key, each in found.items()}


def _sign_of_other_data(
    pairing: Pairing, ranked: list[Ranked], found: int, missing: int, extra: int
) -> str:
    if not found:
        return "none of its ids is a question's"
    if min(missing, extra) >= max(TELLING_COUNT, TELLING_SHARE * found):
        return f"it lacks {missing:,} of these questions, and answers {extra:,} others"
    suited = _suited(pairing.examples, ranked) if pairing.by_number else []
    if len(suited) >= TELLING_COUNT and sum(suited) < TELLING_SHARE * len(suited):
        return "its rows match, but hardly any of its answers is in that question's passage"
    return ""


def _suited(pairs: Pairs, ranked: list[Ranked]) -> list[bool]:
    """Whether each answer is in its passage or, as free text may, holds a gold answer."""
    answers = (
        (squeezed(text), example)
        for example, [(text, _), *_] in zip(pairs, ranked, strict=True)
        if example and text.strip() and not _is_abstention(example, text)
    )
    return [
        text in squeezed(example.passage) or any(squeezed(g) in text for g in example.gold_texts)
        for text, example in islice(answers, CHECKED_ANSWERS)
    ]


def _number(value: Any, place: str) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise QavizError(f"{place} has the score {value!r}, which is not a number.")
    return number
