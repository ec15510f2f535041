"""What one system fixes and breaks against another."""

from functools import partial

import pandas as pd
import streamlit as st

from qaviz.analysis import comparison
from qaviz.analysis.comparison import METRICS
from qaviz.analysis.failures import category_counts, errors_of
from qaviz.figures import markup
from qaviz.figures.results import categories_in, category_bars, category_label
from qaviz.figures.tables import interval, p_value
from qaviz.ui.common import frame, url
from qaviz.ui.common.tables import offer_csv
from qaviz.ui.compare.compared import Compared
from qaviz.ui.compare.side_by_side import side_by_side


def pair_view(compared: Compared) -> None:
    left, right = st.columns([2, 3], gap="medium")
    with left, st.container(horizontal=True):
        a, b = compared.choose_pair()
    if a == b:
        frame.notice("Choose two different models.")
        return
    compared = compared.only(a, b)
    for notice in compared.comparison.alignment.notices:
        with left:
            frame.notice(notice)
    changes = comparison.changes(*compared.runs.values())
    counts = {
        f"B {verb}": category_counts(changes[key])
        for key, verb in (("fixed", "fixes"), ("broken", "breaks"))
    }
    names = categories_in(counts)
    with right, st.container(horizontal=True):
        change = url.select(
            "Questions that B", "change", {"fixed": "Fixes", "broken": "Breaks"}, resets=["page"]
        )
        labels = {"": "All"} | {name: category_label(name) for name in names}
        category = url.select("Category", "category", labels, resets=["page"])
    with right:
        side_by_side(compared, errors_of(changes[change], category=category))

    def follow_click() -> None:
        if points := st.session_state.change_bars.selection.points:
            url.set_value("change", list(changes)[points[0]["curve_number"]], ["page"])
            url.set_value("category", names[points[0]["point_index"]])

    with left:
        st.html(_differences(compared, a, b))
        chosen = (list(counts)[list(changes).index(change)], category) if category else None
        figure = category_bars(counts, chosen, "Questions")
        frame.chart(figure, key="change_bars", on_select=follow_click, selection_mode="points")
        frame.note(
            f"B fixes {len(changes['fixed']):,} of A's errors and breaks "
            f"{len(changes['broken']):,} of its exact answers. The category is that of the one "
            "that is wrong. Click a bar to read them."
        )
        offer_csv(
            pd.DataFrame(counts).rename_axis("category").reset_index(), "changes", compared.stamp
        )


def _differences(compared: Compared, a: str, b: str) -> str:
    rows = []
    for metric, label in METRICS.items():
        compute = partial(comparison.difference, compared.runs[a], compared.runs[b], metric)
        found = compared.cached((a, b, metric), compute)
        bounds = interval(found["low"], found["high"], 2)
        rows.append([label, f"{found['difference']:+.2f}", bounds, p_value(found["p"])])
    return markup.table(["B less A", "Points", "95% interval", "Paired p"], rows)
