"""Reading files with errors that name them, and writing files that are never half-written."""

import glob
import gzip
import hashlib
import json
import os
import time
import uuid
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, TypeVar

from qaviz.exceptions import QavizError

MAX_FILE_BYTES = 500_000_000
TRIAL_BYTES = 50_000_000
SETTLED_SECONDS = 2  # the coarsest clock that a file system has

T = TypeVar("T")


@contextmanager
def reading(path: Path, *also: type[Exception]) -> Iterator[None]:
    """Turn a failure to read `path` into a message that names it."""
    malformed: tuple[type[Exception], ...] = (EOFError, ValueError, zlib.error, *also)
    try:
        yield
    except UnicodeDecodeError:
        raise QavizError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise QavizError(f"Cannot read {path}: {error.strerror or error}.") from None
    except KeyError as error:
        raise QavizError(f"Cannot read {path}: it lacks {error}.") from None
    except malformed as error:
        raise QavizError(f"Cannot read {path}: {error}") from None


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise QavizError(f"Cannot write {path}: {error.strerror}.") from None


def is_file(path: str | Path) -> bool:
    """A pipe counts. Path's own test raises on a name that is too long for a file."""
    return os.path.exists(path) and not os.path.isdir(path)  # noqa: PTH110, PTH112


def open_text(path: Path) -> IO[str]:
    """Open UTF-8 text, gzipped if the name says so. Line ends are kept, so offsets hold."""
    return _opener(path)(path, "rt", encoding="utf-8-sig", newline="")


def read_bytes(path: Path) -> bytes:
    """A file's content, unpacked if its name says it is gzipped."""
    with reading(path), _opener(path)(path, "rb") as stream:
        check_size(path.stat().st_size, path)
        if isinstance(stream, gzip.GzipFile) and path.is_file():
            _check_stated_size(stream, path)
        content: bytes = stream.read(MAX_FILE_BYTES + 1)
    check_size(len(content), path)
    return content


def read_text(path: Path) -> str:
    with reading(path):
        return read_bytes(path).decode("utf-8-sig")


def check_size(size: int, path: Path) -> None:
    if size > MAX_FILE_BYTES:
        raise QavizError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB, unpacked.")


def _check_stated_size(stream: gzip.GzipFile, path: Path) -> None:
    """A gzip file ends with its unpacked size, which saves seconds of unpacking.

    One that was cut short ends with noise instead, so a trial read first lets it fail as itself.
    """
    with path.open("rb") as packed:
        packed.seek(max(0, path.stat().st_size - 4))
        stated = int.from_bytes(packed.read(4), "little")
    if stated > MAX_FILE_BYTES:
        if len(stream.read(TRIAL_BYTES)) == TRIAL_BYTES:
            raise QavizError(
                f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB, unpacked, "
                "or else is cut short."
            )
        stream.rewind()


def _opener(path: Path) -> Callable[..., IO[Any]]:
    return gzip.open if path.suffix.lower() == ".gz" else open


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise QavizError(f"{path} is not valid JSON: {error}.") from None


def file_digest(path: Path, algorithm: str = "sha256") -> str:
    """Remembered while the file is untouched."""
    with reading(path):
        about = path.stat()
        # A second change within one tick of the clock would not show.
        is_fresh = time.time() - about.st_ctime < SETTLED_SECONDS
        stamp = about.st_size, about.st_mtime_ns, about.st_ctime_ns, about.st_ino
        return (_digest.__wrapped__ if is_fresh else _digest)(path, algorithm, stamp)


@lru_cache(maxsize=4096)
def _digest(path: Path, algorithm: str, stamp: tuple[int, ...]) -> str:
    with path.open("rb") as stream:
        digest = hashlib.file_digest(stream, lambda: hashlib.new(algorithm, usedforsecurity=False))
    return digest.hexdigest()


def check_ending(path: Path, *endings: str) -> str:
    """A file's ending says what it holds, so no other type is written under it."""
    if (ending := path.suffix.lower()) not in endings:
        listed = f"{', '.join(endings[:-1])} or {endings[-1]}" if endings[1:] else endings[0]
        raise QavizError(f"{path} must end in {listed}.")
    return ending


def write_bytes(path: Path, content: bytes) -> None:
    """Replace `path` in one step: a kill or a full disk leaves the old file as it was."""
    with writing(path):
        if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
            path.write_bytes(content)
        else:
            _put(path.resolve(), content)


def _put(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    for left_by_a_kill in path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 8}.partial"):
        left_by_a_kill.unlink(missing_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with partial.open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_json(path: Path, value: Any) -> None:
    write_bytes(path, (json.dumps(value, indent=1, default=str) + "\n").encode())


def write_record(path: Path, version: int, fields: Mapping[str, Any]) -> None:
    write_json(path, {"format": version, **fields})


def read_record(path: Path, latest: int, build: Callable[..., T]) -> T:
    """What `write_record` stored, its fields passed to `build`."""
    stored = read_json(path)
    with reading(path, TypeError, AttributeError):
        check_format(stored, latest, path)
        return build(**{key: value for key, value in stored.items() if key != "format"})


def check_format(header: Mapping[str, Any] | None, latest: int, path: Path) -> int:
    """A stored file's format version. One that this release does not know is refused."""
    found = (header or {}).get("format")
    if str(found) not in map(str, range(1, latest + 1)):
        raise QavizError(
            f"{path} has format {found}, and this qaviz reads up to format {latest}. "
            "It is damaged, or needs a newer qaviz."
        )
    return int(str(found))
