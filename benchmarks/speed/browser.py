"""The dashboard in Chromium, from an action to the change on screen."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.speed.timing import long_passage, of_length, report, timed
from qaviz.data.examples import Example
from tests.browser.driving import CHROMIUM, QUIET, dashboard, paste, settle

REPEATS = range(5)


def run(examples: Sequence[Example], folder: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(viewport={"width": 1440, "height": 1200})
        launched = time.perf_counter()
        with dashboard(folder) as url:
            _until_changed(page, ".hm image", lambda: page.goto(url))
            report("Launch to the first example's heatmap", time.perf_counter() - launched)
            _time_inspect(page, url, examples)
            _time_results(page, url)


def _time_inspect(page: Page, url: str, examples: Sequence[Example]) -> None:
    def submit(asked: Example) -> None:
        _until_changed(page, ".hm image", lambda: paste(page, asked.passage, asked.question))

    report("Paste to heatmap, 130 words", timed(submit, of_length(examples, 130)))
    long = [
        replace(e, passage=long_passage(examples[n:], 10_000))
        for n, e in list(enumerate(examples))[::2500]
    ]
    report("Paste to heatmap, 10,000 words", timed(submit, long))
    page.goto(f"{url}/?view=self_matching")
    settle(page)
    whole = of_length(examples, 400)
    report("Paste to self-matching (the answer's sentence), 400 words", timed(submit, whole))


def _time_results(page: Page, url: str) -> None:
    def open_page(link: str, selector: str) -> None:
        page.goto("about:blank")
        _until_changed(page, selector, lambda: page.goto(f"{url}/{link}"))

    for what, link, selector in (
        ("Errors", "errors", ".qa-facts"),
        ("Compare, with every model", "compare", ".textpoint"),
    ):
        report(f"Opening {what}, the first time", timed(partial(open_page, link), [selector]))
    open_page("errors", ".qa-facts")
    turn = page.get_by_role("button", name="Next").click
    report("Next page of errors", timed(lambda _: _until_changed(page, ".qa-facts", turn), REPEATS))
    open_page("compare?view=threshold", ".qa-table")
    nudge = partial(page.get_by_role("slider").first.press, "ArrowRight")
    report(
        "The threshold slider", timed(lambda _: _until_changed(page, ".qa-table", nudge), REPEATS)
    )


def _until_changed(page: Page, selector: str, action: Callable[[], object]) -> None:
    markup = f"document.querySelector('{selector}')?.outerHTML"
    before = page.evaluate(markup)
    action()
    page.wait_for_function(f"old => ({markup} ?? old) !== old", arg=before)
