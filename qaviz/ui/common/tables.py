"""Tables on a page: to read, and to save as CSV with what they came from."""

from collections.abc import Callable, Mapping
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from qaviz.figures.tables import csv_file, readable
from qaviz.store.results import Origin
from qaviz.study.provenance import stamped
from qaviz.ui.common import frame

ROWS_IN_VIEW = 14
SHORT_NAME = 14  # characters; a column sizes itself by its first rows only

Stamp = Callable[[pd.DataFrame], pd.DataFrame]


def stamp_of(origins: Mapping[str, Origin], part: str = "all") -> Stamp:
    return partial(stamped, origins=origins, part=part)


def stamp_with(**about: object) -> Stamp:
    """For a table that is not of stored results."""
    return lambda table: table.assign(**about)


def show_table(table: pd.DataFrame, name: str, stamp: Stamp, digits: int = 2) -> DeltaGenerator:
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
        offer_csv(table, name, stamp)
    return downloads


def offer_csv(table: pd.DataFrame, name: str, stamp: Stamp, label: str = "CSV") -> None:
    frame.download(label, f"{name}.csv", lambda: csv_file(stamp(table)))
