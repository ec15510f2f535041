"""BertViz's head view of the peer's attention, painted in Chromium."""

import subprocess
import tarfile
import time
from pathlib import Path

from bertviz import head_view
from playwright.sync_api import Error, Route

from benchmarks.speed.painting import NEXT_PAINT, new_tab
from benchmarks.speed.peer import Peer
from qaviz.data.examples import Example

# Its page names these on a CDN. They come from npm instead, so that no download is timed.
SCRIPTS = {
    "require.min.js": ("requirejs@2.3.6", "require.js"),
    "d3.min.js": ("d3@5.7.0", "dist/d3.min.js"),
    "jquery.min.js": ("jquery@2.1.0", "dist/jquery.min.js"),
}


class BertViz:
    def __init__(self, folder: Path) -> None:
        self._page_file, self._peer = folder / "bertviz.html", Peer(with_attention=True)
        self._scripts = {name: _from_npm(*source, folder) for name, source in SCRIPTS.items()}

    def seconds(self, example: Example, limit: float) -> float | None:
        """From the text to the painted view. None if that takes over `limit`, or crashes."""
        self._peer.read([example])  # Our model is warm too.
        with new_tab() as page:
            page.route("https://**/*", self._serve)
            started = time.perf_counter()
            self._page_file.write_text(self._html(example), encoding="utf-8")
            if (left := limit - (time.perf_counter() - started)) <= 0:
                return None
            page.goto(self._page_file.as_uri(), wait_until="commit")
            painted = f"document.querySelector('#attention line') && {NEXT_PAINT}.then(() => true)"
            try:
                page.wait_for_function(painted, timeout=1000 * left)
            except Error:
                return None
            return time.perf_counter() - started

    def _html(self, example: Example) -> str:
        [ids] = self._peer.encode([example])["input_ids"]
        tokens = self._peer.tokeniser.convert_ids_to_tokens(ids)
        view = head_view(self._peer.read([example]).attentions, tokens, html_action="return")
        return str(view.data)

    def _serve(self, route: Route) -> None:
        script = self._scripts[route.request.url.rpartition("/")[2]]
        route.fulfill(body=script, content_type="text/javascript; charset=utf-8")


def _from_npm(package: str, member: str, folder: Path) -> bytes:
    packed = subprocess.check_output(["npm", "pack", "--silent", package], cwd=folder, text=True)
    with tarfile.open(folder / packed.strip()) as archive:
        script = archive.extractfile(f"package/{member}")
        assert script
        return script.read()
