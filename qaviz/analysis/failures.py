"""Finding wrong answers, in a run or in a prediction file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import pandas as pd

from qaviz.analysis.diagnosis import CATEGORIES, Diagnosis, diagnose
from qaviz.analysis.runs import (
    MISSING,
    NO_PREDICTION,
    passage_checksum,
    predicted_span,
    predicted_text,
    question_checksum,
)
from qaviz.data.examples import Example
from qaviz.scoring import score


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
    for row in errors.to_dict("records"):
        example = examples[row["id"]]
        text = predicted_text(row, example)
        is_missing = row["outcome"] == MISSING
        found = NO_PREDICTION if is_missing else diagnose(example, text, predicted_span(row))
        yield Failure(example, text, found)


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
