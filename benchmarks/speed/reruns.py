"""Browsing results, beside the same widgets on a bare page."""

from functools import partial
from statistics import median

from playwright.sync_api import Page

from benchmarks.speed.painting import (
    HEATMAP,
    IDLE,
    bare_page,
    new_tab,
    seconds_to_change,
    wait_until_painted,
)
from benchmarks.speed.timing import Setting, report, timed
from tests.browser.driving import dashboard

TYPES = ("who", "what", "when", "where", "why")
REPEATS = range(7)


def run(setting: Setting) -> None:
    with (
        new_tab() as page,
        bare_page("heatmap", setting.folder) as bare,
        dashboard(setting.folder) as url,
    ):
        for what, link, selector in (
            ("Errors", "errors", ".qa-facts"),
            ("Compare, with every model", "compare", ".textpoint"),
        ):
            seconds = timed(partial(_open, page, f"{url}/{link}"), [selector])
            report(f"Opening {what}, the first time", seconds)
        for what, measure, link, selector in (
            ("A filter", _filter, "errors", ".qa-facts"),
            ("The threshold slider", _slider, "compare?view=threshold", ".qa-table"),
            ("The next errors", _next, "errors", ".qa-facts"),
        ):
            _open(page, bare, HEATMAP)
            theirs = measure(page, HEATMAP)
            _open(page, f"{url}/{link}", selector)
            ours = measure(page, selector)
            report(what, ours, f"{ours / theirs:.1f}x a bare rerun's {theirs:.2f} s")


def _open(page: Page, address: str, selector: str) -> None:
    page.goto(address)
    for each in (selector, ".main-svg", IDLE):
        wait_until_painted(page, each)


def _filter(page: Page, selector: str) -> float:
    box = page.get_by_test_id("stSelectbox").filter(has_text="Question type")

    def choose(kind: str) -> float:
        box.get_by_role("combobox").click()
        option = page.get_by_role("option", name=kind, exact=True)
        option.hover()
        return seconds_to_change(page, selector, option.click)

    return median(map(choose, TYPES))


def _slider(page: Page, selector: str) -> float:
    nudge = partial(page.get_by_role("slider").first.press, "ArrowRight")
    return median(seconds_to_change(page, selector, nudge) for _ in REPEATS)


def _next(page: Page, selector: str) -> float:
    turn = page.get_by_role("button", name="Next").click
    return median(seconds_to_change(page, selector, turn) for _ in REPEATS)
