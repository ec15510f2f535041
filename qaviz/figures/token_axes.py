"""Tokens along a Plotly axis."""

import html
from collections import Counter
from collections.abc import Sequence
from typing import Any

from qaviz.data.examples import Span
from qaviz.figures import palette
from qaviz.readers.answer import Answer, TokenAxis

MAX_LABEL = 24
_INVISIBLE_DIGITS = str.maketrans("01", "\u200b\u2060")

Layout = dict[str, Any]


def literal(text: str) -> str:
    """Plotly reads HTML in labels."""
    return html.escape(text, quote=False)


def shown(axis: TokenAxis, zoom: Span | None) -> list[int]:
    """The positions in view. A zoom narrows the passage, and keeps its no-answer slot."""
    if zoom is None or axis.source != "passage":
        return list(range(len(axis.labels)))
    return [i for i, span in enumerate(axis.spans) if span is None or span.overlaps(zoom)]


def tick_labels(axis: TokenAxis, positions: Sequence[int]) -> list[str]:
    """Plotly merges equal labels, so each repeat of a word ends in an invisible number."""
    seen: Counter[str] = Counter()
    labels = []
    for position in positions:
        word = axis.labels[position]
        word = word if len(word) <= MAX_LABEL else word[: MAX_LABEL - 1] + "…"
        repeat = f"{seen[word]:b}".translate(_INVISIBLE_DIGITS) if seen[word] else ""
        seen[word] += 1
        labels.append(literal(word) + repeat)
    return labels


def axis_layout(title: str, *, vertical: bool = False) -> Layout:
    """A category axis: Plotly thins its labels to fit, and brings them back on zooming in."""
    direction = {"autorange": "reversed"} if vertical else {"tickangle": -90}
    return {
        "type": "category",
        "title": {"text": title, "font": {"size": 13}},
        "tickfont": {"size": 11},
        "automargin": True,
        "showgrid": False,
        **direction,
    }


def answer_outlines(
    answer: Answer, gold: Span | None, axis: TokenAxis, positions: Sequence[int], along: str
) -> list[Layout]:
    """Boxes around the predicted and gold spans. `along` is a panel's axis, such as "x2"."""
    if axis.source != "passage":
        return []
    across = {"x": "y", "y": "x"}[along[0]]
    # Abstaining is pointing at the no-answer slot.
    predicted = axis.within(answer.span) if answer.span else [0]
    marks = [(predicted, palette.PREDICTED, "solid")]
    marks += [(axis.within(gold), palette.GOLD, "dot")] if gold else []
    boxes = []
    for tokens, colour, dash in marks:
        if inside := [place for place, position in enumerate(positions) if position in tokens]:
            boxes.append(
                {
                    "type": "rect",
                    "line": {"color": colour, "width": 2, "dash": dash},
                    f"{along[0]}ref": along,
                    f"{along[0]}0": inside[0] - 0.5,
                    f"{along[0]}1": inside[-1] + 0.5,
                    f"{across}ref": f"{across}{along[1:]} domain",
                    f"{across}0": 0,
                    f"{across}1": 1,
                }
            )
    return boxes
