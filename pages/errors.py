"""Errors: a system's wrong answers, by category."""

import streamlit as st

from qaviz.analysis.failures import errors_of
from qaviz.store.models import DEFAULT_MODEL
from qaviz.store.notes import all_notes
from qaviz.ui.common import caches, frame, jobs, url
from qaviz.ui.common.datasets import (
    NOTHING_YET,
    choose_dataset,
    explain_results,
    load_runs,
    offer_to_run,
)
from qaviz.ui.common.tables import offer_csv, stamp_of, stamp_with
from qaviz.ui.errors import browser
from qaviz.ui.errors.filters import TO_FIRST_PAGE, explain_gaps, filtered
from qaviz.ui.errors.overview import show_overview

with frame.page("Errors"):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        data = choose_dataset(resets=("article", *TO_FIRST_PAGE))
        controls = st.container(horizontal=True)
        offer_to_run(data, results := data.results())
    jobs.show_jobs()
    if not results:
        frame.notice(NOTHING_YET)
        st.stop()
    with controls:
        model = url.select("Model", "model", list(results), DEFAULT_MODEL, TO_FIRST_PAGE)
    explain_results(chosen := {model: results[model]})
    run = load_runs(data, chosen)[model].scored_rows()
    readable = caches.readable(run, results[model], data)
    explain_gaps(data, run, readable)
    show_overview(data, results[model], run, stamp_of({model: results[model].origin}))
    with controls:
        errors, shown = filtered(data, run, readable)

    overview, failures = st.columns([1, 2], gap="medium")
    with overview:
        category = browser.choose_category(errors)
        frame.note(f"In all, {len(errors_of(run)):,} of {len(run):,} answers are not exact.")
        if len(own := all_notes()):
            offer_csv(own, "notes", stamp_with(), f"Your {len(own):,} corrections and notes")
    if not readable.empty:
        with failures:
            browser.list_failures(data, model, results[model], errors_of(shown, category=category))
