"""Colours that read on light and dark pages, and to colour-blind eyes (Okabe and Ito's)."""

PREDICTED = "#e69f00"
GOLD = "#009e73"
EVIDENCE = "#cc79a7"
NEUTRAL = "#8a8f98"
SERIES = ("#2a85d0", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b5a800", NEUTRAL)


def heat(strength: float) -> str:
    """One hue from clear to solid, so that "nothing" is the page's own colour in any theme."""
    return f"rgba(24,119,230,{strength:.3f})"


def series_colour(index: int) -> str:
    return SERIES[index % len(SERIES)]
