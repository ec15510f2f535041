"""Two systems on each kind of question."""

from functools import partial

import streamlit as st

from qaviz.analysis import slices
from qaviz.analysis.failures import errors_of
from qaviz.figures import markup
from qaviz.figures.estimates import intervals
from qaviz.ui.common import frame, url
from qaviz.ui.common.tables import offer_csv
from qaviz.ui.compare.compared import Compared
from qaviz.ui.compare.side_by_side import side_by_side


def slices_view(compared: Compared) -> None:
    left, right = st.columns(2, gap="large")
    with left, st.container(horizontal=True):
        compared = compared.only(*compared.choose_pair())
    runs = compared.runs
    table = compared.cached("slices", partial(slices.slice_table, runs))
    with left:
        sizes = table["questions"].map("{:,}".format) + table["small"].map(
            {True: ", small", False: ""}
        )
        labelled = table.assign(
            label=table["dimension"] + ": " + table["slice"] + " (" + sizes + ")"
        )
        figure = intervals(labelled.rename(columns={"score": "mean"}), "label", "model", "F1")
        frame.chart(figure.update_xaxes(side="top").update_legends(x=-0.6))
        offer_csv(table, "slices", compared.stamp)
    with right:
        for notice in compared.comparison.alignment.notices:
            frame.notice(notice)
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
            "The worst slices are lower than chance explains among so many. The gap is from the "
            "model's overall F1 or, for slices by the answer, its answerable F1. "
            f"In brackets is the number of questions; under {slices.SMALL} is small."
        )
        members = {": ".join(key): inside for key, inside in slices.slices_of(runs).items()}
        options = {"": "Choose a slice"} | {name: name for name in members}
        if chosen := url.select("Read B's errors in", "slice", options, resets=["page"]):
            side_by_side(compared, errors_of(list(runs.values())[-1][members[chosen]]))
