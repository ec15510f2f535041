"""Errors: a system's wrong answers, by category."""

import streamlit as st

from qaviz.analysis.failures import errors_of
from qaviz.analysis.notes import for_export
from qaviz.analysis.store import stored
from qaviz.data.models import DEFAULT_MODEL
from qaviz.ui.common import caches, frame, jobs, url
from qaviz.ui.common.datasets import NOTHING_YET, choose_dataset, load_runs, offer_to_run
from qaviz.ui.common.tables import offer_csv
from qaviz.ui.errors import browser
from qaviz.ui.errors.filters import TO_FIRST_PAGE, explain_gaps, filtered

with frame.page("Errors"):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        dataset = choose_dataset(resets=("article", *TO_FIRST_PAGE))
        controls = st.container(horizontal=True)
        offer_to_run(dataset)
    jobs.show_jobs()
    if not (paths := stored(dataset)):
        frame.notice(NOTHING_YET)
        st.stop()
    with controls:
        model = url.select("Model", "model", list(paths), DEFAULT_MODEL, TO_FIRST_PAGE)
    run = load_runs(dataset, {model: paths[model]})[model]
    readable = caches.readable(run, paths[model], dataset)
    with controls:
        errors, shown = filtered(dataset, run, readable)
    explain_gaps(dataset, run, readable)

    overview, failures = st.columns([1, 2], gap="medium")
    with overview:
        category = browser.choose_category(model, errors)
        frame.note(f"In all, {len(errors_of(run)):,} of {len(run):,} answers are not exact.")
        browser.show_confirmed(errors)
        if len(own := for_export(caches.judgements())):
            offer_csv(own, "notes", f"Your {len(own):,} corrections and notes")
    if not readable.empty:
        with failures:
            browser.list_failures(dataset, model, errors_of(shown, category=category))
