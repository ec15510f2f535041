"""Questions with several systems' answers beside each other."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from qaviz.data.models import model_names
from qaviz.figures import cards, markup
from qaviz.ui.common import caches, frame
from qaviz.ui.common.paging import page_of, with_text_at_hand
from qaviz.ui.common.tables import offer_csv

MAX_INSPECTED = 3


def side_by_side(dataset: str, rows: pd.DataFrame, runs: Mapping[str, pd.DataFrame]) -> None:
    """`rows` are of one of the aligned `runs`."""
    if (rows := with_text_at_hand(dataset, rows, "There is no such question to show.")).empty:
        return
    page, bar = page_of(rows)
    with bar:
        scores = {f"{name} F1": run["f1"][rows.index] for name, run in runs.items()}
        offer_csv(rows[["id"]].assign(**scores), "questions")
    examples, readers = caches.examples(dataset), [name for name in model_names() if name in runs]
    for index, key in page["id"].items():
        with st.container(border=True):
            st.html(cards.question_heading(examples[key]))
            answers = {name: run.loc[index] for name, run in runs.items()}
            st.html(markup.columns(cards.result_cards(examples[key], answers)))
            frame.inspect_link(dataset, key, readers[:MAX_INSPECTED])
