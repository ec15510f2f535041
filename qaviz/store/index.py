"""The SQLite index of the home folder, and the files that it lists.

A file is listed before it is written, and has an owner only once it is whole. So a kill leaves
nothing that can be seen, and the next writer removes what it does leave.
"""

import hashlib
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path
from typing import Any

from qaviz.exceptions import QavizError
from qaviz.files import check_format
from qaviz.locations import home_folder

FORMAT = 1
INDEX_FILE = "index.sqlite"
LOCK_SECONDS = 120
MAX_NAME = 200
TRIAL_BYTES = 500_000

_SCHEMA = (
    # An owner is a row of one of the next three tables, as in "results 7".
    "files (path TEXT NOT NULL, owner TEXT)",
    """datasets (number INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, fingerprint TEXT,
        file TEXT)""",
    """models (number INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, source TEXT,
        threshold REAL)""",
    """results (number INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT, name TEXT, file TEXT,
        data TEXT, data_fingerprint TEXT, source TEXT, model_fingerprint TEXT, settings TEXT,
        version TEXT, saved TEXT DEFAULT CURRENT_TIMESTAMP)""",
    """notes (revision INTEGER PRIMARY KEY, dataset TEXT, data_fingerprint TEXT, model TEXT,
        model_fingerprint TEXT, is_named_run INTEGER, threshold REAL, id TEXT,
        passage_checksum INTEGER, start INTEGER, end INTEGER, rule_category TEXT, category TEXT,
        note TEXT, saved TEXT DEFAULT CURRENT_TIMESTAMP)""",
    "migrated (key TEXT PRIMARY KEY)",
)
_open: ContextVar[sqlite3.Connection | None] = ContextVar("transaction", default=None)


def index_file() -> Path:
    return home_folder() / INDEX_FILE


def rows(query: str, *values: Any) -> list[sqlite3.Row]:
    """Reading creates nothing."""
    if database := _open.get():
        return database.execute(query, values).fetchall()
    with _reporting():
        if not index_file().exists():
            return []
        with _connection() as database:
            return database.execute(query, values).fetchall() if _has_schema(database) else []


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    """One writer at a time, over all processes. Within another transaction, it is part of that."""
    if database := _open.get():
        yield database
        return
    with _reporting():
        home_folder().mkdir(parents=True, exist_ok=True)
        with _connection() as database:
            database.execute("BEGIN IMMEDIATE")
            if not _has_schema(database):
                for table in _SCHEMA:
                    database.execute(f"CREATE TABLE {table}")
                database.execute(f"PRAGMA user_version = {FORMAT}")
            token = _open.set(database)
            try:
                yield database
            finally:
                _open.reset(token)
            database.execute("COMMIT")


def insert(table: str, **fields: Any) -> str:
    """Gives the row's name as an owner of files."""
    statement = f"INSERT INTO {table} ({', '.join(fields)}) VALUES ({', '.join('?' * len(fields))})"
    with transaction() as database:
        return f"{table} {database.execute(statement, [*fields.values()]).lastrowid}"


def delete(table: str, condition: str, *values: Any) -> None:
    """The rows go now, and their files at the next `sweep`."""
    with transaction() as database:
        owners = f"SELECT '{table} ' || number FROM {table} WHERE {condition}"
        database.execute(f"UPDATE files SET owner = NULL WHERE owner IN ({owners})", values)
        database.execute(f"DELETE FROM {table} WHERE {condition}", values)


def table_file(content: bytes) -> str:
    return f"tables/{hashlib.sha256(content).hexdigest()[:32]}.parquet"


@contextmanager
def storing(files: Mapping[str, bytes]) -> Iterator[Callable[[str], None]]:
    """A transaction that keeps `files` if they get an owner. A path must name its content."""

    def give_to(owner: str | None) -> None:
        for path in files:
            insert("files", path=path, owner=owner)

    try:
        with transaction():
            give_to(None)
        with transaction():
            for path, content in files.items():
                _write(home_folder() / path, content)
            yield give_to
    finally:
        with suppress(QavizError):
            sweep()


def sweep() -> None:
    """Delete the listed files that have no owner. Nothing else in the home is ever deleted."""
    if _open.get():  # Files cannot be rolled back.
        return
    with transaction() as database:
        owned = "SELECT path FROM files WHERE owner IS NOT NULL"
        for (path,) in rows(f"SELECT DISTINCT path FROM files WHERE path NOT IN ({owned})"):
            (home_folder() / path).unlink(missing_ok=True)
            if len(Path(path).parts) > 1:
                with suppress(OSError):
                    (home_folder() / path).parent.rmdir()
        database.execute("DELETE FROM files WHERE owner IS NULL")


def check_room(size: int) -> None:
    """Refuse, before the work, if the home cannot take about this many bytes."""
    with transaction() as database, tempfile.TemporaryFile(dir=home_folder()) as trial:
        database.execute(f"PRAGMA user_version = {FORMAT}")  # The index may be read-only alone.
        trial.write(os.urandom(min(size, TRIAL_BYTES)))
        trial.flush()
        if (free := shutil.disk_usage(home_folder()).free) < size:
            raise OSError(f"it has {free / 1e6:.1f} MB free, and this needs {size / 1e6:.1f}")
    sweep()


def unused_name(name: str, taken: Iterable[str]) -> str:
    """`name` or, if that is taken in any case, a numbered one."""
    used = {each.casefold() for each in taken}
    name = clean_name(name)
    numbered = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(each for each in numbered if each.casefold() not in used)


def clean_name(name: str) -> str:
    name = " ".join("".join(each if each.isprintable() else " " for each in name).split())
    if not name or len(name) > MAX_NAME:
        raise QavizError(f"A name has from 1 to {MAX_NAME} characters.")
    return name


def _write(path: Path, content: bytes) -> None:
    if path.is_file() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def _connection() -> closing[sqlite3.Connection]:
    database = sqlite3.connect(index_file(), timeout=LOCK_SECONDS, isolation_level=None)
    database.row_factory = sqlite3.Row
    return closing(database)


def _has_schema(database: sqlite3.Connection) -> bool:
    if version := database.execute("PRAGMA user_version").fetchone()[0]:
        check_format({"format": version}, FORMAT, index_file())
    return bool(version)


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise QavizError(f"Cannot use {index_file()}: {error}.") from None
    except OSError as error:
        raise QavizError(
            f"Cannot keep anything in {home_folder()}: {error.strerror or error}. "
            "QAVIZ_HOME chooses another folder."
        ) from None
