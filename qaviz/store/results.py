"""Results with what made them, and whether that is still what their names stand for."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from qaviz.exceptions import QavizError
from qaviz.locations import home_folder
from qaviz.store import index, shipped
from qaviz.store.datasets import StoredDataset, datasets_holding
from qaviz.store.models import Model, listed_models

if TYPE_CHECKING:
    import pandas as pd

Kind = Literal["answers", "shares", "attention", "stress"]
UNKNOWN = "unknown"  # the fingerprint of a model or data set that an old result does not identify
EARLIER = "earlier run"


@dataclass(frozen=True)
class Settings:
    """How a model read. In a result, `threshold` is the one that applied, if it is known."""

    threshold: float | None = None
    threshold_from: Literal["model", "data", "user"] = "model"
    max_answer_tokens: int | None = None
    assumption: str = field(default="", compare=False)  # of a checkpoint, on abstaining
    seed: int = 0  # of a stress test, as is
    questions: int | None = None  # the number drawn, if not the usual one

    @property
    def variant(self) -> str:
        """What the user chose otherwise than the defaults. Variants stand side by side."""
        parts = []
        if self.threshold_from == "user":
            parts.append(
                "always answering" if self.threshold == 1 else f"threshold {self.threshold:g}"
            )
        if self.questions:
            parts.append(f"{self.questions:,} questions")
        return ", ".join(parts + [f"seed {self.seed}"] * bool(self.seed))


@dataclass(frozen=True)
class Origin:
    """What made a result. The names are those of the time."""

    data: str
    data_fingerprint: str
    source: str  # a model's name, or a prediction file's
    model_fingerprint: str  # "" if only the predictions are known
    settings: Settings
    version: str  # of qaviz


@dataclass(frozen=True)
class Result:
    kind: Kind
    name: str  # that the user saved it under; "" if it goes by its model's
    origin: Origin
    path: Path
    number: int = 0  # in the index; 0 if it is shipped
    model: str = ""  # the name that its model has now, if it still exists
    outdated: str = ""  # why it is not current

    @property
    def label(self) -> str:
        """While it is current, and no other has it."""
        return self.name or labelled(self.model or self.origin.source, self.origin.settings.variant)

    def load(self) -> "pd.DataFrame":
        from qaviz.store.tables import load_table

        is_split = self.kind == "answers" and self.path.is_relative_to(shipped.FOLDER)
        beside = self.path.parents[1] / shipped.QUESTIONS_FILE if is_split else None
        return load_table(self.path, self.kind, beside)


def listed_results(data: StoredDataset, kind: Kind = "answers") -> dict[str, Result]:
    """By label: models' results, then named runs, then earlier ones."""
    results = _results(kind, data.fingerprint, data.name)
    models = listed_models()
    names = _present_names(results, models)
    found: dict[str, Result] = {}
    earlier = []
    for result in sorted(results, key=lambda result: bool(result.name)):
        origin = result.origin
        result = replace(result, model=names.get(origin.model_fingerprint, ""))
        label, outdated = result.label, _outdated(result, data, models)
        if result.name and (label in models or label in found):
            label = labelled(label, "saved run" if origin.model_fingerprint else "predictions")
        elif label in found and not outdated:
            if not result.number:
                continue
            outdated = "It has been made again since."
        if outdated:
            earlier.append((labelled(label, EARLIER), replace(result, outdated=outdated)))
        else:
            found[unused_label(label, found)] = result
    places = {name: place for place, name in enumerate(models)}

    def place(label: str) -> tuple[bool, int, str]:
        result = found[label]
        return bool(result.name), 0 if result.name else places.get(result.model, len(places)), label

    found = {label: found[label] for label in sorted(found, key=place)}
    for label, result in reversed(earlier):  # The oldest first, so that their numbers last.
        found[unused_label(label, found)] = result
    return found


def find_result(kind: Kind, data: str, model: str, variant: str = "") -> Result | None:
    """The latest on these fingerprints, whatever their names."""
    for result in _results(kind, data):
        made = result.origin.model_fingerprint, result.origin.settings.variant
        if not result.name and model and made == (model, variant):
            return result
    return None


def save_result(
    table: "pd.DataFrame", kind: Kind, origin: Origin, name: str = "", extends: Result | None = None
) -> Result:
    """A name that another run has gets a number. Only a result that this `extends` is replaced."""
    from qaviz.store.tables import table_bytes

    name, content = name and index.clean_name(name), table_bytes(table, kind)
    file = index.table_file(content)
    with index.storing({file: content}) as give_to:
        holders = [each.name for each in datasets_holding(origin.data_fingerprint)]
        if not holders:
            raise QavizError(f"The data set {origin.data} was deleted or changed meanwhile.")
        origin = origin if origin.data in holders else replace(origin, data=holders[0])
        result = Result(kind, name, origin, home_folder() / file)
        stored = _results(kind, origin.data_fingerprint)
        extended = extends.number if extends and extends.name == name else 0
        twins = [
            each
            for each in stored
            if each.number and (each.number == extended or _content(each) == _content(result))
        ]
        if name:
            taken = [
                *listed_models(),
                *(each.name or each.origin.source for each in stored if each not in twins),
            ]
            result = replace(result, name=index.unused_name(name, taken))
        for twin in twins:
            if twin.name == result.name:
                index.delete("results", "number = ?", twin.number)
        give_to(owner := index.insert("results", **index_row(result, file)))
    return replace(result, number=int(owner.split()[1]))


def delete_result(result: Result) -> None:
    index.delete("results", "number = ?", result.number)
    index.sweep()


def index_row(result: Result, file: str) -> dict[str, Any]:
    settings = {"settings": json.dumps(vars(result.origin.settings))}
    return {"kind": result.kind, "name": result.name, "file": file} | vars(result.origin) | settings


def _results(kind: Kind, fingerprint: str, name: str = "") -> list[Result]:
    """Those on this content, or on what once had this name. The latest first."""
    found = [_result(row, shipped.FOLDER) for row in shipped.shipped_index()["results"]]
    found += [
        _result(dict(row), home_folder())
        for row in index.rows("SELECT * FROM results WHERE kind = ?", kind)
    ]

    def age(result: Result) -> tuple[list[int], int]:
        parts = result.origin.version.split(".")
        return [int(part) for part in parts if part.isdecimal()], result.number

    return [
        each
        for each in sorted(found, key=age, reverse=True)
        if each.kind == kind
        and (each.origin.data_fingerprint == fingerprint or each.origin.data == name)
    ]


def _result(row: Mapping[str, Any], folder: Path) -> Result:
    fields = {name: row[name] for name in Origin.__dataclass_fields__}
    origin = replace(Origin(**fields), settings=Settings(**json.loads(row["settings"])))
    return Result(row["kind"], row["name"], origin, folder / row["file"], row.get("number", 0))


def _content(result: Result) -> tuple[Any, ...]:
    origin = result.origin
    return result.path, origin.model_fingerprint, origin.settings, origin.version


def _present_names(results: list[Result], models: Mapping[str, Model]) -> dict[str, str]:
    """By fingerprint. Large checkpoints are slow to read, so the likeliest are tried first."""
    wanted = {each.origin.model_fingerprint for each in results if each.number} - {"", UNKNOWN}
    named = {each.origin.source for each in results if each.origin.model_fingerprint}
    names: dict[str, str] = {}
    for name in sorted(models, key=lambda name: name not in named):
        if name in named or wanted - names.keys():
            with suppress(QavizError):  # A model that is damaged or gone has no current results.
                names.setdefault(models[name].fingerprint(), name)
    names.pop("", None)
    return names


def _outdated(result: Result, data: StoredDataset, models: Mapping[str, Model]) -> str:
    origin = result.origin
    if origin.data_fingerprint != data.fingerprint:
        return f"It is on other questions than {data.name} holds now."
    if origin.model_fingerprint == UNKNOWN:
        return "It is from a release that did not record which version of the model answered."
    is_reference = not result.number and origin.source not in models
    if origin.model_fingerprint and not result.model and not is_reference:
        return f"{origin.source} has changed since, or is gone."
    return ""


def labelled(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def unused_label(label: str, taken: Iterable[str]) -> str:
    used, number = set(taken), 2
    if label not in used:
        return label
    while f"{label} {number}" in used:
        number += 1
    return f"{label} {number}"
