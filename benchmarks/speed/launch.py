"""From starting a server to its page on screen, in a browser that has nothing cached."""

import time
from collections.abc import Sequence
from contextlib import AbstractContextManager

import numpy as np

from benchmarks.speed.painting import HEATMAP, bare_page, new_tab, served, wait_until_painted
from benchmarks.speed.timing import Setting, report
from qaviz.locations import ROOT
from tests.browser.driving import dashboard

REPEATS = 3


def run(setting: Setting) -> None:
    rounds = [
        _launch(bare_page("imports", setting.folder), ["[data-testid=stTextInput]"])
        + _launch(served(ROOT / "app.py", setting.folder), [".qa-brand", HEATMAP])
        + _launch(dashboard(setting.folder), [".qa-brand", HEATMAP])
        for _ in range(REPEATS)
    ]
    bare, *ours = np.median(rounds, axis=0)
    report("Launch of a bare Streamlit page that imports torch and spaCy", bare)
    for command, (first, answered) in (("streamlit run app.py", ours[:2]), ("qaviz app", ours[2:])):
        report(f"`{command}` to first content", first)
        report("To the first example's heatmap", answered, f"{answered / bare:.2f}x the time")


def _launch(server: AbstractContextManager[str], selectors: Sequence[str]) -> list[float]:
    seconds = []
    with new_tab() as page:
        launched = time.perf_counter()
        with server as url:
            page.goto(url, wait_until="commit")
            for selector in selectors:
                wait_until_painted(page, selector)
                seconds.append(time.perf_counter() - launched)
    return seconds
