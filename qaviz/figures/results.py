"""Charts of scores and error categories."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from qaviz.analysis.comparison import METRICS
from qaviz.analysis.diagnosis import CATEGORIES
from qaviz.figures import palette
from qaviz.figures.token_axes import literal
from qaviz.scoring import GROUPS

LEGEND_ON_TOP = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"}
MARGIN = {"l": 10, "r": 10, "t": 30, "b": 10}


def plain_name(name: str) -> str:
    return name.replace("_", " ").capitalize()


def category_bars(counts: Mapping[str, Mapping[str, int]], chosen: str = "") -> go.Figure:
    """Errors by category for each model. With one `chosen`, the others fade."""
    names = list(CATEGORIES)
    bars = [
        go.Bar(
            name=literal(model),
            orientation="h",
            y=[plain_name(name) for name in names],
            x=[by_category[name] for name in names],
            marker_color=palette.series_colour(index),
            marker_opacity=[1 if chosen in ("", name) else 0.35 for name in names],
            # With an opacity a bar, Plotly fails on a click unless these two are set.
            selected={"marker": {"opacity": 1}},
            unselected={"marker": {"opacity": 0.35}},
            texttemplate="%{x:,}",
            textposition="outside",
            cliponaxis=False,
            hovertemplate="%{y}: %{x:,} errors",
        )
        for index, (model, by_category) in enumerate(counts.items())
    ]
    layout = {
        "height": 80 + len(names) * (18 + 13 * len(counts)),
        "margin": MARGIN | {"r": 45},
        "xaxis": {"title": "Wrong answers", "fixedrange": True, "rangemode": "nonnegative"},
        "yaxis": {"autorange": "reversed", "fixedrange": True},
        "legend": LEGEND_ON_TOP,
        "showlegend": len(counts) > 1,
    }
    return go.Figure(bars, layout)


def score_bars(scores: pd.DataFrame, metric: str) -> go.Figure:
    """`scores` is the rows of `score_table` for one part. Diamonds are the report's figures."""
    traces: list[go.Bar | go.Scatter] = []
    for index, row in enumerate(scores.to_dict("records")):
        model = literal(row["model"])
        traces.append(
            go.Bar(
                name=model,
                offsetgroup=model,
                x=list(GROUPS.values()),
                y=[row[f"{group}{metric}"] for group in GROUPS],
                marker_color=palette.series_colour(index),
                texttemplate="%{y:.1f}",
                textposition="inside",
                insidetextanchor="start",
                hovertemplate="%{x}: %{y:.2f}",
            )
        )
        if pd.notna(reported := row[f"reported_{metric}"]):
            traces.append(
                go.Scatter(
                    name="The report's figure",
                    legendgroup="report",
                    legendrank=2000,
                    showlegend=not any(trace.type == "scatter" for trace in traces),
                    offsetgroup=model,
                    x=[GROUPS[""]],
                    y=[reported],
                    mode="markers",
                    marker={"symbol": "diamond", "size": 13, "color": "white", "line_width": 2},
                    marker_line_color="black",
                    hovertemplate="%{y:.2f}",
                )
            )
    layout = {
        "height": 430,
        "margin": MARGIN,
        "scattermode": "group",
        "yaxis": {"title": METRICS[metric], "range": [0, 100], "fixedrange": True},
        "xaxis": {"fixedrange": True},
        "legend": LEGEND_ON_TOP,
        "showlegend": True,
    }
    return go.Figure(traces, layout)
