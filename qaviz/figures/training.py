"""Learning curves, and the lengths of the data."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from qaviz.data.history import History
from qaviz.figures import palette
from qaviz.figures.layout import LEGEND_ON_TOP, MARGIN, literal

MAX_BINS = 50


def curves(histories: Mapping[str, History], title: str, dashes: Mapping[str, str]) -> go.Figure:
    """Each model over steps. `dashes` maps the history's keys to line styles."""
    lines = [
        go.Scatter(
            name=literal(model),
            legendgroup=model,
            showlegend=dash == "solid",
            x=[epoch["step"] for epoch in history.epochs],
            y=[epoch[key] for epoch in history.epochs],
            mode="lines+markers",
            marker=palette.series_marker(index, 7),
            line={"color": palette.series_colour(index), "dash": dash},
            hovertemplate=f"step %{{x:,}}<br>{key.replace('_', ' ')} %{{y:.2f}}",
        )
        for index, (model, history) in enumerate(histories.items())
        for key, dash in dashes.items()
    ]
    axes = {"xaxis": {"title": "Step", "rangemode": "tozero"}, "yaxis": {"title": title}}
    legend = {"legend": LEGEND_ON_TOP, "showlegend": True}
    return go.Figure(lines, {"height": 360, "margin": MARGIN} | axes | legend)


def length_histogram(name: str, lengths: Sequence[int]) -> go.Figure:
    # Binned here, so that the page is not sent a number for every question.
    width = -(-(max(lengths) + 1) // MAX_BINS)
    counts = np.bincount(np.array(lengths) // width)
    starts = np.arange(len(counts)) * width
    bars = go.Bar(
        x=starts + (width - 1) / 2,
        y=counts,
        customdata=[f"{start} to {start + width - 1}" if width > 1 else start for start in starts],
        marker_color=palette.series_colour(0),
        hovertemplate="%{customdata} words: %{y:,}<extra></extra>",
    )
    words = f"Words (median {np.median(lengths):.0f}, longest {max(lengths):,})"
    axes = {"xaxis": {"title": words}, "yaxis": {"title": name}}
    return go.Figure([bars], {"height": 250, "margin": MARGIN, "bargap": 0.05} | axes)
