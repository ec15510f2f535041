"""Loading a checkpoint from a Hub that is a server of the test's own."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import transformers
from huggingface_hub import constants
from support import PASSAGE, QUESTION, load

import qaviz
from qaviz import QavizError

COMMIT = "a" * 40


def checksum(content):
    return hashlib.sha1(content).hexdigest()


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0]
        hub.asked.append(path)
        name = path.rpartition("/")[2]
        state = hub.states.get(name, hub.state)
        if state == "silent":
            self.rfile.read()  # until the client hangs up
        elif state == "offline":
            self.close_connection = True
        elif state != "up":
            self.reply(401, **{"X-Error-Code": state})
        elif "/resolve/" in path and name in hub.files:
            self.reply(200, hub.files[name], ETag=checksum(hub.files[name]))
        elif "/tree/" in path:
            files = [
                {"type": "file", "path": each, "size": len(data), "oid": checksum(data)}
                for each, data in hub.files.items()
            ]
            self.reply(200, json.dumps(files).encode())
        elif "/api/" in path:
            files = [{"rfilename": each} for each in hub.files]
            self.reply(200, json.dumps({"id": "a/b", "sha": COMMIT, "siblings": files}).encode())
        else:
            self.reply(404, **{"X-Error-Code": "EntryNotFound"})

    do_HEAD = do_POST = do_GET

    def reply(self, status, body=b"", **headers):
        self.send_response(status)
        for key, value in {"Content-Length": len(body), "X-Repo-Commit": COMMIT, **headers}.items():
            self.send_header(key, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(checkpoint, tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files = {file.name: file.read_bytes() for file in checkpoint.iterdir()}
        server.asked, server.state, server.states = [], "up", {}
        address = f"http://127.0.0.1:{server.server_port}"
        settings = {
            "ENDPOINT": address,
            "HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "cache"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", address)
        monkeypatch.setattr("transformers.utils.hub._hf_api", None, raising=False)
        monkeypatch.setattr("time.sleep", lambda seconds: None)  # between retries
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
        server.conversions = []
        monkeypatch.setattr(
            "transformers.modeling_utils.auto_conversion",
            lambda name, **options: server.conversions.append(name),
        )
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def be_impatient(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 0.02)
    monkeypatch.setattr("huggingface_hub.file_download._ETAG_RETRY_TIMEOUT", 0.02)


def test_a_checkpoint_once_fetched_loads_offline(hub, checkpoint, monkeypatch):
    expected = load(checkpoint).answer(PASSAGE, QUESTION).confidence
    for hub.state in ("up", "offline", "silent"):
        if hub.state == "silent":
            be_impatient(monkeypatch)
        assert qaviz.load("hf:a/b").answer(PASSAGE, QUESTION).confidence == expected


def test_what_transformers_itself_fetched_loads_offline(hub):
    transformers.AutoModelForQuestionAnswering.from_pretrained("a/b")
    transformers.AutoTokenizer.from_pretrained("a/b")
    hub.state = "offline"
    assert qaviz.load("hf:a/b").answer(PASSAGE, QUESTION).candidates


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        ("offline", "connect"),
        ("silent", "connect"),
        ("GatedRepo", "gated"),
        ("RepoNotFound", "(not a valid model identifier|Not Found)"),
    ],
)
@pytest.mark.parametrize("only_weights", [False, True])
def test_a_hub_that_fails_is_said_to(hub, state, cause, only_weights, monkeypatch):
    if state == "silent":
        be_impatient(monkeypatch)
    if only_weights:
        hub.states = {"model.safetensors": state}
    else:
        hub.state = state
    with pytest.raises(QavizError, match=f"Cannot load a/b: .*{cause}"):
        qaviz.load("hf:a/b")


def test_pickled_weights_are_neither_fetched_nor_sent_for_conversion(hub):
    hub.files["pytorch_model.bin"] = hub.files.pop("model.safetensors")
    with pytest.raises(QavizError, match=r"no model\.safetensors.*pickle"):
        qaviz.load("hf:a/b")
    assert not hub.conversions
    assert not any(path.endswith(".bin") for path in hub.asked)
