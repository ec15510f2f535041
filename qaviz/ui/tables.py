"""Tables on a page: to read, to save as CSV, and to page through."""

import math
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from qaviz.figures.tables import csv_file, readable
from qaviz.ui import frame, url

PAGE_SIZE = 5
ROWS_IN_VIEW = 14
SHORT_NAME = 14  # characters; a column sizes itself by its first rows only


def show_table(table: pd.DataFrame, name: str, digits: int = 2) -> DeltaGenerator:
    """Gives the row of downloads beneath it."""
    shown = readable(table)
    number = st.column_config.NumberColumn(format=f"%.{digits}f")
    config = dict.fromkeys(shown.select_dtypes(float).columns, number)
    if "Model" in shown and (shown["Model"].str.len() > SHORT_NAME).any():
        config["Model"] = st.column_config.TextColumn(width="medium")
    st.dataframe(
        shown,
        column_config=config,
        hide_index=True,
        height="content" if len(shown) <= ROWS_IN_VIEW else "auto",
        placeholder="",
    )
    downloads = st.container(horizontal=True)
    with downloads:
        offer_csv(table, name)
    return downloads


def offer_csv(table: pd.DataFrame, name: str, label: str = "CSV") -> None:
    frame.download(label, f"{name}.csv", partial(csv_file, table))


def page_of(table: pd.DataFrame) -> pd.DataFrame:
    """Draws the buttons that turn the page, and gives this page's rows."""
    pages = math.ceil(len(table) / PAGE_SIZE)
    asked = st.query_params.get("page", "")
    page = min(max(int(asked), 1), pages) if asked.isdecimal() and len(asked) < 9 else 1
    first = (page - 1) * PAGE_SIZE
    for label, target in (("Previous", page - 1), ("Next", page + 1)):
        beyond = not 1 <= target <= pages
        st.button(label, disabled=beyond, on_click=url.set_value, args=("page", str(target)))
    frame.note(f"{first + 1:,} to {min(first + PAGE_SIZE, len(table)):,} of {len(table):,}")
    return table[first : first + PAGE_SIZE]
