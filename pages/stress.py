"""Stress: how often a small change breaks an answer that was right."""

import streamlit as st

from qaviz.analysis.stress.changes import CHANGES
from qaviz.study.behaviour import StressTests
from qaviz.ui.common import caches, frame, url
from qaviz.ui.common.datasets import choose_results, load_each
from qaviz.ui.common.tables import stamp_of
from qaviz.ui.stress.view import list_failing, show_rates

with frame.page("Stress"):
    data, results = choose_results("stress", ("model", "page"))
    tests = StressTests(load_each(results))
    rates = caches.derived(("rates", tests.origins, results), lambda: tests.table)
    labels = {name: each.label for name, each in CHANGES.items()}
    change = url.segments("Change", "change", labels, resets=["page"])
    frame.note(
        "Questions that a model gets right are changed, and asked again. "
        f"{CHANGES[change].does} Expected: {CHANGES[change].expects.lower()}."
    )
    overview, failures = st.columns([2, 3], gap="medium")
    with overview:
        show_rates(rates, change, stamp_of(tests.origins))
    with failures:
        list_failing(data, tests.measured, change)
