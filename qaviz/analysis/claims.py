"""Claims about attention, measured on every question and not on one."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from qaviz.analysis.diagnosis.questions import Question
from qaviz.analysis.diagnosis.words import stem
from qaviz.analysis.features import is_date
from qaviz.analysis.runs import passage_checksum
from qaviz.analysis.statistics import Estimate, estimates, gap
from qaviz.analysis.tables import load_table, save_table
from qaviz.data.examples import Example
from qaviz.data.journal import Row
from qaviz.data.sentences import sentences_around
from qaviz.readers.answer import Answer, Attention
from qaviz.readers.limits import check_examples
from qaviz.scoring import score

if TYPE_CHECKING:
    from qaviz.readers.reader import Reader

FORMAT = 1
# Stored tables have these columns, so new ones go at the end.
MEASURES = (
    "dates",
    "other_words",
    "related",
    "related_share",
    "entropy",
    "gold",
    "gold_share",
    "all_words",
    "all_words_left_to_right",
    "all_words_right_to_left",
    "dates_left_to_right",
    "dates_right_to_left",
)
# The heads of a recurrent attention, and how their measures' names end.
DIRECTIONS = {"left to right": "_left_to_right", "right to left": "_right_to_left"}
SCHEMA = pa.schema(
    {"id": pa.string(), "passage_checksum": pa.uint32(), "right": pa.bool_()}
    | dict.fromkeys(MEASURES, pa.float32())
)
BETWEEN = "Dates, between models"
# Each claim compares two things.
CLAIMS = {
    "when": ("Dates", "Other words"),
    "related": ("Weight on them", "Their share of the words"),
    "entropy": ("Right answers", "Wrong answers"),
    "gold": ("Right answers", "Wrong answers"),
}


def measure(reader: "Reader", examples: Sequence[Example]) -> Iterator[Row]:
    """A measure that does not apply to a question, or to the model, is NaN."""
    check_examples(examples)
    for example in examples:
        answer = reader.study(example)
        found = dict(_of_question_attention(answer)) | dict(_of_passage_attention(answer, example))
        yield {
            "id": example.id,
            "passage_checksum": passage_checksum(example.passage),
            "right": bool(score(answer.text, example.gold_texts)[0]),
        } | {name: round(float(found.get(name, math.nan)), 3) for name in MEASURES}


def save_measures(rows: Sequence[Row], path: Path) -> None:
    save_table(pd.DataFrame(rows), path, SCHEMA, FORMAT)


def load_measures(path: Path) -> pd.DataFrame:
    return load_table(path, {FORMAT: SCHEMA})


def claim_table(measured: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """For each claim and model: its two things, then their difference, with intervals."""
    rows = []
    for claim, labels in CLAIMS.items():
        for model, table in measured.items():
            one, other = _sides(claim, table)
            if one.count() and other.count():
                paragraphs = table["passage_checksum"]
                found = estimates(
                    pd.DataFrame(dict(zip(labels, (one, other), strict=True))), paragraphs
                )
                found["Difference"] = gap(one, other, paragraphs)
                about = {"claim": claim, "model": model}
                rows += [about | {"of": label} | each._asdict() for label, each in found.items()]
    for (first, second), each in _date_gaps(measured).items():
        rows.append(
            {"claim": "when", "model": f"{second} less {first}", "of": BETWEEN} | each._asdict()
        )
    return pd.DataFrame(rows, columns=["claim", "model", "of", *Estimate._fields])


def _date_gaps(measured: Mapping[str, pd.DataFrame]) -> dict[tuple[str, str], Estimate]:
    """For each pair of models: how much more the second's dates attend to "when"."""
    gaps = {}
    for one, other in combinations(measured, 2):
        both = measured[one].merge(measured[other], on=["id", "passage_checksum"])
        both = both.dropna(subset=["dates_x", "dates_y"])
        if len(both):
            gaps[one, other] = gap(both["dates_y"], both["dates_x"], both["passage_checksum"])
    return gaps


def _sides(claim: str, table: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    if claim == "when":
        return table["dates"], table["other_words"]
    if claim == "related":
        return table["related"], table["related_share"]
    values = table["entropy"] if claim == "entropy" else table["gold"] - table["gold_share"]
    return values.where(table["right"]), values.where(~table["right"])


def _of_question_attention(answer: Answer) -> Iterator[tuple[str, float]]:
    if not (heat := answer.attention.get("context_to_question")):
        return
    weights = heat.weights[1:]
    if len(heat.columns) > 1:
        entropies = -(weights * np.log(weights.clip(min=1e-30))).sum(axis=1)
        yield "entropy", entropies.mean() / math.log(len(heat.columns))
    yield from _on_when(heat)


def _on_when(heat: Attention) -> Iterator[tuple[str, float]]:
    """The mean weight that passage words put on "when". The first row is the no-answer slot."""
    when = [word.lower() == "when" for word in heat.columns]
    if not any(when) or len(heat.rows) < 2:
        return
    dates = np.array([is_date(word) for word in heat.rows[1:]])
    maps = {DIRECTIONS[name]: each for name, each in heat.heads.items() if name in DIRECTIONS}
    for ending, weights in ({"": heat.weights} | maps).items():
        to_when = weights[1:, when].sum(axis=1)
        yield f"all_words{ending}", to_when.mean()
        if dates.any() and not dates.all():
            yield f"dates{ending}", to_when[dates].mean()
            if not ending:
                yield "other_words", to_when[~dates].mean()


def _of_passage_attention(answer: Answer, example: Example) -> Iterator[tuple[str, float]]:
    if heat := answer.attention.get("self_matching"):
        keys = {word.stem for word in Question(example.question).key_words}
        yield from _mass(
            "related", heat, [i for i, w in enumerate(heat.columns) if i and stem(w) in keys]
        )
    heat = heat or answer.attention.get("question_to_context")
    if heat and (golds := [span for span in example.gold_spans if answer.window.holds(span)]):
        yield from _mass(
            "gold", heat, heat.column_axis.within(sentences_around(golds[0], example.passage))
        )


def _mass(name: str, heat: Attention, columns: list[int]) -> Iterator[tuple[str, float]]:
    """Of the weight on words, not the no-answer slot, beside what even weights would give."""
    received = heat.weights.mean(axis=0)
    if columns and received[1:].sum() > 0:
        yield name, received[columns].sum() / received[1:].sum()
        yield f"{name}_share", len(columns) / (len(received) - 1)
