"""The failing cases of one stress test."""

import pandas as pd
import streamlit as st

from qaviz.analysis.failures import with_text
from qaviz.analysis.runs import predicted_span
from qaviz.analysis.stress.changes import CHANGES
from qaviz.analysis.stress.results import made_again
from qaviz.data.models import model_names
from qaviz.figures import cards, markup
from qaviz.ui import caches, frame
from qaviz.ui.datasets import offer_download
from qaviz.ui.question_form import open_on_inspect
from qaviz.ui.tables import page_of


def list_cases(dataset: str, model: str, failed: pd.DataFrame) -> None:
    examples = caches.examples(dataset)
    if not examples:
        offer_download("To read the failing cases, download SQuAD's text.")
        return
    if (failed := with_text(failed, examples)).empty:
        frame.notice("No case of this test failed.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        page = page_of(failed)
        st.html(markup.key(["predicted", "gold"]), width="content")
    for row in page.to_dict("records"):
        original = examples[row["id"]]
        with st.container(border=True):
            if not (case := made_again(row, original)):
                frame.note(
                    f"The case for {row['id']} no longer comes out the same. Run `qaviz stress` "
                    "again."
                )
                continue
            st.html(
                cards.stress_card(
                    original, case, predicted_span(row), CHANGES[row["change"]].expects
                )
            )
            if model in model_names() and st.button("See its heatmaps →", key=f"open {row['id']}"):
                open_on_inspect(case, model)
