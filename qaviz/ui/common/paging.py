"""Lists of questions, a page at a time."""

import math
from collections.abc import Sequence

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from qaviz.analysis.failures import with_text
from qaviz.figures import markup
from qaviz.study.datasets import Dataset
from qaviz.ui.common import caches, frame, url
from qaviz.ui.common.datasets import offer_download

PAGE_SIZE = 5


def with_text_at_hand(data: Dataset, rows: pd.DataFrame, if_none: str) -> pd.DataFrame:
    """The rows that can be shown. Where there is none, the page says why."""
    examples = caches.examples(data)
    rows = with_text(rows, examples)
    if not examples:
        offer_download("To read these questions, download SQuAD or choose the bundled sample.")
    elif rows.empty:
        frame.notice(if_none)
    return rows


def page_of(rows: pd.DataFrame, marks: Sequence[str] = ()) -> tuple[pd.DataFrame, DeltaGenerator]:
    """This page's rows, and the bar with the buttons that turn it and a key to its marks."""
    pages = math.ceil(len(rows) / PAGE_SIZE)
    asked = st.query_params.get("page", "")
    page = min(max(int(asked), 1), pages) if asked.isdecimal() and len(asked) < 9 else 1
    first = (page - 1) * PAGE_SIZE
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        for label, target in (("Previous", page - 1), ("Next", page + 1)):
            beyond = not 1 <= target <= pages
            st.button(label, disabled=beyond, on_click=url.set_value, args=("page", str(target)))
        frame.note(f"{first + 1:,} to {min(first + PAGE_SIZE, len(rows)):,} of {len(rows):,}")
        st.html(markup.key(dict.fromkeys(["predicted", "gold", *marks])), width="content")
    return rows[first : first + PAGE_SIZE], bar
