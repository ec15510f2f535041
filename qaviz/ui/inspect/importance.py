"""Attention beside occlusion and integrated gradients."""

import math
from typing import TYPE_CHECKING

import streamlit as st

from qaviz.data.examples import Example
from qaviz.figures import markup
from qaviz.readers.answer import Answer
from qaviz.ui.common import caches, frame
from qaviz.ui.common.tables import Stamp, offer_csv, stamp_with

if TYPE_CHECKING:
    from qaviz.analysis.probes.importance import Importance

STRONGEST = 5


def importance_view(model: str, answer: Answer, example: Example, target: str) -> None:
    from qaviz.analysis.probes.importance import importance

    with st.spinner("Reading once without each word…"):
        found = caches.studied(
            model, example, "importance", lambda reader: importance(reader, example)
        )
    stamp = stamp_with(model=model, question=example.question, threshold=found.answer.threshold)
    _show_tables(found, target, stamp)
    frame.note(
        f"Blue words raise P({target}) and orange ones lower it; attention has no sign. Each text "
        "has its own scale. A word is taken out by setting its input vector to zero. The "
        f"gradients' sum is {abs(found.unexplained):.3f} from the true change between blank and "
        "whole texts."
        + (
            " Only this part of the passage was read."
            if found.answer.passage != example.passage
            else ""
        )
    )
    texts = {
        "question": (found.question, found.answer.question),
        "passage": (found.passage, found.answer.passage),
    }
    methods = list(found.passage.methods)
    for column, method in zip(st.columns(len(methods), gap="large"), methods, strict=True):
        shades = [
            markup.shaded(text, words.axis, scores, float(abs(scores).max()))
            for words, text in texts.values()
            if (scores := words.methods.get(method)) is not None
        ]
        column.html(markup.block("qa-headline", method) + "<hr class='qa-rule'>".join(shades))


def _show_tables(found: "Importance", target: str, stamp: Stamp) -> None:
    left, right = st.columns([2, 3], gap="large")
    left.html(_agreements(found))
    table = found.table()
    before = ["Nothing", found.answer.text or "No answer", f"{found.answer.gold_probability:.1%}"]
    strongest = table.loc[table["occlusion"].abs().nlargest(STRONGEST).index].to_dict("records")
    rows = [
        [
            f"“{row['word']}” in the {row['text']}",
            row["answer_without"] or "No answer",
            f"{row['probability_without']:.1%}",
        ]
        for row in strongest
    ]
    right.html(markup.table(["Taken out", "Answer", f"P({target})"], [before, *rows]))
    with left:
        frame.note("Spearman's correlation of the sizes: 1 is the same order, 0 is unrelated.")
        offer_csv(table, "importance", stamp)


def _agreements(found: "Importance") -> str:
    passage, question = found.passage.agreements(), found.question.agreements()
    rows = [
        [f"{one} and {other.lower()}"]
        + [
            "" if math.isnan(each) else f"{each:.2f}"
            for each in (value, question.get((one, other), math.nan))
        ]
        for (one, other), value in passage.items()
    ]
    return markup.table(["Rank agreement", "Passage", "Question"], rows)
