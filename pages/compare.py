"""Compare: which system is better, by how much, and where."""

import streamlit as st

from qaviz.analysis.comparison import PARTS, aligned, part_of
from qaviz.ui import caches, compare_views, frame, url
from qaviz.ui.compare_views import ALL_EXAMPLES, Compared
from qaviz.ui.datasets import choose_results, load_runs
from qaviz.ui.threshold_view import threshold_view

VIEWS = {
    "scores": ("Scores", compare_views.scores_view),
    "pair": ("A against B", compare_views.pair_view),
    "categories": ("Points lost", compare_views.categories_view),
    "slices": ("Slices", compare_views.slices_view),
    "threshold": ("Threshold", threshold_view),
    "missed": ("Missed by all", compare_views.missed_view),
}

with frame.page("Compare"):
    dataset, paths = choose_results("answers", ("part", "model", *ALL_EXAMPLES))
    whole = load_runs(dataset, paths)
    runs = aligned(whole)
    first = next(iter(runs.values()))
    if len(first) < max(map(len, whole.values())):
        frame.notice(f"Only the {len(first):,} questions that every chosen model has are compared.")
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        view = url.segments(
            "View", "view", {key: label for key, (label, _) in VIEWS.items()}, resets=["page"]
        )
        part = "all"
        if all(len(part_of(first, half)) for half in PARTS):
            part = url.segments("Part", "part", PARTS, "test", ["page"])
    runs = {name: part_of(run, part) for name, run in runs.items()}
    VIEWS[view][1](Compared(dataset, part, runs, caches.version(*paths.values())))
