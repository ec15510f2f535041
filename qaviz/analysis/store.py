"""Where each system's results are kept. A system is a model, or an imported prediction file."""

from pathlib import Path
from typing import Literal

from qaviz.analysis.editions import filed_as, listed_as
from qaviz.data import names
from qaviz.data.datasets import BUILT_IN, datasets
from qaviz.data.model_folder import RUNS_FOLDER
from qaviz.data.models import is_transformer, model_names, model_sources
from qaviz.locations import PACKAGE, TRAINED, home_folder

Kind = Literal["answers", "shares", "attention", "stress"]
ENDING = ".parquet"
REFERENCE = TRAINED / "reference"  # results of models that do not ship


def stored(dataset: str, kind: Kind = "answers") -> dict[str, Path]:
    """Every system that has results of this kind, models first."""
    found = {name: _in_model(folder, dataset, kind) for name, folder in _model_folders().items()}
    found = {name: path for name, path in found.items() if path.exists()}
    for root in (REFERENCE, results_folder()):
        found |= stored_under(root, dataset, kind)
    return found


def stored_under(root: Path, dataset: str, kind: Kind) -> dict[str, Path]:
    filed = names.stored_in(names.file_for(dataset, root) / kind, ENDING)
    return {listed_as(name): path for name, path in filed.items()}


def place_for(system: str, dataset: str, kind: Kind = "answers") -> Path:
    """Results go with a model of ours, so that training it again drops them. The package itself
    is never written to, nor does a checkout take in results on the user's data."""
    folder = _model_folders().get(system)
    if folder and not is_transformer(folder):
        is_shipped = folder.is_relative_to(TRAINED.resolve())
        if not is_shipped or (dataset in BUILT_IN and not TRAINED.is_relative_to(PACKAGE)):
            return _in_model(folder, dataset, kind)
    folder = names.file_for(dataset, results_folder()) / kind
    return names.file_for(filed_as(system), folder, ENDING)


def system_names() -> list[str]:
    return list(dict.fromkeys([*model_names(), *(n for each in datasets() for n in stored(each))]))


def results_folder() -> Path:
    return home_folder() / "runs"


def _model_folders() -> dict[str, Path]:
    return {name: source for name, source in model_sources().items() if isinstance(source, Path)}


def _in_model(folder: Path, dataset: str, kind: Kind) -> Path:
    return names.file_for(
        dataset, folder / RUNS_FOLDER / ("" if kind == "answers" else kind), ENDING
    )
