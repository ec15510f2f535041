"""Claims about attention, measured on every question and not on one."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from qaviz.analysis.comparison import pairs_of
from qaviz.analysis.diagnosis.questions import Question
from qaviz.analysis.diagnosis.words import stem
from qaviz.analysis.features import is_date
from qaviz.analysis.runs import Row, passage_checksum
from qaviz.analysis.statistics import (
    ALPHA,
    SHARE,
    TOO_FEW,
    Difference,
    adjusted,
    estimates,
    gap,
    paired,
)
from qaviz.data.examples import Example
from qaviz.data.sentences import sentences_around
from qaviz.readers.answer import Answer, Attention
from qaviz.readers.limits import check_examples
from qaviz.scoring import score

if TYPE_CHECKING:
    from qaviz.readers.reader import Reader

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
WORDS = {"all_words": "All words", "dates": "Dates"}
# The measures of the weight on "when" that models are compared on, and their labels.
ON_WHEN = WORDS | {
    name + ending: f"{label}, {direction}"
    for name, label in WORDS.items()
    for direction, ending in DIRECTIONS.items()
}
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
        if not example.labelled:  # Its answer is neither right nor wrong.
            found.pop("entropy", None)
        yield {
            "id": example.id,
            "passage_checksum": passage_checksum(example.passage),
            "right": bool(score(answer.text, example.gold_texts)[0]),
        } | {name: round(float(found.get(name, math.nan)), 3) for name in MEASURES}


def claim_table(measured: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """For each claim and model: its two things, then their difference, with intervals.

    `kind` is "mean", "difference" or "between" (models). A difference's `finding` goes by
    `p_adjusted`, which is corrected for all the differences in the table.
    """
    tables = {
        model: table.reindex(columns=["id", "passage_checksum", "right", *MEASURES])
        .astype(dict.fromkeys(MEASURES, float) | {"right": bool})
        .reset_index(drop=True)
        for model, table in measured.items()
    }
    rows: list[Row] = []
    for claim in CLAIMS:
        for model, table in tables.items():
            rows += _of_model(claim, model, table)
        if claim == "when":
            for first, second in pairs_of(tables):
                rows += _between(f"{second} less {first}", tables[first], tables[second])
    table = pd.DataFrame(rows, columns=["claim", "model", "of", *Difference._fields, "kind"])
    table["p_adjusted"] = adjusted(table["p"].astype(float))
    table["finding"] = [_finding(row) for row in table.to_dict("records")]
    return table[[*table.columns.drop("kind"), "kind"]]


def _of_model(claim: str, model: str, table: pd.DataFrame) -> Iterator[Row]:
    passages, about = table["passage_checksum"], {"claim": claim, "model": model}
    # The gold sentence may get less than its share.
    within = (-1.0, 1.0) if claim == "gold" else SHARE

    def means_of(columns: Mapping[str, pd.Series]) -> Iterator[Row]:
        for label, each in estimates(pd.DataFrame(columns), passages, within).items():
            if each.questions:
                yield about | {"of": label, "kind": "mean"} | each._asdict()

    one, other = _sides(claim, table)
    if one.count() and other.count():
        yield from means_of(dict(zip(CLAIMS[claim], (one, other), strict=True)))
        if claim in ("when", "related"):
            found = paired(one, other, passages, within)
        else:
            # These stay far from their limits, so an unseen passage is like the furthest question.
            least, most = one.combine_first(other).agg(["min", "max"])
            found = gap(one, other, passages, (least, most) if least < most else within)
        yield about | {"of": "Difference", "kind": "difference"} | found._asdict()
    if claim == "when":
        yield from means_of(
            {label: table[name] for name, label in ON_WHEN.items() if label not in CLAIMS[claim]}
        )


def _between(models: str, first: pd.DataFrame, second: pd.DataFrame) -> Iterator[Row]:
    """How much more weight the second model puts on "when"."""
    both = first.merge(second, on=["id", "passage_checksum"], suffixes=("_1", "_2"))
    for name, label in ON_WHEN.items():
        sides = [both[f"{name}_{number}"] for number in (2, 1)]
        if not any(side.count() for side in sides):
            continue
        # A direction is set against the only map of a model without directions. A table from
        # before directions were measured does not say which kind its model is.
        overall = next(words for words in WORDS if name.startswith(words))
        one, other = (
            side if side.count() else both[f"{overall}_{n}"].where(both[f"all_words_{n}"].notna())
            for side, n in zip(sides, (2, 1), strict=True)
        )
        if (found := paired(one, other, both["passage_checksum"], SHARE)).questions:
            about = {"claim": "when", "model": models, "of": f"{label}, between models"}
            yield about | {"kind": "between"} | found._asdict()


def _finding(row: Row) -> str:
    if math.isnan(row["low"]):
        return TOO_FEW
    if row["kind"] == "mean":
        return ""
    if row["p_adjusted"] >= ALPHA:
        return "no clear difference"
    return "higher" if row["mean"] > 0 else "lower"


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
