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
        runs = {name: compared.runs[name] for name in compared.choose_pair()}
    table = compared.cached(("slices", *runs), partial(slices.slice_table, runs))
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
            "The worst slices have their whole 95% interval below the model's overall F1 or, for "
            "slices by the answer, its answerable F1. With this many, one may stand out by chance. "
            f"In brackets is the number of questions; under {slices.SMALL} is small."
        )
        members = {": ".join(key): inside for key, inside in slices.slices_of(runs).items()}
        options = {"": "Choose a slice"} | {name: name for name in members}
        if chosen := url.select("Read B's errors in", "slice", options, resets=["page"]):
            side_by_side(
                compared.dataset, errors_of(list(runs.values())[-1][members[chosen]]), runs
            )
