"""How long a data set's passages, questions and answers are."""

import streamlit as st

from qaviz.analysis.lengths import word_counts
from qaviz.data.datasets import TRAIN, dataset_path, datasets
from qaviz.data.formats import read_examples
from qaviz.figures.training import length_histogram
from qaviz.ui.common import caches, frame, url


def lengths_view() -> None:
    frame.heading("Lengths of the data")
    labels = datasets() | {TRAIN: "SQuAD 2.0 train"}
    paths = {name: path for name in labels if (path := dataset_path(name))}
    dataset = url.select("Questions", "data", {name: labels[name] for name in paths}, width=280)
    url.pin("data", dataset)
    file = paths[dataset]
    with st.spinner("Counting words…"):
        lengths = caches.derived(
            ("lengths", caches.version(file)), lambda: word_counts(read_examples(file))
        )
    for column, name in zip(st.columns(len(lengths)), lengths, strict=True):
        with column:
            frame.chart(length_histogram(name, lengths[name]))
