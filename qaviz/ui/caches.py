"""What the server keeps between reruns. Every cache is bounded, and sees a changed file."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd
import streamlit as st

import qaviz
from qaviz.analysis import notes
from qaviz.analysis.failures import with_text
from qaviz.data.datasets import dataset_path
from qaviz.data.examples import Example
from qaviz.data.formats import read_examples
from qaviz.data.models import model_version, source_of
from qaviz.files import reading
from qaviz.ui import frame

if TYPE_CHECKING:
    from qaviz.readers.reader import Reader

T = TypeVar("T")


def version(*paths: Path | None) -> str:
    """Changes when one of the files does."""
    stamps = []
    for path in filter(None, paths):
        with reading(path):
            stamps.append((str(path), path.stat().st_mtime_ns if path.exists() else None))
    return ascii(stamps)


def examples(dataset: str) -> dict[str, Example]:
    """The data set by id; empty if its text is not on this machine."""
    path = dataset_path(dataset)
    return _examples(version(path), path) if path else {}


def derived(key: object, compute: Callable[[], T]) -> T:
    """A result of files, shared by all tabs. `key` must hold their `version`."""
    result: T = _derived(ascii(key), compute)
    return result


def judgements() -> pd.DataFrame:
    """Damaged notes are reported, and the results still show."""
    with frame.reporting_problems():
        return derived(version(notes.notes_file()), notes.judgements)
    return pd.DataFrame(columns=notes.COLUMNS)


def readable(table: pd.DataFrame, path: Path, dataset: str) -> pd.DataFrame:
    """The rows of the table in `path` whose text is on this machine."""
    key = "readable", version(path, dataset_path(dataset))
    return table.loc[derived(key, lambda: with_text(table, examples(dataset)).index)]


def studied(model: str, example: Example, key: object, compute: Callable[["Reader"], T]) -> T:
    """A result on one example, which only this tab sees."""
    stamp = model_version(model)
    identity = ascii((stamp, key, example.passage, example.question, example.answers))
    result: T = _studied(identity, lambda: compute(_reader(stamp, model)))
    return result


@st.cache_resource(max_entries=4, show_spinner="Reading the questions…")
def _examples(stamp: str, _path: Path) -> dict[str, Example]:
    return {example.id: example for example in read_examples(_path)}


@st.cache_resource(max_entries=96, show_spinner=False)
def _derived(key: str, _compute: Callable[[], Any]) -> Any:
    return _compute()


@st.cache_resource(max_entries=14, show_spinner=False)
def _reader(stamp: str, _model: str) -> "Reader":
    return qaviz.load(source_of(_model))


@st.cache_resource(max_entries=16, scope="session", show_spinner=False)
def _studied(identity: str, _compute: Callable[[], Any]) -> Any:
    return _compute()
