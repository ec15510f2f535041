"""What the Errors page opens with: what would help most, and the causes that recur."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from qaviz.analysis import remedies
from qaviz.analysis.failures import errors_of
from qaviz.analysis.runs import MISSING
from qaviz.figures import markup
from qaviz.figures.results import ABOUT_REMEDIES, remedy_cells
from qaviz.store.notes import latest_revision
from qaviz.store.results import Result
from qaviz.study.datasets import Dataset
from qaviz.ui.common import abstaining, caches, frame, jobs
from qaviz.ui.common.tables import Stamp, offer_csv

FIRST_SHOWN = 4


def show_overview(data: Dataset, result: Result, run: pd.DataFrame, stamp: Stamp) -> None:
    key = result, data.has_text, latest_revision()
    ranked, note = caches.derived(
        ("remedies", key), lambda: (remedies.remedies(run), remedies.sample_note(run))
    )
    if errors_of(run).empty:
        return
    found = caches.derived(
        ("recurring", key), lambda: remedies.recurring(run, caches.examples(data))
    )
    left, right = st.columns(2, gap="large")
    with left:
        header = ["What would help most", "F1", "95% interval"]
        st.html(markup.folded_table(header, remedy_cells(ranked), FIRST_SHOWN))
        with _footer(ABOUT_REMEDIES):
            offer_csv(ranked, "remedies", stamp)
    with right:
        if len(found):
            _show_recurring(found)
        elif data.has_text:
            note = f"No sure cause comes up twice. {note}"
        with _footer(note):
            _offer_experiments(data, result, run)
            if len(found):
                offer_csv(found, "recurring", stamp)


def _footer(note: str) -> DeltaGenerator:
    """Gives the place for buttons beside the note."""
    text, buttons = st.columns([4, 1], vertical_alignment="top")
    with text:
        frame.note(note)
    return buttons


def _show_recurring(found: pd.DataFrame) -> None:
    # The commonest of each kind first, so that both are in view.
    ordered = found.iloc[found.groupby("cause").cumcount().argsort(kind="stable")]
    cells = [
        [
            f"{row['cause']}: {row['what']}"
            + (f" ({row['such_as'].partition(', ')[0]})" if row["such_as"] else ""),
            f"{row['errors']:,}",
            f"{row['shown_by_experiment']:,}",
        ]
        for row in ordered.to_dict("records")
    ]
    st.html(
        markup.folded_table(["Recurring causes", "Errors", "By experiment"], cells, FIRST_SHOWN)
    )


def _offer_experiments(data: Dataset, result: Result, run: pd.DataFrame) -> None:
    errors = errors_of(run[run["outcome"] != MISSING])
    is_models = result.model and not result.name and not result.outdated
    if is_models and data.has_text and not errors["is_tested"].all():
        settings = result.origin.settings
        threshold = settings.threshold if settings.threshold_from == "user" else None
        command = ["experiments", f"--data={data.name}", *abstaining.as_option(threshold)]
        job = f"Experiments with {result.model}", [*command, "--", result.model]
        st.button("Run the rest", on_click=jobs.start, args=job)
