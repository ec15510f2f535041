"""Errors: a system's wrong answers, by category."""

import streamlit as st

from qaviz.analysis.failures import containing, errors_of
from qaviz.analysis.notes import for_export
from qaviz.analysis.question_types import QUESTION_TYPES
from qaviz.analysis.runs import MISSING
from qaviz.analysis.store import stored
from qaviz.data.datasets import BUILT_IN, SAMPLE, dataset_path
from qaviz.data.models import DEFAULT_MODEL
from qaviz.ui import caches, error_browser, frame, jobs, url
from qaviz.ui.datasets import NOTHING_YET, choose_dataset, load_runs, offer_download, offer_to_run
from qaviz.ui.error_browser import TO_FIRST_PAGE, choose_filter
from qaviz.ui.tables import offer_csv

with frame.page("Errors"):
    filters = st.columns([5, 5, 4, 4, 5, 4], vertical_alignment="bottom")
    with filters[0]:
        dataset = choose_dataset(resets=("article", *TO_FIRST_PAGE))
    with filters[5]:
        offer_to_run(dataset)
    jobs.show_jobs()
    if not (runs := stored(dataset)):
        frame.notice(NOTHING_YET)
        st.stop()
    with filters[1]:
        model = url.select(
            "Model", "model", {name: name for name in runs}, DEFAULT_MODEL, resets=TO_FIRST_PAGE
        )
    run, examples = load_runs(dataset, {model: runs[model]})[model], caches.examples(dataset)
    readable = caches.readable(run, runs[model], dataset)
    with filters[2]:
        kind = choose_filter("Question type", "type", list(QUESTION_TYPES))
    with filters[3]:
        article = choose_filter("Article", "article", sorted(run["title"].unique()))
    with filters[4]:
        hint = "In question, passage or id"
        text = url.search("Text", "text", TO_FIRST_PAGE, placeholder=hint, disabled=readable.empty)

    if dataset in BUILT_IN:
        offer_download(
            "These are the bundled sample's questions. To read the errors on SQuAD, download it."
            if dataset == SAMPLE
            else "The counts are complete. To read these errors, download SQuAD's text."
        )
    if examples and len(readable) < len(run):
        frame.notice(
            f"{dataset_path(dataset)} lacks {len(run) - len(readable):,} of the {len(run):,} "
            "questions that this model answered, or has other text for them. "
            "Errors on those are counted, but cannot be shown or searched."
        )
    if missing := len(errors_of(run, outcome=MISSING)):
        frame.notice(
            f"Questions with no prediction: {missing:,}. They count as wrong, under Other."
        )

    errors = errors_of(run, question_type=kind, title=article)
    matching = errors_of(readable, question_type=kind, title=article)
    if text and not readable.empty:
        errors = matching = containing(matching, examples, text)
    overview, failures = st.columns([1, 2], gap="medium")
    with overview:
        category = error_browser.choose_category(model, errors)
        frame.note(f"In all, {len(errors_of(run)):,} of {len(run):,} answers are not exact.")
        error_browser.show_confirmed(errors)
        if len(own := for_export(caches.judgements())):
            offer_csv(own, "notes", f"Your {len(own):,} corrections and notes")
    if not readable.empty:
        with failures:
            error_browser.list_failures(
                dataset, model, errors_of(matching, category=category), examples
            )
