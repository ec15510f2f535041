"""Questions and results as tables for the user, with the text and their own columns."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from qaviz.analysis.experiments import Experiment
from qaviz.analysis.experiments.records import Change
from qaviz.analysis.failures import Failure, failures_in_run, with_text
from qaviz.analysis.probes.category_tests import described
from qaviz.analysis.runs import MISSING, UNLABELLED, best_text, predicted_text
from qaviz.data.examples import Example

TEXTS = ["id", "question", "passage", "gold"]
RESULTS = ["prediction", "exact", "f1", "outcome", "category", "subtype", "evidence", "basis"]
RESULTS += ["where", "best_span", "withheld", "acceptable", "unsure", "category_confidence"]
RESULTS += ["change", "answer_after", "not_shown_because", "start", "end", "confidence"]
RESULTS += ["no_answer_probability", "title", "answerable", "question_type", "answer_type"]
RESULTS += ["rule_category", "note"]
_EXPLAINED = [
    "evidence",
    "where",
    "category_confidence",
    "change",
    "answer_after",
    "not_shown_because",
]
PROVENANCE = ["data", "part", "model", "threshold", "qaviz"]


def question_table(examples: Sequence[Example]) -> pd.DataFrame:
    table = _texts(examples).assign(title=[example.title for example in examples])
    return table.join(_own_columns(examples, examples, table.columns))


def result_table(rows: pd.DataFrame, by_id: Mapping[str, Example]) -> pd.DataFrame:
    """Those of a run's rows whose text is at hand."""
    rows = with_text(rows, by_id)
    examples = [by_id[key] for key in rows["id"].tolist()]
    wrong = rows[rows["category"] != ""]
    explained = dict(zip(wrong.index, map(_explained, failures_in_run(wrong, by_id)), strict=True))
    cells: list[tuple[Any, ...]] = [
        explained.get(number) or ("", [], None, "", None, "") for number in rows.index
    ]
    spans = rows[["text", "start", "end", "best_start", "best_end"]].to_dict("records")
    rows = rows.join(pd.DataFrame(cells, rows.index, _EXPLAINED)).assign(
        prediction=list(map(predicted_text, spans, examples)),
        best_span=list(map(best_text, spans, examples)),
    )
    rows.loc[rows["outcome"] == UNLABELLED, ["exact", "f1"]] = float("nan")
    texts = _texts(examples)
    own = _own_columns(examples, by_id.values(), [*TEXTS, *RESULTS, *PROVENANCE])
    return pd.concat([texts.set_axis(rows.index), rows[RESULTS], own.set_axis(rows.index)], axis=1)


def predicted_texts(rows: pd.DataFrame, by_id: Mapping[str, Example]) -> dict[str, str]:
    answered = with_text(rows[rows["outcome"] != MISSING], by_id).to_dict("records")
    return {row["id"]: predicted_text(row, by_id[row["id"]]) for row in answered}


def _explained(failure: Failure) -> tuple[Any, ...]:
    found, tried = failure.diagnosis, failure.explanation.experiment
    known = found.evidence, failure.explanation.where, found.confidence
    if not isinstance(tried, Experiment):
        return *known, "", None, tried.reason if tried else ""
    change = described(Change(tried.passage_edits, tried.question_edits), failure.example)
    return *known, change, tried.after.of(failure.example.passage) if tried.after else "", ""


def _texts(examples: Sequence[Example]) -> pd.DataFrame:
    # As objects, so that a passage with many questions is in memory once.
    cells = [(e.id, e.question, e.passage, list(e.gold_texts)) for e in examples]
    return pd.DataFrame(cells, columns=TEXTS, dtype=object).astype({"id": str, "question": str})


def _own_columns(
    examples: Sequence[Example], whole: Iterable[Example], ours: Iterable[str]
) -> pd.DataFrame:
    """Every column of the whole data set, so that a table with no rows still has them."""
    names = dict.fromkeys(name for example in whole for name in example.extra)
    taken, columns = {*ours}, {}
    for name in names:
        label: Any = name
        while label in taken or (label != name and label in names):
            label = f"{label} (yours)"
        columns[label] = [example.extra.get(name) for example in examples]
    return pd.DataFrame(columns, index=range(len(examples)))
