import gzip
import hashlib
import json
import re
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from urllib.parse import urlsplit

from driving import choose, click_bar, dashboard, listens_on_every_interface, on_start, paste
from playwright.sync_api import expect
from support import ANSWER, PASSAGE, QUESTION, example, load, shipped, squad_json

from qaviz.analysis.failures import errors_of
from qaviz.data.history import History, Sweep


def test_paste_a_passage_and_read_its_attention(visit, url, sample):
    first = load("hybrid").study(sample[1]).text
    assert all(load(name).study(sample[1]).text for name in ("hybrid", "bidaf", "rnet"))
    expect(visit(url).locator(".qa-answer")).to_have_text(first)
    page = visit(f"{url}/?model=rnet&model=bidaf")
    paste(page, PASSAGE, QUESTION)
    best = load("rnet").answer(PASSAGE, QUESTION).candidates[0].text
    expect(page.locator(".qa-text mark").first).to_have_text(best)
    expect(page.locator(".hm image")).to_have_count(2)
    expect(page.locator(".xtick").get_by_text("Halvorsen")).to_be_visible()
    page.locator(".nsewdrag").first.hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text(re.compile(r"\w.* attends to .+weight \d"))

    choose(page, "Zoom", "2. Its lamp")
    expect(page.locator(".xtick").get_by_text("whale")).to_be_visible()
    expect(page.locator(".xtick").get_by_text("Halvorsen")).to_have_count(0)
    page.get_by_role("radio", name="Self-matching", exact=True).click()
    expect(page.locator(".ytick").get_by_text("whale")).to_be_visible()
    page.get_by_role("radio", name="Reading view").click()
    expect(page.locator(".qa-word").get_by_text("keeper")).to_have_count(2)

    assert urlsplit(page.url).query == "model=rnet&model=bidaf&example=own&zoom=2&view=reading"
    expect(visit(page.url).locator(".qa-notice")).to_contain_text("Links never carry pasted text")


def test_two_tabs_keep_their_own_text(visit, url):
    one, other = visit(url), visit(url)
    paste(one, PASSAGE, QUESTION)
    paste(other, "The ferry to Holm is run by Peter Quist.", "Who runs the ferry?")
    expect(one.locator(".xtick").get_by_text("Halvorsen")).to_be_visible()
    expect(other.locator(".xtick").get_by_text("Quist")).to_be_visible()
    assert "Quist" not in one.content() and "Halvorsen" not in other.content()


def test_odd_input_gets_an_answer_or_a_message(visit, url):
    page = visit(url)
    for passage, question, message in [
        ("", "Who?", "The passage is empty."),
        ("Gulls", "  ", "The question is empty."),
        ("Gulls", "why " * 250, "the limit is 200"),
    ]:
        paste(page, passage, question)
        expect(page.locator(".qa-notice")).to_contain_text(message)
    markup = "<b>bold</b> ![x](http://127.0.0.1:9/a) <img src=//127.0.0.1:9/b> $x^2$ :red[y] &amp;"
    for passage in ("Gulls", "灯塔建于1874年", "🌊 🕯️ 👩‍🔧", markup):
        paste(page, passage, passage)
        expect(page.locator(".qa-folded .qa-text").first).to_have_text(passage)
        expect(page.locator(".hm image")).to_have_count(1)
    page.get_by_role("radio", name="Reading view").click()
    expect(page.locator(".qa-text:has(.qa-word)").first).to_have_text(f"[no answer] {markup}")


def test_every_view_opens_from_its_link(visit, url):
    for query, shown in [
        ("view=pointer&model=bidaf", "Probability"),
        ("view=question_gate&head=right+to+left&zoom=3&model=rnet", "Mean opening"),
        ("view=question_pooling&model=ensemble", "Question word"),
        ("view=reading&by=passage&word=5", "the outlined word attends"),
        ("view=nonsense&zoom=999&model=absent&model=rnet", "Question word attended to"),
    ]:
        expect(visit(f"{url}/?example=sample-009&{query}").get_by_text(shown).first).to_be_visible()


def test_from_a_category_to_a_failures_heatmaps(visit, url):
    errors = errors_of(shipped("rnet", "sample"), category="missed_answer")
    page = visit(f"{url}/errors")
    choose(page, "Model", "rnet")
    expect(page).to_have_url(re.compile("model=rnet"))
    expect(page.locator(".bartext").nth(4)).to_have_text(str(len(errors)))
    click_bar(page, "Missed answer")
    expect(page.get_by_text(f"1 to 5 of {len(errors)}")).to_be_visible()
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text(errors["id"].iloc[5])).to_be_visible()

    page = visit(page.url)
    expect(page.get_by_text(errors["id"].iloc[5])).to_be_visible()
    expect(page.locator(".qa-facts").first).to_contain_text("Missed answer")
    question = page.locator(".qa-headline").first.inner_text()
    page.get_by_role("link", name="See its heatmaps").first.click()
    expect(page.get_by_role("textbox", name="Question")).to_have_value(question)
    expect(page.locator(".hm image")).to_have_count(1)
    expect(page.locator(".qa-facts")).to_contain_text("Missed answer · read from the text")


def test_filters_narrow_the_failures(visit, url):
    run = shipped("hybrid", "sample")
    first = errors_of(run, title="Piano").iloc[0]
    page = visit(f"{url}/errors?article=Piano&type={first['question_type']}")
    expect(page.get_by_text(first["id"])).to_be_visible()
    page.get_by_role("textbox", name="Text").fill("zeppelin")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No wrong answer matches")).to_be_visible()


def test_scores_and_counts_need_no_download(visit, url):
    run = shipped("hybrid", "dev-v2.0")
    page = visit(f"{url}/compare?part=all&model=hybrid&model=bidaf")
    expect(page.locator(".textpoint").first).to_have_text(f"{100 * run['f1'].mean():.1f}")
    page.get_by_role("radio", name="Dev half").click()
    expect(page.get_by_test_id("stDataFrame")).to_contain_text("63.36")
    page = visit(f"{url}/errors?data=dev-v2.0")
    count = (run["category"] == "incomplete_span").sum()
    expect(page.locator(".bartext").first).to_have_text(f"{count:,}")


def test_training_follows_a_run_in_progress(visit, url, folder):
    History(steps=900, step=120, losses=[4.5]).save(folder / "models" / "mine")
    Sweep({}, [{"hidden": 77}]).save(folder / "models" / "grid")
    page = visit(f"{url}/training")
    expect(page.get_by_text("mine: step 120 of 900, train NLL 4.50")).to_be_visible()
    expect(page.get_by_test_id("stDataFrame")).to_contain_text("77")
    History(steps=900, step=300).save(folder / "models" / "mine")
    expect(page.get_by_text("mine: step 300 of 900")).to_be_visible()


def test_one_click_downloads_the_text(visit, tmp_path):
    served = tmp_path / "served"
    content = json.dumps(squad_json([example("q1", PASSAGE, QUESTION, ANSWER)])).encode()
    # The server under test takes our file's checksum for the official one.
    trusting = on_start(
        served,
        "from qaviz.data.download import CHECKSUMS\n"
        f"CHECKSUMS['dev-v2.0'] = 'md5:{hashlib.md5(content).hexdigest()}'\n",
    )
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as files:
        threading.Thread(target=files.serve_forever, daemon=True).start()
        source = {"QAVIZ_SQUAD_URL": f"http://127.0.0.1:{files.server_port}", "NO_PROXY": "*"}
        with dashboard(tmp_path, **trusting, **source) as address:
            page = visit(f"{address}/errors?category=other")
            page.get_by_role("button", name="Download SQuAD").click()
            expect(page.locator(".qa-notice.problem")).to_contain_text("the server said 404")
            assert list(tmp_path.iterdir()) == [served]
            (served / "dev-v2.0.json").write_bytes(content)
            page.get_by_role("button", name="Download SQuAD").click()
            expect(page.get_by_text("lacks 11,873 of the 11,873 questions")).to_be_visible()
        files.shutdown()
    assert (tmp_path / "dev-v2.0.json").read_bytes() == content


def test_squad_errors_open_from_a_gzipped_file(visit, tmp_path, squad_file):
    content = gzip.compress(squad_file("dev-v2.0.json").read_bytes(), 1)
    (tmp_path / "dev-v2.0.json.gz").write_bytes(content)
    with dashboard(tmp_path) as address:
        page = visit(f"{address}/errors?article=Warsaw&category=incomplete_span")
        expect(page.locator(".qa-text mark.gold").first).to_be_visible()
        page.get_by_role("link", name="See its heatmaps").first.click()
        expect(page.locator(".qa-facts")).to_contain_text("Wrong. Incomplete span")


def test_the_server_listens_on_localhost_only(url):
    assert not listens_on_every_interface(url)
