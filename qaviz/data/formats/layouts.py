"""Flat records out of nested ones: SQuAD, MRQA, Label Studio and pandas' orientations."""

from collections.abc import Iterable, Iterator
from typing import Any

from qaviz.data.formats.columns import INDEX, Columns, kind_of, known_count
from qaviz.data.formats.containers import Placed
from qaviz.exceptions import QavizError

NESTED = {"paragraphs": ("article", "paragraph"), "qas": ("paragraph", "question")}  # outer, inner
WRAPPERS = ("data", "examples", "questions", "predictions", "results", "records")


def records_in(document: dict[str, Any], columns: Columns) -> list[Any] | None:
    """None if it only gives a value for each id."""
    values = list(document.values())
    if _is_task(document) or not NESTED.keys().isdisjoint(document):
        return [document]
    if _is_split_frame(document):
        rows = [dict(zip(document["columns"], row, strict=False)) for row in document["data"]]
        return _indexed(zip(document["index"], rows, strict=False)) if "index" in document else rows
    known = known_count(document, columns)
    for name in (name for name in WRAPPERS if name in document and known <= bool(kind_of(name))):
        if isinstance(inner := document[name], list):
            return inner
        if isinstance(inner, dict) and (records := records_in(inner, columns)) is not None:
            return records
    if values and all(isinstance(value, dict) for value in values):
        keys = dict.fromkeys(key for value in values for key in value)
        if known or all(key.isdigit() for key in keys):  # {column: {index: cell}}
            by_column = document.items()
            return _indexed((key, {n: c[key] for n, c in by_column if key in c}) for key in keys)
        return _indexed(document.items())
    if known and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    return [document] if known > 1 else None


def flat_records(records: Iterable[Placed]) -> Iterator[Placed]:
    """A record a question, with the keys of its paragraph and article."""
    for place, record in records:
        if not isinstance(record, dict):
            raise QavizError(f"{place} is not an object.")
        if _is_task(record):
            yield place, _task_record(record)
        elif record.keys() != {"header"}:  # MRQA's first line
            yield from _questions(record, place)


def _questions(record: dict[str, Any], place: str) -> Iterator[Placed]:
    nested = "paragraphs" if "paragraphs" in record else "qas"
    inner = record.get(nested)
    inner = [inner] if isinstance(inner, dict) else inner  # PowerShell and XML converters do this.
    if not isinstance(inner, list) or (inner and isinstance(inner[0], str)):
        if nested in record and not any(kind_of(name) == "question" for name in record):
            raise QavizError(f"{place} has no '{nested}' list.")
        yield place, record
        return
    level, noun = NESTED[nested]
    # A paragraph's id is not its questions'.
    outer = {
        f"{level}.{name}" if kind_of(name) in ("id", "question") else name: value
        for name, value in record.items()
        if name != nested
    }
    for number, each in enumerate(inner, 1):
        here = f"{place}, {noun} {number}"
        if not isinstance(each, dict):
            raise QavizError(f"{here} is not an object.")
        merged = outer | each
        if len(merged) < len(outer) + len(each):
            merged |= {f"{level}.{n}": outer[n] for n in outer if n in each and not kind_of(n)}
        if nested == "qas":
            yield here, merged
        else:
            yield from _questions(merged, here)


def _is_split_frame(document: dict[str, Any]) -> bool:
    parts = (document.get("columns"), document.get("data"), document.get("index", []))
    return (
        all(isinstance(part, list) for part in parts)
        and all(isinstance(name, str) for name in document["columns"])
        and all(isinstance(row, list) for row in document["data"])
    )


def _indexed(rows: Iterable[tuple[Any, dict[str, Any]]]) -> list[Any]:
    return [row | {INDEX: key} for key, row in rows]


def _is_task(record: dict[str, Any]) -> bool:
    """Label Studio's: the user's own columns under `data`, beside its bookkeeping."""
    return isinstance(record.get("data"), dict) and isinstance(record.get("annotations"), list)


def _task_record(task: dict[str, Any]) -> dict[str, Any]:
    """Marked spans go under `annotations`, and what was typed or chosen under its control's name."""
    record = dict(task["data"])
    if "id" in task and not any(kind_of(name) == "id" for name in record):
        record["id"] = task["id"]
    spans, entered = [], dict[str, list[Any]]()
    try:
        done = [each for each in task["annotations"] if not each.get("was_cancelled")]
        for result in (result for each in done for result in each["result"] if "value" in result):
            if "start" in (value := result["value"]):
                spans.append({"labels": [], "text": None} | value)
            elif texts := value.get("text") or value.get("choices"):
                entered.setdefault(result["from_name"], []).extend(texts)
    except (AttributeError, KeyError, TypeError):
        raise QavizError(f"task {task.get('id')!r} is not as Label Studio exports it.") from None
    for name, texts in entered.items():
        record[f"annotations.{name}" if name in record else name] = texts if texts[1:] else texts[0]
    return record | {"annotations": spans} if done else record
