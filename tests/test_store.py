"""What is stored is shown only for what made it, and nothing of the user's is lost."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    EXAMPLES,
    PASSAGE,
    QUESTION,
    killed_at_write,
    squad_json,
    tiny_model,
    write_json,
)

import qaviz
from qaviz import QavizError
from qaviz.data.datasets import fingerprint_of
from qaviz.data.examples import Example, Gold, Span
from qaviz.locations import TRAINED
from qaviz.store import index, notes
from qaviz.store.dataset_files import dataset_bytes, load_dataset
from qaviz.store.journals import resumable
from qaviz.store.models import find_model
from qaviz.study import behaviour
from qaviz.study.catalogue import find_import, list_imports, upload_model
from qaviz.study.systems import Options, System

PERFECT = {e.id: (e.gold_texts or [""])[0] for e in EXAMPLES}
READER = "import qaviz\ndef Mine():\n    return qaviz.load({!r}, threshold=1)\n"


def labels(data="data", kind="answers"):
    return list(qaviz.dataset(data).results(kind))


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def kept_files(tmp_path):
    return [path for path in files_in(tmp_path / "home") if path.name != index.INDEX_FILE]


def f1_of(run, *arguments):
    return [row["f1"] for row in json.loads(run("compare", *arguments, "--json"))["scores"]]


def test_an_import_never_replaces_another_and_is_not_made_twice(run, tmp_path):
    for _ in range(2):
        assert run("import", "data.json", "guess.json").split() == ["data", "guess"]
    write_json(tmp_path / "guess.json", PERFECT)
    assert run("import", "data.json", "guess.json").split() == ["data", "guess-2"]
    assert run("import", "data", "guess.json", "--name", "BiDAF").split() == ["data", "BiDAF-2"]
    write_json(tmp_path / "data.json", squad_json(EXAMPLES[:1]))
    assert run("import", "data.json") == "data-2\n"
    assert qaviz.dataset("data").examples == EXAMPLES
    assert f1_of(run, "data", "guess") == [pytest.approx(500 / 9)] and labels("data-2") == []


@pytest.mark.parametrize("name", ["sample", "SQuAD 2.0 dev", " bundled  SAMPLE", "train-v2.0"])
def test_an_import_cannot_pass_for_a_built_in_data_set(run, name):
    assert run("import", "data.json", "--name", name) == " ".join(name.split()) + "-2\n"


def test_deleting_takes_the_results_and_leaves_the_rest(run, tmp_path):
    run("import", "data.json", "guess.json")
    run("record", tiny_model(tmp_path / "mine"), "--data", "data")
    run("record", "coattention", "--data", "data")
    own = write_json(tmp_path / "home" / "tables" / "mine.parquet", "not listed")
    assert labels() == ["coattention", "mine", "guess"]
    run("remove", "guess")
    run("remove", "mine")
    assert labels() == ["coattention"] and (tmp_path / "mine" / "weights.safetensors").exists()
    run("remove", "data")
    assert list_imports() == [] and kept_files(tmp_path) == [own]
    run("import", "data.json")
    assert labels() == [] and "See `qaviz imports`" in run("remove", "bidaf")


def test_two_names_for_the_same_questions_share_results_until_the_last_goes(run, tmp_path):
    run("import", "data.json", "guess.json")
    run("import", "data.json", "--name", "twin")
    run("remove", "data")
    run("import", write_json(tmp_path / "other" / "data.json", squad_json(EXAMPLES[:1])))
    assert (labels("twin"), labels("data")) == (["guess"], [])


def test_making_a_model_deletes_nothing_in_its_folder(run, tmp_path, sample):
    write_json(tmp_path / "train.json", squad_json(sample[:4]))
    run("prepare", "--train", "train.json", "--dev", "data.json")
    own = [write_json(tmp_path / "models" / name / "runs" / "a" / "b.parquet", 1) for name in "ab"]
    run("train", "coattention", "--set", "epochs=1", "--set", "hidden=2", "-o", "models/a")
    run("ensemble", "a", "coattention", "--dev", "data.json", "-o", "models/b")
    assert {"a", "b"} < {model["name"] for model in json.loads(run("models", "--json"))}
    assert [path.read_text() for path in own] == ["1", "1"]


def test_a_model_that_takes_an_imports_name_does_not_take_its_score(run, tmp_path):
    run("import", "data.json", write_json(tmp_path / "tiny.json", PERFECT))
    tiny_model(tmp_path / "models" / "tiny")
    assert labels() == ["tiny, predictions"]
    [true] = f1_of(run, "data", "tiny")
    run("record", "tiny", "--data", "data")
    assert f1_of(run, "data", "tiny", "tiny, predictions") == [true, 100] and true < 100
    run("remove", "tiny")
    assert labels() == ["tiny"]


def test_homes_that_share_a_models_folder_share_no_results(run, tmp_path, monkeypatch):
    folder = tiny_model(tmp_path / "models" / "tiny")
    before = files_in(folder)
    run("record", "tiny", "--data", "data.json")
    monkeypatch.setenv("QAVIZ_HOME", str(tmp_path / "second"))
    run("import", write_json(tmp_path / "other" / "data.json", squad_json(EXAMPLES[:2])))
    assert labels() == []
    run("remove", "data")
    monkeypatch.setenv("QAVIZ_HOME", str(tmp_path / "home"))
    assert labels() == ["tiny"] and files_in(folder) == before


def edited_source(run, tmp_path, checkpoint):
    (tmp_path / "mine.py").write_text(READER.format(str(tiny_model(tmp_path / "a"))))
    run("add", "py:mine.py:Mine")
    yield "Mine"
    about = (tmp_path / "mine.py").stat()
    (tmp_path / "mine.py").write_text(READER.format(str(tiny_model(tmp_path / "b", "hybrid"))))
    os.utime(tmp_path / "mine.py", ns=(about.st_atime_ns, about.st_mtime_ns))


def saved_checkpoint(run, tmp_path, checkpoint):
    run("add", shutil.copytree(checkpoint, tmp_path / "bert"))
    yield "bert"
    model = qaviz.load("bert").model
    model.qa_outputs.weight.neg_()
    model.save_pretrained(tmp_path / "bert")


def retrained_member(run, tmp_path, checkpoint):
    folder = tiny_model(tmp_path / "models" / "tiny")
    run("ensemble", "tiny", "coattention", "--dev", "data.json")
    yield "my-ensemble"
    shutil.rmtree(folder)
    tiny_model(folder, "hybrid")


def overruled_threshold(run, tmp_path, checkpoint):
    yield tiny_model(tmp_path / "models" / "tiny").name
    run("add", "tiny", "--threshold", "0")


@pytest.mark.parametrize(
    "change", [edited_source, saved_checkpoint, retrained_member, overruled_threshold]
)
def test_a_changed_models_results_become_earlier_ones_with_their_notes(
    run, tmp_path, checkpoint, change
):
    steps = change(run, tmp_path, checkpoint)
    name, earlier = (name := next(steps)), f"{name}, earlier run"
    run("record", name, "--data", "data.json")
    run("claims", name, "--data", "data")
    old = qaviz.evaluate(name, "data")
    notes.save_note(old.measured.result, old.rows.query("exact == 0").iloc[0], "", "Seen before")
    next(steps, None)

    assert labels() == labels(kind="attention") == [earlier]
    assert qaviz.evaluate(name, "data").measured.result is None
    if change is not overruled_threshold:  # That run's own model is still there to ask.
        with pytest.raises(QavizError, match="has changed"):
            old.answer("who")
    run("record", name, "--data", "data")
    assert labels() == [name, earlier]
    kept = qaviz.evaluate(earlier, "data")
    assert kept.scores == old.scores and kept.errors["note"].iloc[0] == "Seen before"


def test_an_ensemble_can_be_made_again_but_not_over_another_model(run, tmp_path):
    tiny_model(tmp_path / "models" / "a"), tiny_model(tmp_path / "models" / "b", "hybrid")
    for members in ("ab", "ba"):
        assert run("ensemble", *members, "--dev", "data.json").strip().endswith("my-ensemble")
    assert "already holds" in run("ensemble", "a", "coattention", "--dev", "data.json")
    assert "already holds" in run("ensemble", "a", "b", "--dev", "data.json", "-o", "models/a")


def test_results_follow_a_model_that_is_renamed(run, tmp_path):
    folder = tiny_model(tmp_path / "models" / "tiny")
    run("record", "tiny", "--data", "data.json")
    folder.rename(folder.with_name("renamed"))
    tiny_model(folder, "hybrid")
    assert labels() == ["renamed"]


def test_shipped_results_are_not_current_for_another_file_of_squads_name(run, tmp_path):
    assert "hybrid" in labels("dev-v2.0")
    write_json(tmp_path / "data" / "dev-v2.0.json", squad_json(EXAMPLES))
    assert all(label.endswith(", earlier run") for label in labels("dev-v2.0"))
    assert qaviz.evaluate("coattention", "dev-v2.0").scores["total"] == 3


def test_other_settings_stand_beside_the_usual_result_and_nothing_writes_to_trained(run, tmp_path):
    before, model = files_in(TRAINED), "coattention"
    full = qaviz.dataset("sample").results("stress")[model].load()
    run("stress", model, "--data", "sample", "--questions", "2")
    run("record", model, "--data", "sample", "--always-answer")
    run("record", model, "--data", "sample")
    run("claims", model, "--data", "data.json")
    stressed = qaviz.dataset("sample").results("stress")
    assert stressed[model].load().equals(full) and f"{model}, 2 questions" in stressed
    assert [each for each in labels("sample") if model in each] == [
        model,
        f"{model}, always answering",
    ]
    assert files_in(TRAINED) == before


def test_a_job_that_outlives_its_data_set_attaches_to_no_other(run, tmp_path):
    run("import", "data.json")

    def replace_the_data(task, done, total):
        if done == total:
            find_import("data").delete()
            qaviz.dataset(write_json(tmp_path / "data.json", squad_json(EXAMPLES[:1]))).save()

    options = Options(save=True, on_progress=replace_the_data)
    with pytest.raises(QavizError, match="deleted or changed meanwhile"):
        behaviour.stress({"m": System(find_model("coattention"), qaviz.dataset("data"), options)})
    assert labels(kind="stress") == [] and len(kept_files(tmp_path)) == 1


@pytest.mark.parametrize("write", [1, 2])
def test_a_kill_leaves_nothing_to_see_and_the_next_writer_clears_up(run, tmp_path, write):
    killed_at_write(write, "import qaviz; qaviz.evaluate('guess.json', 'data.json').save()")
    assert [each.name for each in list_imports()] == ["data"][: write - 1]
    run("import", "data.json", "--name", "data")
    assert len(kept_files(tmp_path)) == 1 and qaviz.dataset("data").examples == EXAMPLES


def test_what_a_kill_left_beside_an_output_goes_when_it_is_written_again(run, tmp_path):
    left = write_json(tmp_path / ".errors.json.0123abcd.partial", "")
    run("errors", "data.json", "guess.json", "-o", "errors.json")
    assert not left.exists()


@pytest.mark.parametrize("command", ["record", "stress", "claims --again"])
@pytest.mark.parametrize("fault", ["not a folder", "full"])
def test_a_home_that_cannot_keep_the_result_is_noticed_before_the_work(
    run, tmp_path, monkeypatch, command, fault
):
    monkeypatch.setattr("qaviz.readers.reader.Reader.predict", lambda *_: pytest.fail("It began."))
    monkeypatch.setattr("qaviz.readers.reader.Reader.study", lambda *_: pytest.fail("It began."))
    if fault == "full":
        usage = shutil.disk_usage(tmp_path)._replace(free=1000)
        monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    else:
        monkeypatch.setenv("QAVIZ_HOME", str(tmp_path / "data.json" / "home"))
    assert "Cannot keep anything in" in run(*command.split(), "coattention", "--data", "sample")


def test_an_index_that_cannot_be_read_is_named_and_left_alone(run):
    run("import", "data.json")
    with closing(sqlite3.connect(index.index_file())) as database:
        database.execute("PRAGMA user_version = 9")
    assert "has format 9" in run("imports")
    index.index_file().write_bytes(b"not a database" * 99)
    assert "index.sqlite" in run("import", "data.json", "--name", "other")
    assert index.index_file().read_bytes() == b"not a database" * 99


def test_bad_predictions_or_a_bad_name_import_nothing(run, tmp_path):
    other = write_json(tmp_path / "p.json", {"x": ""})
    assert "another data set" in run("import", "data.json", other)
    assert "A name has" in run("import", "data.json", "guess.json", "--name", " ")
    assert list_imports() == []


def test_questions_without_gold_answers_can_be_answered_but_not_scored(run, tmp_path):
    (tmp_path / "open.tsv").write_text(f"question\tcontext\n{QUESTION}\t{PASSAGE}\n")
    run("import", "open.tsv")
    run("predict", "bidaf", "open", "-o", "out.json")
    assert "Halvorsen" in json.loads((tmp_path / "out.json").read_text())["1"]
    run("record", "bidaf", "--data", "open")
    assert "answered but not scored" in run("compare", "open", "bidaf")


def test_a_model_that_moved_away_does_not_take_the_others_down(run, tmp_path, checkpoint):
    assert run("add", shutil.copytree(checkpoint, tmp_path / "bert")) == "bert\n"
    assert run("add", "hf:bert") == "bert\n"
    run("record", "bert", "--data", "data.json")
    shutil.rmtree(tmp_path / "bert")
    assert "config.json" in run("ask", "bert", QUESTION, "--passage", "passage.txt")
    assert "hybrid" in run("models") and labels() == ["bert, earlier run"]


def test_an_uploaded_model_is_kept_only_if_it_loads(run, tmp_path, checkpoint):
    files = {path.name: content for path, content in files_in(checkpoint).items()}
    with pytest.raises(QavizError, match="Cannot load mine"):
        upload_model({"config.json": files["config.json"]}, "mine")
    assert upload_model(files | {"code.py": b""}, "mine", 0.25)[0].name == "mine"
    assert qaviz.load("mine").threshold == 0.25 and len(kept_files(tmp_path)) == len(files)
    run("remove", "mine")
    assert kept_files(tmp_path) == []


def test_a_fingerprint_is_of_the_content_alone():
    first, *rest = EXAMPLES
    same = [*rest, replace(first, title="Other", extra={"desk": 1})]
    changes = [{"id": "x"}, {"question": "Who?"}, {"passage": PASSAGE + " "}, {"labelled": False}]
    changes += [{"answers": ()}, {"answers": (Gold("Ingrid", Span(64, 70)),)}]
    others = {fingerprint_of([replace(first, **change), *rest]) for change in changes}
    assert (
        len(others) == len(changes)
        and fingerprint_of(same) == fingerprint_of(EXAMPLES) not in others
    )


CELLS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=3)


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(CELLS, st.lists(CELLS, max_size=2), st.none() | st.datetimes()),
        min_size=1,
        max_size=4,
    )
)
def test_a_stored_data_set_reads_back_with_its_own_columns(tmp_path_factory, rows):
    golds = [(), (Gold("b", Span(1, 2)), Gold("z", None))]
    examples = [
        Example(
            str(n),
            "",
            f"ab{n // 2}",
            "?",
            golds[n % 2],
            n != 2,
            dict(zip(("id", "json:", "when"), row, strict=True)),
        )
        for n, row in enumerate(rows)
    ]
    path = tmp_path_factory.mktemp("data") / "copy"
    path.write_bytes(dataset_bytes(examples))
    assert [(e, e.extra) for e in load_dataset(path)] == [(e, e.extra) for e in examples]


def test_a_stopped_job_resumes_and_another_job_does_not_take_its_work(tmp_path):
    asked = []

    def work(examples):
        for each in examples:
            asked.append(each.id)
            if len(asked) == 2:
                raise KeyboardInterrupt
            yield {"id": each.id}

    def finish(job):
        with resumable(job, EXAMPLES, work, lambda done, total: None) as rows:
            return [row["id"] for row in rows]

    with pytest.raises(KeyboardInterrupt):
        finish("one")
    [journal] = (tmp_path / "home" / "unfinished").iterdir()
    journal.write_bytes(journal.read_bytes() + b'\n{"id": "no')
    assert finish("other") == finish("one") == ["who", "none", "when"]
    assert asked[2:] == ["who", "none", "when", "none", "when"]
    assert not journal.exists()
