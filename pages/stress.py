"""Stress: how often a small change breaks an answer that was right."""

from functools import partial

import streamlit as st

from qaviz.analysis.stress.changes import CHANGES
from qaviz.analysis.stress.results import failure_rates, load_cases
from qaviz.figures.estimates import intervals
from qaviz.ui import caches, frame, url
from qaviz.ui.datasets import choose_results, load_each
from qaviz.ui.stress_view import list_cases
from qaviz.ui.tables import show_table

with frame.page("Stress"):
    dataset, paths = choose_results("stress", ("model", "page"))
    cases = load_each(paths, load_cases)
    rates = caches.derived(
        ("rates", caches.version(*paths.values())), partial(failure_rates, cases)
    )
    name = url.segments(
        "Change", "change", {key: each.label for key, each in CHANGES.items()}, resets=["page"]
    )
    frame.note(f"{CHANGES[name].does} Expected: {CHANGES[name].expects.lower()}.")
    overview, failures = st.columns([2, 3], gap="medium")
    with overview:
        chosen = rates[rates["change"] == name].sort_values("mean")
        frame.chart(intervals(chosen, "model", None, "Failed, %, with its 95% interval"))
        frame.note(
            "Of the questions that each model had right (F1 of 50 or more), so every model faces "
            "its own set. The changes are made by rule, and a few alter the true answer."
        )
        show_table(
            chosen.drop(columns="change").rename(columns={"mean": "failed"}),
            f"stress-{name}",
            digits=1,
        )
    with failures:
        model = url.select(
            "Failing cases of", "of", {each: each for each in cases}, resets=["page"], width=280
        )
        table = cases[model]
        list_cases(dataset, model, table[table["failed"] & (table["change"] == name)])
