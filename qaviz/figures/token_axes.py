"""Tokens along a Plotly axis."""

from collections import Counter
from collections.abc import Sequence

from qaviz.figures import palette
from qaviz.figures.grids import Side
from qaviz.figures.layout import Layout, literal

_INVISIBLE_DIGITS = str.maketrans("01", "\u200b\u2060")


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
    direction = {"autorange": "reversed"} if vertical else {"autotickangles": [0, -90]}
    return {
        "type": "category",
        "title": {"text": title, "font": {"size": 13}},
        "tickfont": {"size": 11},
        "automargin": True,
        "showgrid": False,
        **direction,
    }


def outlines(side: Side, along: str, layer: str = "above") -> list[Layout]:
    """Boxes around the predicted and gold spans. `along` is a panel's axis, such as "x2"."""
    across = {"x": "y", "y": "x"}[along[0]]
    return [
        {
            "type": "rect",
            "layer": layer,
            "line": {"color": colour, "width": 2, "dash": "dot" if is_dotted else "solid"},
            f"{along[0]}ref": along,
            f"{along[0]}0": first - 0.5,
            f"{along[0]}1": last + 0.5,
            f"{across}ref": f"{across}{along[1:]} domain",
            f"{across}0": 0,
            f"{across}1": 1,
        }
        for kind, (first, last) in side.boxes.items()
        for colour, is_dotted in [palette.BOXES[kind]]
    ]
