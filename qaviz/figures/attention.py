"""Attention as heatmaps and as bars along the text."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go

from qaviz.data.arrays import Array
from qaviz.data.examples import Span
from qaviz.figures import palette
from qaviz.figures.panels import Panels
from qaviz.figures.token_axes import answer_outlines, axis_layout, shown, tick_labels
from qaviz.readers.answer import Answer, Attention

# Beyond this, half a page has no room for a label a word, so panels are stacked instead.
SIDE_BY_SIDE_TOKENS = 60
ROW_PIXELS = 20
MAX_PANEL_PIXELS = 760


def having(answers: Mapping[str, Answer], name: str) -> dict[str, Answer]:
    """The answers of the models that have this attention map."""
    return {model: answer for model, answer in answers.items() if name in answer.attention}


def heatmaps(
    answers: Mapping[str, Answer],
    name: str,
    *,
    zoom: Span | None = None,
    column_zoom: Span | None = None,
    gold: Span | None = None,
    head: str = "",
) -> go.Figure:
    """One map from each model, on one colour scale, with passage words along the bottom.

    `zoom` narrows the words that attend, and `column_zoom` the words attended to.
    """
    first = next(iter(answers.values())).attention[name]
    rows, columns = shown(first.row_axis, zoom), shown(first.column_axis, column_zoom)
    attending = first.row_axis, rows, f"{first.row_axis.source.title()} word that attends"
    attended = first.column_axis, columns, f"{first.column_axis.source.title()} word attended to"
    turned = first.column_axis.source != "passage"
    (x_axis, xs, x_title), (y_axis, ys, y_title) = (
        (attending, attended) if turned else (attended, attending)
    )
    hover = "<b>%{x}</b> attends to <b>%{y}</b>" if turned else "<b>%{y}</b> attends to <b>%{x}</b>"
    height = int(np.clip(ROW_PIXELS * len(ys), 180, MAX_PANEL_PIXELS))
    panels = Panels(list(answers), height, _columns_for(len(xs)))
    peak = 0.0
    for panel, answer in enumerate(answers.values()):
        weights = _weights(answer.attention[name], head)[np.ix_(rows, columns)]
        peak = max(peak, float(weights.max()))
        trace = {
            "type": "heatmap",
            "z": weights.T if turned else weights,
            "x": tick_labels(x_axis, xs),
            "y": tick_labels(y_axis, ys),
            "coloraxis": "coloraxis",
            "hovertemplate": hover + "<br>weight %{z:.3f}<extra></extra>",
        }
        outlines = answer_outlines(answer, gold, x_axis, xs, panels.axis("x", panel))
        outlines += answer_outlines(answer, gold, y_axis, ys, panels.axis("y", panel))
        y_layout = axis_layout(y_title, vertical=True)
        panels.add(panel, [trace], axis_layout(x_title), y_layout, outlines)
    # Spread over a whole passage, most weights are small: a square-root scale keeps them visible.
    power = 1 if turned else 2
    scale = [[(stop / 10) ** power, palette.heat(max(0.03, stop / 10))] for stop in range(11)]
    bar = {"title": {"text": "Weight"}, "thickness": 12, "y": 1, "yanchor": "top"}
    bar |= {"lenmode": "pixels", "len": min(height, 300)}
    return panels.figure(coloraxis={"cmin": 0, "cmax": peak, "colorscale": scale, "colorbar": bar})


def token_bars(
    answers: Mapping[str, Answer],
    name: str,
    value_title: str,
    *,
    zoom: Span | None = None,
    gold: Span | None = None,
    head: str = "",
) -> go.Figure:
    """A map with tokens on one side only: pointers, pooling weights or a gate."""
    first = next(iter(answers.values())).attention[name]
    is_gate = not first.column_axis.source
    axis = first.row_axis if is_gate else first.column_axis
    positions = shown(axis, zoom)
    panels = Panels(list(answers), 170, _columns_for(len(positions)))
    for panel, answer in enumerate(answers.values()):
        weights = _weights(answer.attention[name], head)
        series = {"open": weights[:, 0]} if is_gate else dict(zip(first.rows, weights, strict=True))
        traces: list[dict[str, Any]] = [
            {
                "type": "bar",
                "name": label,
                "x": tick_labels(axis, positions),
                "y": values[positions],
                "marker": {"color": (palette.SERIES[0], palette.EVIDENCE)[index % 2]},
                "legendgroup": label,
                "showlegend": panel == 0 and len(series) > 1,
                "hovertemplate": "<b>%{x}</b> %{y:.3f}",
            }
            for index, (label, values) in enumerate(series.items())
        ]
        outlines = answer_outlines(answer, gold, axis, positions, panels.axis("x", panel))
        y_layout = {"title": {"text": value_title}, "automargin": True, "rangemode": "tozero"}
        panels.add(panel, traces, axis_layout(f"{axis.source.title()} word"), y_layout, outlines)
    return panels.figure(bargap=0.15)


def _weights(attention: Attention, head: str) -> Array:
    """One direction's weights where the model has that direction, and otherwise the mean."""
    return attention.heads.get(head, attention.weights)


def _columns_for(tokens: int) -> int:
    return 2 if tokens <= SIDE_BY_SIDE_TOKENS else 1
