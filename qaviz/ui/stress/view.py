"""One stress test: how often each model fails it, and the failing cases."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from qaviz.analysis.runs import predicted_span
from qaviz.analysis.stress.changes import CHANGES
from qaviz.analysis.stress.results import made_again
from qaviz.data.models import DEFAULT_MODEL, model_names
from qaviz.figures import cards
from qaviz.figures.estimates import intervals
from qaviz.ui.common import caches, frame, url
from qaviz.ui.common.paging import page_of, with_text_at_hand
from qaviz.ui.common.tables import show_table
from qaviz.ui.inspect.question_form import open_on_inspect


def show_rates(rates: pd.DataFrame, change: str) -> None:
    rates = rates[rates["change"] == change].drop(columns="change").sort_values("mean")
    frame.chart(intervals(rates, "model", None, "Failed, %, with its 95% interval"))
    frame.note(
        "Of the questions that each model had right (F1 of 50 or more), so every model faces "
        "its own set. The changes are made by rule, and a few alter the true answer."
    )
    show_table(rates.rename(columns={"mean": "failed"}), f"stress-{change}", digits=1)


def list_failing(dataset: str, cases: Mapping[str, pd.DataFrame], change: str) -> None:
    model = url.select("Failing cases of", "of", list(cases), DEFAULT_MODEL, ["page"], width=280)
    table = cases[model]
    failed = table[table["failed"] & (table["change"] == change)]
    if (failed := with_text_at_hand(dataset, failed, "No case of this test failed.")).empty:
        return
    page, _ = page_of(failed, ["changed"])
    examples = caches.examples(dataset)
    for row in page.to_dict("records"):
        original = examples[row["id"]]
        with st.container(border=True):
            if not (case := made_again(row, original)):
                frame.note(
                    f"The case for {row['id']} no longer comes out the same. Run `qaviz stress` "
                    "again."
                )
                continue
            st.html(cards.stress_card(original, case, predicted_span(row), CHANGES[change].expects))
            if model in model_names() and st.button("See its heatmaps →", key=f"open {row['id']}"):
                open_on_inspect(case, model)
