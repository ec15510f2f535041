"""Learning curves and sweep tables that follow a run in progress."""

from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

import pandas as pd
import streamlit as st

from qaviz.data.history import HISTORY_FILE, History, Sweep
from qaviz.figures.training import curves
from qaviz.locations import TRAINED
from qaviz.store.models import model_folders
from qaviz.ui.common import frame, url
from qaviz.ui.common.tables import offer_csv, show_table, stamp_with

REFRESH_SECONDS = 10
RECENT_STEPS = 100
FIRST_SHOWN = ("hybrid", "bidaf", "rnet")


def choose_trained() -> dict[str, Path]:
    """At first, the user's own and a few shipped ones: the curves of them all are a tangle."""
    folders = model_folders(holding=HISTORY_FILE)
    own = [name for name, folder in folders.items() if folder.parent != TRAINED]
    chosen = url.multiselect("Models", "model", list(folders), [*FIRST_SHOWN, *own])
    return {name: folders[name] for name in chosen}


@st.fragment(run_every=REFRESH_SECONDS)
def show_progress(models: Mapping[str, Path], sweeps: Mapping[str, Path]) -> None:
    histories = {}
    for name, folder in models.items():
        with frame.reporting_problems():
            histories[name] = History.load(folder)
    for name, history in histories.items():
        if not history.is_finished:
            recent = history.losses[-RECENT_STEPS:]
            loss = f", train NLL {fmean(recent):.2f}" if recent else ""
            frame.note(f"{name}: step {history.step:,} of {history.steps:,}{loss}")
            st.progress(history.step / history.steps)
    left, right = st.columns(2, gap="medium")
    with left:
        frame.chart(curves(histories, "Dev F1", {"dev_f1": "solid"}), key="f1")
        frame.note("After each epoch, at the no-answer threshold chosen for that epoch.")
    with right:
        dashes = {"dev_nll": "solid", "train_nll": "dot"}
        frame.chart(curves(histories, "Negative log-likelihood", dashes), key="nll")
        frame.note(
            "Solid: dev, on whole passages. Dotted: training, with dropout. "
            "It rises where a recipe moves from short crops to longer ones."
        )
    epochs = [
        {"model": name} | epoch for name, history in histories.items() for epoch in history.epochs
    ]
    offer_csv(pd.DataFrame(epochs), "epochs", stamp_with())
    for name, folder in sweeps.items():
        frame.heading(name)
        with frame.reporting_problems():
            show_table(
                pd.DataFrame(Sweep.load(folder).results(folder)),
                f"sweep-{name}",
                stamp_with(sweep=name),
            )
