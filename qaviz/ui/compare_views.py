"""The views of the Compare page."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import pandas as pd
import streamlit as st

from qaviz.analysis import comparison, slices
from qaviz.analysis.comparison import METRICS
from qaviz.analysis.failures import category_counts, errors_of
from qaviz.analysis.summary import lost_table
from qaviz.data.datasets import DEV, SAMPLE
from qaviz.data.models import DEFAULT_MODEL
from qaviz.figures import markup
from qaviz.figures.estimates import intervals, score_intervals
from qaviz.figures.results import categories_in, category_bars, category_label, points_lost_bars
from qaviz.figures.tables import latex_scores, p_value
from qaviz.ui import caches, frame, url
from qaviz.ui.side_by_side import side_by_side
from qaviz.ui.tables import offer_csv, show_table

T = TypeVar("T")
ABOUT = {
    DEV: "Checkpoints and no-answer thresholds were chosen on the dev half, so the test half is "
    "the fair estimate. The report is Tianyi Liu's “Building a QA System using R-net” "
    "(Stanford CS224N); its test set has 120 more questions, whose answers are not public.",
    SAMPLE: "The sample is small and model-written. It shows kinds of error; rank on SQuAD.",
}
ALL_EXAMPLES = ("page", "category", "change", "slice")


@dataclass(frozen=True)
class Compared:
    dataset: str
    part: str
    runs: dict[str, pd.DataFrame]  # aligned
    version: str

    def cached(self, key: object, compute: Callable[[], T]) -> T:
        """For what does not depend on the user's categories."""
        return caches.derived((self.version, self.part, key), compute)

    def choose_pair(self) -> tuple[str, str]:
        names = {name: name for name in self.runs}
        best = max(
            self.runs, key=lambda name: (name == DEFAULT_MODEL, self.runs[name]["f1"].mean())
        )
        other = next((name for name in names if name != best), best)
        return (
            url.select("A", "a", names, other, ALL_EXAMPLES, width=280),
            url.select("B", "b", names, best, ALL_EXAMPLES, width=280),
        )


def scores_view(compared: Compared) -> None:
    scores = compared.cached(
        "scores", partial(comparison.score_table, compared.runs, compared.part)
    )
    frame.chart(score_intervals(scores, url.segments("Metric", "metric", METRICS)))
    with show_table(scores, "scores"):
        frame.download("LaTeX", "scores.tex", partial(latex_scores, scores))
    frame.note(
        "Intervals resample whole paragraphs. Two that overlap may still differ: see A against B. "
        + ABOUT.get(compared.dataset, "")
    )


def pair_view(compared: Compared) -> None:
    with st.container(horizontal=True):
        a, b = compared.choose_pair()
    if a == b:
        frame.notice("Choose two different models.")
        return
    runs = {name: compared.runs[name] for name in (a, b)}
    changes = comparison.changes(*runs.values())
    counts = {
        f"B {verb}": category_counts(changes[key])
        for key, verb in (("fixed", "fixes"), ("broken", "breaks"))
    }
    names = categories_in(counts)
    left, right = st.columns([2, 3], gap="medium")
    with right, st.container(horizontal=True):
        change = url.select(
            "Questions that B", "change", {"fixed": "Fixes", "broken": "Breaks"}, resets=["page"]
        )
        labels = {"": "All"} | {name: category_label(name) for name in names}
        category = url.select("Category", "category", labels, resets=["page"])
    with right:
        side_by_side(compared.dataset, errors_of(changes[change], category=category), runs)

    def follow_click() -> None:
        if points := st.session_state.change_bars.selection.points:
            url.set_value("change", list(changes)[points[0]["curve_number"]], ["page"])
            url.set_value("category", names[points[0]["point_index"]])

    with left:
        st.html(_differences(compared, a, b))
        chosen = (list(counts)[list(changes).index(change)], category) if category else None
        figure = category_bars(counts, chosen, "Questions")
        frame.chart(figure, key="change_bars", on_select=follow_click, selection_mode="points")
        frame.note(
            f"B fixes {len(changes['fixed']):,} of A's errors and breaks "
            f"{len(changes['broken']):,} of "
            "its exact answers. The category is that of the one that is wrong. Click a bar to "
            "read them."
        )
        offer_csv(pd.DataFrame(counts).rename_axis("category").reset_index(), "changes")


def _differences(compared: Compared, a: str, b: str) -> str:
    rows = []
    for metric, label in METRICS.items():
        compute = partial(comparison.difference, compared.runs[a], compared.runs[b], metric)
        found = compared.cached((a, b, metric), compute)
        interval = "" if pd.isna(found["low"]) else f"{found['low']:+.2f} to {found['high']:+.2f}"
        rows.append([label, f"{found['difference']:+.2f}", interval, p_value(found["p"])])
    return markup.table(["B less A", "Points", "95% interval", "Paired p"], rows)


def categories_view(compared: Compared) -> None:
    lost = {name: comparison.points_lost(run) for name, run in compared.runs.items()}
    frame.chart(points_lost_bars(lost))
    frame.note(
        "What each model would gain if every error of a category were right. With its F1, a "
        "bar sums to 100."
    )
    show_table(lost_table(compared.runs), "points-lost")


def slices_view(compared: Compared) -> None:
    with st.container(horizontal=True):
        runs = {name: compared.runs[name] for name in compared.choose_pair()}
    table = compared.cached(("slices", *runs), partial(slices.slice_table, runs))
    left, right = st.columns(2, gap="large")
    with left:
        sizes = table["questions"].map("{:,}".format) + table["small"].map(
            {True: ", small", False: ""}
        )
        labelled = table.assign(
            label=table["dimension"] + ": " + table["slice"] + " (" + sizes + ")"
        )
        figure = intervals(labelled.rename(columns={"score": "mean"}), "label", "model", "F1")
        frame.chart(figure.update_xaxes(side="top").update_legends(x=-0.6))
        offer_csv(table, "slices")
    with right:
        for name in runs:
            worst = slices.worst_slices(labelled, name).to_dict("records")
            rows = [[row["label"], f"{row['score']:.1f}", f"{row['gap']:+.1f}"] for row in worst]
            st.html(
                markup.table(
                    [f"Worst for {name}", "F1", "Gap"],
                    rows or [["None stands out", "", ""]],
                )
            )
        frame.note(
            "Slices whose whole 95% interval is below the model's F1: for slices by the "
            "answer, its "
            f"answerable F1. A small one has under {slices.SMALL} questions. With this many "
            "slices, one may stand out by chance."
        )
        members = {": ".join(key): inside for key, inside in slices.slices_of(runs).items()}
        options = {"": "Choose a slice"} | {name: name for name in members}
        if chosen := url.select("Read B's errors in", "slice", options, resets=["page"]):
            side_by_side(
                compared.dataset, errors_of(list(runs.values())[-1][members[chosen]]), runs
            )


def missed_view(compared: Compared) -> None:
    missed = comparison.missed_by_all(compared.runs)
    frame.note(
        f"Every chosen model has an F1 of 0 on {len(missed):,} questions, "
        f"{int((~missed['answerable']).sum()):,} "
        "of them unanswerable. Look here for what no model can do, and for wrong gold answers."
    )
    side_by_side(compared.dataset, missed, compared.runs)
