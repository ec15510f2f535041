"""Chromium, and the time from an action until its result is on screen."""

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from qaviz.locations import ROOT
from tests.browser.driving import CHROMIUM, QUIET, serving

HEATMAP = ".hm image"
IDLE = "[data-test-script-state=notRunning]"
PATIENCE = 60_000  # milliseconds
# A task that is queued during a frame runs once that frame is drawn.
NEXT_PAINT = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
# The page keeps the time, so that Playwright's own delays count on neither side of a ratio.
_STOPWATCH = f"""selector => {{
    const markup = () => [...document.querySelectorAll(selector)].map(x => x.outerHTML).join("");
    const before = markup();
    const isDone = () => (markup() || before) !== before && document.querySelector("{IDLE}");
    let started;
    for (const type of ["pointerdown", "keydown"])
        addEventListener(type, event => started ??= event.timeStamp, {{capture: true, once: true}});
    window.seconds = undefined;
    (async () => {{
        while (!isDone()) await {NEXT_PAINT};
        await {NEXT_PAINT};
        window.seconds = (performance.now() - started) / 1000;
    }})();
}}"""


@contextmanager
def new_tab() -> Iterator[Page]:
    """In a browser of its own, with nothing cached."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(viewport={"width": 1440, "height": 1600})
        page.set_default_timeout(PATIENCE)
        yield page


def bare_page(name: str, folder: Path) -> AbstractContextManager[str]:
    return served(Path(__file__).with_name("bare") / f"{name}.py", folder)


@contextmanager
def served(script: Path, folder: Path) -> Iterator[str]:
    """`streamlit run`, with the dashboard's own settings. Gives its URL."""
    shutil.copytree(ROOT / ".streamlit", folder / ".streamlit", dirs_exist_ok=True)
    with serving([sys.executable, "-m", "streamlit", "run", str(script)], folder) as (url, _):
        yield url


def wait_until_painted(page: Page, selector: str) -> None:
    page.wait_for_function("selector => !!document.querySelector(selector)", arg=selector)
    page.evaluate(NEXT_PAINT)


def seconds_to_change(page: Page, selector: str, action: Callable[[], object]) -> float:
    """From the click or key in `action` until the rerun is over and `selector` is drawn anew."""
    page.evaluate(_STOPWATCH, selector)
    action()
    return float(page.wait_for_function("window.seconds", polling=50).json_value())
