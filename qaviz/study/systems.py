"""A model at work on a data set: its settings, its stored results, and its resumable jobs."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qaviz.data.datasets import all_answerable
from qaviz.data.examples import Example
from qaviz.exceptions import QavizError
from qaviz.store import index
from qaviz.store.journals import Row, Work, resumable
from qaviz.store.migration import migrate
from qaviz.store.models import Model, add_model, find_model
from qaviz.store.results import Kind, Origin, Result, Settings, find_result, save_result
from qaviz.study.datasets import Dataset
from qaviz.study.provenance import assumptions
from qaviz.version import VERSION

if TYPE_CHECKING:
    import pandas as pd

    from qaviz.readers.reader import Reader

SHORT_QUESTION = 50  # characters
BYTES_A_QUESTION = 800  # in a journal and a table

Build = Callable[[list[Row]], "pd.DataFrame"]
OnProgress = Callable[[str, int, int], None]  # the task, how much is finished, and of how much

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    threshold: float | None = None  # 1 always answers; None suits the model and the data
    device: str = "cpu"
    again: bool = False  # even if the result is stored
    resume: bool = False  # keep finished work in the home folder until the job is done
    save: bool = False
    explain: bool = True  # The errors are wanted, and not only the scores.
    on_progress: OnProgress = lambda task, done, total: None
    processes: int = 1  # to diagnose predictions in. They are forked, so a library call has one.


@dataclass(frozen=True, eq=False)
class Measured:
    table: "pd.DataFrame"
    origin: Origin
    result: Result | None = None  # if it is stored
    is_changed: bool = False  # since then


def chosen_threshold(threshold: float | None, always_answer: bool = False) -> float | None:
    if threshold is None:
        return 1.0 if always_answer else None
    if always_answer:
        raise QavizError("Give a threshold, or ask to always answer, but not both.")
    if not isinstance(threshold, Real) or not 0 <= float(threshold) <= 1:
        raise QavizError(f"The threshold is {threshold!r}, and must be from 0 to 1.")
    return float(threshold)


def settings_for(examples: Sequence[Example], threshold: float | None = None) -> Settings:
    """What the user and the data decide. With no threshold in them, the model's own applies."""
    from qaviz.readers.limits import answer_cap

    cap = answer_cap(examples)
    if threshold is None and all_answerable(examples):
        return Settings(1.0, "data", cap)
    return Settings(threshold, "model" if threshold is None else "user", cap)


def configured(reader: "Reader", settings: Settings) -> "Reader":
    threshold = None if settings.threshold_from == "model" else settings.threshold
    return reader.configured(threshold=threshold, max_answer_tokens=settings.max_answer_tokens)


def load(
    model: str | Path | Model, device: str = "cpu", threshold: float | None = None
) -> "Reader":
    if not isinstance(model, Model):
        migrate()
        model = find_model(model)
    from qaviz.readers.loading import load_reader  # It imports torch.

    reader = load_reader(model.source, device, lambda name: find_model(name).source)
    threshold = model.threshold if threshold is None else threshold
    return reader if threshold is None else reader.configured(threshold=threshold)


class System:
    """A reader that was made elsewhere may have been changed, so it has no fingerprint."""

    def __init__(
        self, model: "Model | Reader", data: Dataset, options: Options, fingerprint: str = ""
    ) -> None:
        """With a `fingerprint`, any other version of the model is refused."""
        self.model, self.data, self.options, self._fingerprint = model, data, options, fingerprint
        self.name = model.name if isinstance(model, Model) else type(model).__name__
        self._said: set[str] = set()

    @property
    def fingerprint(self) -> str:
        if not self._fingerprint and isinstance(self.model, Model):
            self._fingerprint = self.model.fingerprint()
        return self._fingerprint

    @cached_property
    def reader(self) -> "Reader":
        return configured(self._loaded, self.settings)

    @cached_property
    def settings(self) -> Settings:
        own, asked = self._loaded, self.options.threshold
        usual = settings_for(self.data.examples)
        if usual.threshold_from == "model" or own.threshold == 1:
            usual = Settings(own.threshold, "model", usual.max_answer_tokens, own.assumption)
        if asked in (None, usual.threshold):
            return usual
        return Settings(asked, "user", usual.max_answer_tokens)

    @cached_property
    def _loaded(self) -> "Reader":
        if not isinstance(self.model, Model):
            return self.model
        expected, reader = self.fingerprint, load(self.model, self.options.device)
        if expected and expected != self.model.fingerprint():
            raise QavizError(f"{self.name} has changed since this work began. Start it again.")
        return reader

    def stored(self, kind: Kind, **more: Any) -> Result | None:
        def find(settings: Settings) -> Result | None:
            return find_result(kind, self.data.fingerprint, self.fingerprint, settings.variant)

        asked, usual = self.options.threshold, find(Settings(**more))
        if asked is None or (usual and usual.origin.settings.threshold == asked):
            return usual
        return find(Settings(asked, "user", **more))

    def measure(
        self,
        kind: Kind,
        task: str,
        examples: Callable[[], Sequence[Example]],
        work: Work,
        build: Build,
        **more: Any,
    ) -> Measured:
        """The stored result, or else a new one. `more` are settings of this kind of result."""
        if found := self.recall(kind, **more):
            return found
        with self.measuring(task, examples(), work, build, **more) as found:
            return self.keep(found, kind) if self.options.save else found

    def recall(self, kind: Kind, **more: Any) -> Measured | None:
        if self.options.again or not (result := self.stored(kind, **more)):
            return None
        found = Measured(result.load(), replace(result.origin, data=self.data.name), result)
        self._say(found.origin)
        return found

    @contextmanager
    def measuring(
        self, task: str, examples: Sequence[Example], work: Work, build: Build, **more: Any
    ) -> Iterator[Measured]:
        if self.options.save:
            index.check_room(BYTES_A_QUESTION * len(examples))
        with self.working(task, examples, work, **more) as rows:
            yield Measured(build(rows), self.origin(**more))

    @contextmanager
    def working(
        self, task: str, examples: Sequence[Example], work: Work, **more: Any
    ) -> Iterator[list[Row]]:
        """A row for each example, in order."""
        origin = self.origin(**more)
        self._say(origin)
        job = ascii((task, origin.model_fingerprint, origin.settings, origin.version))
        is_kept = self.options.resume and bool(origin.model_fingerprint)

        def report(done: int, total: int) -> None:
            self.options.on_progress(task, done, total)

        with resumable(job if is_kept else None, examples, work, report) as rows:
            yield rows

    def origin(self, **more: Any) -> Origin:
        settings = replace(self.settings, **more)  # Loading may fetch the model, so this is first.
        return Origin(
            self.data.name, self.data.fingerprint, self.name, self.fingerprint, settings, VERSION
        )

    def keep(self, measured: Measured, kind: Kind, name: str = "") -> Measured:
        """The model is listed too, if it is not yet."""
        origin = measured.origin
        if isinstance(self.model, Model):
            origin = replace(origin, source=add_model(self.model).name)
        elif not name:
            raise QavizError("Only a model's name, and not a reader, says whose result this is.")
        result = save_result(measured.table, kind, origin, name, measured.result)
        return Measured(measured.table, result.origin, result)

    def readable(self, examples: Sequence[Example]) -> list[Example]:
        """Those within the limits. The others are reported, and do not stop the rest."""
        from qaviz.readers.limits import refusal

        refused = {e.id: reason for e in examples if (reason := refusal(e))}
        if len(refused) < len(examples):
            kept = (e for e in examples if e.id not in refused)
            refused |= {e.id: reason for e in kept if (reason := self._own_refusal(e.question))}
        if refused:
            key, reason = next(iter(refused.items()))
            if len(refused) == len(examples):
                raise QavizError(f"Question {key!r}: {reason}")
            log.warning(
                "Questions that cannot be asked, and count as missing: %d. The first is %r. %s",
                *(len(refused), key, reason),
            )
        return [example for example in examples if example.id not in refused]

    def _own_refusal(self, question: str) -> str:
        """A checkpoint has a limit of its own, in subwords, which no short question reaches."""
        try:
            if len(question) > SHORT_QUESTION:
                self.reader.windows(".", question)
        except QavizError as error:
            return str(error)
        return ""

    def _say(self, origin: Origin) -> None:
        for sentence in set(assumptions(self.name, origin)) - self._said:
            self._said.add(sentence)
            log.warning("%s", sentence)
