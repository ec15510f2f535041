"""Errors: a model's wrong answers, by category."""

import streamlit as st

from qaviz.analysis.failures import containing, errors_of
from qaviz.analysis.question_types import QUESTION_TYPES
from qaviz.data.datasets import DEV, SAMPLE, dataset_path
from qaviz.ui import caches, frame, url
from qaviz.ui.datasets import choose_dataset, note_unrecorded, offer_download, recorded_runs
from qaviz.ui.error_browser import TO_FIRST_PAGE, choose_category, choose_filter, list_failures

with frame.page("Errors"):
    filters = st.columns(5)
    with filters[0]:
        dataset = choose_dataset(DEV if dataset_path(DEV) else SAMPLE, ("article", "page"))
    runs = recorded_runs(dataset)
    with filters[1]:
        model = url.select("Model", "model", {name: name for name in runs}, resets=TO_FIRST_PAGE)
    run, examples = caches.run(runs[model]), caches.examples(dataset)
    readable = caches.readable_run(runs[model], dataset)
    with filters[2]:
        kind = choose_filter("Question type", "type", list(QUESTION_TYPES))
    with filters[3]:
        article = choose_filter("Article", "article", sorted(run["title"].unique()))
    with filters[4]:
        hint = "In question, passage or id"
        text = url.search("Text", "text", TO_FIRST_PAGE, placeholder=hint, disabled=readable.empty)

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

    errors = errors_of(run, question_type=kind, title=article)
    matching = errors_of(readable, question_type=kind, title=article)
    if text and not readable.empty:
        errors = matching = containing(matching, examples, text)
    overview, failures = st.columns([1, 2], gap="medium")
    with overview:
        category = choose_category(model, errors)
        frame.note(f"In all, {len(errors_of(run)):,} of {len(run):,} answers are not exact.")
        note_unrecorded(runs)
    if not readable.empty:
        with failures:
            list_failures(model, errors_of(matching, category=category), examples)
