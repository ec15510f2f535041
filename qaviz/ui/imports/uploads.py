"""Files from the browser, read by the same code as files on disk."""

import logging
import re
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from qaviz.exceptions import QavizError
from qaviz.files import write_bytes
from qaviz.study.systems import OnProgress
from qaviz.ui.common import frame

MAX_NAME = 60
PROGRESS_ROWS = 500


@contextmanager
def on_disk(uploads: Sequence[UploadedFile]) -> Iterator[list[Path]]:
    """Warnings and errors about the files are shown, under the names that the user knows."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, str(n), safe_name(upload.name)) for n, upload in enumerate(uploads)]
        own_folders = re.compile(re.escape(folder) + r"[/\\]\d+[/\\]")
        warnings = _Warnings()
        logging.getLogger("qaviz").addHandler(warnings)
        try:
            for path, upload in zip(paths, uploads, strict=True):
                write_bytes(path, upload.getvalue())
            yield paths
        except QavizError as error:
            raise QavizError(own_folders.sub("", str(error))) from None
        finally:
            logging.getLogger("qaviz").removeHandler(warnings)
        for message in dict.fromkeys(warnings.messages):
            frame.notice(own_folders.sub("", message))


@contextmanager
def cancellable(task: str) -> Iterator[OnProgress]:
    """A bar and a Cancel button, until the work reports that it is all done.

    A click reruns the page, and Streamlit ends the old run at its next report.
    """
    place = st.empty()
    row = place.container(horizontal=True, vertical_alignment="bottom")
    bar = row.progress(0, task)
    row.button("Cancel", on_click=_say_cancelled)

    def report(_: str, done: int, total: int) -> None:
        if done == total:
            place.empty()
        elif done % PROGRESS_ROWS == 0:
            bar.progress(done / total, task)

    try:
        yield report
    except QavizError:
        place.empty()
        raise


def _say_cancelled() -> None:
    st.toast("The import is cancelled.")


def safe_name(name: str) -> str:
    return re.sub(r"[^\w .()-]", "_", name)[-MAX_NAME:].lstrip(".") or "upload"


class _Warnings(logging.Handler):
    """Those of this thread only: other tabs log too."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []
        self._thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self.messages.append(record.getMessage())
