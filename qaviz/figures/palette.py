"""Colours that read on light and dark pages, and to colour-blind eyes (Okabe and Ito's)."""

PREDICTED = "#e69f00"
GOLD = "#009e73"
EVIDENCE = "#cc79a7"
NEUTRAL = "#8a8f98"
SERIES = ("#2a85d0", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b5a800", NEUTRAL)


def heat(strength: float) -> str:
    """One hue from clear to solid, so that "nothing" is the page's own colour in any theme.

    Below zero it is another hue.
    """
    return f"rgba({'213,94,0' if strength < 0 else '24,119,230'},{abs(strength):.3f})"


def series_colour(index: int) -> str:
    return SERIES[index % len(SERIES)]


def series_symbol(index: int) -> str:
    """Series differ in more than colour, and there may be more of them than colours."""
    return ("circle", "square", "diamond", "triangle-up", "cross")[index % 5]


def series_pattern(index: int) -> str:
    return ("", "/", ".")[index // len(SERIES) % 3]
