"""Charts of figures with their intervals, and of no-answer thresholds."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from qaviz.analysis.comparison import METRICS
from qaviz.analysis.statistics import TOO_FEW
from qaviz.figures import palette
from qaviz.figures.layout import LEGEND_ON_TOP, MARGIN, literal

CURVES = {"f1": "F1", "exact": "EM", "HasAns_f1": "Answerable F1", "NoAns_f1": "Unanswerable F1"}
_DASHES = {"HasAns_f1": "dash", "NoAns_f1": "dot"}


def intervals(
    table: pd.DataFrame, label: str, series: str | None, title: str, digits: int = 1
) -> go.Figure:
    """A dot and its interval for each row. `table` has mean, low and high beside those columns."""
    groups = list(table.groupby(series, sort=False)) if series else [("", table)]
    dots = [
        go.Scatter(
            name=literal(str(name)),
            y=rows[label].map(literal),
            x=rows["mean"],
            text=rows["low"].isna().map({True: TOO_FEW, False: ""}),
            textposition="top center",
            cliponaxis=False,
            customdata=[
                TOO_FEW if pd.isna(low) else f"{low:.{digits}f} to {high:.{digits}f}"
                for low, high in zip(rows["low"], rows["high"], strict=True)
            ],
            error_x={
                "array": rows["high"] - rows["mean"],
                "arrayminus": rows["mean"] - rows["low"],
                "width": 0,
            },
            orientation="h",
            offsetgroup=str(index),
            mode="markers+text",
            marker=palette.series_marker(index, 10),
            showlegend=bool(series),
            hovertemplate=f"%{{y}}: %{{x:.{digits}f}} (%{{customdata}})",
        )
        for index, (name, rows) in enumerate(groups)
    ]
    order = list(dict.fromkeys(table[label].map(literal)))
    layout = {
        "height": 110 + len(order) * (20 + 11 * len(groups)),
        "margin": MARGIN,
        "scattermode": "group",
        "scattergap": 0.35,
        "xaxis": {"title": title, "showgrid": True, "fixedrange": True},
        "yaxis": {"type": "category", "categoryarray": order, "range": [len(order) - 0.5, -0.5]}
        | {"fixedrange": True, "automargin": True, "tickson": "boundaries"},
        "legend": LEGEND_ON_TOP,
    }
    return go.Figure(dots, layout)


def score_intervals(scores: pd.DataFrame, metric: str) -> go.Figure:
    """From `score_table`, best first. Diamonds are the report's figures."""
    names = {metric: "mean", f"{metric}_low": "low", f"{metric}_high": "high"}
    ranked = scores.rename(columns=names).sort_values("mean", ascending=False)
    figure = intervals(ranked, "model", None, f"{METRICS[metric]}, with its 95% interval", 2)
    notes = ranked["low"].isna().map({True: f" ({TOO_FEW})", False: ""})
    figure.update_traces(text=ranked["mean"].map("{:.1f}".format) + notes)
    if len(reported := ranked.dropna(subset=f"reported_{metric}")):
        figure.add_scatter(
            name="The R-Net report's figure",
            y=reported["model"].map(literal),
            x=reported[f"reported_{metric}"],
            mode="markers",
            marker={
                "symbol": "diamond-open",
                "size": 10,
                "color": palette.PREDICTED,
                "line_width": 2,
            },
            hovertemplate="%{y}: %{x:.2f}",
        )
    return figure.update_layout(
        scattermode="overlay", showlegend=True, height=120 + 38 * len(scores)
    )


def threshold_lines(curve: pd.DataFrame, chosen: float) -> go.Figure:
    lines = [
        go.Scatter(
            name=name,
            x=curve["threshold"],
            y=curve[key],
            line={"color": palette.series_colour(index), "dash": _DASHES.get(key, "solid")},
            hovertemplate="%{y:.2f}",
        )
        for index, (key, name) in enumerate(CURVES.items())
        if curve[key].notna().all()
    ]
    rule = {"type": "line", "x0": chosen, "x1": chosen, "yref": "paper", "y0": 0, "y1": 1}
    axes = {
        "xaxis": {"title": "Abstain above this no-answer probability"},
        "yaxis": {"title": "Score"},
    }
    layout = {"height": 340, "margin": MARGIN, "legend": LEGEND_ON_TOP, "hovermode": "x unified"}
    return go.Figure(
        lines, layout | axes | {"shapes": [rule | {"line": {"color": palette.NEUTRAL}}]}
    )


def calibration_lines(tables: Mapping[str, pd.DataFrame]) -> go.Figure:
    lines = [
        go.Scatter(
            name=name,
            x=table["stated"],
            y=table["observed"],
            customdata=table["questions"],
            mode="lines+markers",
            marker=palette.series_marker(index, 8),
            hovertemplate="said %{x:.0%}, happened %{y:.0%} (%{customdata:,} questions)",
        )
        for index, (name, table) in enumerate(tables.items())
    ]
    diagonal = {"type": "line", "x0": 0, "y0": 0, "x1": 1, "y1": 1}
    unit = {"range": [-0.02, 1.02], "tickformat": ".0%"}
    layout = {"height": 340, "margin": MARGIN, "legend": LEGEND_ON_TOP, "showlegend": True}
    axes = {
        "xaxis": unit | {"title": "Stated probability"},
        "yaxis": unit | {"title": "How often it was so"},
    }
    shapes = {
        "shapes": [diagonal | {"line": {"color": palette.NEUTRAL, "dash": "dot", "width": 1}}]
    }
    return go.Figure(lines, layout | axes | shapes)
