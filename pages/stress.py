"""Stress: how often a small change breaks an answer that was right."""

from functools import partial

import streamlit as st

from qaviz.analysis.stress.changes import CHANGES
from qaviz.analysis.stress.results import failure_rates, load_cases
from qaviz.ui.common import caches, frame, url
from qaviz.ui.common.datasets import choose_results, load_each
from qaviz.ui.stress.view import list_failing, show_rates

with frame.page("Stress"):
    dataset, paths = choose_results("stress", ("model", "page"))
    cases = load_each(paths, load_cases)
    rates = caches.derived(
        ("rates", caches.version(*paths.values())), partial(failure_rates, cases)
    )
    labels = {name: each.label for name, each in CHANGES.items()}
    change = url.segments("Change", "change", labels, resets=["page"])
    frame.note(
        "Questions that a model gets right are changed, and asked again. "
        f"{CHANGES[change].does} Expected: {CHANGES[change].expects.lower()}."
    )
    overview, failures = st.columns([2, 3], gap="medium")
    with overview:
        show_rates(rates, change)
    with failures:
        list_failing(dataset, cases, change)
