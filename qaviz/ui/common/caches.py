"""What the server keeps between reruns. Every cache is bounded, and sees a changed file."""

import gc
import pickle
import threading
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd
import streamlit as st
from cachetools import LRUCache, cached

from qaviz.analysis.failures import with_text
from qaviz.data.examples import Example
from qaviz.data.tokens import tokenise
from qaviz.exceptions import QavizError
from qaviz.files import reading
from qaviz.store.datasets import StoredDataset, find_dataset
from qaviz.store.models import Model, find_model
from qaviz.store.results import Result, Settings
from qaviz.study import systems
from qaviz.study.datasets import Dataset
from qaviz.ui.common import memory

if TYPE_CHECKING:
    from qaviz.readers.reader import Reader

T = TypeVar("T")
STUDIED_PER_TAB = 16
STUDIED_BYTES = 256_000_000  # for all tabs together; one transformer answer can take 50 MB


def version(*paths: Path | None) -> str:
    """Changes when one of the files does."""
    stamps = []
    for path in filter(None, paths):
        with reading(path):
            stamps.append((str(path), path.stat().st_mtime_ns if path.exists() else None))
    return ascii(stamps)


def dataset(name: str) -> Dataset:
    if not (stored := find_dataset(name)):
        raise QavizError(f"The data set {name} has been deleted.")
    return _dataset(ascii(stored), stored)


def examples(data: Dataset) -> dict[str, Example]:
    """By id; empty if the text is not on this machine."""
    return data.by_id if data.has_text else {}


def derived(key: object, compute: Callable[[], T]) -> T:
    """A result of files, shared by all tabs. `key` must hold their `version`."""
    result: T = _derived(ascii(key), compute)
    return result


def readable(rows: pd.DataFrame, result: Result, data: Dataset) -> pd.DataFrame:
    """Those of the result's rows whose text is on this machine."""
    key = "readable", version(result.path), data.fingerprint, data.has_text
    return rows.loc[derived(key, lambda: with_text(rows, examples(data)).index)]


def read_with(settings: Settings) -> None:
    """How this tab's readers abstain, and how long their answers may be, from here on."""
    st.session_state.reader_settings = settings


def reader(name: str) -> "Reader":
    model = find_model(name)
    return systems.configured(_reader(_identity(model), model), _settings())


def studied(model: str, example: Example, key: object, compute: Callable[["Reader"], T]) -> T:
    """A result on one example, which only this tab sees."""
    texts = example.passage, example.question, example.answers, example.labelled
    identity = ascii((_identity(find_model(model)), _settings(), key, texts))
    result: T = _studied(_ticket(identity), lambda: compute(reader(model)))
    return result


def _settings() -> Settings:
    settings: Settings = st.session_state.get("reader_settings", Settings())
    return settings


def _identity(model: Model) -> str:
    return f"{model.source} {model.fingerprint()}"


@cache
def _import_model_libraries() -> None:
    """torch and spaCy make many lasting objects, which the collector would keep walking."""
    gc.disable()
    try:
        import_module("qaviz.readers.loading")
        tokenise("spaCy loads on first use")
        gc.freeze()
    finally:
        gc.enable()


@st.cache_resource(max_entries=4, show_spinner=False)
def _dataset(identity: str, _stored: StoredDataset) -> Dataset:
    return Dataset(_stored.name, _stored)


@st.cache_resource(max_entries=96, show_spinner=False)
def _derived(key: str, _compute: Callable[[], Any]) -> Any:
    return _compute()


@st.cache_resource(max_entries=14, show_spinner=False)
def _reader(identity: str, _model: Model) -> "Reader":
    _import_model_libraries()
    return systems.load(_model)


def _size(result: object) -> int:
    """About its bytes. Pickling finds every array within, and copies none that is contiguous."""
    arrays: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(result, 5, buffer_callback=arrays.append)
    return len(rest) + sum(array.raw().nbytes for array in arrays)


# Streamlit's caches count entries, not bytes. So a tab's own cache holds only tickets to this one.
_results: LRUCache[object, Any] = LRUCache(STUDIED_BYTES, _size)
_results_lock = threading.RLock()


@cached(_results, key=lambda ticket, _: ticket, lock=_results_lock)
def _studied(ticket: object, compute: Callable[[], Any]) -> Any:
    result = compute()
    memory.give_back()
    return result


def _forget(ticket: object) -> None:
    with _results_lock:
        _results.pop(ticket, None)


@st.cache_resource(
    max_entries=STUDIED_PER_TAB, scope="session", on_release=_forget, show_spinner=False
)
def _ticket(identity: str) -> object:
    return object()
