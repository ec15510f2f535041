"""What the server keeps between reruns. Every cache is bounded, and sees a changed file."""

import ctypes
import gc
import os
import pickle
import platform
import threading
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd
import pyarrow as pa
import streamlit as st
from cachetools import LRUCache, cached

import qaviz
from qaviz.analysis import notes
from qaviz.analysis.failures import with_text
from qaviz.data.datasets import dataset_path
from qaviz.data.examples import Example
from qaviz.data.formats import read_examples
from qaviz.data.models import model_version, source_of
from qaviz.data.tokens import tokenise
from qaviz.files import reading
from qaviz.ui.common import frame

if TYPE_CHECKING:
    from qaviz.readers.reader import Reader

T = TypeVar("T")
STUDIED_PER_TAB = 16
STUDIED_BYTES = 256_000_000  # for all tabs together; one transformer answer can take 50 MB

# Libraries have caches too. PyTorch's keeps a compiled layer for each length of passage.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
# Arrow's allocator and glibc's keep freed memory for each thread, and every rerun is a new thread.
pa.set_memory_pool(pa.system_memory_pool())
_M_ARENA_MAX = -8
if _glibc := ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None:
    _glibc.mallopt(_M_ARENA_MAX, 2)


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
    result: T = _studied(_ticket(identity), lambda: compute(_reader(stamp, model)))
    return result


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


@st.cache_resource(max_entries=4, show_spinner="Reading the questions…")
def _examples(stamp: str, _path: Path) -> dict[str, Example]:
    return {example.id: example for example in read_examples(_path)}


@st.cache_resource(max_entries=96, show_spinner=False)
def _derived(key: str, _compute: Callable[[], Any]) -> Any:
    return _compute()


@st.cache_resource(max_entries=14, show_spinner=False)
def _reader(stamp: str, _model: str) -> "Reader":
    _import_model_libraries()
    return qaviz.load(source_of(_model))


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
    if _glibc:
        _glibc.malloc_trim(0)
    return result


def _forget(ticket: object) -> None:
    with _results_lock:
        _results.pop(ticket, None)


@st.cache_resource(
    max_entries=STUDIED_PER_TAB, scope="session", on_release=_forget, show_spinner=False
)
def _ticket(identity: str) -> object:
    return object()
