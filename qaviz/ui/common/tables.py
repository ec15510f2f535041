"""Tables on a page: to read, to save as CSV, and to page through."""

from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from qaviz.figures.tables import csv_file, readable
from qaviz.ui.common import frame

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
