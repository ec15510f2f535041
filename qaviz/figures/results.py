"""Charts of error categories."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from qaviz.analysis.comparison import points_lost
from qaviz.analysis.diagnosis import CATEGORIES
from qaviz.analysis.failures import category_counts
from qaviz.analysis.remedies import CEILING, is_shown
from qaviz.figures import palette
from qaviz.figures.layout import LEGEND_ON_TOP, MARGIN, Layout, literal
from qaviz.figures.tables import interval

WITHHELD = "Right answer withheld"
# By whether an experiment showed the cause, and whether a right answer was withheld.
CAUSE_PARTS = {
    (True, False): ("Shown by experiment", palette.SERIES[0]),
    (True, True): ("Shown, and a right answer withheld", "#9cc8ee"),
    (False, False): ("Read from the text", "#6b7078"),
    (False, True): ("Read, and a right answer withheld", "#c4c8ce"),
}
ABOUT_REMEDIES = (
    "A ceiling is the most that a perfect mend could gain. A threshold is chosen on some passages "
    "and scored on the others."
)
# With an opacity a bar, Plotly fails on a click unless these two are set.
_CLICKABLE = {"selected": {"marker": {"opacity": 1}}, "unselected": {"marker": {"opacity": 0.35}}}


def category_label(category: str) -> str:
    """A user's own category stays as they wrote it."""
    return category.replace("_", " ").capitalize() if category in CATEGORIES else category


def category_meaning(category: str) -> str:
    return CATEGORIES.get(category, "Your own category.")


def remedy_cells(remedies: pd.DataFrame) -> list[list[str]]:
    return [
        [
            row["remedy"] + (" (a ceiling)" if row["gain_is"] == CEILING else ""),
            f"{row['gain']:+z.1f}",
            interval(row["low"], row["high"], 1),
        ]
        for row in remedies.to_dict("records")
    ]


def lost_with_withheld(run: pd.DataFrame) -> dict[str, float]:
    """`points_lost`, with withheld right answers apart from failures of reading."""
    return points_lost(run.assign(category=run["category"].mask(run["withheld"], WITHHELD)))


def cause_bars(errors: pd.DataFrame, chosen: str = "") -> go.Figure:
    """A bar a category, in the parts of `CAUSE_PARTS`."""
    totals, shown = category_counts(errors), is_shown(errors)
    labels = [literal(category_label(name)) for name in totals]
    opacities = [1 if chosen in ("", name) else 0.35 for name in totals]
    bars = []
    for (is_proven, is_withheld), (name, colour) in CAUSE_PARTS.items():
        counts = category_counts(errors[(shown == is_proven) & (errors["withheld"] == is_withheld)])
        bars.append(
            go.Bar(
                name=name,
                orientation="h",
                y=labels,
                x=[counts.get(name, 0) for name in totals],
                marker={"color": colour, "opacity": opacities},
                hovertemplate=f"{name}: %{{x:,}}<extra></extra>",
                **_CLICKABLE,
            )
        )
    sums = [f"{count:,}" for count in totals.values()]
    bars[-1].update(text=sums, textposition="outside", cliponaxis=False, constraintext="none")
    return go.Figure(bars, _bar_layout(len(labels), 1, "Wrong answers") | {"barmode": "stack"})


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
            **_CLICKABLE,
            texttemplate="%{x:,}",
            textposition="outside",
            cliponaxis=False,
            hovertemplate="%{y}: %{x:,}",
        )
        for index, (series, by_category) in enumerate(counts.items())
    ]
    return go.Figure(bars, _bar_layout(len(names), len(counts), title))


def _bar_layout(categories: int, series: int, title: str) -> Layout:
    return {
        "height": 80 + categories * (18 + 13 * series),
        "margin": MARGIN | {"r": 45},
        "xaxis": {"title": title, "fixedrange": True, "rangemode": "nonnegative"},
        "yaxis": {"type": "category", "autorange": "reversed", "fixedrange": True},
        "legend": LEGEND_ON_TOP,
        "showlegend": series > 1,
    }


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
