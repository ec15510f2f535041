"""What every page has: navigation, styles, charts and messages.

Text from users and files goes through `st.html`, escaped. `st.markdown`, `st.error` and widget
labels would render it, and fetch any image that it names.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from qaviz.exceptions import QavizError
from qaviz.figures.markup import STYLE, block
from qaviz.store.migration import migrate
from qaviz.store.results import Result
from qaviz.ui.common import abstaining, memory

PAGES = {
    "Inspect": "app.py",
    "Errors": "pages/errors.py",
    "Compare": "pages/compare.py",
    "Stress": "pages/stress.py",
    "Claims": "pages/claims.py",
    "Training": "pages/training.py",
    "Import": "pages/import.py",
}
MAX_INSPECTED = 3
_PAGE_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 1rem 2.5rem 4rem; max-width: 1700px; }
[data-testid="stHeader"] { background: none; pointer-events: none; position: absolute; }
[data-testid="stHeader"] * { pointer-events: none; }
[data-testid="stHeader"] button { pointer-events: auto; }
[data-testid="stVerticalBlock"] { gap: 0.6rem; }
[data-testid="stMarkdownContainer"] hr { margin: 0.6rem 0; }
.qa-brand { font-size: 1.5rem; font-weight: 700; margin-right: 1rem; }
</style>"""


@contextmanager
def page(title: str) -> Iterator[None]:
    memory.tune_allocators()
    st.set_page_config(page_title=f"{title} · qaviz", layout="wide")
    st.html(STYLE + _PAGE_STYLE)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(block("qa-brand", "qaviz"), width="content")
        for name, script in PAGES.items():
            st.page_link(script, label=name)
    with reporting_problems():
        for message in migrate():
            problem(message)
        yield


@contextmanager
def reporting_problems() -> Iterator[None]:
    """Show bad input as a message, and carry on after the block."""
    try:
        yield
    except QavizError as error:
        problem(str(error))


def heading(text: str) -> None:
    st.html(block("qa-headline", text))


def problem(text: str) -> None:
    st.html(block("qa-notice problem", text))


def notice(text: str) -> None:
    st.html(block("qa-notice", text))


def note(text: str) -> None:
    st.html(block("qa-note", text))


def chart(figure: go.Figure, **options: Any) -> None:
    unused = ["select2d", "lasso2d", "autoScale2d", "sendChartToCloud"]
    st.plotly_chart(figure, config={"modeBarButtonsToRemove": unused}, **options)


def download(label: str, file_name: str, make: Callable[[], bytes | str], key: str = "") -> None:
    """The file is made only when it is asked for."""
    options: dict[str, Any] = {"on_click": "ignore", "type": "tertiary"}
    st.download_button(f"↓ {label}", make, file_name, key=f"download {file_name} {key}", **options)


def link(page: str, label: str, **parameters: str | list[str]) -> None:
    st.page_link(PAGES[page], label=f"**{label} →**", query_params=parameters)


def inspect_link(dataset: str, example: str, results: Sequence[Result]) -> None:
    """With those of their models that are still as they were, and read as the first did."""
    ways = [
        (each.model, abstaining.as_parameters(each.origin.settings))
        for each in results
        if each.model
    ]
    if models := [model for model, way in ways if way == ways[0][1]][:MAX_INSPECTED]:
        link(
            "Inspect", "See its heatmaps", data=dataset, example=example, model=models, **ways[0][1]
        )
    else:
        link("Inspect", "Ask our model", data=dataset, example=example)
