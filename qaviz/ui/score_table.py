"""The table of scores on Compare."""

import pandas as pd
import streamlit as st

from qaviz.analysis.comparison import METRICS, PARTS

# On unanswerable questions, EM and F1 are the same number.
COLUMNS = {
    **METRICS,
    **{f"reported_{metric}": f"Report's {name}" for metric, name in METRICS.items()},
    **{f"HasAns_{metric}": f"Answerable {name}" for metric, name in METRICS.items()},
    "NoAns_f1": "Unanswerable F1 = EM",
}


def show_scores(scores: pd.DataFrame) -> None:
    table = scores.assign(part=scores["part"].map(PARTS))[["part", "model", "total", *COLUMNS]]
    config = {key: st.column_config.NumberColumn(COLUMNS[key], format="%.2f") for key in COLUMNS}
    config |= {
        "part": st.column_config.TextColumn("Part"),
        "model": st.column_config.TextColumn("Model"),
        "total": st.column_config.NumberColumn("Questions", format="localized"),
    }
    st.dataframe(
        table.dropna(axis="columns", how="all"),
        column_config=config,
        hide_index=True,
        height="content",
        placeholder="",
    )
