"""Narrowing a run's errors, and saying which of them cannot be read."""

from collections.abc import Callable, Iterable

import pandas as pd

from qaviz.analysis.failures import containing, errors_of
from qaviz.analysis.features import QUESTION_TYPES
from qaviz.analysis.remedies import is_shown
from qaviz.analysis.runs import MISSING
from qaviz.data.datasets import BUILT_IN, SAMPLE
from qaviz.study.datasets import Dataset
from qaviz.ui.common import caches, frame, url
from qaviz.ui.common.datasets import offer_download

TO_FIRST_PAGE = ("page", "test", "edit")
KINDS: dict[str, tuple[str, Callable[[pd.DataFrame], pd.Series]]] = {
    "": ("All errors", lambda rows: rows["exact"] == 0),
    "experiment": ("Shown by experiment", is_shown),
    "text": ("Read from the text", lambda rows: ~is_shown(rows)),
    "withheld": ("Right answer withheld", lambda rows: rows["withheld"]),
    "reading": ("Failures of reading", lambda rows: ~rows["withheld"]),
}


def filtered(
    data: Dataset, run: pd.DataFrame, readable: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The errors to count, and those of them that are among the `readable` rows."""
    filters = {
        "question_type": _choose("Question type", "type", QUESTION_TYPES),
        "title": _choose("Article", "article", sorted(run["title"].unique())),
    }
    hint = "In question, passage or id"
    text = url.search("Text", "text", TO_FIRST_PAGE, placeholder=hint, disabled=readable.empty)
    kind = url.select(
        "Show", "show", {key: each[0] for key, each in KINDS.items()}, resets=TO_FIRST_PAGE
    )
    run, readable = (rows[KINDS[kind][1](rows)] for rows in (run, readable))
    shown = errors_of(readable, **filters)
    if text and not readable.empty:
        shown = containing(shown, caches.examples(data), text)
        return shown, shown
    return errors_of(run, **filters), shown


def explain_gaps(data: Dataset, run: pd.DataFrame, readable: pd.DataFrame) -> None:
    if data.name in BUILT_IN:
        offer_download(
            "These are the bundled sample's questions. To read the errors on SQuAD, download it."
            if data.name == SAMPLE
            else "The counts are complete. To read these errors, download SQuAD's text."
        )
    if data.has_text and len(readable) < len(run):
        frame.notice(
            f"{data.name} lacks {len(run) - len(readable):,} of the {len(run):,} "
            "questions that this model answered, or has other text for them. "
            "Errors on those are counted, but cannot be shown or searched."
        )
    if missing := len(errors_of(run, outcome=MISSING)):
        frame.notice(
            f"Questions with no prediction: {missing:,}. They count as wrong, under Other."
        )


def _choose(label: str, name: str, values: Iterable[str]) -> str:
    """One of `values`, or "" for all of them."""
    labels = {"": "All"} | {value: value.replace("_", " ") for value in values if value}
    return url.select(label, name, labels, resets=TO_FIRST_PAGE)
