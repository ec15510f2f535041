"""Commands that start the dashboard and fetch its data."""

import sys
import threading
import time
from importlib import import_module
from typing import Annotated

import typer

from qaviz.cli.common import note


def app(
    options: Annotated[
        list[str] | None, typer.Argument(help="Passed to Streamlit, such as --server.port 8600.")
    ] = None,
) -> None:
    """Start the dashboard, on this machine only."""
    from streamlit.web.cli import main

    from qaviz.locations import ROOT

    sys.argv = ["streamlit", "run", str(ROOT / "app.py"), *(options or [])]
    threading.Thread(target=_import_ahead, daemon=True).start()
    main(prog_name="streamlit")


def _import_ahead() -> None:
    """Once it listens, the server is idle until a browser has loaded Streamlit's own scripts."""
    from streamlit.runtime import Runtime, RuntimeState

    while not Runtime.exists() or Runtime.instance().state == RuntimeState.INITIAL:
        time.sleep(0.01)
    import_module("qaviz.ui.inspect.answers")


def download(
    names: Annotated[
        list[str] | None, typer.Argument(help="dev-v2.0 (the default), train-v2.0 or dev-v1.1.")
    ] = None,
) -> None:
    """Fetch and check SQuAD's official files, and print their paths."""
    from qaviz.data import download as official
    from qaviz.data.datasets import DEV, dataset_path

    for name in names or [DEV]:
        if name in official.CHECKSUMS and not dataset_path(name):
            note(f"Fetching {official.source_url(name)}")
        print(official.download(name))
