"""Colours that read on light and dark pages, and to colour-blind eyes. Most are Okabe and Ito's."""

from typing import Any

PREDICTED = "#e69f00"
GOLD = "#009e73"
EVIDENCE = "#cc79a7"
NEUTRAL = "#8a8f98"
SERIES = ("#2a85d0", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#ddcc77", "#8f3f97")
BARS = (SERIES[0], SERIES[5])  # Neither is the colour of a box.
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "triangle-down", "x")
# The colour of the box around each kind of span, and whether it is dotted.
BOXES = {"predicted": (PREDICTED, False), "gold": (GOLD, True)}


def heat(strength: float) -> str:
    """One hue from clear to solid, so that "nothing" is the page's own colour in any theme.

    Below zero it is another hue.
    """
    return f"rgba({'213,94,0' if strength < 0 else '24,119,230'},{abs(strength):.3f})"


def series_colour(index: int) -> str:
    return SERIES[index % len(SERIES)]


def series_marker(index: int, size: int) -> dict[str, Any]:
    """Series differ in more than colour, and there may be more of them than colours."""
    return {"color": series_colour(index), "symbol": SYMBOLS[index % len(SYMBOLS)], "size": size}


def series_pattern(index: int) -> str:
    return ("", "/", ".")[index // len(SERIES) % 3]
