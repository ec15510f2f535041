"""Finding wrong answers, in a run or in a prediction file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from qaviz.analysis.diagnosis import CATEGORIES, Diagnosis, diagnose
from qaviz.analysis.runs import passage_checksum
from qaviz.data.examples import Example, Span
from qaviz.scoring import score

NO_PREDICTION = Diagnosis(
    "missing", "other", "", "The file has no prediction for this question.", None, None, (), ()
)


@dataclass(frozen=True)
class Failure:
    example: Example
    prediction: str
    diagnosis: Diagnosis

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.example.id,
            "outcome": self.diagnosis.outcome,
            "category": self.diagnosis.category,
            "subtype": self.diagnosis.subtype,
            "evidence": self.diagnosis.evidence,
            "question": self.example.question,
            "prediction": self.prediction,
            "gold": self.example.gold_texts,
        }


def failures_in_file(examples: Sequence[Example], texts: Mapping[str, str]) -> Iterator[Failure]:
    for example in examples:
        text = texts.get(example.id)
        if text is None:
            yield Failure(example, "", NO_PREDICTION)
        elif not score(text, example.gold_texts)[0]:
            yield Failure(example, text, diagnose(example, text))


def failures_in_run(errors: pd.DataFrame, examples: Mapping[str, Example]) -> Iterator[Failure]:
    for key, start, end in zip(errors["id"], errors["start"], errors["end"], strict=True):
        example, span = examples[key], Span(start, end) if start < end else None
        text = example.passage[start:end]
        yield Failure(example, text, diagnose(example, text, span))


def with_text(run: pd.DataFrame, examples: Mapping[str, Example]) -> pd.DataFrame:
    """The rows whose question is among `examples`, with the passage that the model read."""
    matches = [
        key in examples and passage_checksum(examples[key].passage) == checksum
        for key, checksum in zip(run["id"].tolist(), run["passage_checksum"].tolist(), strict=True)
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
    matches = [
        wanted in f"{key}\n{examples[key].question}\n{examples[key].passage}".casefold()
        for key in run["id"].tolist()
    ]
    return run[pd.Series(matches, run.index, bool)]


def category_counts(errors: pd.DataFrame) -> dict[str, int]:
    counts = errors["category"].value_counts()
    return {category: int(counts.get(category, 0)) for category in CATEGORIES}
