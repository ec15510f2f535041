"""Inspect's views of attention, and their controls."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass

import streamlit as st

from qaviz.data.examples import Span
from qaviz.data.sentences import sentence_spans
from qaviz.figures.attention import having, heatmaps, token_bars
from qaviz.readers.answer import Answer
from qaviz.ui import frame, url
from qaviz.ui.reading_view import reading_view

READING = "reading"
CONTROL_WIDTH = 380
READABLE_COLUMNS = 200


@dataclass(frozen=True)
class View:
    label: str
    explanation: str
    bar_title: str = ""  # empty for a heatmap


VIEWS = {
    "context_to_question": View(
        "Context to question",
        "Each column is a passage word, and shows how it shares its attention among the "
        "question's words. A column sums to 1.",
    ),
    "self_matching": View(
        "Self-matching",
        "Each row is a passage word, and shows where in the passage it looks. "
        "A row sums to 1 over the whole passage. Colour follows the square root of the weight.",
    ),
    READING: View("Reading view", ""),
    "pointer": View(
        "Start and end",
        "How likely each word is to start the answer, and to end it. "
        "To abstain, a model points at [no answer].",
        "Probability",
    ),
    "question_to_context": View(
        "Question to context",
        "Which passage words are most like some word of the question. "
        "The weights sum to 1 over the whole passage.",
        "Weight",
    ),
    "question_gate": View(
        "Question gate",
        "How much of each word, and of what it drew from the question, the model lets through.",
        "Mean opening",
    ),
    "self_matching_gate": View(
        "Self-matching gate",
        "How much of each word, and of what it drew from the passage, the model lets through.",
        "Mean opening",
    ),
    "question_pooling": View(
        "Question pooling",
        "The question words from which the pointer network starts its search.",
        "Weight",
    ),
}


def attention_views(answers: Mapping[str, Answer], gold: Span | None) -> None:
    offered = {n: view.label for n, view in VIEWS.items() if n == READING or having(answers, n)}
    name = url.segments("View", "view", offered)
    if name == READING:
        reading_view(answers)
        return
    view, shown = VIEWS[name], having(answers, name)
    first = next(iter(shown.values()))
    sources = [first.attention[name].row_axis.source, first.attention[name].column_axis.source]
    zoom = column_zoom = None
    with st.container(horizontal=True):
        if sources == ["passage", "passage"]:
            zoom = _choose_zoom("Words that attend", "zoom", answers, "answer")
            fits = len(first.attention[name].columns) <= READABLE_COLUMNS
            default = "all" if fits else "answer"
            column_zoom = _choose_zoom("Words attended to", "attended", answers, default)
        elif "passage" in sources:
            zoom = _choose_zoom("Zoom", "zoom", answers, "all" if view.bar_title else "answer")
        head = _choose_head(shown, name)
    if view.bar_title:
        frame.chart(token_bars(shown, name, view.bar_title, zoom=zoom, gold=gold, head=head))
    else:
        figure = heatmaps(shown, name, zoom=zoom, column_zoom=column_zoom, gold=gold, head=head)
        frame.chart(figure)
    lacking = ", ".join(model for model in answers if model not in shown)
    frame.note(
        f"{view.explanation} The orange box is the model's answer"
        + (", the dotted green one the gold answer. " if gold else ". ")
        + "Hover for values. Drag to zoom in and see every label; double-click to zoom out."
        + (f" Not in {lacking}." if lacking else "")
    )


def _choose_zoom(label: str, name: str, answers: Mapping[str, Answer], default: str) -> Span | None:
    # Of models that disagree, follow one that answers.
    answer = max(answers.values(), key=lambda answer: answer.span is not None)
    sentences = [span for span in sentence_spans(answer.passage) if span.of(answer.passage).strip()]
    around = [span for span in sentences if span.overlaps(answer.candidates[0].span)]
    zooms: dict[str, Span | None] = {"answer": Span(around[0].start, around[-1].end), "all": None}
    labels = {"answer": "The likeliest answer's sentence", "all": "The whole passage"}
    for number, span in enumerate(sentences, 1):
        zooms[str(number)] = span
        labels[str(number)] = f"{number}. {textwrap.wrap(span.of(answer.passage), 50)[0]} …"
    return zooms[url.select(label, name, labels, default, width=CONTROL_WIDTH)]


def _choose_head(answers: Mapping[str, Answer], name: str) -> str:
    heads = {h: h.capitalize() for a in answers.values() for h in a.attention[name].heads if h}
    if not heads:
        return ""
    about = "Some layers read the passage in both directions, and attend separately in each."
    return url.select("Direction", "head", {"": "Mean of both"} | heads, width=200, help=about)
