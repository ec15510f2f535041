"""The passage itself, shaded by one word's attention."""

from collections.abc import Mapping

import streamlit as st

from qaviz.figures import markup
from qaviz.figures.grids import having
from qaviz.readers.answer import Answer, TokenAxis
from qaviz.ui.common import frame, url
from qaviz.ui.inspect.map_view import numbered_words

MAPS = {"question": "context_to_question", "passage": "self_matching"}
EXPLANATIONS = {
    "question": "The stronger a word's shade, the more it attends to the chosen question word.",
    "passage": "The stronger a word's shade, the more the outlined word attends to it.",
}


def reading_view(answers: Mapping[str, Answer]) -> None:
    sources = {source: f"A {source} word" for source in MAPS if having(answers, MAPS[source])}
    rows: dict[str, int] = {}
    with st.container(horizontal=True):
        source = url.select("Shade by", "by", sources, resets=["word"], width=220)
        shown = having(answers, MAPS[source])
        heats = {model: answer.attention[MAPS[source]] for model, answer in shown.items()}
        answer, heat = next(iter(shown.values())), next(iter(heats.values()))
        if source == "question":
            word = _choose_word(heat.column_axis, default=0)
            shades = {model: heat.weights[:, word] for model, heat in heats.items()}
        else:
            at_answer = heat.row_axis.within(answer.candidates[0].span)
            word = _choose_word(heat.row_axis, (at_answer or [1])[0])
            # In a long passage, another model's window may start elsewhere or lack the word.
            span = heat.row_axis.spans[word]
            rows = {
                m: h.row_axis.spans.index(span)
                for m, h in heats.items()
                if span in h.row_axis.spans
            }
            shades = {model: heats[model].weights[row] for model, row in rows.items()}
    peak = max(float(weights.max()) for weights in shades.values())
    columns = st.columns(len(shades), gap="large")
    for column, (model, weights) in zip(columns, shades.items(), strict=True):
        passage = markup.shaded(
            answer.passage, heats[model].row_axis, weights, peak, rows.get(model, -1)
        )
        column.html(markup.block("qa-headline", model) + passage)
    frame.note(f"{EXPLANATIONS[source]} The strongest is a weight of {peak:.3f}; hover for each.")


def _choose_word(axis: TokenAxis, default: int) -> int:
    return int(url.select("Word", "word", numbered_words(axis), str(default), width=300))
