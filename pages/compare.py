"""Compare: which system is better, by how much, and where."""

import streamlit as st

from qaviz.analysis.comparison import PARTS
from qaviz.store.shipped import squad_dev
from qaviz.ui.common import frame, url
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
PAIRED = ("pair", "slices")  # These say for themselves which questions their two runs share.

with frame.page("Compare"):
    data, results = choose_results("answers", ("part", "model", *ALL_EXAMPLES))
    runs = load_runs(data, results)
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        view = url.segments(
            "View", "view", {key: label for key, (label, _) in VIEWS.items()}, resets=["page"]
        )
        part = "all"
        if all(each.origin.data_fingerprint == squad_dev() for each in results.values()):
            part = url.segments("Part", "part", PARTS, "test", ["page"])
    compared = Compared.of(data, runs, part)
    for notice in compared.comparison.alignment.notices if view not in PAIRED else ():
        frame.notice(notice)
    VIEWS[view][1](compared)
