"""What every Plotly figure shares."""

import html
from typing import Any

Layout = dict[str, Any]

LEGEND_ON_TOP = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"}
MARGIN = {"l": 10, "r": 10, "t": 30, "b": 10}


def literal(text: str) -> str:
    """Plotly reads HTML in labels."""
    return html.escape(text, quote=False)
