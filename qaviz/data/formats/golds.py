"""The gold answers of one record, as (text, stated offset), in any of the shapes they come in."""

import ast
import json
from contextlib import suppress
from typing import Any

from qaviz.data.formats.containers import cell_text
from qaviz.exceptions import QavizError

Stated = tuple[str, int | None]


def stated_answers(fields: dict[str, Any], place: str) -> list[Stated] | None:
    """An empty list is an unanswerable question, and None one with no label."""
    if "detected_answers" in fields:
        answers = _mrqa(fields, place)
    elif "answer" in fields or fields.get("answers") is not None:
        value = (
            fields["answer"]
            if "answer" in fields and not fields.get("answers")
            else _decoded(fields["answers"], place)
        )
        answers = _listed(value, _decoded(fields.get("answer_start"), place), place)
    else:
        return [] if is_impossible(fields) else None
    return [(text, start) for text, start in answers if text.strip()]


def is_impossible(fields: dict[str, Any]) -> bool:
    return str(fields.get("is_impossible")).strip().lower() in ("true", "1", "yes")


def _listed(value: Any, starts: Any, place: str) -> list[Stated]:
    place = f"an answer to {place}"
    if isinstance(value, dict):  # Hugging Face's two parallel lists.
        if "text" not in value:
            raise QavizError(f"{place} has no 'text' string.")
        value, starts = value["text"], value.get("answer_start")
    answers, starts = _as_list(value), _as_list(starts)
    if starts and answers and len(starts) != len(answers):
        raise QavizError(f"{place} has {len(answers)} texts and {len(starts)} offsets.")
    pairs = (
        (answer.get("text"), answer.get("answer_start"))
        if isinstance(answer, dict)
        else (answer, start)
        for answer, start in zip(answers, starts or [None] * len(answers), strict=False)
    )
    return [(cell_text(text, "text", place), _offset(start, place)) for text, start in pairs]


def _mrqa(fields: dict[str, Any], place: str) -> list[Stated]:
    """`answers` are the texts that score; `detected_answers` are where some of them stand."""
    detected = _decoded(fields["detected_answers"], place)
    try:
        if isinstance(detected, dict):
            pairs = zip(detected["text"], detected["char_spans"], strict=True)
            placed = [(text, start) for text, spans in pairs for start in spans["start"]]
        else:
            placed = [(each["text"], span[0]) for each in detected for span in each["char_spans"]]
    except (KeyError, TypeError, ValueError, IndexError):
        raise QavizError(f"{place} has 'detected_answers' without text and char_spans.") from None
    answers = _listed([text for text, _ in placed], [start for _, start in placed], place)
    others = _listed(_decoded(fields.get("answers"), place), None, place)
    return answers + [other for other in others if other[0] not in dict(answers)]


def _as_list(value: Any) -> list[Any]:
    is_empty = value in (None, "") or value != value  # pandas writes an empty cell as NaN.
    return value if isinstance(value, list) else [] if is_empty else [value]


def _offset(value: Any, place: str) -> int | None:
    """Tables and annotation tools write 64 as 64.0 or "64", and no offset as -1."""
    if str(value).strip().lower() in ("", "none", "null", "nan", "na", "n/a"):
        return None
    with suppress(TypeError, ValueError):
        if float(value).is_integer():
            return None if float(value) == -1 else int(float(value))
    raise QavizError(f"{place} has the 'answer_start' {value!r}, which is not a whole number.")


def _decoded(cell: Any, place: str) -> Any:
    """A list in a table's cell is JSON, or Python's or NumPy's printed form."""
    if not isinstance(cell, str) or not cell.lstrip().startswith(("{", "[")):
        return cell
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    try:
        return ast.literal_eval(_Unwrapped().visit(ast.parse(cell.strip(), mode="eval")))
    except (ValueError, SyntaxError, TypeError, IndexError, RecursionError, MemoryError):
        raise QavizError(
            f"{place} has a list that cannot be read: {cell[:60]!r}. "
            "If that is the answer's text, name the column 'answer'."
        ) from None


class _Unwrapped(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        """array([...], dtype=object) is its list."""
        unwrapped: ast.AST = self.visit(node.args[0])
        return unwrapped
