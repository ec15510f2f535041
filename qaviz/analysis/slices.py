"""Scores on kinds of question, and the kinds on which a system does worst."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from qaviz.analysis.comparison import paragraphs_of
from qaviz.analysis.statistics import estimates

SMALL = 50  # questions
WORST = 5
DIMENSIONS = {
    "answerable": "Answerable",
    "question_type": "Question type",
    "answer_type": "Answer type",
    "answer_words": "Answer length",
    "passage_words": "Passage length",
    "overlap": "Word overlap",
    "unknown_words": "Unknown words",
}
OF_THE_ANSWER = ("answer_type", "answer_words")
# Each bin's label, and its highest value.
BINS = {
    "answer_words": {
        "1 word": 1,
        "2 to 3 words": 3,
        "4 to 7 words": 7,
        "8 words or more": np.inf,
    },
    "passage_words": {
        "up to 100 words": 100,
        "101 to 150 words": 150,
        "151 to 250 words": 250,
        "251 to 1,000 words": 1000,
        "over 1,000 words": np.inf,
    },
    "overlap": {"up to 25%": 0.25, "26 to 50%": 0.5, "51 to 75%": 0.75, "over 75%": np.inf},
    "unknown_words": {"none": 0, "1": 1, "2 or more": np.inf},
}


def slices_of(runs: Mapping[str, pd.DataFrame]) -> dict[tuple[str, str], pd.Series]:
    """Which questions are in each slice, by its dimension and value."""
    # A run in format 1 has only the first two dimensions.
    run = max(runs.values(), key=lambda run: run["overlap"].count())
    found = {}
    for column, dimension in DIMENSIONS.items():
        values = (
            run[column].map({True: "yes", False: "no"}) if column == "answerable" else run[column]
        )
        if bins := BINS.get(column):
            values = pd.cut(values, [-np.inf, *bins.values()], labels=list(bins))
        for value in bins or sorted(values.unique()):
            inside = (values == value) & (run["answerable"] | (column not in OF_THE_ANSWER))
            if value and inside.any():
                found[dimension, value] = inside
    return found


def slice_table(runs: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """F1 for each slice and aligned run, and its `gap` from the run's F1.

    Slices by the answer are set against answerable questions alone. Against all questions they
    would only show, each over again, that answering is harder than abstaining.
    """
    slices, rows = slices_of(runs), []
    by_answer = [DIMENSIONS[column] for column in OF_THE_ANSWER]
    for name, run in runs.items():
        scores = 100 * run["f1"]
        values = pd.concat(
            [scores.where(inside) for inside in slices.values()], axis=1, ignore_index=True
        )
        found = estimates(values, paragraphs_of(runs)).values()
        for (dimension, value), (mean, low, high, count) in zip(slices, found, strict=True):
            usual = (scores[run["answerable"]] if dimension in by_answer else scores).mean()
            rows.append(
                {"model": name, "dimension": dimension, "slice": value, "questions": count}
                | {"score": mean, "low": low, "high": high, "gap": mean - usual}
                | {"small": count < SMALL}
            )
    return pd.DataFrame(rows)


def worst_slices(table: pd.DataFrame, model: str) -> pd.DataFrame:
    """Those whose whole interval is below the F1 that they are set against, the furthest first.

    A small slice's interval can be narrow by luck, so small ones come last.
    """
    own = table[table["model"] == model]
    clearance = own["high"] - (own["score"] - own["gap"])
    below = own.loc[clearance[clearance < -1e-9].sort_values().index]
    return below.sort_values("small", kind="stable").head(WORST)
