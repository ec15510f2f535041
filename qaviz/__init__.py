"""See why an extractive question-answering model answered as it did.

>>> run = qaviz.evaluate("hybrid", frame)
>>> run.scores, run.errors
>>> qaviz.load("rnet").answer(passage, question).attention["context_to_question"].weights
"""

# Each function imports what it needs, so that `import qaviz` and `qaviz --help` are quick.
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qaviz.exceptions import QavizError
from qaviz.notebook import Displayable
from qaviz.version import VERSION

if TYPE_CHECKING:
    from qaviz.readers.answer import Answer
    from qaviz.readers.reader import Reader
    from qaviz.study.comparisons import Comparison
    from qaviz.study.datasets import Dataset
    from qaviz.study.runs import Run

__all__ = ["QavizError", "compare", "dataset", "evaluate", "load", "to_html"]
__version__ = VERSION


def load(name: str | Path, device: str = "cpu", *, threshold: float | None = None) -> "Reader":
    """A reader, from a model's name, its folder or `hf:NAME`.

    `device` is cpu, cuda, mps or auto. `threshold` overrules the model's own, and 1 always answers.
    """
    from qaviz.study import systems

    return systems.load(name, device, systems.chosen_threshold(threshold))


def dataset(
    source: Any, name: str | None = None, *, columns: Mapping[str, str] | None = None
) -> "Dataset":
    """Questions, from a path, a stored name, a DataFrame, records or a `datasets.Dataset`.

    `columns` gives your names for `id`, `passage`, `question` or `gold`, where they are unusual.
    """
    from qaviz.study import datasets

    return datasets.dataset(source, name, columns=columns)


def evaluate(
    source: Any,
    data: Any,
    *,
    threshold: float | None = None,
    always_answer: bool = False,
    scores: Any = None,
    columns: Mapping[str, str] | None = None,
    device: str = "cpu",
    again: bool = False,
) -> "Run":
    """A system's run on anything that `dataset` takes. Nothing is stored until its `save`.

    `source` is a reader, a model's or a stored run's name, a prediction file or {id: text}, which
    `scores` may give no-answer scores for. A model's stored result is used, unless `again`.
    """
    from qaviz.study import evaluating, systems

    options = systems.Options(systems.chosen_threshold(threshold, always_answer), device, again)
    return evaluating.evaluate(source, dataset(data, columns=columns), options, scores, columns)


def compare(
    runs: Mapping[str, Any] | Iterable[Any],
    data: Any = None,
    *,
    part: str = "all",
    baseline: str | None = None,
) -> "Comparison":
    """Runs paired by question. With `data`, each may be anything that `evaluate` takes.

    Every pair is tested or, past five runs, each with the `baseline`, by default the first.
    """
    from qaviz.study import comparisons, systems

    questions = None if data is None else dataset(data)
    return comparisons.compare(runs, questions, systems.Options(), part, baseline)


def to_html(answer: "Answer") -> str:
    """An answer and its heatmap, as a notebook shows it."""
    from qaviz.figures.documents import answer_html

    return answer_html(answer)


Displayable.draw = to_html
