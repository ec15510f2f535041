"""What a view of attention holds, whether it is drawn on a page or for a paper."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from qaviz.data.arrays import Array
from qaviz.data.examples import Span
from qaviz.readers.answer import Answer, TokenAxis

MAX_LABEL = 24


@dataclass(frozen=True)
class Side:
    """One axis. `boxes` has the first and last place of the "predicted" and "gold" spans."""

    title: str
    labels: list[str]
    boxes: dict[str, tuple[int, int]]


@dataclass(frozen=True, eq=False)
class Grid:
    name: str
    values: Array  # [y, x]
    x: Side
    y: Side
    x_attends: bool  # the map is turned, to keep the passage along the bottom
    is_spread: bool  # over a whole passage, so that most weights are small
    rescaling: str = ""  # if the map is only a part of a layer, a sentence on its true share


def having(answers: Mapping[str, Answer], name: str) -> dict[str, Answer]:
    """The answers of the models that have this attention map."""
    return {model: answer for model, answer in answers.items() if name in answer.attention}


def grids(
    answers: Mapping[str, Answer],
    name: str,
    *,
    zoom: Span | None = None,
    column_zoom: Span | None = None,
    gold: Span | None = None,
    head: str = "",
) -> list[Grid]:
    """One from each model. `zoom` narrows the passage, or self-matching's attending words."""
    made = []
    for model, answer in answers.items():
        heat = answer.attention[name]
        from_passage, to_passage = (
            a.source == "passage" for a in (heat.row_axis, heat.column_axis)
        )
        rows = _shown(heat.row_axis, zoom)
        columns = _shown(heat.column_axis, column_zoom if from_passage else zoom)
        values = heat.of(head)[np.ix_(rows, columns)]
        roles = (
            ("that attends", "attended to")
            if heat.row_axis.source and heat.column_axis.source
            else ("", "")
        )
        y = _side(heat.row_axis, rows, roles[0], answer, gold)
        x = _side(heat.column_axis, columns, roles[1], answer, gold)
        rescaling = ""
        if (share := heat.share_of(head)) is not None:
            rescaling = (
                f"{share:.1%} of this attention goes to the {heat.column_axis.source}; "
                "the map scales that part to 1."
            )
        if from_passage and not to_passage:
            made.append(Grid(model, values.T, y, x, True, False, rescaling))
        else:
            made.append(Grid(model, values, x, y, False, from_passage, rescaling))
    return made


def peak_of(shown: Sequence[Grid]) -> float:
    """Models in one figure share one scale."""
    return max(float(np.nan_to_num(abs(grid.values)).max()) for grid in shown) or 1


def _shown(axis: TokenAxis, zoom: Span | None) -> list[int]:
    """The positions in view. A zoom narrows the passage, and keeps its no-answer slot."""
    if zoom is None or axis.source != "passage":
        return list(range(len(axis.labels)))
    return [i for i, span in enumerate(axis.spans) if span is None or span.overlaps(zoom)]


def _side(
    axis: TokenAxis, positions: list[int], role: str, answer: Answer, gold: Span | None
) -> Side:
    words = [axis.labels[position] for position in positions]
    labels = [word if len(word) <= MAX_LABEL else word[: MAX_LABEL - 1] + "…" for word in words]
    boxes = {}
    if axis.source == "passage":
        # Abstaining is pointing at the no-answer slot.
        marks = {"predicted": axis.within(answer.span) if answer.span else [0]}
        for kind, tokens in (marks | {"gold": axis.within(gold) if gold else []}).items():
            if inside := [place for place, position in enumerate(positions) if position in tokens]:
                boxes[kind] = inside[0], inside[-1]
    return Side(f"{axis.source.title()} word {role}".strip() if axis.source else "", labels, boxes)
