"""Finding what releases before 0.4.0 stored, and bringing it into the index.

Each old file comes in through one transaction, which also marks it as done, and is left as it
was. So a kill loses nothing, and two processes cannot both bring it in.
"""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from qaviz.exceptions import QavizError
from qaviz.files import file_digest
from qaviz.locations import home_folder
from qaviz.store import index
from qaviz.store.datasets import find_dataset
from qaviz.store.models import Model, listed_models

KINDS = ("answers", "shares", "attention", "stress")

log = logging.getLogger(__name__)
_reported: set[str] = set()


@dataclass(frozen=True)
class OldFile:
    path: Path
    kind: str  # "dataset", "reader", "notes", or a kind of result
    name: str
    dataset: str = ""
    model: Model | None = None  # whose folder it is in


def migrate() -> list[str]:
    """Gives what could not be brought in. A model's folder can arrive at any time, so this is
    called often, and is quick when there is nothing new."""
    problems = []
    done: set[str] | None = None
    for old in _old_files():
        try:
            if done is None:
                done = {key for (key,) in index.rows("SELECT key FROM migrated")}
            if (key := _key(old)) and key not in done:
                from qaviz.store.old_formats import bring_in  # It imports pandas.

                with index.transaction():
                    if not index.rows("SELECT 1 FROM migrated WHERE key = ?", key):
                        bring_in(old.path, old.kind, old.name, old.dataset, old.model)
                        index.insert("migrated", key=key)
        except QavizError as error:
            problems.append(f"A file from an earlier release cannot be opened yet. {error}")
            if problems[-1] not in _reported:
                _reported.add(problems[-1])
                log.warning("%s", problems[-1])
    return list(dict.fromkeys(problems))


def _old_files() -> Iterator[OldFile]:
    """Each after those that it depends on."""
    home = home_folder()
    for name, path in _named(home / "datasets", ".json.gz"):
        yield OldFile(path, "dataset", name)
    for name, path in _named(home / "readers", ".json"):
        yield OldFile(path, "reader", name)
    for folder in sorted(home.glob("runs/*/")):
        for kind in KINDS:
            for name, path in _named(folder / kind, ".parquet"):
                yield OldFile(path, kind, name, unquote(folder.name))
    with suppress(QavizError):  # Whatever needs the index next will say what is wrong with it.
        for model in listed_models().values():
            if isinstance(model.source, Path) and (runs := model.source / "runs").is_dir():
                for kind in KINDS:
                    for name, path in _named(
                        runs if kind == "answers" else runs / kind, ".parquet"
                    ):
                        yield OldFile(path, kind, model.name, name, model)
    if (notes := home / "notes.sqlite").is_file():
        yield OldFile(notes, "notes", "")


def _named(folder: Path, ending: str) -> Iterator[tuple[str, Path]]:
    for path in sorted(folder.glob(f"[!.]*{ending}")):
        with suppress(OSError):
            if path.stat().st_size:  # A kill could leave an empty file, which holds nothing.
                yield unquote(path.name.removesuffix(ending)), path


def _key(old: OldFile) -> str:
    """ "" while there is nothing for it to attach to: a models folder may serve other homes."""
    if not old.model:
        return f"{old.path.relative_to(home_folder()).as_posix()} {file_digest(old.path)}"
    data = find_dataset(old.dataset)
    return f"{file_digest(old.path)} {data.fingerprint}" if data else ""
