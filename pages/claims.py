"""Claims: what is said of attention from one example, measured on every question."""

from functools import partial

from qaviz.analysis.claims import CLAIMS, claim_table, load_measures
from qaviz.ui.claims.view import show_claim
from qaviz.ui.common import caches, frame
from qaviz.ui.common.datasets import choose_results, load_each
from qaviz.ui.common.tables import offer_csv

with frame.page("Claims"):
    dataset, paths = choose_results("attention", ("model",))
    measured = load_each(paths, load_measures)
    table = caches.derived(
        ("claims", caches.version(*paths.values())), partial(claim_table, measured)
    )
    for claim in CLAIMS:
        show_claim(claim, table)
    frame.note(
        "Intervals resample paragraphs. They cover the choice of questions, not of training runs: "
        "each model was trained once, from starting weights that favour matching equal words."
    )
    offer_csv(table, "claims")
