"""The parts of the Errors page."""

import math
from collections.abc import Mapping

import pandas as pd
import streamlit as st

from qaviz.analysis.diagnosis import CATEGORIES
from qaviz.analysis.failures import category_counts, failures_in_run
from qaviz.data.examples import Example
from qaviz.figures import markup
from qaviz.figures.cards import failure_card
from qaviz.figures.results import category_bars, plain_name
from qaviz.ui import frame, url

PAGE_SIZE = 5
TO_FIRST_PAGE = ("page",)


def choose_filter(label: str, name: str, values: list[str]) -> str:
    """One of `values`, or "" for all of them."""
    labels = {"": "All"} | {value: value.replace("_", " ") for value in values if value}
    return url.select(label, name, labels, resets=TO_FIRST_PAGE)


def choose_category(model: str, errors: pd.DataFrame) -> str:
    """A list and a bar chart that both choose; "" is every category."""
    counts = category_counts(errors)
    labels = {"": "All"} | {name: plain_name(name) for name in CATEGORIES}
    category = url.select("Category", "category", labels, resets=TO_FIRST_PAGE)

    def follow_click() -> None:
        if points := st.session_state.category_bars.selection.points:
            clicked = list(CATEGORIES)[points[0]["point_index"]]
            url.set_value("category", "" if clicked == category else clicked, TO_FIRST_PAGE)

    figure = category_bars({model: counts}, category)
    frame.chart(figure, key="category_bars", on_select=follow_click, selection_mode="points")
    frame.note(CATEGORIES.get(category, "Click a bar to read that category's errors."))
    return category


def list_failures(model: str, errors: pd.DataFrame, examples: Mapping[str, Example]) -> None:
    if errors.empty:
        frame.notice("No wrong answer matches these filters.")
        return
    pages = math.ceil(len(errors) / PAGE_SIZE)
    asked = st.query_params.get("page", "")
    page = min(max(int(asked), 1), pages) if asked.isdecimal() and len(asked) < 9 else 1
    first = (page - 1) * PAGE_SIZE
    with st.container(horizontal=True, vertical_alignment="center"):
        for label, target in (("Previous", page - 1), ("Next", page + 1)):
            beyond = not 1 <= target <= pages
            st.button(label, disabled=beyond, on_click=url.set_value, args=("page", str(target)))
        frame.note(f"{first + 1:,} to {min(first + PAGE_SIZE, len(errors)):,} of {len(errors):,}")
        st.html(markup.key(["predicted", "gold", "evidence"]), width="content")
    for failure in failures_in_run(errors[first : first + PAGE_SIZE], examples):
        with st.container(border=True):
            st.html(failure_card(failure))
            link = {"example": failure.example.id, "model": model}
            st.page_link(frame.PAGES["Inspect"], label="**See its heatmaps →**", query_params=link)
