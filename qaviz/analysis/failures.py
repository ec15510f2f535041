"""Finding wrong answers in a run."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

import pandas as pd

from qaviz.analysis.diagnosis import CATEGORIES, Diagnosis
from qaviz.analysis.explanations import Explanation
from qaviz.analysis.runs import (
    passage_checksum,
    predicted_span,
    predicted_text,
    question_checksum,
)
from qaviz.data.examples import Example

NOT_STORED = "An earlier release gave this category. Its evidence was not stored."
_READ = ["id", "start", "end", "text", "outcome", "category", "rule_category", "subtype", "basis"]
_READ += ["unsure", "explanation"]


@dataclass(frozen=True)
class Failure:
    example: Example
    prediction: str
    explanation: Explanation

    @property
    def diagnosis(self) -> Diagnosis:
        return self.explanation.diagnosis


def failures_in_run(errors: pd.DataFrame, examples: Mapping[str, Example]) -> Iterator[Failure]:
    """With the diagnoses that the run holds."""
    for row in errors[errors.columns.intersection(_READ)].to_dict("records"):
        example, span = examples[row["id"]], predicted_span(row)
        if row["explanation"]:
            found = Explanation.from_row(row, example, span)
        else:
            category, gold = (
                row.get("rule_category", row["category"]),
                next(iter(example.answers), None),
            )
            found = Explanation(
                Diagnosis(row["outcome"], category, row["subtype"], NOT_STORED, gold, span, (), ())
            )
        yield Failure(example, predicted_text(row, example), found)


def with_text(run: pd.DataFrame, examples: Mapping[str, Example]) -> pd.DataFrame:
    """The rows whose question is among `examples`, with the text that the system read."""
    checksum_of = cache(passage_checksum)
    asked = run["question_checksum"].tolist() if "question_checksum" in run else [0] * len(run)
    matches = [
        key in examples
        and checksum_of(examples[key].passage) == passage
        and question in (0, question_checksum(examples[key]))
        for key, passage, question in zip(
            run["id"].tolist(), run["passage_checksum"].tolist(), asked, strict=True
        )
    ]
    return run[pd.Series(matches, run.index, bool)]


def errors_of(run: pd.DataFrame, **equal_to: str) -> pd.DataFrame:
    """The run's wrong answers, narrowed by each column that is given a value."""
    keep = run["exact"] == 0
    for column, value in equal_to.items():
        if value:
            keep &= run[column] == value
    return run[keep]


def containing(run: pd.DataFrame, examples: Mapping[str, Example], text: str) -> pd.DataFrame:
    """The rows whose id, question or passage holds `text`, in any case."""
    wanted = text.strip().casefold()
    if not wanted:
        return run
    in_passage = cache(lambda passage: wanted in passage.casefold())
    matches = [
        wanted in f"{key}\n{examples[key].question}".casefold() or in_passage(examples[key].passage)
        for key in run["id"].tolist()
    ]
    return run[pd.Series(matches, run.index, bool)]


def category_counts(errors: pd.DataFrame) -> dict[str, int]:
    """Every category of ours, then the user's own."""
    counts = errors["category"].value_counts()
    return {name: int(counts.get(name, 0)) for name in (*CATEGORIES, *sorted(counts.index))}
