"""One claim about attention, and what the whole data set says of it."""

from typing import Any

import pandas as pd
import streamlit as st

from qaviz.analysis.claims import CLAIMS
from qaviz.figures import markup
from qaviz.figures.estimates import intervals
from qaviz.figures.tables import interval
from qaviz.ui.common import frame

# Each claim's question, where it comes from, and what is measured.
TEXTS = {
    "when": (
        "Do dates attend to “when”, and is the word more prominent in R-Net than in BiDAF?",
        "The R-Net report says so, from one example. These are all the questions with “when”. "
        "Dates are years, months, weekdays and eras. R-Net reads in two directions.",
        "Mean weight on “when”",
    ),
    "related": (
        "Does self-matching gather on words from the question?",
        "The report says so, from the same example. These are the passage words that share a stem "
        "with a key word of the question. Even attention would give them their share of the words.",
        "Share of self-matching weight",
    ),
    "entropy": (
        "Is attention sharper when the answer is right?",
        "The entropy of each passage word's attention over the question: 0 is all on one word, and "
        "1 is even.",
        "Entropy",
    ),
    "gold": (
        "Is more attention on the gold sentence when the answer is right?",
        "In self-matching or, for a model without it, question-to-context attention. This shows an "
        "association: easy questions may cause both.",
        "Weight on the gold sentence, beyond its share of the words",
    ),
}


def show_claim(claim: str, table: pd.DataFrame) -> None:
    question, about, axis = TEXTS[claim]
    rows = table[table["claim"] == claim]
    with st.container(border=True):
        st.html(markup.block("qa-headline", question) + markup.block("qa-note", about))
        if rows.empty:
            frame.note("This cannot be measured for these models on these questions.")
            return
        left, right = st.columns([2, 3], gap="large")
        with left:
            frame.chart(
                intervals(rows[rows["of"].isin(CLAIMS[claim])], "model", "of", axis, 3), key=claim
            )
        first, second = CLAIMS[claim]
        titles = {"difference": f"{first} less {second.lower()}", "between": "Between models"}
        for kind, title in titles.items():
            if len(gaps := rows[rows["kind"] == kind]):
                header = [title, "Difference", "95% interval", "Questions", "Finding"]
                right.html(markup.table(header, map(_cells, gaps.to_dict("records"))))


def _cells(row: dict[str, Any]) -> list[str]:
    words = row["of"].removesuffix(", between models").lower()
    label = f"{row['model']}: {words}" if row["kind"] == "between" else row["model"]
    bounds = interval(row["low"], row["high"], 3)
    return [label, f"{row['mean']:+.3f}", bounds, f"{row['questions']:,}", row["finding"]]
