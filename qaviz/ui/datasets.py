"""Choosing a data set, finding its runs, and fetching its text."""

from pathlib import Path

import streamlit as st

from qaviz.analysis.runs import run_path
from qaviz.data.datasets import DATASETS, DEV, dataset_path
from qaviz.data.model_folder import model_folders
from qaviz.exceptions import QavizError
from qaviz.ui import frame, url


def choose_dataset(default: str, resets: tuple[str, ...] = ()) -> str:
    dataset = url.select("Questions", "data", DATASETS, default, resets)
    if st.query_params.get("data") != dataset:
        url.set_value("data", dataset)  # The default depends on the machine; a link must not.
    return dataset


def recorded_runs(dataset: str) -> dict[str, Path]:
    paths = {name: run_path(folder, dataset) for name, folder in model_folders().items()}
    recorded = {name: path for name, path in paths.items() if path.exists()}
    if not recorded:
        raise QavizError("No model has results on these questions. Run `qaviz record MODEL`.")
    return recorded


def note_unrecorded(recorded: dict[str, Path]) -> None:
    for name in sorted(model_folders().keys() - recorded.keys()):
        frame.note(f"{name} has no results on these questions yet. Run: qaviz record {name}")


def offer_download(reason: str) -> None:
    if dataset_path(DEV):
        return
    message, button = st.columns([4, 1], vertical_alignment="center")
    with message:
        frame.notice(reason)
    if button.button("Download SQuAD (4 MB)", type="primary", width="stretch"):
        from qaviz.data.download import download

        with frame.reporting_problems(), st.spinner("Downloading…"):
            download(DEV)
            url.set_value("data", DEV, resets=("article", "page"))
            st.rerun()
