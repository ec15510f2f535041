"""The data sets that the dashboard browses: SQuAD's files, and the bundled sample."""

from pathlib import Path

from qaviz.locations import PACKAGE, data_folder

DEV = "dev-v2.0"
TRAIN = "train-v2.0"
SAMPLE = "sample"
DATASETS = {DEV: "SQuAD 2.0 dev", SAMPLE: "Bundled sample"}


def dataset_path(name: str) -> Path | None:
    """The data set's file, if it is on this machine."""
    if name == SAMPLE:
        return PACKAGE / "data" / "sample.json"
    candidates = (data_folder() / f"{name}{ending}" for ending in (".json", ".json.gz"))
    return next((path for path in candidates if path.is_file()), None)
