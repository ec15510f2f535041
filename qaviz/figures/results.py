"""Charts of error categories."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from qaviz.analysis.comparison import points_lost
from qaviz.analysis.diagnosis import CATEGORIES
from qaviz.analysis.failures import category_counts, errors_of
from qaviz.figures import palette
from qaviz.figures.layout import LEGEND_ON_TOP, MARGIN, literal


def category_label(category: str) -> str:
    """A user's own category stays as they wrote it."""
    return category.replace("_", " ").capitalize() if category in CATEGORIES else category


def category_meaning(category: str) -> str:
    return CATEGORIES.get(category, "Your own category.")


def category_table(run: pd.DataFrame) -> pd.DataFrame:
    counts, lost = category_counts(errors_of(run)), points_lost(run)
    rows = [(category_label(name), count, lost[name]) for name, count in counts.items() if count]
    return pd.DataFrame(rows, columns=["Category", "Errors", "F1 points lost"])


def categories_in(counts: Mapping[str, Mapping[str, float]]) -> list[str]:
    return list(dict.fromkeys(name for by_category in counts.values() for name in by_category))


def category_bars(
    counts: Mapping[str, Mapping[str, int]],
    chosen: tuple[str, str] | None = None,
    title: str = "Wrong answers",
) -> go.Figure:
    """A bar for each series and category. With one `chosen`, the others fade."""
    names = categories_in(counts)
    bars = [
        go.Bar(
            name=literal(series),
            orientation="h",
            y=[literal(category_label(name)) for name in names],
            x=[by_category.get(name, 0) for name in names],
            marker_color=palette.series_colour(index),
            marker_opacity=[1 if chosen in (None, (series, name)) else 0.35 for name in names],
            # With an opacity a bar, Plotly fails on a click unless these two are set.
            selected={"marker": {"opacity": 1}},
            unselected={"marker": {"opacity": 0.35}},
            texttemplate="%{x:,}",
            textposition="outside",
            cliponaxis=False,
            hovertemplate="%{y}: %{x:,}",
        )
        for index, (series, by_category) in enumerate(counts.items())
    ]
    layout = {
        "height": 80 + len(names) * (18 + 13 * len(counts)),
        "margin": MARGIN | {"r": 45},
        "xaxis": {"title": title, "fixedrange": True, "rangemode": "nonnegative"},
        "yaxis": {"type": "category", "autorange": "reversed", "fixedrange": True},
        "legend": LEGEND_ON_TOP,
        "showlegend": len(counts) > 1,
    }
    return go.Figure(bars, layout)


def points_lost_bars(lost: Mapping[str, Mapping[str, float]]) -> go.Figure:
    """A bar a model, as long as its distance from an F1 of 100."""
    bars = [
        go.Bar(
            name=literal(category_label(name)),
            orientation="h",
            y=list(map(literal, lost)),
            x=[by_category.get(name, 0) for by_category in lost.values()],
            marker={
                "color": palette.series_colour(index),
                "pattern_shape": palette.series_pattern(index),
                "line": {"color": "white", "width": 1},
            },
            texttemplate="%{x:.1f}",
            textposition="inside",
            insidetextanchor="middle",
            textangle=0,
            hovertemplate="%{y}: %{x:.2f} points",
        )
        for index, name in enumerate(categories_in(lost))
    ]
    layout = {
        "height": 130 + 34 * len(lost),
        "margin": MARGIN,
        "barmode": "stack",
        "uniformtext": {"minsize": 11, "mode": "hide"},
        "xaxis": {"title": "F1 points lost", "fixedrange": True},
        "yaxis": {
            "type": "category",
            "autorange": "reversed",
            "fixedrange": True,
            "automargin": True,
        },
        "legend": LEGEND_ON_TOP | {"traceorder": "normal"},
    }
    return go.Figure(bars, layout)
