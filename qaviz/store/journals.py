"""Long jobs over a data set that keep their finished work when they are stopped."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from qaviz.data.datasets import fingerprint_of
from qaviz.data.examples import Example
from qaviz.locations import home_folder

FORMAT = 1

Row = dict[str, Any]  # JSON, with the example's id under "id"
Work = Callable[[Sequence[Example]], Iterable[Row]]
OnProgress = Callable[[int, int], None]  # finished, and in all

log = logging.getLogger(__name__)


@contextmanager
def resumable(
    job: str | None, examples: Sequence[Example], work: Work, on_progress: OnProgress
) -> Iterator[list[Row]]:
    """A row for each example, in order. Finished rows are kept until the block has stored them.

    `job` must name everything besides the examples that the rows depend on. With None, nothing
    is kept.
    """
    path = None
    if job:
        digest = hashlib.sha256(ascii((FORMAT, job, fingerprint_of(examples))).encode())
        path = home_folder() / "unfinished" / f"{digest.hexdigest()[:32]}.jsonl"
    rows = {row["id"]: row for row in _finished(path)} if path else {}
    on_progress(len(rows), len(examples))
    with _appending(path) if path else nullcontext(_discard) as append:
        for row in work([example for example in examples if example.id not in rows]):
            rows[row["id"]] = row
            append(row)
            on_progress(len(rows), len(examples))
    yield [rows[example.id] for example in examples]
    if path:
        with suppress(OSError):
            path.unlink()


def _discard(row: Row) -> None:
    pass


def _finished(path: Path) -> Iterator[Row]:
    with suppress(OSError), path.open("rb") as lines:
        for line in lines:
            with suppress(ValueError):  # A kill may cut a line short.
                yield json.loads(line)


@contextmanager
def _appending(path: Path) -> Iterator[Callable[[Row], None]]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        stream = path.open("ab", buffering=0)
    except OSError as error:
        log.warning("This job cannot be resumed if it stops: %s: %s.", path.parent, error.strerror)
        yield _discard
        return

    def append(row: Row) -> None:
        with suppress(OSError):  # On a full disk the job goes on; saving its result will say so.
            stream.write(b"\n" + json.dumps(row).encode())

    with stream:
        yield append
