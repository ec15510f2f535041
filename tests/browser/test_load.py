"""A short run of `python -m benchmarks.load`, and that its checks can fail."""

from dataclasses import replace

from support import PASSAGE, QUESTION, example

import qaviz
from benchmarks.load.memory import memory_problems
from benchmarks.load.rounds import run_load
from benchmarks.load.tab import Tab


def test_tabs_that_ask_at_once_get_their_own_answers(browser, tmp_path, sample):
    outcome = run_load(browser, tmp_path, sample, [["rnet"], ["bidaf"], ["ensemble"]], seconds=3)
    assert outcome.problems == []
    assert outcome.checked >= 6


def test_the_checks_see_another_answer_other_attention_and_an_error(browser, url):
    asked = example("q", PASSAGE, QUESTION, "")
    own, other = (qaviz.load(name).answer(PASSAGE, QUESTION) for name in ("hybrid", "bidaf"))
    with browser.new_context() as context:
        tab = Tab(context, url, ["hybrid"])

        def ask(each):
            tab.fill(each)
            tab.submit()
            tab.wait_for(each)

        ask(asked)
        assert tab.errors() + tab.differences({"hybrid": own}) == []
        [found] = tab.differences({"hybrid": replace(own, attention=other.attention)})
        assert "heatmap" in found
        [found] = tab.differences({"hybrid": replace(own, span=own.candidates[1].span)})
        assert "answers" in found
        ask(replace(asked, passage=""))
        assert tab.errors() == ["The passage is empty."]


def test_memory_may_fill_caches_but_not_keep_growing():
    assert memory_problems([400, 600, 700, 710, 700, 715]) == []
    assert "grew" in memory_problems([400, 500, 600, 700, 800, 900])[0]
    assert "over 1,500" in memory_problems([1600] * 6)[0]
