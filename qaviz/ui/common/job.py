"""A `qaviz` command in a process of its own, so that pages stay quick and it can be stopped."""

import atexit
import os
import re
import subprocess
import sys
import threading
from collections.abc import Sequence

_PROGRESS = re.compile(r": ([\d,]+) of ([\d,]+)$")


class Job:
    def __init__(self, title: str, arguments: Sequence[str]) -> None:
        self.title, self.message, self.share = title, "Starting…", 0.0
        self.is_cancelled = False
        threads = str(max(1, (os.cpu_count() or 2) - 1))  # One core stays free for the pages.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "qaviz", *arguments],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            env={"OMP_NUM_THREADS": threads, **os.environ, "PYTHONIOENCODING": "utf-8"},
        )
        atexit.register(self._process.kill)
        self._follower = threading.Thread(target=self._follow, daemon=True)
        self._follower.start()

    @property
    def is_running(self) -> bool:
        return self._follower.is_alive()

    @property
    def has_failed(self) -> bool:
        return bool(self._process.returncode) and not self.is_cancelled

    def cancel(self) -> None:
        """The command keeps its finished work as it goes, so nothing need be saved here."""
        self.is_cancelled = True
        self._process.kill()
        self._follower.join()

    def _follow(self) -> None:
        with self._process as process:
            for line in filter(None, map(str.strip, process.stderr or ())):
                self.message = line
                if found := _PROGRESS.search(line):
                    done, total = (int(count.replace(",", "")) for count in found.groups())
                    self.share = done / max(1, total)
        atexit.unregister(self._process.kill)
