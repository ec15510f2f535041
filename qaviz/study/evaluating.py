"""From anything that names a system's answers to a run."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from qaviz.data.formats import read_predictions
from qaviz.data.model_folder import HUB, PYTHON
from qaviz.exceptions import QavizError
from qaviz.files import is_file
from qaviz.store.models import Model, find_model, listed_models
from qaviz.store.results import Result, labelled
from qaviz.study import answering
from qaviz.study.datasets import ColumnNames, Dataset, column_names, name_from_file
from qaviz.study.runs import Run
from qaviz.study.systems import Measured, Options, System
from qaviz.study.text_runs import TextRun
from qaviz.version import VERSION

log = logging.getLogger(__name__)


def evaluate(
    source: Any, data: Dataset, options: Options, scores: Any = None, columns: ColumnNames = None
) -> Run:
    """`source` is a reader, a model's name, a stored run's name, or predictions."""
    is_name = isinstance(source, str | Path) and not is_file(source)
    if not is_name and not hasattr(source, "predict_in_order"):
        predictions = read_predictions(source, data.examples, scores, column_names(columns))
        is_path = isinstance(source, str | Path)
        name, file = (
            (name_from_file(source), Path(source).name) if is_path else ("predictions",) * 2
        )
        run: Run = TextRun(name, data, predictions, file, options)
    elif scores is not None:
        raise QavizError("No-answer scores go with predictions, and not with a model or a run.")
    else:
        found = _named(str(source), data, options) if is_name else source
        if not isinstance(found, Run):
            return model_run(System(found, data, options))
        run = found
    if options.threshold is not None:
        log.warning("A threshold applies only to models: %s is scored as it stands.", run.name)
    return run


def model_run(system: System) -> Run:
    """A job that can be resumed does its experiments at once, while its answers are still kept."""
    explain = system.options.explain and (system.options.resume or system.options.save)
    measured = answering.answers(system, explain=explain)
    name = labelled(system.name, measured.origin.settings.variant)
    return Run(
        name, system.data, measured, system, awaits_experiments=not (explain or measured.result)
    )


def record(model: str, data: Dataset, options: Options) -> Run:
    """Answer again, and store all that Errors and Compare show of a model."""
    system = System(find_model(model), data, replace(options, again=True, save=True))
    data.save()
    run = model_run(system)
    answering.shares(system)
    return run


def record_experiments(model: str, data: Dataset, options: Options, errors: int | None) -> Run:
    """Add to the model's stored run, which is made first if there is none of this release."""
    system = System(find_model(model), data, replace(options, save=True, explain=False))
    data.save()
    if (stored := system.stored("answers")) and stored.origin.version != VERSION:
        system = System(system.model, data, replace(system.options, again=True))
    return model_run(system).experiments(errors)


def stored_run(label: str, result: Result, data: Dataset, options: Options | None = None) -> Run:
    system, settings = None, result.origin.settings
    if result.model and result.origin.data_fingerprint == data.fingerprint:
        threshold = settings.threshold if settings.threshold_from == "user" else None
        options = replace(options or Options(), threshold=threshold)
        system = System(find_model(result.model), data, options, result.origin.model_fingerprint)
    return Run(label, data, Measured(result.load(), result.origin, result), system)


def _named(name: str, data: Dataset, options: Options) -> Model | Run:
    results = data.results()
    named = {label: each for label, each in results.items() if each.name == name}
    if name in listed_models():
        for label in named:
            log.warning("%s is the model here. The run of that name is listed as %r.", name, label)
        return find_model(name)
    is_rerun = name.startswith((HUB, PYTHON)) and (options.again or options.threshold is not None)
    if not is_rerun and (label := name if name in results else next(iter(named), "")):
        if results[label].outdated:
            log.warning("%s is an earlier run. %s", name, results[label].outdated)
        return stored_run(label, results[label], data, options)
    try:
        return find_model(name)
    except QavizError:
        if name.startswith(PYTHON):
            raise
        known = ", ".join(dict.fromkeys([*listed_models(), *results]))
        raise QavizError(
            f"{name} is not a file, a model or a run on {data.name}. There are: {known}."
        ) from None
