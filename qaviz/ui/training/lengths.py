"""How long a data set's passages, questions and answers are."""

import streamlit as st

from qaviz.analysis.features import word_counts
from qaviz.data.datasets import BUILT_IN, TRAIN, TRAIN_LABEL, dataset_path
from qaviz.data.formats import read_examples
from qaviz.figures.training import length_histogram
from qaviz.store.datasets import imported_datasets
from qaviz.ui.common import caches, frame, url


def lengths_view() -> None:
    frame.heading("Lengths of the data")
    files = {name: path for name in (*BUILT_IN, TRAIN) if (path := dataset_path(name))}
    imported, labels = imported_datasets(), BUILT_IN | {TRAIN: TRAIN_LABEL}
    options = {name: labels.get(name, name) for name in (*files, *imported)}
    name = url.select("Questions", "data", options, width=280)
    url.pin("data", name)
    stored = imported.get(name)
    with st.spinner("Counting words…"):
        lengths = caches.derived(
            ("lengths", stored or caches.version(files[name])),
            lambda: word_counts(stored.examples() if stored else read_examples(files[name])),
        )
    for column, text in zip(st.columns(len(lengths)), lengths, strict=True):
        with column:
            frame.chart(length_histogram(text, lengths[text]))
