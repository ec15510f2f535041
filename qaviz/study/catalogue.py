"""Listing, adding and removing what the user keeps."""

import logging
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qaviz.data.model_folder import CONFIG_FILE
from qaviz.exceptions import QavizError
from qaviz.files import write_bytes
from qaviz.store import index, models
from qaviz.store.datasets import (
    StoredDataset,
    dataset_labels,
    delete_dataset,
    find_dataset,
    imported_datasets,
)
from qaviz.store.migration import migrate
from qaviz.store.models import Model
from qaviz.store.results import Result, delete_result, find_result, listed_results
from qaviz.store.shipped import squad_dev
from qaviz.study.systems import load

MODEL_ENDINGS = (".json", ".safetensors", ".txt", ".model")  # Neither code nor pickles.

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Import:
    kind: str
    name: str
    dataset: str  # that predictions are for
    item: StoredDataset | Model | Result = field(repr=False)

    def delete(self) -> None:
        """With the results that depend on it. The user's own files and notes stay."""
        if isinstance(self.item, StoredDataset):
            delete_dataset(self.item)
        elif isinstance(self.item, Model):
            models.delete_model(self.item)
        else:
            delete_result(self.item)


def list_imports() -> list[Import]:
    """With the user's runs that do not simply stand for a model."""
    migrate()
    runs: dict[int, Import] = {}
    for name in dataset_labels():
        for label, result in listed_results(data).items() if (data := find_dataset(name)) else ():
            if result.number and label != result.model:
                runs.setdefault(result.number, Import("predictions", label, name, result))
    return [
        *(Import("data set", name, "", each) for name, each in imported_datasets().items()),
        *runs.values(),
        *(Import("model", name, "", each) for name, each in models.added_models().items()),
    ]


def find_import(name: str, kind: str | None = None, data: str | None = None) -> Import:
    fitting = [
        each
        for each in list_imports()
        if kind in (None, each.kind) and data in (None, each.dataset)
    ]
    # A run's label grows when a model takes its name, or when its model changes.
    found = [each for each in fitting if name in (each.name, each.item.name)]
    if not found:
        raise QavizError(f"No such import {name!r}. See `qaviz imports`.")
    if len(found) > 1:
        raise QavizError(f"{len(found)} imports are named {name!r}. Add --kind or --data.")
    return found[0]


def add_model(name: str, threshold: float | None = None) -> tuple[Model, str]:
    """List a model, if it loads. Gives it, and what is assumed about its abstaining."""
    migrate()
    model = models.find_model(name)
    assumption = load(model, threshold=threshold).assumption
    return models.add_model(model, threshold), assumption


def upload_model(
    files: Mapping[str, bytes], name: str, threshold: float | None = None
) -> tuple[Model, str]:
    """Like `add_model`, for a copy of a folder's files."""
    files = {file: each for file, each in files.items() if Path(file).suffix in MODEL_ENDINGS}
    if CONFIG_FILE not in files:
        raise QavizError(f"A model's files must include its {CONFIG_FILE}.")
    name = index.clean_name(name)
    index.check_room(sum(map(len, files.values())))
    with tempfile.TemporaryDirectory() as folder:
        for file, content in files.items():
            write_bytes(Path(folder, file), content)
        try:
            assumption = load(Model(name, Path(folder)), threshold=threshold).assumption
        except QavizError as error:
            raise QavizError(str(error).replace(folder, name)) from None
    return models.add_upload(files, name, threshold), assumption


def model_scores() -> Iterator[dict[str, Any]]:
    """Each model, with its scores on SQuAD 2.0 dev and its halves if it has a run there."""
    from qaviz.analysis.comparison import PARTS, part_of, run_scores

    migrate()
    for name, model in models.listed_models().items():
        try:
            config, result = model.config, find_result("answers", squad_dev(), model.fingerprint())
            run = result.load() if result else None
        except QavizError as error:
            log.warning("Skipped %s: %s", name, error)
            continue
        threshold = config and config.threshold if model.threshold is None else model.threshold
        scores = {part: {} if run is None else run_scores(part_of(run, part)) for part in PARTS}
        yield {
            "name": name,
            "parameters": config and config.parameters,
            "threshold": threshold,
            "scores": scores,
        }
