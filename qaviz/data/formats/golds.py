"""The gold answers of one record, as (text, stated offset), in any of the shapes they come in."""

from contextlib import suppress
from typing import Any

from qaviz.data.formats.cells import cell_text, decoded, is_empty
from qaviz.exceptions import QavizError

Stated = tuple[str, int | None]


def stated_answers(fields: dict[str, Any], passage: str, place: str) -> list[Stated] | None:
    """An empty list is an unanswerable question, and None one with no label."""
    if fields.get("detected_answers") is not None:
        answers = _mrqa(fields, place)
    elif "gold" in fields:
        starts = decoded(fields.get("answer_start"), place)
        answers = _listed(decoded(fields["gold"], place, passage), starts, place)
    else:
        return [] if is_impossible(fields) else None
    return [(text, start) for text, start in answers if text.strip()]


def is_impossible(fields: dict[str, Any]) -> bool | None:
    """None where the record does not say."""
    if (value := fields.get("is_impossible")) is None or value == "":
        return None
    return str(value).strip().lower() in ("true", "1", "1.0", "yes")


def _listed(value: Any, starts: Any, place: str) -> list[Stated]:
    place = f"an answer to {place}"
    if isinstance(value, dict) and isinstance(value.get("text"), list):  # Hugging Face's two lists
        value, starts = value["text"], value.get("answer_start")
    answers, starts = _as_list(value), _as_list(starts)
    if starts and answers and len(starts) != len(answers):
        raise QavizError(f"{place} has {len(answers)} texts and {len(starts)} offsets.")
    # Label Studio's annotators may mark other things too, such as evidence.
    marked = [each for each in answers if isinstance(each, dict) and "labels" in each]
    if marked := [each for each in marked if "answer" in str(each["labels"]).lower()]:
        answers, starts = marked, []
    pairs = (
        (answer.get("text"), answer.get("answer_start", answer.get("start")))
        if isinstance(answer, dict)
        else ("" if answer is None else answer, start)
        for answer, start in zip(answers, starts or [None] * len(answers), strict=False)
    )
    return [(cell_text(text, "text", place), _offset(start, place)) for text, start in pairs]


def _mrqa(fields: dict[str, Any], place: str) -> list[Stated]:
    """`answers` are the texts that score; `detected_answers` are where some of them stand."""
    detected = decoded(fields["detected_answers"], place)
    try:
        if isinstance(detected, dict):
            pairs = zip(detected["text"], detected["char_spans"], strict=True)
            placed = [(text, start) for text, spans in pairs for start in spans["start"]]
        else:
            placed = [(each["text"], span[0]) for each in detected for span in each["char_spans"]]
    except (KeyError, TypeError, ValueError, IndexError):
        raise QavizError(f"{place} has 'detected_answers' without text and char_spans.") from None
    answers = _listed([text for text, _ in placed], [start for _, start in placed], place)
    others = _listed(decoded(fields.get("gold"), place), None, place)
    return answers + [other for other in others if other[0] not in dict(answers)]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if is_empty(value) else [value]


def _offset(value: Any, place: str) -> int | None:
    """Tables and annotation tools write 64 as 64.0 or "64", and no offset as -1."""
    if type(value) is int:
        return None if value == -1 else value
    if str(value).strip().lower() in ("", "none", "null", "nan", "na", "n/a"):
        return None
    with suppress(TypeError, ValueError):
        if float(value).is_integer():
            return _offset(int(float(value)), place)
    raise QavizError(f"{place} has the 'answer_start' {value!r}, which is not a whole number.")
