"""Claims: what is said of attention from one example, measured on every question."""

from qaviz.analysis.claims import CLAIMS
from qaviz.study.behaviour import Claims
from qaviz.ui.claims.view import show_claim
from qaviz.ui.common import caches, frame
from qaviz.ui.common.datasets import choose_results, load_each
from qaviz.ui.common.tables import offer_csv, stamp_of

with frame.page("Claims"):
    _, results = choose_results("attention", ("model",))
    claims = Claims(load_each(results))
    table = caches.derived(("claims", claims.origins, results), lambda: claims.table)
    for claim in CLAIMS:
        show_claim(claim, table)
    frame.note(
        "Findings are corrected for their number. Intervals cover the choice of questions, not of "
        "training runs: each model was trained once, from starting weights that favour matching "
        "equal words."
    )
    offer_csv(table, "claims", stamp_of(claims.origins))
