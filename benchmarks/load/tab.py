"""One tab: what it asks, and whether it shows what it should."""

from collections.abc import Mapping, Sequence
from urllib.parse import urlencode

import numpy as np
from playwright.sync_api import BrowserContext, Page

from qaviz.data.examples import Example
from qaviz.figures.grids import Grid, grids
from qaviz.figures.token_axes import tick_labels
from qaviz.readers.answer import Answer
from tests.browser.driving import settle

TOLERANCE = 1e-3  # in an attention weight
ERRORS = "[data-testid=stException], .qa-notice.problem"
_INVISIBLE = "\u200b\u2060"
_IS_ANSWERED = f"""question => document.querySelector("{ERRORS}") || (
    document.querySelector(".qa-headline")?.textContent.trim() === question &&
    document.querySelector("[data-test-script-state=notRunning]") &&
    document.querySelector(".hm image") &&
    document.querySelector(".js-plotly-plot").data !== window.shownBefore
)"""
_MAPS = """() => document.querySelector(".js-plotly-plot")._fullData.map(
    map => [map.x, map.z.map(row => Array.from(row))]
)"""


class Tab:
    def __init__(self, context: BrowserContext, url: str, models: Sequence[str]) -> None:
        self.models, self._url = models, url
        self._crashes: list[str] = []
        self._page: Page = context.new_page()
        self._page.on("pageerror", lambda error: self._crashes.append(str(error)))
        self.open()

    def open(self, name: str = "") -> None:
        """A page, in a new session."""
        self._page.goto(f"{self._url}/{name}?{urlencode({'model': self.models}, doseq=True)}")
        settle(self._page)
        self._page.locator(f".main-svg, {ERRORS}").first.wait_for()

    def fill(self, example: Example) -> None:
        self._page.get_by_role("textbox", name="Passage").fill(example.passage)
        self._page.get_by_role("textbox", name="Question").fill(example.question)
        self._page.evaluate("void (shownBefore = document.querySelector('.js-plotly-plot')?.data)")

    def submit(self) -> None:
        """Returns at once, so that the server has several tabs' questions together."""
        self._page.keyboard.press("Enter")

    def wait_for(self, example: Example) -> None:
        self._page.wait_for_function(_IS_ANSWERED, arg=example.question.strip(), polling=100)

    def errors(self) -> list[str]:
        crashes, self._crashes = self._crashes, []
        return crashes + self._page.locator(ERRORS).all_inner_texts()

    def differences(self, expected: Mapping[str, Answer]) -> list[str]:
        """From the answers and attention that the library gives."""
        found = []
        texts = self._page.locator(".qa-answer").all_text_contents()
        if texts != (wanted := [answer.text or "No answer" for answer in expected.values()]):
            found.append(f"The answers are {texts}, not {wanted}.")
        shown = self._page.evaluate(_MAPS)
        if len(shown) != len(expected):
            return [*found, f"There are {len(shown)} heatmaps, not {len(expected)}."]
        for grid, (words, weights) in zip(
            grids(expected, "context_to_question"), shown, strict=True
        ):
            if not _is_part_of(grid, words, weights):
                found.append(f"The heatmap of {grid.name} is not this question's.")
        return found


def _is_part_of(whole: Grid, words: Sequence[str], weights: Sequence[Sequence[float]]) -> bool:
    """The page zooms in on a sentence, so each word in view is looked for in the whole map."""
    if len(weights) != len(whole.values):
        return False
    labels = np.array([label.rstrip(_INVISIBLE) for label in tick_labels(whole.x.labels)])
    gaps = (
        abs(whole.values.T[labels == word.rstrip(_INVISIBLE)] - column).max(axis=1)
        for word, column in zip(words, np.transpose(weights), strict=True)
    )
    return all((each < TOLERANCE).any() for each in gaps)
