"""Having a model answer a whole data set, and finding the causes of its errors."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from qaviz.data.examples import Example, Span
from qaviz.data.model_folder import EnsembleConfig
from qaviz.files import write_json
from qaviz.store.journals import Row
from qaviz.store.models import Model
from qaviz.study.systems import Measured, System
from qaviz.version import VERSION

if TYPE_CHECKING:
    import pandas as pd

SAMPLE = 200  # errors, for a model that is not one of ours and may be slow
UNSAVED_SECONDS = 5
MOST_TOGETHER = 512


def write_predictions(system: System, path: Path) -> int:
    """The official {id: text} file. Gives the number of predictions."""

    def work(examples: Sequence[Example]) -> Iterator[Row]:
        for example, prediction in system.reader.predict(examples):
            span = prediction.span or Span(0, 0)
            yield {"id": example.id, "start": span.start, "end": span.end}

    examples = system.readable(system.data.examples)
    with system.working("Predicting", examples, work) as rows:
        pairs = zip(examples, rows, strict=True)
        write_json(path, {e.id: e.passage[row["start"] : row["end"]] for e, row in pairs})
    return len(examples)


def answers(system: System, *, explain: bool) -> Measured:
    """A run, diagnosed from the text and then, with `explain`, by the usual experiments.

    If it is to be saved, its scores are on the dashboard before those begin.
    """
    from qaviz.analysis.runs import predicted_row, run_from_rows

    def work(examples: Sequence[Example]) -> Iterator[Row]:
        return (predicted_row(*each) for each in system.reader.predict(examples))

    def build(rows: list[Row]) -> "pd.DataFrame":
        by_id = {row["id"]: row for row in rows}
        return run_from_rows(
            [by_id.get(e.id) or predicted_row(e, None) for e in system.data.examples]
        )

    def readable() -> list[Example]:
        return system.readable(system.data.examples)

    if found := system.recall("answers"):
        return found
    with system.measuring("Answering", readable(), work, build) as found:
        if system.options.save:
            found = _same_as_stored(system, found) or system.keep(found, "answers")
        return experiments(system, found, usual_count(system)) if explain else found


def usual_count(system: System) -> int | None:
    """How many errors get an experiment unasked. None is all."""
    if isinstance(system.model, Model):
        return None if system.model.config else SAMPLE
    from qaviz.readers.ensemble import Ensemble
    from qaviz.readers.model_reader import ModelReader

    return None if isinstance(system.model, ModelReader | Ensemble) else SAMPLE


def experiments(system: System, run: Measured, count: int | None) -> Measured:
    """With an experiment on the first `count` errors of a seeded order, where they lack one."""
    import pandas as pd

    from qaviz.analysis.experiments import find_causes
    from qaviz.analysis.explanations import Explanation
    from qaviz.analysis.runs import MISSING, UNLABELLED, predicted_span

    table = run.table
    errors = table[(table["exact"] == 0) & ~table["outcome"].isin([MISSING, UNLABELLED])]
    drawn = sorted(errors.to_dict("records"), key=lambda row: _draw(row["id"]))[:count]
    rows = {row["id"]: row for row in drawn if not row["is_tested"]}
    if not rows:
        return run

    def work(examples: Sequence[Example]) -> Iterator[Row]:
        for some in _batches(sorted(examples, key=lambda example: len(example.passage))):
            # In a near tie, another batch can give another answer than the run's.
            asked = [
                (e, p)
                for e, p in system.reader.predict(some)
                if p.span == predicted_span(rows[e.id])
            ]
            causes = find_causes(system.reader, asked)
            for example in some:
                row = rows[example.id]
                found = Explanation.from_row(row, example, predicted_span(row))
                found = found.tested(causes[example.id], example) if example.id in causes else found
                yield {"id": example.id} | found.columns(example)

    with system.working("Experiments", list(map(system.data.example, rows)), work) as done:
        tested = pd.DataFrame(done).set_index("id")
        table, places = table.copy(), table.index[pd.Index(table["id"]).get_indexer(tested.index)]
        for name in tested:
            table.loc[places, name] = tested[name].to_numpy()
        found = Measured(table, run.origin, run.result, is_changed=True)
        return system.keep(found, "answers") if system.options.save else found


def shares(system: System) -> Measured | None:
    """For an ensemble of two: its scores at every share of the first."""
    import pandas as pd

    from qaviz.analysis.thresholds import shares_row
    from qaviz.readers.ensemble import Ensemble

    config = system.model.config if isinstance(system.model, Model) else None
    if not isinstance(config, EnsembleConfig) or len(config.members) != 2:
        return None

    def work(examples: Sequence[Example]) -> Iterator[Row]:
        assert isinstance(system.reader, Ensemble)
        for example, predictions in system.reader.predict_at_every_share(examples):
            yield shares_row(example, predictions)

    return system.measure(
        "shares",
        "Trying every share",
        lambda: system.readable(system.data.examples),
        work,
        pd.DataFrame,
    )


def _same_as_stored(system: System, found: Measured) -> Measured | None:
    """The stored run, if it has these answers: its experiments need not be made again."""
    if not (result := system.stored("answers")) or result.origin.version != VERSION:
        return None
    stored, columns = result.load(), ["start", "end", "best_start", "best_end"]
    old, new = (
        each.set_index("id")[columns].sort_index().to_numpy() for each in (stored, found.table)
    )
    return (
        Measured(stored, found.origin, result)
        if old.shape == new.shape and (old == new).all()
        else None
    )


def _draw(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()


def _batches(examples: Sequence[Example]) -> Iterator[Sequence[Example]]:
    """Large enough to batch well, and small enough to lose when the job is stopped."""
    size = 4
    while examples:
        started = time.monotonic()
        yield examples[:size]
        examples, is_quick = examples[size:], time.monotonic() - started < UNSAVED_SECONDS / 2
        size = min(2 * size, MOST_TOGETHER) if is_quick else max(1, size * 3 // 4)
