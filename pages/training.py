"""Training: learning curves, sweeps, and the lengths of the data."""

import streamlit as st

from qaviz.analysis.lengths import word_counts
from qaviz.data.datasets import TRAIN, dataset_path, datasets
from qaviz.data.formats import read_examples
from qaviz.data.history import HISTORY_FILE, SWEEP_FILE
from qaviz.data.model_folder import model_folders
from qaviz.figures.training import length_histogram
from qaviz.ui import caches, frame, url
from qaviz.ui.training_progress import show_progress

with frame.page("Training"):
    trained = model_folders(holding=HISTORY_FILE)
    models = url.multiselect("Models", "model", list(trained), list(trained))
    show_progress({name: trained[name] for name in models}, model_folders(holding=SWEEP_FILE))

    labels = datasets() | {TRAIN: "SQuAD 2.0 train"}
    paths = {name: path for name in labels if (path := dataset_path(name))}
    dataset = url.select("Lengths in", "data", {name: labels[name] for name in paths}, width=280)
    url.pin("data", dataset)
    file = paths[dataset]
    with st.spinner("Counting words…"):
        lengths = caches.derived(
            ("lengths", caches.version(file)), lambda: word_counts(read_examples(file))
        )
    for column, name in zip(st.columns(len(lengths)), lengths, strict=True):
        with column:
            frame.chart(length_histogram(name, lengths[name]))
