"""Testing explanations and comparing models, in Chromium."""

import re

from driving import choose, click_bar, dashboard, paste
from playwright.sync_api import expect
from support import PASSAGE, QUESTION, shipped

from qaviz.analysis.comparison import changes
from qaviz.analysis.diagnosis import CATEGORIES
from qaviz.analysis.failures import errors_of


def sample_run(model):
    return shipped(model, "sample")


def correct(page, category, note):
    page.get_by_test_id("stSelectbox").filter(has_text="Your category").get_by_role(
        "combobox"
    ).fill(category)
    page.get_by_role("option", name=category).click()
    page.get_by_role("textbox", name="Your note").fill(note)
    page.get_by_role("button", name="Save").click()


def test_from_a_bar_to_a_test_to_a_correction_that_outlives_the_server(visit, tmp_path):
    errors = errors_of(sample_run("hybrid"), category="semantic_relation")
    index = list(errors["basis"]).index("experiment")
    turned, place = divmod(index, 5)
    error, own = errors.iloc[index], "<b>Kind</b> of ![x](//127.0.0.1:9/a)"
    with dashboard(tmp_path) as address:
        page = visit(f"{address}/errors")
        expect(page.locator(".bartext").nth(2)).to_have_text(str(len(errors)))
        click_bar(page, "Semantic relation")
        expect(page.get_by_text(f"1 to 5 of {len(errors)}")).to_be_visible()
        page = visit(f"{page.url}&page={turned + 1}")
        expect(page.locator(".qa-facts").nth(place)).to_contain_text("shown by experiment")
        expect(page.get_by_role("cell", name="Controls", exact=True).first).to_be_visible()
        page.get_by_role("button", name="Correct or note").nth(place).click()
        correct(page, own, "=cod is a fish")
        expect(page.locator(".bartext").nth(2)).to_have_text(str(len(errors) - 1))
    with dashboard(tmp_path) as address:
        page = visit(f"{address}/errors")
        expect(page.locator(".ytick").get_by_text(own, exact=True)).to_be_visible()
        click_bar(page, own)
        expect(page.locator(".qa-facts")).to_have_count(1)
        expect(page.locator(".qa-facts")).to_contain_text(
            f"Your category{own}Your note=cod is a fish"
        )
        with page.expect_download() as download:
            page.get_by_role("button", name="corrections and notes").click()
        assert f"{error['id']}," in download.value.path().read_text()


def test_a_second_tab_cannot_overwrite_a_note_unawares(visit, url):
    one, other = (visit(f"{url}/errors?model=rnet") for _ in range(2))
    for page, note in ((one, "first"), (other, "second")):
        page.get_by_role("button", name="Correct or note").first.click()
        page.get_by_role("textbox", name="Your note").fill(note)
    one.get_by_role("button", name="Save").click()
    expect(one.locator(".qa-facts").first).to_contain_text("Your notefirst")
    other.get_by_role("button", name="Save").click()
    expect(other.locator(".qa-notice.problem")).to_contain_text("Another tab has saved")
    expect(other.get_by_role("textbox", name="Your note")).to_have_value("second")
    other.get_by_role("button", name="Save").click()
    expect(other.locator(".qa-facts").first).to_contain_text("Your notesecond")
    other.get_by_role("button", name="Correct or note").first.click()
    other.get_by_role("textbox", name="Your note").fill("third")
    other.get_by_test_id("stForm").get_by_role("button", name="Close").click()
    expect(other.get_by_role("textbox", name="Your note")).to_have_count(0)
    expect(other.locator(".qa-facts").first).to_contain_text("Your notesecond")


def test_probes_on_pasted_text(visit, url):
    page = visit(url)
    paste(page, PASSAGE, QUESTION)
    expect(page.locator(".xtick").get_by_text("Halvorsen")).to_be_visible()
    page.get_by_role("radio", name="Change the attention").click()
    expect(page.get_by_role("cell", name="Attention is even")).to_be_visible()
    expect(page.locator(".hm image")).to_have_count(3)
    choose(page, "Change", "Block words")
    page.get_by_test_id("stMultiSelect").filter(has_text="Words attended to").get_by_role(
        "combobox"
    ).click()
    page.get_by_role("option", name="built (word 2)").click()
    page.keyboard.press("Escape")
    expect(page.get_by_role("cell", name="Blocked: every word → built")).to_be_visible()

    page.get_by_role("radio", name="Which words mattered").click()
    expect(page.get_by_role("row", name="Attention and occlusion")).to_contain_text(
        re.compile(r"0\.\d\d")
    )
    page.get_by_role("radio", name="What if").click()
    page.get_by_role("textbox", name="Edited question").fill(
        QUESTION.replace("Who built", "When was")
    )
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("row", name=re.compile("^After"))).to_contain_text(
        "“Who built” → “When was”"
    )
    expect(page.get_by_text("After, less before")).to_be_visible()
    assert "When" not in page.url


def test_a_long_passage_opens_at_the_answer_and_moves(visit, url):
    page = visit(f"{url}/?model=hybrid&model=bidaf")
    paste(page, "Zebras graze. " + "Gulls nest on the old pier. " * 400 + PASSAGE, QUESTION)
    expect(page.locator(".xtick").get_by_text("Halvorsen")).to_be_visible()
    page.get_by_role("slider").press("Home")
    expect(page).to_have_url(re.compile("part=1"))
    expect(page.locator(".xtick").get_by_text("Halvorsen")).to_have_count(0)
    choose(page, "Zoom", "1. Zebras")
    expect(page.locator(".xtick").get_by_text("Zebras")).to_be_visible()


def test_a_count_on_compare_opens_its_questions_side_by_side(visit, url):
    broken = changes(sample_run("bidaf"), sample_run("hybrid"))["broken"]
    commonest = broken["category"].mode()[0]
    broken, bar = errors_of(broken, category=commonest), list(CATEGORIES).index(commonest)
    page = visit(f"{url}/compare?data=sample&view=pair&a=bidaf&b=hybrid")
    page.locator(".bars").nth(1).locator(".point").nth(bar).click(force=True)
    expect(page.get_by_text(f" of {len(broken)}", exact=False).first).to_be_visible()
    expect(page.get_by_text(broken["id"].iloc[0])).to_be_visible()
    expect(page.get_by_text("bidaf · right")).to_have_count(min(5, len(broken)))


def test_sliders_rescore_the_ensemble(visit, url):
    page = visit(f"{url}/compare?data=sample&view=threshold")
    chosen = page.get_by_role("row", name="Chosen")
    expect(chosen).to_contain_text(f"{100 * sample_run('ensemble')['f1'].mean():.2f}")
    page.get_by_role("slider").first.press("End")
    expect(page).to_have_url(re.compile("threshold=1"))
    page.get_by_role("slider").nth(1).press("Home")
    expect(chosen).to_contain_text(f"1.00{100 * sample_run('bidaf')['best_f1'].mean():.2f}")


def test_a_failing_stress_case_opens_on_inspect(visit, url):
    page = visit(f"{url}/stress?data=sample&change=typo")
    question = page.locator(".qa-headline").first.inner_text()
    page.get_by_role("button", name="See its heatmaps").first.click()
    expect(page.get_by_role("textbox", name="Question")).to_have_value(question)
    expect(page.locator(".qa-facts")).to_contain_text("Wrong.")


def test_every_other_view_opens_from_its_link(visit, url):
    for link, shown in [
        ("claims", "rnet less bidaf"),
        ("compare?view=categories", "F1 points lost"),
        ("compare?data=sample&view=slices&slice=Answerable:+no", "Gold"),
        ("compare?data=sample&view=missed&model=rnet&model=bidaf", " · F1 0"),
        ("compare?view=threshold&threshold=nan&r=1e999&model=ensemble", "Best F1 here"),
        (
            "?example=sample-004&test=1&probe=intervene&action=steer&layer=self_matching",
            "Every other sentence",
        ),
    ]:
        expect(visit(f"{url}/{link}").get_by_text(shown).first).to_be_visible()
