"""Uploads, jobs and downloads, in Chromium."""

import json
import re
from dataclasses import replace

from driving import choose, dashboard, on_start, settle
from playwright.sync_api import expect
from support import ANSWER, EXAMPLES, PASSAGE, QUESTION, load, squad_json, write_json

from qaviz.store.datasets import imported_datasets

NAME = "<i>mine</i> ![x](//127.0.0.1:9/a)"


def upload(page, label, *paths):
    box = page.get_by_test_id("stFileUploader").filter(has_text=label)
    with page.expect_response(re.compile("upload_file")):
        box.locator("input").set_input_files(paths)
    expect(box.get_by_role("progressbar")).to_have_count(0)
    page.wait_for_load_state("networkidle")


def saved(page, label, which=0):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).nth(which).click()
    return download.value.path().read_bytes()


def answer_of(model):
    return load(model).answer(PASSAGE, QUESTION).text


def test_uploads_serve_every_page_outlive_the_server_and_can_be_deleted(visit, tmp_path):
    rows = ["Context;Question;Answer;Answer start", f"{PASSAGE};{QUESTION};{ANSWER};60"]
    (tmp_path / "set.csv").write_text("\n".join([*rows, f"{PASSAGE};Who sank it?;;"]))
    with dashboard(tmp_path) as address:
        page = visit(f"{address}/import")
        upload(page, "Data file", tmp_path / "set.csv")
        page.get_by_role("button", name="Import data").click()
        expect(page.get_by_text("Imported 2 questions as “set”")).to_be_visible()
        assert b"moved from 60 to 64" in saved(page, "↓ CSV")

        upload(page, "Prediction file", write_json(tmp_path / "other.json", {"x": ""}))
        page.get_by_role("button", name="Import predictions").click()
        expect(page.locator(".qa-notice.problem")).to_have_text(
            re.compile(r"^other\.json is for another")
        )
        upload(page, "Prediction file", write_json(tmp_path / "p.json", {"1": "Ingrid"}))
        page.get_by_role("textbox", name="Name for the system").fill(NAME)
        page.get_by_role("button", name="Import predictions").click()
        expect(page.get_by_text("p.json: 1 questions have no prediction")).to_be_visible()
    with dashboard(tmp_path) as address:
        page = visit(f"{address}/errors?data=set")
        expect(page.locator(".qa-facts").first).to_contain_text("Incomplete span")
        expect(page.get_by_text("Questions with no prediction: 1.")).to_be_visible()
        page.get_by_role("link", name="Ask our model").first.click()
        expect(page.locator(".qa-answer")).to_have_text(answer_of("hybrid") or "No answer")

        page = visit(f"{address}/compare?data=set")
        page.get_by_role("button", name="Run a model").click()
        page.get_by_role("button", name="Start").click()
        for name in (NAME, "bidaf"):
            expect(page.locator(".ytick").get_by_text(name, exact=True)).to_be_visible()
        assert b"\\textless{}i" in saved(page, "LaTeX")
        page = visit(f"{address}/compare?data=set&view=threshold&tuned={NAME}")
        expect(page.locator(".qa-notice.problem")).to_contain_text("no no-answer scores")
        expect(page.get_by_text("Compared on the 1 question")).to_be_visible()

        page = visit(f"{address}/import")
        page.get_by_role("button", name="Answers").click()
        choose(page, "Answers of", "bidaf")
        settle(page)
        assert json.loads(saved(page, "As {id"))["1"] == answer_of("bidaf")
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Delete").first.click()
        page.get_by_role("button", name="Delete it").click()
        expect(page.get_by_text("Nothing yet.")).to_be_visible()


def test_a_cancelled_import_keeps_nothing(visit, tmp_path):
    # The server reads no file until the test lets it.
    held = on_start(
        tmp_path / "hooks",
        "import os, time\n"
        "from qaviz.data import formats\n"
        "def read(*arguments, plain=formats.read_with_repairs):\n"
        "    while not os.path.exists('go'): time.sleep(0.05)\n"
        "    return plain(*arguments)\n"
        "formats.read_with_repairs = read\n",
    )
    with dashboard(tmp_path, **held) as address:
        page = visit(f"{address}/import")
        upload(page, "Data file", write_json(tmp_path / "set.json", squad_json(EXAMPLES)))
        page.get_by_role("button", name="Import data").click()
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_text("The import is cancelled.")).to_be_visible()
        (tmp_path / "go").touch()
        page.get_by_role("textbox", name="Name for the data set").fill("again")
        page.get_by_role("button", name="Import data").click()
        expect(page.get_by_text("Imported 3 questions as “again”")).to_be_visible()
        expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
    assert list(imported_datasets()) == ["again"]


def test_a_preview_lets_the_user_name_the_columns(visit, url, tmp_path):
    header, row = "text,question,truth,ours,desk", f'"{PASSAGE}",{QUESTION},{ANSWER},Ingrid,<b>x'
    (tmp_path / "both.csv").write_text(f"{header}\n{row}\n")
    page = visit(f"{url}/import")
    upload(page, "Data file", tmp_path / "both.csv")
    expect(page.get_by_test_id("stDataFrame")).to_contain_text("truth")
    for role, name in (("Passage", "text"), ("Gold", "truth"), ("Prediction", "ours")):
        choose(page, f"{role} column", name)
        settle(page)
    for _ in range(2):
        page.get_by_role("button", name="Import data").click()
        expect(page.get_by_text("Imported 1 predictions as “ours”")).to_be_visible()
    page.get_by_role("link", name="See its errors").click()
    expect(page.locator(".qa-facts")).to_contain_text("Incomplete span")
    assert b",<b>x,ours,both,all," in saved(page, "↓ CSV", -1)

    page.get_by_role("button", name="Run a model").click()
    page.get_by_role("button", name="Start").click()
    page.keyboard.press("Escape")
    expect(page.get_by_text("bidaf on both: done")).to_be_visible()
    page = visit(f"{url}/compare?data=both")
    expect(page.get_by_text("bidaf always answers here")).to_be_visible()
    page = visit(f"{url}/?data=both")
    expect(page.locator(".qa-facts")).to_contain_text("Never abstains")
    choose(page, "Abstaining", "of 0.3")
    expect(page.locator(".qa-facts")).to_contain_text("abstains above 30%")
    page = visit(f"{url}/import")
    page.get_by_role("button", name="Delete").first.click()
    page.get_by_role("button", name="Delete it").click()
    expect(page.get_by_text("Nothing yet.")).to_be_visible()


def test_an_uploaded_checkpoint_shows_its_layers_and_heads(visit, url, checkpoint):
    page = visit(f"{url}/import")
    upload(page, "files of its folder", *checkpoint.iterdir())
    page.get_by_role("button", name="Add model").click()
    expect(page.get_by_text("Added “uploaded”")).to_be_visible()
    page = visit(f"{url}/?model=uploaded&model=hybrid&view=self_matching")
    choose(page, "Layer and head", "Layer 1, head 2")
    expect(page).to_have_url(re.compile("head=layer"))
    expect(page.locator(".hm image")).to_have_count(2)
    page.get_by_role("button", name="Save").click()
    svg = saved(page, "SVG")
    assert b">uploaded<" in svg and b"<image" not in svg


def test_a_job_leaves_the_page_usable_and_keeps_its_work_when_cancelled(visit, url, folder, sample):
    many = [replace(e, id=f"{e.id}-{copy}") for copy in range(100) for e in sample]
    page = visit(f"{url}/import")
    upload(page, "Data file", write_json(folder / "many.json", squad_json(many)))
    page.get_by_role("button", name="Import data").click()
    page.get_by_role("button", name="Run a model").click()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text(re.compile(r"Answering: [\d,]{3,} of 24,000"))).to_be_visible()

    other = visit(f"{url}/errors?data=sample")
    other.get_by_role("button", name="Next").click()
    expect(other.get_by_text("6 to 10 of")).to_be_visible()
    other.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("cancelled. What was finished is kept")).to_be_visible()
    [journal] = (folder / "home" / "unfinished").iterdir()
    assert 100 <= len(journal.read_text().splitlines()) < len(many)
    page.get_by_role("button", name="Dismiss").click()


def test_a_damaged_run_or_model_is_named_and_the_others_show(visit, url, folder):
    broken = folder / "models" / "broken"
    write_json(broken / "config.json", [])
    write_json(broken / "runs" / "sample.parquet", "cut short")
    page = visit(f"{url}/compare?data=sample")
    expect(page.locator(".qa-notice.problem")).to_contain_text("sample.parquet")
    expect(page.locator(".ytick").get_by_text("hybrid")).to_be_visible()
    page = visit(f"{url}/?model=broken&model=hybrid")
    expect(page.locator(".qa-notice.problem").last).to_contain_text("config.json")
    expect(page.locator(".qa-card")).to_contain_text("hybrid")
