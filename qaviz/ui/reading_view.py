"""The passage itself, shaded by one word's attention."""

from collections.abc import Mapping

import streamlit as st

from qaviz.figures import markup
from qaviz.figures.attention import having
from qaviz.readers.answer import Answer, TokenAxis
from qaviz.ui import frame, url

MAPS = {"question": "context_to_question", "passage": "self_matching"}
EXPLANATIONS = {
    "question": "The stronger a word's shade, the more it attends to the chosen question word.",
    "passage": "The stronger a word's shade, the more the outlined word attends to it.",
}


def reading_view(answers: Mapping[str, Answer]) -> None:
    sources = {source: f"A {source} word" for source in MAPS if having(answers, MAPS[source])}
    with st.container(horizontal=True):
        source = url.select("Shade by", "by", sources, resets=["word"], width=220)
        shown = having(answers, MAPS[source])
        heats = {model: answer.attention[MAPS[source]] for model, answer in shown.items()}
        answer, heat = next(iter(shown.values())), next(iter(heats.values()))
        if source == "question":
            word = _choose_word(heat.column_axis, default=0)
            shades = {model: heat.weights[:, word] for model, heat in heats.items()}
        else:
            word = _choose_word(heat.row_axis, heat.row_axis.within(answer.candidates[0].span)[0])
            shades = {model: heat.weights[word] for model, heat in heats.items()}
    peak = max(float(weights.max()) for weights in shades.values())
    outlined = word if source == "passage" else -1
    columns = st.columns(len(shades), gap="large")
    for column, (model, weights) in zip(columns, shades.items(), strict=True):
        passage = markup.shaded(answer.passage, heat.row_axis, weights, peak, outlined)
        column.html(markup.block("qa-headline", model) + passage)
    frame.note(f"{EXPLANATIONS[source]} The strongest is a weight of {peak:.3f}; hover for each.")


def _choose_word(axis: TokenAxis, default: int) -> int:
    first = 0 if axis.source == "passage" else 1  # The passage's slot takes number 0.
    labels = {str(i): f"{label}  (word {i + first})" for i, label in enumerate(axis.labels)}
    return int(url.select("Word", "word", labels, str(default), width=300))
