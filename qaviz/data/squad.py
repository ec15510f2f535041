"""SQuAD's nested JSON, and its `{id: text}` prediction files."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from qaviz.data.examples import Example, Gold, Span, occurrences
from qaviz.exceptions import QavizError
from qaviz.files import read_json

MAX_QUESTIONS = 500_000

log = logging.getLogger(__name__)
T = TypeVar("T")


def read_examples(path: Path, *, need_answers: bool = False) -> list[Example]:
    """Read a SQuAD 1.1 or 2.0 file, gzipped or not."""
    document = read_json(path)
    moved: list[str] = []
    try:
        examples = list(_examples(document, moved))
    except QavizError as error:
        raise QavizError(f"{path} is not a SQuAD file: {error}") from None
    if not examples:
        raise QavizError(f"{path} holds no questions.")
    if len(examples) > MAX_QUESTIONS:
        raise QavizError(f"{path} is over the limit of {MAX_QUESTIONS:,} questions.")
    commonest_id, uses = Counter(example.id for example in examples).most_common(1)[0]
    if uses > 1:
        raise QavizError(f"{path} uses the id {commonest_id!r} for {uses} questions.")
    unlabelled = [example.id for example in examples if not example.labelled]
    if need_answers and unlabelled:
        raise QavizError(f"{path}: question {unlabelled[0]!r} has no 'answers' list.")
    if moved:
        log.warning(
            "%s: %d answers are not at their answer_start (first: question %r). "
            "Each is placed at the nearest occurrence of its text, if there is one.",
            path, len(moved), moved[0],
        )  # fmt: skip
    return examples


def read_predictions(path: Path, examples: Sequence[Example]) -> dict[str, str]:
    """Read the predictions for `examples`; refuse those made for another data set."""
    document = read_json(path)
    if not isinstance(document, dict):
        raise QavizError(f"{path} is not a prediction file: expected {{id: answer text}}.")
    for key, text in document.items():
        if not isinstance(text, str):
            raise QavizError(
                f'{path}: the prediction for {key!r} is not text. Use "" for no answer.'
            )
    found = {example.id: document[example.id] for example in examples if example.id in document}
    if not found:
        raise QavizError(f"{path} is for another data set: none of its ids is a question's.")
    if missing := len(examples) - len(found):
        log.warning("%s: %d questions have no prediction and count as wrong.", path, missing)
    if extra := len(document) - len(found):
        log.warning("%s: %d predictions match no question and are ignored.", path, extra)
    return found


def _examples(document: Any, moved: list[str]) -> Iterator[Example]:
    for number, article in enumerate(_field(document, "data", list, "the file"), 1):
        paragraphs = _field(article, "paragraphs", list, f"article {number}")
        title = str(article.get("title") or "")
        for paragraph in paragraphs:
            place = f"a paragraph of article {number}"
            passage = _field(paragraph, "context", str, place)
            for record in _field(paragraph, "qas", list, place):
                yield _example(record, title, passage, f"a question of article {number}", moved)


def _example(record: Any, title: str, passage: str, place: str, moved: list[str]) -> Example:
    question = _field(record, "question", str, place)
    if not isinstance(record.get("id"), str | int):
        raise QavizError(f"{place} has no 'id'.")
    key = str(record["id"])
    place = f"question {key!r}"
    if "answers" not in record:
        return Example(key, title, passage, question, labelled=record.get("is_impossible") is True)
    answers = []
    for answer in _field(record, "answers", list, place):
        text = _field(answer, "text", str, f"an answer to {place}")
        stated = _offset(answer, f"an answer to {place}")
        if not text.strip():
            continue
        if stated >= 0 and passage.startswith(text, stated):
            answers.append(Gold(text, Span(stated, stated + len(text))))
        else:
            moved.append(key)
            answers.append(Gold(text, _nearest(text.strip(), passage, stated)))
    return Example(key, title, passage, question, tuple(answers))


def _offset(answer: dict[str, Any], place: str) -> int:
    """Tables and annotation tools write 64 as 64.0 or "64"."""
    try:
        return int(answer["answer_start"])
    except (KeyError, TypeError, ValueError, OverflowError):
        raise QavizError(f"{place} has no 'answer_start' number.") from None


def _nearest(text: str, passage: str, position: int) -> Span | None:
    spans = occurrences(text, passage)
    return min(spans, key=lambda span: abs(span.start - position), default=None)


def _field(record: Any, name: str, kind: type[T], place: str) -> T:
    value = record.get(name) if isinstance(record, dict) else None
    if not isinstance(value, kind):
        raise QavizError(f"{place} has no '{name}' {'list' if kind is list else 'string'}.")
    return value
