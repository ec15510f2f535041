"""Compare: which system is better, by how much, and where."""

import streamlit as st

from qaviz.analysis.comparison import PARTS, aligned, part_of
from qaviz.ui.common import caches, frame, url
from qaviz.ui.common.datasets import choose_results, load_runs
from qaviz.ui.compare import overall
from qaviz.ui.compare.compared import ALL_EXAMPLES, Compared
from qaviz.ui.compare.pair import pair_view
from qaviz.ui.compare.slices import slices_view
from qaviz.ui.compare.threshold import threshold_view

VIEWS = {
    "scores": ("Scores", overall.scores_view),
    "pair": ("A against B", pair_view),
    "categories": ("Points lost", overall.categories_view),
    "slices": ("Slices", slices_view),
    "threshold": ("Threshold", threshold_view),
    "missed": ("Missed by all", overall.missed_view),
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
