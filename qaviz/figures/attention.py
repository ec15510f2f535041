"""Attention as heatmaps and as bars along the text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from qaviz.data.arrays import Array
from qaviz.figures import palette
from qaviz.figures.grids import Grid, peak_of
from qaviz.figures.layout import literal
from qaviz.figures.panels import Panels
from qaviz.figures.token_axes import axis_layout, outlines, tick_labels

# Beyond this, half a page has no room for a label a word, so panels are stacked instead.
SIDE_BY_SIDE_TOKENS = 60
ROW_PIXELS = 20
BAR_PIXELS = 170
MAX_PANEL_PIXELS = 760
NAMED_PEAKS = 8


def heatmaps(shown: Sequence[Grid], *, is_change: bool = False) -> go.Figure:
    """A panel a grid, on one colour scale. A change may be negative."""
    first, title = shown[0], "Change" if is_change else "Weight"
    attending, attended = "xy" if first.x_attends else "yx"
    hover = (
        f"<b>%{{{attending}}}</b> attends to <b>%{{{attended}}}</b><br>{title.lower()} %{{z:.3f}}"
    )
    height = int(np.clip(ROW_PIXELS * len(first.y.labels), 160, MAX_PANEL_PIXELS))
    panels = _panels(shown, height)
    for panel, grid in enumerate(shown):
        trace = {
            "type": "heatmap",
            "z": grid.values,
            "x": tick_labels(grid.x.labels),
            "y": tick_labels(grid.y.labels),
            "coloraxis": "coloraxis",
            "hovertemplate": hover + "<extra></extra>",
            "hoverongaps": False,
        }
        boxes = outlines(grid.x, panels.axis("x", panel)) + outlines(
            grid.y, panels.axis("y", panel)
        )
        y_layout = axis_layout(grid.y.title, vertical=True)
        panels.add(panel, [trace], axis_layout(grid.x.title), y_layout, boxes)
    # A square-root scale keeps small weights visible.
    power = 2 if first.is_spread else 1
    scale = [[(stop / 10) ** power, palette.heat(max(0.03, stop / 10))] for stop in range(11)]
    bar = {"title": {"text": title}, "thickness": 12, "y": 1, "yanchor": "top"}
    bar |= {"lenmode": "pixels", "len": min(height, 300)}
    peak = peak_of(shown)
    if is_change:
        scale = [[(1 + strength) / 2, palette.heat(strength)] for strength in (-1, -0.02, 0.02, 1)]
    limits = {"cmin": -peak if is_change else 0, "cmax": peak}
    return panels.figure(coloraxis=limits | {"colorscale": scale, "colorbar": bar})


def token_bars(shown: Sequence[Grid], value_title: str) -> go.Figure:
    """For a map with tokens on one side only: a series for each row. A gate shows its opening."""
    panels = _panels(shown, BAR_PIXELS)
    for panel, grid in enumerate(shown):
        series = list(zip(grid.y.labels, grid.values, strict=True))[: 1 if grid.x_attends else None]
        names = _peak_names(grid.x.labels, grid.values[: len(series)])
        traces: list[dict[str, Any]] = [
            {
                "type": "bar",
                "name": label,
                "x": tick_labels(grid.x.labels),
                "y": values,
                "text": names[index],
                "textposition": "outside",
                "constraintext": "none",
                "cliponaxis": False,
                "marker": {"color": palette.BARS[index % 2]},
                "legendgroup": label,
                "showlegend": panel == 0 and len(series) > 1,
                "hovertemplate": "<b>%{x}</b> %{y:.3f}",
            }
            for index, (label, values) in enumerate(series)
        ]
        y_layout = {"title": {"text": value_title}, "automargin": True, "rangemode": "tozero"}
        # A box would cover a lone thin bar, but a gate's wall of bars would cover the box.
        boxes = outlines(grid.x, panels.axis("x", panel), "above" if grid.x_attends else "below")
        panels.add(panel, traces, axis_layout(grid.x.title), y_layout, boxes)
    return panels.figure(bargap=0.15)


def _peak_names(words: Sequence[str], values: Array) -> list[list[str]]:
    """A crowded axis skips words, so the tallest bars carry their own, unless these would touch."""
    names, sizes = [[""] * len(words) for _ in values], np.nan_to_num(abs(values))
    if len(words) <= SIDE_BY_SIDE_TOKENS:
        return names
    tallest, named = sizes.max(axis=0), [0]  # The axis always has the first word.
    floor = max(tallest.max() / 5, 2 * np.median(tallest))
    for place in np.argsort(-tallest)[:NAMED_PEAKS]:
        is_clear = all(abs(place - other) > len(words) / 25 for other in named)
        if is_clear and tallest[place] > floor:
            names[sizes[:, place].argmax()][place] = literal(words[place])
            named.append(place)
    return names


def _panels(shown: Sequence[Grid], height: int) -> Panels:
    # Models may read a long passage in different windows.
    alike = all((g.x.labels, g.y.labels) == (shown[0].x.labels, shown[0].y.labels) for g in shown)
    columns = 2 if alike and len(shown[0].x.labels) <= SIDE_BY_SIDE_TOKENS else 1
    return Panels([grid.name for grid in shown], height, columns, linked=alike)
