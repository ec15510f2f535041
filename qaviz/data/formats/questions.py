"""Data files: SQuAD's nested JSON, flat records in any container, and MRQA."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from qaviz.data.examples import Example
from qaviz.data.formats import containers
from qaviz.data.formats.containers import Placed, cell_text, named_fields
from qaviz.data.formats.golds import is_impossible, stated_answers
from qaviz.data.formats.repairs import Repair, place_answer
from qaviz.data.tokens import storable
from qaviz.exceptions import QavizError
from qaviz.files import check_format

FORMAT_KEY, FORMAT = "qaviz_format", 1  # in our own copy of an imported data set
COLUMNS = {
    "id": ("id", "qid", "question_id", "uuid"),
    "title": ("title",),
    "context": ("context", "passage", "paragraph"),
    "question": ("question",),
    "answers": ("answers", "answers.text"),
    "answer": ("answer", "answer_text", "gold", "gold_answer"),
    "answer_start": ("answer_start", "answers.answer_start"),
    "detected_answers": ("detected_answers",),
    "is_impossible": ("is_impossible",),
}
TEXTS = ("context", "question")
LABELS = ("answers", "answer", "detected_answers", "is_impossible")

log = logging.getLogger(__name__)


def read_examples(path: str | Path, *, need_answers: bool = False) -> list[Example]:
    """Read a data file, and warn of its repairs."""
    examples, repairs = read_with_repairs(Path(path))
    unlabelled = next((example.id for example in examples if not example.labelled), None)
    if need_answers and unlabelled is not None:
        raise QavizError(f"{path}: question {unlabelled!r} has no 'answers'.")
    for cause, count in Counter(repair.cause for repair in repairs).items():
        first = next(repair.id for repair in repairs if repair.cause == cause)
        log.warning("%s: %s (%d in all, the first in question %r).", path, cause, count, first)
    if repairs:
        log.warning("`qaviz check` lists every repair: %d in all.", len(repairs))
    return examples


def read_with_repairs(path: Path) -> tuple[list[Example], list[Repair]]:
    examples: dict[str, Example] = {}
    repairs: list[Repair] = []
    passages: dict[str, str] = {}  # Flat files repeat a passage; one copy is kept.
    for number, (place, fields) in enumerate(_records(path, repairs), 1):
        containers.check_count(number, path)
        try:
            example = _example(fields, number, place, repairs)
        except QavizError as error:
            raise QavizError(f"{path}: {error}") from None
        example = replace(example, passage=passages.setdefault(example.passage, example.passage))
        if earlier := examples.get(example.id):
            if not _is_same_question(earlier, example):
                raise QavizError(
                    f"{path} uses the id {example.id!r} for 2 questions; the second is {place}."
                )
            example = replace(earlier, answers=(*earlier.answers, *example.answers))
            repairs.append(Repair(example.id, "question repeated", f"{place} joins its answers"))
        examples[example.id] = example
    if not examples:
        raise QavizError(f"{path} holds no questions.")
    return list(examples.values()), repairs


def squad_document(examples: Sequence[Example]) -> dict[str, Any]:
    """SQuAD's nested JSON, which reads back as the same examples."""

    def record(example: Example) -> dict[str, Any]:
        answers = [
            {"text": gold.text, "answer_start": gold.span.start if gold.span else -1}
            for gold in example.answers
        ]
        labels = {"answers": answers, "is_impossible": not answers} if example.labelled else {}
        return {"id": example.id, "question": example.question, **labels}

    paragraphs = groupby(examples, lambda example: (example.title, example.passage))
    return {
        "data": [
            {"title": title, "paragraphs": [{"context": passage, "qas": list(map(record, group))}]}
            for (title, passage), group in paragraphs
        ]
    }


def _records(path: Path, repairs: list[Repair]) -> Iterator[Placed]:
    """Each question's fields, with its passage and title among them."""
    if containers.is_table(path):
        yield from _table_records(path, repairs)
        return
    if containers.ending(path) == ".parquet":
        records = containers.parquet_rows(path)
    else:
        records = _json_records(path)
    for place, record in records:
        yield from _flattened(record, {}, place, path)


def _table_records(path: Path, repairs: list[Repair]) -> Iterator[Placed]:
    rows = containers.table_rows(path, COLUMNS, TEXTS)
    records = [(place, named_fields(row, COLUMNS)) for place, row in rows]
    # A column that nobody has filled in does not say that no question has an answer.
    is_labelled = any(fields.get(name, "").strip() for _, fields in records for name in LABELS)
    for place, fields in records:
        empty = [name for name in TEXTS if not fields[name].strip()]
        if len(empty) == 1:
            raise QavizError(f"{path}: {place} has an empty {empty[0]}.")
        if empty:
            repairs.append(Repair(fields.get("id", ""), "row with no text", f"{place} is left out"))
        else:
            yield (
                place,
                {name: cell for name, cell in fields.items() if is_labelled or name not in LABELS},
            )


def _json_records(path: Path) -> Iterator[Placed]:
    values = containers.json_values(path)
    if len(values) == 1 and isinstance(values[0], list):
        values = values[0]
    elif len(values) == 1 and isinstance(values[0], dict) and "data" in values[0]:
        check_format({"format": values[0].get(FORMAT_KEY, FORMAT)}, FORMAT, path)
        values = _list_in(values[0], "data", "the file", path)
    elif len(values) == 1 and "context" not in named_fields(values[0], COLUMNS):
        raise QavizError(f"{path} is not a data file: it has no 'data' list, and no 'context'.")
    for number, value in enumerate(values, 1):
        if not (isinstance(value, dict) and value.keys() == {"header"}):
            yield f"record {number}", value


def _flattened(record: Any, outer: dict[str, Any], place: str, path: Path) -> Iterator[Placed]:
    fields = outer | named_fields(record, COLUMNS)
    for nested, noun in (("paragraphs", "paragraph"), ("qas", "question")):
        if isinstance(record, dict) and nested in record:
            shared = {name: each for name, each in fields.items() if name in ("title", "context")}
            for number, inner in enumerate(_list_in(record, nested, place, path), 1):
                yield from _flattened(inner, shared, f"{place}, {noun} {number}", path)
            return
    yield place, fields


def _list_in(record: dict[str, Any], name: str, place: str, path: Path) -> list[Any]:
    if not isinstance(value := record[name], list):
        raise QavizError(f"{path}: {place} has no '{name}' list.")
    return value


def _example(fields: dict[str, Any], number: int, place: str, repairs: list[Repair]) -> Example:
    key = "" if fields.get("id") is None else cell_text(fields["id"], "id", place).strip()
    if key:
        place = f"question {key!r}"
    else:
        key = str(number)
        repairs.append(Repair(key, "no id", f"{place} is named by its position"))
    passage, question = (cell_text(fields.get(name), name, place) for name in TEXTS)
    stated = stated_answers(fields, place)
    if stated and is_impossible(fields):
        repairs.append(
            Repair(key, "answers despite is_impossible", "they count, as in SQuAD's scorer")
        )
    golds = [gold for each in stated or () for gold in place_answer(key, *each, passage, repairs)]
    title = storable(str(fields.get("title") or "")).strip()
    return Example(key, title, passage, question, tuple(golds), labelled=stated is not None)


def _is_same_question(one: Example, other: Example) -> bool:
    """As in a table with a row for each gold answer."""
    same_text = (one.passage, one.question) == (other.passage, other.question)
    return same_text and bool(one.answers) == bool(other.answers)
