"""Homes and models folders that earlier releases really wrote: see stored/write_store.py."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from support import STORED, killed_at_write, tiny_model

import qaviz
from qaviz.data.model_folder import load_config
from qaviz.store import index
from qaviz.store.notes import all_notes
from qaviz.study.catalogue import list_imports

LABELS = {"tiny", "theirs", *(f"{name}, earlier run" for name in ("bidaf", "Mine", "my-ensemble"))}
MIGRATE = "from qaviz.store.migration import migrate; assert not migrate()"


@pytest.fixture
def restore(tmp_path):
    def copy(version):
        shutil.copytree(STORED / version, tmp_path, dirs_exist_ok=True)
        shutil.copy(STORED / "format-1/rnet/weights.safetensors", tmp_path / "models" / "tiny")
        for record in tmp_path.glob("home/readers/*.json"):
            record.write_text(record.read_text().replace("/tmp/stored", str(tmp_path)))
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    return copy


def assert_same(result, old_file):
    old = pd.read_parquet(old_file)
    pd.testing.assert_frame_equal(result.load()[old.columns], old)


def assert_whole():
    results = qaviz.dataset("questions").results()
    assert set(results) == LABELS
    for label in LABELS - {"my-ensemble, earlier run"}:
        first = qaviz.evaluate(label, "questions").errors.iloc[0]
        assert (first["category"], first["note"]) == ("my own", f"on {label.split(',')[0]}")
    assert len(all_notes()) == 5 and len(index.rows("SELECT * FROM notes")) == 10
    assert len(index.rows("SELECT * FROM results")) == 9


def test_a_model_from_the_first_release_opens_with_its_run(restore, tmp_path):
    restore("0.1.0")
    # One of the sample's questions has changed since, so the run is of other data.
    [label] = [each for each in qaviz.dataset("sample").results() if each.startswith("tiny")]
    run = qaviz.evaluate(label, "sample")
    assert_same(run.measured.result, tmp_path / "models/tiny/runs/sample.parquet")
    assert label == "tiny, earlier run" and run.scores["total"] == 240
    assert set(run.data.by_id) - set(run.table["id"]) == {"sample-226"}
    assert set(qaviz.compare([run]).slices["dimension"]) == {"Answerable", "Question type"}


@pytest.mark.parametrize("version", ["0.2.0", "0.3.0"])
def test_a_home_opens_whole_and_its_files_stay(restore, tmp_path, version, run):
    before = restore(version)
    assert_whole()
    data = qaviz.dataset("questions")
    assert data.examples == qaviz.dataset(tmp_path / "questions.csv").examples
    assert qaviz.evaluate("theirs", data).predictions == json.loads(Path("theirs.json").read_text())
    assert qaviz.evaluate("tiny", "sample").errors["note"].iloc[0] == "on tiny"
    for kind, label, file in [
        ("answers", "tiny", "models/tiny/runs/questions.parquet"),
        ("attention", "tiny", "models/tiny/runs/attention/questions.parquet"),
        ("shares", "my-ensemble, earlier run", "models/my-ensemble/runs/shares/*.parquet"),
        ("stress", "bidaf, earlier run", "home/runs/questions/stress/*.parquet"),
    ]:
        assert_same(data.results(kind)[label], next(tmp_path.glob(file)))
    assert "entropy" in run("claims", "tiny", "--data", "questions")
    assert qaviz.load("Mine").threshold == qaviz.load("coattention").threshold
    assert all(path.read_bytes() == content for path, content in before.items())


def test_removing_an_old_import_removes_its_old_copy_and_it_stays_away(restore, tmp_path, run):
    restore("0.3.0")
    run("remove", "questions"), run("remove", "Mine")
    assert list_imports() == [] and len(all_notes()) == 5
    assert list(tmp_path.glob("home/[dr]*/**/*.*")) == []
    assert (tmp_path / "models/tiny/runs/questions.parquet").exists()


@pytest.mark.parametrize(
    "change", [("Holm is run", "Holm was run"), (",twelve\n", ",twelve cars\n")]
)
def test_an_old_run_attaches_only_to_the_questions_that_it_answered(restore, tmp_path, run, change):
    restore("0.3.0")
    shutil.rmtree(tmp_path / "home")
    text = Path("questions.csv").read_text()
    Path("questions.csv").write_text(text.replace(*change))
    run("import", "questions.csv")
    assert "my-ensemble, earlier run" not in qaviz.dataset("questions").results()
    run("remove", "questions")
    Path("questions.csv").write_text(text)
    run("import", "questions.csv")
    assert set(qaviz.dataset("questions").results()) == {"tiny", "my-ensemble, earlier run"}


def test_an_old_run_beside_a_model_that_was_trained_again_is_not_its_own(restore, tmp_path):
    restore("0.3.0")
    other = tiny_model(tmp_path / "other", "hybrid")
    shutil.copy(other / "weights.safetensors", tmp_path / "models" / "tiny")
    load_config(other).save(tmp_path / "models" / "tiny")
    assert "tiny, earlier run" in qaviz.dataset("questions").results()


def test_a_migration_that_is_killed_again_and_again_still_finishes(restore):
    restore("0.3.0")
    for writes in (1, 3, 6):
        killed_at_write(writes, MIGRATE)
    assert_whole()


def test_two_processes_migrate_at_once(restore):
    restore("0.2.0")
    code = f"import qaviz.store.old_formats; print(flush=True); input(); {MIGRATE}"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    both = [subprocess.Popen([sys.executable, "-c", code], **pipes) for _ in range(2)]
    for process in both:
        process.stdout.readline()
    for process in both:
        process.stdin.write(b"\n"), process.stdin.flush()
    assert [(process.communicate(timeout=120), process.returncode)[1] for process in both] == [0, 0]
    assert_whole()


def test_a_damaged_old_file_is_named_and_the_rest_open(restore, tmp_path, caplog):
    restore("0.3.0")
    (tmp_path / "home/runs/questions/answers/cut.parquet").write_bytes(b"PAR1 cut")
    (tmp_path / "home/datasets/killed.json.gz").touch()
    assert_whole()
    assert caplog.text.count("cut.parquet") == 1 and "killed" not in caplog.text


def test_an_old_import_with_a_name_that_is_now_reserved_keeps_its_results(restore, tmp_path):
    restore("0.3.0")
    for old in ("datasets/questions.json.gz", "runs/questions"):
        (tmp_path / "home" / old).rename(
            tmp_path / "home" / old.replace("questions", "SQuAD 2.0 dev")
        )
    assert "theirs" in qaviz.dataset("SQuAD 2.0 dev-2").results()
