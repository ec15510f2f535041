"""Files from the browser, read by the same code as files on disk."""

import logging
import re
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from streamlit.runtime.uploaded_file_manager import UploadedFile

from qaviz.exceptions import QavizError
from qaviz.files import write_bytes
from qaviz.ui import frame

MAX_NAME = 60


@contextmanager
def on_disk(uploads: Sequence[UploadedFile]) -> Iterator[list[Path]]:
    """Warnings and errors about the files are shown, under the names that the user knows."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, str(n), _safe(upload.name)) for n, upload in enumerate(uploads)]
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
        for message in warnings.messages:
            frame.notice(own_folders.sub("", message))


def _safe(name: str) -> str:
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
