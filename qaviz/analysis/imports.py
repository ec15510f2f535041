"""Bringing in predictions and uploaded models, and listing and deleting every kind of import."""

import shutil
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, get_args

import qaviz
from qaviz.analysis import runs
from qaviz.analysis.store import (
    ENDING,
    Kind,
    place_for,
    results_folder,
    stored,
    stored_under,
    system_names,
)
from qaviz.data import names
from qaviz.data.datasets import datasets, imported_datasets
from qaviz.data.examples import Example
from qaviz.data.formats import TextPrediction
from qaviz.data.journal import OnProgress, resumable
from qaviz.data.model_folder import CONFIG_FILE
from qaviz.data.models import add_model, added_models, model_names
from qaviz.exceptions import QavizError
from qaviz.files import writing
from qaviz.locations import home_folder

MODEL_ENDINGS = (".json", ".safetensors", ".txt", ".model")  # Neither code nor pickles.


class Import(NamedTuple):
    kind: str
    name: str
    dataset: str = ""  # that predictions are for


def import_predictions(
    examples: Sequence[Example],
    guesses: Mapping[str, TextPrediction],
    dataset: str,
    name: str,
    on_progress: OnProgress,
) -> str:
    """Store them under `name` or, if that is taken, a numbered name. Gives the name."""
    with resumable(
        f"import {guesses}", examples, partial(runs.guessed_rows, guesses), on_progress
    ) as rows:
        name = names.unused(name, [*model_names(), *stored(dataset)])
        runs.save_run(runs.run_from_rows(rows), place_for(name, dataset), replace=False)
    return name


def import_model(files: Sequence[Path], name: str) -> str:
    """Keep a copy of a model's files, if they load. Gives its name."""
    if CONFIG_FILE not in [file.name for file in files]:
        raise QavizError(f"A model's files must include its {CONFIG_FILE}.")
    name = names.unused(name, [*system_names(), *names.stored_in(_uploads(), "")])
    folder = names.file_for(name, _uploads())
    with writing(folder):
        folder.mkdir(parents=True)
    try:
        with writing(folder):
            for file in (file for file in files if file.suffix in MODEL_ENDINGS):
                shutil.copy(file, folder)
        qaviz.load(folder)
    except QavizError:
        shutil.rmtree(folder)
        raise
    return add_model(str(folder), system_names(), name)


def list_imports() -> list[Import]:
    models = model_names()
    return [
        *(Import("data set", name) for name in imported_datasets()),
        *(
            Import("predictions", name, dataset)
            for dataset in datasets()
            for name in stored_under(results_folder(), dataset, "answers")
            if name not in models
        ),
        *(Import("model", name) for name in added_models()),
    ]


def delete_import(item: Import) -> None:
    """With the results that depend on it. A model's folder stays, unless it is our copy."""
    if item.kind == "data set":
        results = [path for kind in get_args(Kind) for path in stored(item.name, kind).values()]
        paths = [*results, imported_datasets().get(item.name)]
    elif item.kind == "model":
        results = [
            names.file_for(item.name, folder, ENDING) for folder in results_folder().glob("*/*/")
        ]
        paths = [*results, added_models().get(item.name)]
        shutil.rmtree(names.file_for(item.name, _uploads()), ignore_errors=True)
    else:
        by_kind = (stored_under(results_folder(), item.dataset, kind) for kind in get_args(Kind))
        paths = [found.get(item.name) for found in by_kind]
    for path in filter(None, paths):
        with writing(path):
            path.unlink(missing_ok=True)


def _uploads() -> Path:
    return home_folder() / "uploaded-models"
