"""Users' names for things, as file names. Any text is a name, and none can leave its folder."""

from collections.abc import Iterable
from itertools import count
from pathlib import Path
from urllib.parse import quote, unquote

from qaviz.exceptions import QavizError

MAX_FILE_NAME = 200


def file_for(name: str, folder: Path, ending: str = "") -> Path:
    quoted = quote(name, safe=" ", errors="replace")
    if not name.strip() or len(quoted) > MAX_FILE_NAME:
        raise QavizError(f"The name {name!r} is {'too long' if name.strip() else 'empty'}.")
    return folder / (("%2E" + quoted[1:] if quoted[0] == "." else quoted) + ending)


def stored_in(folder: Path, ending: str) -> dict[str, Path]:
    paths = sorted(folder.glob(f"[!.]*{ending}"))
    return {unquote(path.name.removesuffix(ending)): path for path in paths}


def unused(name: str, taken: Iterable[str]) -> str:
    """Some disks ignore case, so names that differ only in case count as the same."""
    name, used = " ".join(name.split()), {each.casefold() for each in taken}
    numbered = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(each for each in numbered if each.casefold() not in used)


def from_file(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem
