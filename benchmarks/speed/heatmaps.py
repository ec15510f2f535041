"""From submitting a text to its painted heatmap, beside BertViz."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from playwright.sync_api import Page

from benchmarks.speed.bertviz_view import BertViz
from benchmarks.speed.painting import HEATMAP, new_tab, seconds_to_change, wait_until_painted
from benchmarks.speed.timing import Setting, long_passages, of_length, report
from qaviz.data.examples import Example
from tests.browser.driving import dashboard, paste, settle

PEER_SECONDS = 45
WHOLE_MAP = "?example=own&view=self_matching&zoom=all&attended=all"
_SHORTER_SIDE = """() => {
    const [map] = document.querySelector(".js-plotly-plot").data;
    return Math.min(map.x.length, map.y.length);
}"""


def run(setting: Setting) -> None:
    examples = setting.examples
    short, long = of_length(examples, 130), of_length(examples, 400)
    longest = [replace(examples[0], passage=text) for text in long_passages(examples, 10_000)]
    with new_tab() as page, dashboard(setting.folder) as url:
        page.goto(url)
        wait_until_painted(page, HEATMAP)
        at_130, at_10_000 = (median(_submit(page, e) for e in each) for each in (short, longest))
        at_400 = median(_submit_for_whole_map(page, example) for example in long)
    bertviz = BertViz(setting.folder)
    _report_beside(bertviz, "130 words", short, at_130)
    _report_beside(bertviz, "400 words, the whole self-matching map", long, at_400)
    report("Submit to heatmap, 10,000 words", at_10_000)


def _report_beside(bertviz: BertViz, what: str, examples: Sequence[Example], ours: float) -> None:
    theirs, words = bertviz.seconds(examples[0], PEER_SECONDS), what.partition(",")[0]
    if theirs is None:
        report(f"BertViz, {words}: nothing painted by the time-out", PEER_SECONDS)
    else:
        report(f"BertViz, {words}", theirs)
    ratio = f"{theirs / ours:.0f}x" if theirs else f"over {PEER_SECONDS // ours:.0f}x"
    report(f"Submit to heatmap, {what}", ours, f"{ratio} faster")


def _submit(page: Page, example: Example) -> float:
    page.get_by_role("textbox", name="Passage").fill(example.passage)
    page.get_by_role("textbox", name="Question").fill(example.question)
    return seconds_to_change(
        page, HEATMAP, page.get_by_role("button", name="Answer", exact=True).click
    )


def _submit_for_whole_map(page: Page, example: Example) -> float:
    """A new text resets the zoom, unless it is pasted into an empty form that a link opened."""
    paste(page, "", "")
    page.locator(".qa-notice").wait_for()
    settle(page)
    page.evaluate(
        "link => { history.pushState({}, '', link); dispatchEvent(new PopStateEvent('popstate')) }",
        WHOLE_MAP,
    )
    seconds = _submit(page, example)
    if page.evaluate(_SHORTER_SIDE) < len(example.passage.split()):
        raise RuntimeError("Only a part of the self-matching map was drawn.")
    return seconds
