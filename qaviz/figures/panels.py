"""A figure with one panel a model, side by side or stacked."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from qaviz.figures.layout import Layout, literal

LABEL_PIXELS = 110  # below a panel: its rotated words and its axis title
TITLE_PIXELS = 30


class Panels:
    """Built as plain dictionaries: Plotly's own subplots take longer than the models do."""

    def __init__(self, names: Sequence[str], panel_height: int, columns: int, linked: bool) -> None:
        self._names, self._panel_height = names, panel_height
        self._columns, self._linked = min(columns, len(names)), linked
        rows = -(-len(names) // self._columns)
        self._pitch = panel_height + LABEL_PIXELS + TITLE_PIXELS
        self._plot_height = rows * self._pitch - LABEL_PIXELS - TITLE_PIXELS
        self._traces: list[dict[str, Any]] = []
        self._layout: Layout = {
            "height": rows * self._pitch,
            "margin": {"l": 10, "r": 10, "t": TITLE_PIXELS, "b": LABEL_PIXELS},
            "annotations": [],
            "shapes": [],
        }

    @staticmethod
    def axis(letter: str, panel: int) -> str:
        return f"{letter}{panel + 1 if panel else ''}"

    def add(
        self,
        panel: int,
        traces: Sequence[dict[str, Any]],
        x_layout: Layout,
        y_layout: Layout,
        shapes: Sequence[Layout],
    ) -> None:
        x, y = self.axis("x", panel), self.axis("y", panel)
        row, column = divmod(panel, self._columns)
        gap = 0.02 if self._columns > 1 else 0
        width = (1 + gap) / self._columns
        top = 1 - row * self._pitch / self._plot_height
        if panel and self._linked:  # Zooming one panel zooms them all.
            x_layout, y_layout = x_layout | {"matches": "x"}, y_layout | {"matches": "y"}
        if column:
            y_layout = y_layout | {"showticklabels": False, "title": None}
        self._layout[f"xaxis{x[1:]}"] = x_layout | {
            "anchor": y,
            "domain": [column * width, min(1, (column + 1) * width - gap)],
        }
        self._layout[f"yaxis{y[1:]}"] = y_layout | {
            "anchor": x,
            "domain": [max(0, top - self._panel_height / self._plot_height), top],
        }
        self._traces += [trace | {"xaxis": x, "yaxis": y} for trace in traces]
        self._layout["shapes"] += shapes
        self._layout["annotations"].append(
            {
                "text": f"<b>{literal(self._names[panel])}</b>",
                "font": {"size": 15},
                "showarrow": False,
                **{"xref": f"{x} domain", "x": 0, "xanchor": "left"},
                **{"yref": f"{y} domain", "y": 1, "yanchor": "bottom"},
            }
        )

    def figure(self, **layout: Any) -> go.Figure:
        return go.Figure(self._traces, self._layout | layout)
