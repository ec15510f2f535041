"""Inputs past a limit are refused before the slow work, and those at the limit are not."""

import gzip
import json

import pytest
from support import EXAMPLES, python, squad_json, write_json

from qaviz import files
from qaviz.data.formats import containers, read_examples, read_predictions
from qaviz.exceptions import QavizError
from qaviz.readers.limits import MAX_CHARACTERS, MAX_QUESTION_TOKENS, check_texts, read_passage

LONGEST = MAX_CHARACTERS["passage"]


@pytest.mark.parametrize(
    "words",
    [
        ["ask", "hybrid", "Who?", "--passage", "long.txt"],
        ["ask", "hybrid", "why " * (MAX_QUESTION_TOKENS + 1), "--passage", "short.txt"],
        ["heatmap", "hybrid", "Who?", "--passage", "long.txt", "-o", "map.png"],
        ["predict", "hybrid", "long.json", "-o", "out.json"],
    ],
    ids=["passage", "question", "heatmap", "predict"],
)
def test_a_command_refuses_a_text_without_loading_a_model(tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "long.txt").write_text("a" * (LONGEST + 1))
    (tmp_path / "short.txt").write_text("Gulls")
    write_json(tmp_path / "long.json", [{"context": "a" * (LONGEST + 1), "question": "Who?"}])
    without_torch = "import sys; sys.modules.update(torch=None); import qaviz.__main__"
    message = python("-c", without_torch, *words).stderr.splitlines()[-1]
    assert message.startswith("Error: ") and "limit" in message


def test_texts_at_their_limits_are_read_whole(tmp_path):
    passage = "é\r\n🌊" * (LONGEST // 4)
    (tmp_path / "p.txt").write_bytes(passage.encode("utf-8-sig"))
    assert read_passage(tmp_path / "p.txt", "why \u200b " * MAX_QUESTION_TOKENS) == passage
    with pytest.raises(QavizError, match="has 201 tokens"):
        check_texts("Gulls", "why " * (MAX_QUESTION_TOKENS - 1) + "why?")


def test_a_gzip_file_is_refused_by_the_size_that_it_states(tmp_path, monkeypatch):
    content = json.dumps(squad_json(EXAMPLES)).encode()
    monkeypatch.setattr(files, "MAX_FILE_BYTES", len(content))
    monkeypatch.setattr(files, "TRIAL_BYTES", 100)
    path = tmp_path / "d.json.gz"
    path.write_bytes(gzip.compress(content))
    assert files.read_bytes(path) == content
    path.write_bytes(gzip.compress(content + b" "))
    with pytest.raises(QavizError, match=r"over the limit .* or else is cut short"):
        files.read_bytes(path)
    path.write_bytes(gzip.compress(content) + gzip.compress(b" "))  # states only its last part
    with pytest.raises(QavizError, match="over the limit"):
        files.read_bytes(path)


@pytest.mark.parametrize(
    ("name", "fits", "one_more"),
    [
        ("d.csv", 'Notes\n\ncontext,question\n"a\nb\nc",Who?\n,\n , \n\n"d\n",Why?\n', "e,How?\n"),
        ("d.tsv", 'context\tquestion\n"a\tWho?\n\t\n\n5" b\tWhy?\n', "e\tHow?\n"),
        (
            "d.jsonl",
            '{"context": "\\"question\\": \\"question\\":", "question": "question"}\n' * 2,
            '{"context": "e", "question": "How?"}',
        ),
    ],
)
def test_only_questions_count_towards_the_limit(tmp_path, monkeypatch, name, fits, one_more):
    monkeypatch.setattr(containers, "MAX_RECORDS", 2)
    (tmp_path / name).write_text(fits)
    assert len(read_examples(tmp_path / name)) == 2
    (tmp_path / name).write_text(fits + one_more)
    with pytest.raises(QavizError, match="over the limit of 2 questions"):
        read_examples(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content"),
    [("d.json", '[{"question": 1}, ' * 3), ("d.csv", "context,question\n" + '"a"b,c\n' * 3)],
)
def test_questions_are_counted_before_they_are_parsed(tmp_path, monkeypatch, name, content):
    monkeypatch.setattr(containers, "MAX_RECORDS", 2)
    (tmp_path / name).write_text(content)
    with pytest.raises(QavizError, match="over the limit"):
        read_examples(tmp_path / name)


def test_the_official_prediction_file_has_the_limit_too(tmp_path, monkeypatch):
    monkeypatch.setattr(containers, "MAX_RECORDS", len(EXAMPLES))
    guesses = {example.id: "" for example in EXAMPLES}
    assert read_predictions(write_json(tmp_path / "p.json", guesses), EXAMPLES)
    with pytest.raises(QavizError, match="over the limit"):
        read_predictions(write_json(tmp_path / "p.json", guesses | {"more": ""}), EXAMPLES)
