"""A real dashboard server, and Chromium to drive it. The benchmarks use these too."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from playwright.sync_api import Page

CHROMIUM = os.environ.get("QAVIZ_CHROMIUM") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
APP = ("-m", "qaviz", "app")


@contextmanager
def dashboard(folder: Path, python: str = sys.executable, **environment: str) -> Iterator[str]:
    """`qaviz app`, started outside the checkout, with its data in `folder`. Gives its URL."""
    with serving([python, *APP], folder, environment) as (url, _):
        yield url


@contextmanager
def serving(
    command: Sequence[str],
    folder: Path,
    environment: Mapping[str, str] | None = None,
    log: IO[str] | None = None,
) -> Iterator[tuple[str, int]]:
    """A Streamlit server on a spare port. Gives its URL and its process id."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [*command, f"--server.port={port}", "--server.headless=1"]
    folders = {"QAVIZ_DATA": str(folder), "QAVIZ_MODELS": str(folder / "models")}
    folders["QAVIZ_HOME"] = str(folder / "home")
    variables = {**os.environ, **folders, **(environment or {})}
    with subprocess.Popen(
        command, cwd=folder, env=variables, stdout=subprocess.DEVNULL, stderr=log
    ) as server:
        try:
            for _ in range(6000):
                assert server.poll() is None, "the dashboard did not start"
                with suppress(OSError), socket.create_connection(("localhost", port)):
                    break
                time.sleep(0.01)
            yield f"http://localhost:{port}", server.pid
        finally:
            server.kill()


def on_start(folder: Path, code: str) -> dict[str, str]:
    """The environment in which a server runs `code` before anything else."""
    folder.mkdir(exist_ok=True)
    (folder / "sitecustomize.py").write_text(code)
    paths = filter(None, [str(folder), os.environ.get("PYTHONPATH")])
    return {"PYTHONPATH": os.pathsep.join(paths)}


def listens_on_every_interface(url: str) -> bool:
    """127.0.0.2 is this machine too, but only such a server answers there."""
    with suppress(OSError), socket.create_connection(("127.0.0.2", int(url.rpartition(":")[2])), 2):
        return True
    return False


def settle(page: Page) -> None:
    page.locator(".qa-brand").wait_for()
    page.locator("[data-test-script-state=notRunning]").wait_for()


def paste(page: Page, passage: str, question: str) -> None:
    page.get_by_role("textbox", name="Passage").fill(passage)
    page.get_by_role("textbox", name="Question").fill(question)
    page.get_by_role("button", name="Answer", exact=True).click()


def choose(page: Page, label: str, option: str) -> None:
    page.get_by_test_id("stSelectbox").filter(has_text=label).get_by_role("combobox").click()
    page.get_by_role("option", name=option).first.click()


def click_bar(page: Page, category: str) -> None:
    """At its foot, since any of its stacked parts may be empty."""
    settle(page)
    tick, plot = page.locator(".ytick").get_by_text(category), page.locator(".nsewdrag").first
    label, area = tick.bounding_box(), plot.bounding_box()
    assert label and area
    page.mouse.click(area["x"] + 2, label["y"] + label["height"] / 2)
