"""Scores on kinds of question, and the kinds on which a system does worst."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from qaviz.analysis.comparison import align
from qaviz.analysis.statistics import ALPHA, Groups, adjusted, gaps, means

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
    """Which questions of aligned runs are in each slice, by its dimension and value."""
    # A run in format 1 has only the first two dimensions.
    run = max(runs.values(), key=lambda run: run["overlap"].count())
    found = {}
    for column, dimension in DIMENSIONS.items():
        values = (
            run[column].map({True: "yes", False: "no"}) if column == "answerable" else run[column]
        )
        if bins := BINS.get(column):
            values = pd.cut(values, [-np.inf, *bins.values()], labels=list(bins))
        for value in bins or sorted(values.dropna().unique()):
            inside = (values == value) & (run["answerable"] | (column not in OF_THE_ANSWER))
            if value and inside.any():
                found[dimension, value] = inside
    return found


def slice_table(runs: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """F1 for each slice and run, and its `gap` from the run's F1, with a test against the rest.

    Slices by the answer are set against answerable questions alone. Against all questions they
    would only show, each over again, that answering is harder than abstaining.
    `p_adjusted` is corrected for the number of the run's slices.
    """
    alignment = align(runs)
    slices, first = slices_of(alignment.runs), alignment.first
    dimensions, values = zip(*slices, strict=True)
    by_answer = np.isin(dimensions, [DIMENSIONS[column] for column in OF_THE_ANSWER]).astype(int)
    members = Groups(np.array(list(slices.values()), bool), first["passage_checksum"])
    wholes = Groups(np.array([np.ones(len(first)), first["answerable"]]), first["passage_checksum"])
    tables = []
    for name, run in alignment.runs.items():
        scores = 100 * run["f1"].to_numpy(float)
        inside, whole = members.totals(scores), wholes.totals(scores).take(by_answer)
        score, low, high, questions = np.array(means(inside)).T
        gap, gap_low, gap_high, among, p = np.array(gaps(inside, whole.without(inside))).T
        # The whole includes the slice, so it is nearer than the rest are.
        rest = 1 - questions / among
        tables.append(
            pd.DataFrame(
                {"model": name, "dimension": dimensions, "slice": values}
                | {"questions": questions.astype(int), "score": score, "low": low, "high": high}
                | {"gap": np.where(rest, rest * gap, 0), "small": questions < SMALL}
                | {"gap_low": rest * gap_low, "gap_high": rest * gap_high}
                | {"p": p, "p_adjusted": adjusted(pd.Series(p))}
            )
        )
    return pd.concat(tables, ignore_index=True)


def worst_slices(table: pd.DataFrame, model: str, most: int = WORST) -> pd.DataFrame:
    """Those that are lower than chance explains among so many, the surest loss first.

    A small slice is few errors to learn from, so small ones come last.
    """
    lower = (table["model"] == model) & (table["gap"] < 0) & (table["p_adjusted"] < ALPHA)
    return table[lower].sort_values(["small", "gap_high"]).head(most)
