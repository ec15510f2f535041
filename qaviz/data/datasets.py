"""The data sets that the dashboard browses: SQuAD's files, the bundled sample, and imports."""

import gzip
import json
from collections.abc import Sequence
from pathlib import Path

from qaviz.data import names
from qaviz.data.examples import Example
from qaviz.data.formats import squad_document
from qaviz.data.formats.questions import FORMAT, FORMAT_KEY
from qaviz.exceptions import QavizError
from qaviz.files import write_bytes
from qaviz.locations import PACKAGE, data_folder, home_folder

DEV = "dev-v2.0"
TRAIN = "train-v2.0"
SAMPLE = "sample"
BUILT_IN = {DEV: "SQuAD 2.0 dev", SAMPLE: "Bundled sample"}
IMPORT_ENDING = ".json.gz"


def datasets() -> dict[str, str]:
    """Each name, and its label."""
    return BUILT_IN | {name: name for name in imported_datasets()}


def imported_datasets() -> dict[str, Path]:
    return names.stored_in(home_folder() / "datasets", IMPORT_ENDING)


def dataset_path(name: str) -> Path | None:
    """The data set's file, if it is on this machine."""
    if name == SAMPLE:
        return PACKAGE / "data" / "sample.json"
    if imported := imported_datasets().get(name):
        return imported
    candidates = (data_folder() / f"{name}{ending}" for ending in (".json", ".json.gz"))
    return next((path for path in candidates if path.is_file()), None)


def dataset_file(name: str) -> Path:
    if path := dataset_path(name):
        return path
    advice = "Run `qaviz download`." if name in BUILT_IN else "Import it again."
    raise QavizError(f"The data set {name} is not here. {advice}")


def find_data(name_or_file: str | Path) -> Path:
    """A data file, given by its path or by a data set's name."""
    return dataset_file(str(name_or_file)) if _is_name(name_or_file) else Path(name_or_file)


def dataset_name(name_or_file: str | Path) -> str | None:
    """The name of the data set that this is, if it is one."""
    if _is_name(name_or_file):
        return str(name_or_file)
    paths = {name: path.resolve() for name in datasets() if (path := dataset_path(name))}
    return next(
        (name for name, path in paths.items() if path == Path(name_or_file).resolve()), None
    )


def known_dataset(name_or_file: str | Path) -> str:
    if name := str(name_or_file) if name_or_file in datasets() else dataset_name(name_or_file):
        return name
    raise QavizError(
        f"No data set {str(name_or_file)!r}. Import its file with `qaviz import`, "
        f"or choose from: {', '.join(datasets())}."
    )


def import_dataset(examples: Sequence[Example], name: str) -> str:
    """Keep a copy, under `name` or, if that is taken, a numbered name. Gives the name."""
    name = names.unused(name, [*datasets(), TRAIN, "dev-v1.1"])
    path = names.file_for(name, home_folder() / "datasets", IMPORT_ENDING)
    write_bytes(path, _packed(examples), replace=False)
    return name


def imported_as(examples: Sequence[Example]) -> str | None:
    """The name of an import that holds exactly these questions."""
    content = _packed(examples)
    alike = (each for each in imported_datasets().items() if each[1].stat().st_size == len(content))
    return next((name for name, path in alike if path.read_bytes() == content), None)


def _is_name(name_or_file: str | Path) -> bool:
    return str(name_or_file) in datasets() and not Path(name_or_file).is_file()


def _packed(examples: Sequence[Example]) -> bytes:
    document = {FORMAT_KEY: FORMAT} | squad_document(examples)
    return gzip.compress(json.dumps(document).encode(), 1, mtime=0)
