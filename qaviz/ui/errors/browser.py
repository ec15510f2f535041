"""The Errors page's categories, and its list of failures."""

import pandas as pd
import streamlit as st

from qaviz.analysis.failures import category_counts, failures_in_run
from qaviz.figures import markup
from qaviz.figures.cards import FAILURE_MARKS, failure_card
from qaviz.figures.results import CAUSE_PARTS, category_label, category_meaning, cause_bars
from qaviz.figures.tables import csv_file
from qaviz.store.results import Result
from qaviz.study.datasets import Dataset
from qaviz.study.provenance import stamped
from qaviz.study.tables import result_table
from qaviz.ui.common import caches, frame, url
from qaviz.ui.common.category_test import show_category_test
from qaviz.ui.common.paging import page_of
from qaviz.ui.errors.filters import TO_FIRST_PAGE
from qaviz.ui.errors.note_form import note_form, open_form


def choose_category(errors: pd.DataFrame) -> str:
    """A list and a bar chart that both choose; "" is every category."""
    counts = category_counts(errors)
    labels = {"": "All"} | {name: category_label(name) for name in counts}
    category = url.select("Category", "category", labels, resets=TO_FIRST_PAGE)

    def follow_click() -> None:
        if points := st.session_state.category_bars.selection.points:
            clicked = list(counts)[points[0]["point_index"]]
            url.set_value("category", "" if clicked == category else clicked, TO_FIRST_PAGE)

    figure = cause_bars(errors, category)
    frame.chart(figure, key="category_bars", on_select=follow_click, selection_mode="points")
    st.html(markup.legend(CAUSE_PARTS.values()))
    hint = "Click a bar to read that category's errors."
    frame.note(category_meaning(category) if category else hint)
    return category


def list_failures(data: Dataset, label: str, result: Result, errors: pd.DataFrame) -> None:
    if errors.empty:
        frame.notice("No wrong answer matches these filters.")
        return
    examples, model = caches.examples(data), result.model
    page, bar = page_of(errors, FAILURE_MARKS)
    with bar:
        frame.download(
            "CSV",
            "errors.csv",
            lambda: csv_file(
                stamped(
                    result_table(errors, examples).drop(columns="passage"), {label: result.origin}
                )
            ),
        )
    caches.read_with(result.origin.settings)
    for failure, row in zip(failures_in_run(page, examples), page.to_dict("records"), strict=True):
        key = failure.example.id
        with st.container(border=True):
            st.html(failure_card(failure, row))
            with st.container(horizontal=True, vertical_alignment="center"):
                frame.inspect_link(data.name, key, [result])
                if model and not row["is_tested"]:
                    st.button(
                        "Run its experiment",
                        key=f"test {key}",
                        on_click=url.set_value,
                        args=("test", key),
                    )
                st.button("Correct or note", key=f"edit {key}", on_click=open_form, args=(row,))
            if model and st.query_params.get("test") == key:
                show_category_test(model, failure.example)
            if st.query_params.get("edit") == key:
                note_form(result, row)
