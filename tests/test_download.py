import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support import qaviz_command

from qaviz import QavizError
from qaviz.data import download as official

CONTENT = b'{"data": []}' * 1000


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.asked.append(self.path)
            if self.server.status is None:  # Silent, until the client hangs up.
                self.rfile.read()
                return
            self.send_response(self.server.status)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(self.server.body)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.status, server.body = [], 200, CONTENT
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("QAVIZ_SQUAD_URL", f"http://127.0.0.1:{server.server_port}/squad/")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setitem(
            official.CHECKSUMS, "dev-v2.0", f"md5:{hashlib.md5(CONTENT).hexdigest()}"
        )
        yield server
        server.shutdown()


def test_a_file_is_fetched_once(server, tmp_path):
    assert official.download("dev-v2.0") == official.download("dev-v2.0")
    assert (tmp_path / "data" / "dev-v2.0.json").read_bytes() == CONTENT
    assert server.asked == ["/squad/dev-v2.0.json"]


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (404, CONTENT, "the server said 404"),
        (503, CONTENT, "the server said 503"),
        (200, CONTENT[:5000], "the connection failed"),
        (200, CONTENT.upper(), "wrong checksum"),
    ],
    ids=["missing", "down", "cut short", "changed"],
)
def test_a_failed_download_says_why_and_leaves_nothing(server, tmp_path, status, body, cause):
    server.status, server.body = status, body
    with pytest.raises(QavizError, match=cause):
        official.download("dev-v2.0")
    assert list((tmp_path / "data").iterdir()) == []


def test_a_silent_server_is_given_up_on(server, tmp_path, monkeypatch):
    server.status = None
    monkeypatch.setattr("pooch.downloaders.DEFAULT_TIMEOUT", 0.05)
    with pytest.raises(QavizError, match="did not answer in time"):
        official.download("dev-v2.0")
    assert list((tmp_path / "data").iterdir()) == []


@pytest.mark.parametrize("name", ["dev-v2.0.json", "dev-v2.0.json.gz"])
def test_the_users_own_file_is_left_alone(server, tmp_path, name):
    placed = tmp_path / "data" / name
    placed.parent.mkdir()
    placed.write_bytes(b"mine")
    assert official.download("dev-v2.0") == placed
    assert (placed.read_bytes(), server.asked) == (b"mine", [])


def test_the_command_holds_out_for_the_official_checksum(server):
    result = qaviz_command("download")
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith("Error: Could not download")
    assert "wrong checksum" in result.stderr
