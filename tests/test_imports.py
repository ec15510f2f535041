"""Keeping, listing and deleting what users bring, and jobs that are stopped."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import EXAMPLES, PASSAGE, QUESTION, squad_json, write_json

from qaviz import QavizError
from qaviz.analysis import notes
from qaviz.analysis.imports import delete_import, import_model, list_imports
from qaviz.analysis.runs import load_run
from qaviz.analysis.store import stored
from qaviz.data import names
from qaviz.data.datasets import find_data
from qaviz.data.formats import read_examples
from qaviz.data.journal import resumable
from qaviz.locations import TRAINED


def test_an_import_never_replaces_another(run, tmp_path):
    assert run("import", "data.json", "guess.json").split() == ["data", "guess"]
    assert run("import", "data.json", "guess.json").split() == ["data", "guess-2"]
    assert run("import", "data", "guess.json", "--name", "BiDAF").split() == ["data", "BiDAF-2"]
    write_json(tmp_path / "data.json", squad_json(EXAMPLES[:1]))
    assert run("import", "data.json") == "data-2\n"
    assert run("import", "data.json", "--name", "sample") == "sample-2\n"
    assert read_examples(find_data("data")) == EXAMPLES


def test_deleting_takes_the_results_and_leaves_the_rest(run, tmp_path):
    shipped = sorted(TRAINED.rglob("*"))
    run("import", "data.json", "guess.json")
    run("record", shutil.copytree(TRAINED / "match-lstm", tmp_path / "mine"), "--data", "data")
    run("record", "match-lstm", "--data", "data")
    assert set(stored("data")) == {"guess", "mine", "match-lstm"}
    assert sorted(TRAINED.rglob("*")) == shipped
    run("remove", "guess")
    assert set(stored("data")) == {"mine", "match-lstm"}
    run("remove", "data")
    run("remove", "mine")
    assert list_imports() == [] and (tmp_path / "mine" / "weights.safetensors").exists()
    run("import", "data.json")
    assert stored("data") == {} and "See `qaviz imports`" in run("remove", "bidaf")


def test_bad_predictions_import_nothing(run, tmp_path):
    assert "another data set" in run(
        "import", "data.json", write_json(tmp_path / "p.json", {"x": ""})
    )
    assert list_imports() == []


def test_questions_without_gold_answers_can_be_answered_but_not_scored(run, tmp_path):
    (tmp_path / "open.tsv").write_text(f"question\tcontext\n{QUESTION}\t{PASSAGE}\n")
    run("import", "open.tsv")
    run("predict", "bidaf", "open", "-o", "out.json")
    assert "Halvorsen" in json.loads((tmp_path / "out.json").read_text())["1"]
    run("record", "bidaf", "--data", "open")
    assert "no questions with gold answers" in run("compare", "open", "bidaf")


def test_a_model_that_moved_away_does_not_take_the_others_down(run, tmp_path, checkpoint):
    assert run("add", shutil.copytree(checkpoint, tmp_path / "bert")) == "bert\n"
    assert run("add", "hf:bert") == "bert\n"
    shutil.rmtree(tmp_path / "bert")
    assert "config.json" in run("ask", "bert", QUESTION, "--passage", "passage.txt")
    assert "hybrid" in run("models") and "hybrid" in stored("sample")


def test_an_uploaded_model_is_kept_only_if_it_loads(run, tmp_path, checkpoint):
    with pytest.raises(QavizError, match="Cannot load"):
        import_model([checkpoint / "config.json"], "mine")
    assert import_model(list(checkpoint.iterdir()), "mine") == "mine"
    assert "attention" in json.loads(
        run("ask", "mine", "Who?", "--passage", "passage.txt", "--json")
    )
    run("remove", "mine")
    assert [path for path in (tmp_path / "home").rglob("*") if path.is_file()] == []


@given(st.text("./\\a%:é *", min_size=1, max_size=9).filter(str.strip))
def test_any_name_is_one_file_in_its_folder(tmp_path_factory, name):
    folder = tmp_path_factory.mktemp("names")
    names.file_for(name, folder).touch()
    assert list(names.stored_in(folder, "")) == [name]


def test_a_stopped_job_resumes_and_another_job_does_not_take_its_work(tmp_path):
    asked = []

    def work(examples):
        for example in examples:
            asked.append(example.id)
            if len(asked) == 2:
                raise KeyboardInterrupt
            yield {"id": example.id}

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


@pytest.mark.parametrize(
    ("filed", "listed"),
    [("bidaf", "bidaf, earlier run"), ("bidaf@0123abcd", "bidaf, earlier run 0123abcd")],
)
def test_a_run_of_a_model_that_no_longer_ships_opens_apart_with_its_notes(run, filed, listed):
    run("import", "data.json", "guess.json")
    guessed = stored("data")["guess"]
    row = notes.judged(load_run(guessed), "data", "bidaf", notes.judgements()).iloc[0]
    notes.save_judgement("data", "bidaf", row, "", "Seen before")
    guessed.rename(names.file_for(filed, guessed.parent, ".parquet"))
    assert list(stored("data")) == [listed]

    run("record", "bidaf", "--data", "data")
    assert set(stored("data")) == {"bidaf", listed}
    kept = notes.judged(load_run(stored("data")[listed]), "data", listed, notes.judgements())
    assert kept["note"][0] == "Seen before"
    assert [item.name for item in list_imports()] == ["data", listed]
    delete_import(list_imports()[1])
    assert list(stored("data")) == ["bidaf"]


def test_an_imported_name_may_look_like_a_models(run):
    assert (
        run("import", "data.json", "guess.json", "--name", "bidaf@home").split()[1] == "bidaf@home"
    )
    assert list(stored("data")) == ["bidaf@home"]
