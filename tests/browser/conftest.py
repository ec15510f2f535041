import os
from urllib.parse import urlsplit

import pytest
from driving import CHROMIUM, QUIET, dashboard, settle
from playwright.sync_api import expect, sync_playwright

PATIENCE = 60_000
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("dashboard")


@pytest.fixture(scope="module")
def url(folder, browser):
    with dashboard(folder) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM and not os.environ.get("CI"):  # CI must run these.
        pytest.skip("needs Chromium on PATH, or QAVIZ_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens tabs, and afterwards checks that none crashed or asked another host for anything."""
    context, hosts = browser.new_context(viewport={"width": 1440, "height": 1300}), set()
    crashes = []
    context.set_default_timeout(PATIENCE)
    context.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))

    def open_tab(address):
        page = context.new_page()
        page.on("pageerror", lambda error: crashes.append(error))
        page.goto(address)
        settle(page)
        return page

    yield open_tab
    crashes += [
        text for p in context.pages for text in p.get_by_test_id("stException").all_inner_texts()
    ]
    context.close()
    assert crashes == []
    assert hosts <= {"localhost", None}
