"""Tokens along a Plotly axis."""

import html
from collections import Counter
from collections.abc import Sequence
from typing import Any

from qaviz.figures import palette
from qaviz.figures.grids import Side

_INVISIBLE_DIGITS = str.maketrans("01", "\u200b\u2060")
_LINES = {"predicted": (palette.PREDICTED, "solid"), "gold": (palette.GOLD, "dot")}

Layout = dict[str, Any]


def literal(text: str) -> str:
    """Plotly reads HTML in labels."""
    return html.escape(text, quote=False)


def tick_labels(words: Sequence[str]) -> list[str]:
    """Plotly merges equal labels, so each repeat of a word ends in an invisible number."""
    seen: Counter[str] = Counter()
    labels = []
    for word in words:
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


def outlines(side: Side, along: str) -> list[Layout]:
    """Boxes around the predicted and gold spans. `along` is a panel's axis, such as "x2"."""
    across = {"x": "y", "y": "x"}[along[0]]
    return [
        {
            "type": "rect",
            "line": {"color": _LINES[kind][0], "width": 2, "dash": _LINES[kind][1]},
            f"{along[0]}ref": along,
            f"{along[0]}0": first - 0.5,
            f"{along[0]}1": last + 0.5,
            f"{across}ref": f"{across}{along[1:]} domain",
            f"{across}0": 0,
            f"{across}1": 1,
        }
        for kind, (first, last) in side.boxes.items()
    ]
