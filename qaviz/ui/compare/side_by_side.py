"""Questions with several systems' answers beside each other."""

import pandas as pd
import streamlit as st

from qaviz.figures import cards, markup
from qaviz.ui.common import caches, frame
from qaviz.ui.common.paging import page_of, with_text_at_hand
from qaviz.ui.common.tables import offer_csv
from qaviz.ui.compare.compared import Compared


def side_by_side(compared: Compared, rows: pd.DataFrame) -> None:
    """`rows` are of one of the compared runs."""
    data, runs = compared.data, compared.runs
    if (rows := with_text_at_hand(data, rows, "There is no such question to show.")).empty:
        return
    page, bar = page_of(rows)
    with bar:
        scores = {f"{name} F1": run["f1"][rows.index] for name, run in runs.items()}
        offer_csv(rows[["id"]].assign(**scores), "questions", compared.stamp)
    examples = caches.examples(data)
    for index, key in page["id"].items():
        with st.container(border=True):
            st.html(cards.question_heading(examples[key]))
            answers = {name: run.loc[index] for name, run in runs.items()}
            st.html(markup.columns(cards.result_cards(examples[key], answers)))
            frame.inspect_link(data.name, key, list(compared.results.values()))
