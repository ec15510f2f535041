"""One stress test: how often each model fails it, and the failing cases."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from qaviz.analysis.runs import predicted_span
from qaviz.analysis.stress.changes import CHANGES, NONE
from qaviz.analysis.stress.results import made_again
from qaviz.figures import cards
from qaviz.figures.estimates import intervals
from qaviz.store.models import DEFAULT_MODEL
from qaviz.study.datasets import Dataset
from qaviz.study.systems import Measured
from qaviz.ui.common import abstaining, caches, frame, url
from qaviz.ui.common.paging import page_of, with_text_at_hand
from qaviz.ui.common.tables import Stamp, show_table
from qaviz.ui.inspect.question_form import open_on_inspect


def show_rates(rates: pd.DataFrame, change: str, stamp: Stamp) -> None:
    rates = rates[rates["change"] == change].drop(columns="change").sort_values("failed")
    if rates.empty:
        return
    shown = rates.rename(columns={"failed": "mean"})
    frame.chart(intervals(shown, "model", None, "Failed, %, with its 95% interval"))
    frame.note(
        "Of the questions that each model had right (F1 of 50 or more), so every model faces "
        "its own set. The changes are made by rule, and a few alter the true answer."
    )
    show_table(rates, f"stress-{change}", stamp, digits=1)


def list_failing(data: Dataset, cases: Mapping[str, Measured], change: str) -> None:
    model = url.select("Failing cases of", "of", list(cases), DEFAULT_MODEL, ["page"], width=280)
    table, result = cases[model].table, cases[model].result
    if (table := table[table["change"] == change]).empty:
        never = CHANGES[change].expects == NONE and cases[model].origin.settings.threshold == 1
        why = "it always answers" if never else "the change applies to none that it gets right"
        frame.notice(f"{model} faced no case of this test: {why}.")
        return
    failed = table[table["failed"]]
    if (failed := with_text_at_hand(data, failed, "No case of this test failed.")).empty:
        return
    page, _ = page_of(failed, ["changed"])
    examples = caches.examples(data)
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
            if result and result.model and st.button("See its heatmaps →", key=f"open {row['id']}"):
                way = abstaining.as_parameters(result.origin.settings)
                open_on_inspect(case, model=result.model, **way)
