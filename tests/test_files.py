import errno
import gzip
import json
import os

import pytest
from support import ANSWER, PASSAGE, QUESTION, example, squad_json, write_json

from qaviz import QavizError, files
from qaviz.data.datasets import DEV, dataset_path
from qaviz.data.formats import TextPrediction, read_examples, read_predictions

EXAMPLES = [example("7", PASSAGE, QUESTION, ANSWER), example("8", PASSAGE, "Who sank it?")]


def first_question(document):
    return document["data"][0]["paragraphs"][0]["qas"][0]


@pytest.mark.parametrize(
    ("name", "encode"),
    [
        ("plain.json", str.encode),
        ("marked.json", lambda text: text.encode("utf-8-sig")),
        ("windows.json", lambda text: text.replace("\n", "\r\n").encode()),
        ("packed.json.gz", lambda text: gzip.compress(text.encode())),
        ("table.json", lambda text: text.replace(": 64", ": 64.0").encode()),
        ("numbered.json", lambda text: text.replace('"7"', "7").encode()),
    ],
)
def test_files_as_people_save_them(tmp_path, name, encode):
    (tmp_path / name).write_bytes(encode(json.dumps(squad_json(EXAMPLES), indent=1)))
    assert read_examples(tmp_path / name) == EXAMPLES


def test_a_shifted_offset_is_repaired_and_reported(tmp_path, caplog):
    document = squad_json(EXAMPLES)
    first_question(document)["answers"][0]["answer_start"] += 2
    assert read_examples(write_json(tmp_path / "d.json", document)) == EXAMPLES
    assert "wrong offset, one place fits (1 in all, the first in question '7')" in caplog.text


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda q: q.pop("question"), "has no 'question' string"),
        (lambda q: q.pop("answers"), "question '7' has no 'answers'"),
        (lambda q: q.update(id="8"), "uses the id '8' for 2 questions"),
        (
            lambda q: q.update(answers=[{"label": "Ingrid"}]),
            "an answer to question '7' has no 'text'",
        ),
    ],
)
def test_a_bad_record_is_named(tmp_path, damage, message):
    document = squad_json(EXAMPLES)
    document["data"][1]["paragraphs"][0]["qas"][0]["is_impossible"] = True
    damage(first_question(document))
    with pytest.raises(QavizError, match=message):
        read_examples(write_json(tmp_path / "d.json", document), need_answers=True)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("d.json", b"", "not valid JSON"),
        ("d.json", b"[" * 100_000, "not valid JSON"),
        ("d.json", b"[1]", "not a data file"),
        ("d.json", b'{"data": []}', "holds no questions"),
        ("d.json", "{}".encode("utf-16"), "not UTF-8"),
        ("d.json.gz", gzip.compress(b"{}" * 99)[:-9], "Cannot read"),
    ],
    ids=["empty", "nested", "list", "no questions", "utf-16", "cut short"],
)
def test_a_bad_file_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(QavizError, match=message) as raised:
        read_examples(tmp_path / name)
    assert name in str(raised.value)


def test_the_size_limit_is_on_unpacked_text(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1000)
    (tmp_path / "d.json.gz").write_bytes(gzip.compress(b" " * 1001))
    with pytest.raises(QavizError, match="over the limit"):
        read_examples(tmp_path / "d.json.gz")


def test_missing_and_extra_predictions_are_counted(tmp_path, caplog):
    path = write_json(tmp_path / "p.json", {"7": "007", "x": "", "y": ""})
    assert read_predictions(path, EXAMPLES) == {"7": TextPrediction("007", "007")}
    assert "1 questions have no prediction" in caplog.text
    assert "2 predictions match no question" in caplog.text


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"x": ""}, "another data set"),
        ({"7": True}, "'7': the prediction is not text"),
        ([1], "cannot be paired"),
    ],
)
def test_bad_predictions_are_refused(tmp_path, document, message):
    with pytest.raises(QavizError, match=message):
        read_predictions(write_json(tmp_path / "p.json", document), EXAMPLES)


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    files.write_bytes(tmp_path / "kept", b"old")
    monkeypatch.setattr(files.os, "fsync", full)
    with pytest.raises(QavizError, match="No space left"):
        files.write_bytes(tmp_path / "kept", b"new")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"kept": b"old"}


def test_writing_goes_through_links_and_pipes(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "target")
    files.write_bytes(tmp_path / "link", b"new")
    assert (tmp_path / "target").read_bytes() == b"new"
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        files.write_bytes(tmp_path / "pipe", b"new")
        assert pipe.read() == b"new"


def test_a_gzipped_file_in_the_data_folder_is_found(tmp_path):
    assert dataset_path(DEV) is None
    placed = write_json(tmp_path / "data" / "dev-v2.0.json.gz", {})
    assert dataset_path(DEV) == placed


def test_the_sample_is_as_documented(sample):
    assert (len(sample), len({e.passage for e in sample})) == (240, 30)
    assert sum(not e.answers for e in sample) == 80
    assert all(gold.span.of(e.passage) == gold.text for e in sample for gold in e.answers)
