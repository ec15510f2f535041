"""What the server keeps between reruns. Every cache is bounded, and sees a changed file."""

from pathlib import Path

import pandas as pd
import streamlit as st

import qaviz
from qaviz.analysis.failures import with_text
from qaviz.analysis.lengths import word_counts
from qaviz.analysis.runs import load_run
from qaviz.data.datasets import dataset_path
from qaviz.data.examples import Example
from qaviz.data.model_folder import CONFIG_FILE, find_model
from qaviz.data.squad import read_examples
from qaviz.readers.answer import Answer
from qaviz.readers.reader import Reader

Version = tuple[str, int]  # a file, and when it last changed


def examples(dataset: str) -> dict[str, Example]:
    """The data set by id; empty if its text is not on this machine."""
    path = dataset_path(dataset)
    return _examples(_version(path)) if path else {}


def run(path: Path) -> pd.DataFrame:
    return _run(_version(path))


def readable_run(path: Path, dataset: str) -> pd.DataFrame:
    """The rows of a run whose text is on this machine."""
    source = dataset_path(dataset)
    return _readable_run(_version(path), _version(source)) if source else run(path)[:0]


def lengths(path: Path) -> dict[str, list[int]]:
    return _lengths(_version(path))


def answer(model: str, passage: str, question: str) -> Answer:
    return _answer(_version(find_model(model) / CONFIG_FILE), passage, question)


def _version(path: Path) -> Version:
    return str(path), path.stat().st_mtime_ns


@st.cache_resource(max_entries=4, show_spinner="Reading the questions…")
def _examples(file: Version) -> dict[str, Example]:
    return {example.id: example for example in read_examples(Path(file[0]), need_answers=True)}


@st.cache_resource(max_entries=64, show_spinner=False)
def _run(file: Version) -> pd.DataFrame:
    return load_run(Path(file[0]))


@st.cache_resource(max_entries=16, show_spinner=False)
def _readable_run(run_file: Version, data_file: Version) -> pd.DataFrame:
    return with_text(_run(run_file), _examples(data_file))


@st.cache_resource(max_entries=4, show_spinner="Counting words…")
def _lengths(file: Version) -> dict[str, list[int]]:
    return word_counts(read_examples(Path(file[0])))


@st.cache_resource(max_entries=16, show_spinner=False)
def _reader(config: Version) -> Reader:
    return qaviz.load(Path(config[0]).parent)


@st.cache_resource(max_entries=16, scope="session", show_spinner=False)
def _answer(config: Version, passage: str, question: str) -> Answer:
    return _reader(config).answer(passage, question)
