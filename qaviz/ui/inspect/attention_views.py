"""Inspect's views of attention."""

from collections.abc import Mapping

from qaviz.data.examples import Example, Span
from qaviz.figures.grids import having
from qaviz.readers.answer import Answer
from qaviz.readers.windows import window_at
from qaviz.ui.common import caches, frame, url
from qaviz.ui.inspect.map_captions import VIEWS, view_of
from qaviz.ui.inspect.map_view import leading, map_view
from qaviz.ui.inspect.reading_view import MAPS, reading_view

READING = "reading"


def attention_views(
    answers: Mapping[str, Answer], example: Example, gold: Span | None
) -> dict[str, Answer]:
    """Gives the answers with the attention of the part of the passage that is in view."""
    names = dict.fromkeys(
        [*VIEWS, *(name for answer in answers.values() for name in answer.attention)]
    )
    offered = [(name, view_of(name).label) for name in names if having(answers, name)]
    if any(having(answers, name) for name in MAPS.values()):
        offered.insert(min(2, len(offered) - 1), (READING, "Reading view"))
    name = url.segments("View", "view", dict(offered))
    answers = _in_view(answers, example)
    if name == READING:
        reading_view(answers)
        return answers
    shown = having(answers, name)
    map_view(shown, name, gold)
    lacking = ", ".join(model for model in answers if model not in shown)
    heat, boxes = leading(shown).attention[name], ""
    if "passage" in (heat.row_axis.source, heat.column_axis.source):
        boxes = "The orange box is the model's answer"
        boxes += ", the dotted green one the gold answer. " if gold else ". "
    frame.note(
        f"{view_of(name).explanation} {boxes}"
        "Hover for values. Drag to zoom in and see every label; double-click to zoom out."
        + (f" Not in {lacking}." if lacking else "")
    )
    return answers


def _in_view(answers: Mapping[str, Answer], example: Example) -> dict[str, Answer]:
    """A long passage opens at the answer, and a slider moves through its windows."""
    windows = max((answer.windows for answer in answers.values()), key=len)
    if len(windows) == 1:
        return dict(answers)
    focus = leading(answers).candidates[0].span
    opening = windows.index(window_at(focus, windows)) + 1
    label = f"Part of the passage (the answer is in part {opening})"
    part = url.slider(label, "part", 1, len(windows), 1, opening, ("zoom", "attended", "word"))
    if part != opening:
        middle = (windows[part - 1].start + windows[part - 1].end) // 2
        focus = Span(middle, middle + 1)

    def look(model: str) -> Answer:
        answer = answers[model]
        window = window_at(focus, answer.windows)
        return caches.studied(model, example, window, lambda reader: reader.look(answer, window))

    return {model: look(model) for model in answers}
