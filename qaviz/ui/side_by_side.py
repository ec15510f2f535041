"""Questions with several systems' answers beside each other."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from qaviz.analysis.failures import with_text
from qaviz.data.models import model_names
from qaviz.figures import cards, markup
from qaviz.ui import caches, frame
from qaviz.ui.datasets import offer_download
from qaviz.ui.tables import offer_csv, page_of

IN_A_ROW = 3


def side_by_side(dataset: str, rows: pd.DataFrame, runs: Mapping[str, pd.DataFrame]) -> None:
    """`rows` are of one of the aligned `runs`."""
    examples = caches.examples(dataset)
    if not examples:
        offer_download("To read these questions, download SQuAD's text.")
        return
    if (rows := with_text(rows, examples)).empty:
        frame.notice("There is no such question to show.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        page = page_of(rows)
        st.html(markup.key(["predicted", "gold"]), width="content")
        offer_csv(
            pd.DataFrame(
                {"id": rows["id"]} | {f"{n} F1": run["f1"][rows.index] for n, run in runs.items()}
            ),
            "questions",
        )
    names, readers = list(runs), [name for name in model_names() if name in runs]
    for index, key in page["id"].items():
        with st.container(border=True):
            st.html(cards.question_heading(examples[key]))
            for first in range(0, len(names), IN_A_ROW):
                columns = st.columns(min(IN_A_ROW, len(names)), gap="medium")
                for column, name in zip(columns, names[first:], strict=False):
                    column.html(cards.result_card(name, examples[key], runs[name].loc[index]))
            frame.inspect_link(dataset, key, readers[:IN_A_ROW])
