"""The data sets that have a name: SQuAD 2.0 dev, the bundled sample, and imports."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from qaviz.data.datasets import BUILT_IN, RESERVED_NAMES, dataset_path, fingerprint_of
from qaviz.data.examples import Example
from qaviz.data.formats import read_examples, read_with_repairs
from qaviz.exceptions import QavizError
from qaviz.files import file_digest
from qaviz.locations import home_folder
from qaviz.store import index
from qaviz.store.shipped import shipped_index


@dataclass(frozen=True)
class StoredDataset:
    name: str
    fingerprint: str
    path: Path | None  # None while SQuAD is not downloaded

    def examples(self) -> list[Example]:
        if not self.path:
            raise QavizError(f"The data set {self.name} is not here. Run `qaviz download`.")
        if self.name in BUILT_IN:
            return read_examples(self.path)
        from qaviz.store.dataset_files import load_dataset  # Scoring a file does without Arrow.

        return load_dataset(self.path)


def dataset_labels() -> dict[str, str]:
    return BUILT_IN | {name: name for name in imported_datasets()}


def imported_datasets() -> dict[str, StoredDataset]:
    """The oldest first."""
    return {
        row["name"]: StoredDataset(row["name"], row["fingerprint"], home_folder() / row["file"])
        for row in index.rows("SELECT * FROM datasets ORDER BY number")
    }


def find_dataset(name: str) -> StoredDataset | None:
    if name not in BUILT_IN:
        return imported_datasets().get(name)
    path, known = dataset_path(name), shipped_index()["datasets"][name]
    if path and (digest := file_digest(path, "md5")) not in known["files"]:
        return StoredDataset(name, _fingerprint_of_file(path, digest), path)
    return StoredDataset(name, known["fingerprint"], path)


def datasets_holding(fingerprint: str) -> list[StoredDataset]:
    found = []
    for name in dataset_labels():
        try:
            found.append(find_dataset(name))
        except QavizError:  # A damaged SQuAD file holds nothing, and must not stop other work.
            continue
    return [each for each in found if each and each.fingerprint == fingerprint]


def save_dataset(
    examples: Sequence[Example], name: str, *, any_name: bool = False
) -> StoredDataset:
    """Keep a copy under `name` or, if other questions have that, a numbered name.

    With `any_name`, a copy that is already there under another name serves.
    """
    from qaviz.store.dataset_files import dataset_bytes

    name, content = index.clean_name(name), dataset_bytes(examples)
    file, fingerprint = index.table_file(content), fingerprint_of(examples)
    with index.storing({file: content}) as give_to:
        imported = imported_datasets()
        others = {key: each for key, each in imported.items() if each.path != home_folder() / file}
        name = index.unused_name(name, [*RESERVED_NAMES, *others])
        copies = [each for key, each in imported.items() if key not in others]
        for copy in copies:
            if any_name or copy.name.casefold() == name.casefold():
                return copy
        give_to(index.insert("datasets", name=name, fingerprint=fingerprint, file=file))
    return StoredDataset(name, fingerprint, home_folder() / file)


def delete_dataset(data: StoredDataset) -> None:
    """With its results, unless another name holds the same questions. Notes stay."""
    with index.transaction() as database:
        index.delete("datasets", "name = ?", data.name)
        if twins := datasets_holding(data.fingerprint):
            database.execute(
                "UPDATE results SET data = ? WHERE data = ? AND data_fingerprint = ?",
                (twins[0].name, data.name, data.fingerprint),
            )
        index.delete("results", "data = ?", data.name)
    index.sweep()


@lru_cache(maxsize=4)
def _fingerprint_of_file(path: Path, digest: str) -> str:
    return fingerprint_of(read_with_repairs(path)[0])
