"""Correcting an error's category, and writing a note on it."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from qaviz.analysis.diagnosis import CATEGORIES
from qaviz.figures.results import category_label
from qaviz.store import notes
from qaviz.store.results import Result
from qaviz.ui.common import frame, url

OPENED = "noted_row"


def open_form(row: Mapping[str, Any]) -> None:
    st.session_state[OPENED] = row
    url.set_value("edit", row["id"])


def note_form(result: Result, row: Mapping[str, Any]) -> None:
    # The form keeps the row that it opened on, so another tab's save cannot wipe what is typed.
    opened = st.session_state.get(OPENED)
    if not opened or any(opened[name] != row[name] for name in notes.ANSWER):
        opened = st.session_state[OPENED] = row
    known = [*CATEGORIES, *notes.own_categories(), opened["category"]]
    options = list(dict.fromkeys(map(category_label, known)))
    with st.form("note", border=False):
        category = st.selectbox(
            "Your category",
            options,
            options.index(category_label(opened["category"])),
            key=f"category of {row['id']}",
            accept_new_options=True,
            help="Choose one, or type a new one.",
        )
        note = st.text_area(
            "Your note", opened["note"], key=f"note on {row['id']}", max_chars=notes.MAX_NOTE
        )
        with st.container(horizontal=True):
            is_saved = st.form_submit_button("Save", type="primary")
            st.form_submit_button("Close", on_click=url.set_value, args=("edit", ""))
    if not is_saved:
        return
    with frame.reporting_problems():
        try:
            notes.save_note(result, opened, category or "", note)
        except notes.ChangedElsewhereError:
            st.session_state[OPENED] = {**opened, "revision": row["revision"]}
            raise
        del st.session_state[OPENED], st.query_params["edit"]
        st.toast("Saved. The charts count it.")
        st.rerun()
