"""`qaviz.dataset`, `qaviz.evaluate` and `qaviz.compare`, as a notebook uses them."""

import json
from dataclasses import replace

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient
from support import (
    ANSWER,
    EXAMPLES,
    PASSAGE,
    QUESTION,
    example,
    load,
    python,
    squad_json,
    write_json,
)

import qaviz
from qaviz import QavizError
from qaviz.locations import ROOT
from qaviz.readers.blocks import flatten

PREDICTIONS = {"who": "Ingrid", "none": "", "when": "1931"}
FAR = "Who repainted the lighthouse in 1902?"  # The passage does not say.


@pytest.fixture
def frame():
    return pd.DataFrame(
        {
            "id": [e.id for e in EXAMPLES],
            "context": PASSAGE,
            "question": [e.question for e in EXAMPLES],
            "answer": [ANSWER, "", "1987"],
            "desk": ["north", "south", "=1+1"],
            "stars": [5, 3, 1],
            "category": ["a", "b", "c"],
        }
    )


def test_from_a_frame_to_its_errors_in_one_call_and_nothing_is_stored(frame, tmp_path):
    run = qaviz.evaluate(PREDICTIONS, frame)
    shown = ["id", "gold", "prediction", "category", "desk", "stars", "category (yours)"]
    assert run.errors[shown].values.tolist()[0] == [
        "who",
        [ANSWER],
        "Ingrid",
        "incomplete_span",
        "north",
        5,
        "a",
    ]
    assert list(run.errors["id"]) == ["who", "when"] and set(run.table["passage"]) == {PASSAGE}
    assert run.scores["f1"] == pytest.approx(100 * run.table["f1"].mean()) == pytest.approx(500 / 9)
    assert (
        qaviz.evaluate("bidaf", frame).predictions["who"]
        == load("bidaf").answer(PASSAGE, QUESTION).text
    )
    assert list(tmp_path.iterdir()) == []


def test_a_saved_run_comes_back_the_same_with_the_users_columns(frame, run, tmp_path):
    first = qaviz.evaluate(PREDICTIONS, qaviz.dataset(frame, name="reviews"))
    assert first.save("first-try") == first.save("first-try") == "first-try"
    again = qaviz.evaluate("first-try", "reviews")
    pd.testing.assert_frame_equal(again.table, first.table, check_dtype=False)
    assert again.scores == pytest.approx(first.scores)
    run("errors", "reviews", "first-try", "-o", "errors.csv")
    exported = pd.read_csv(tmp_path / "errors.csv").iloc[1]
    assert list(exported[["desk", "data", "part", "model"]]) == [
        "'=1+1",
        "reviews",
        "all",
        "first-try",
    ]


def test_a_gold_column_that_is_not_found_is_asked_for(run, frame):
    frame.rename(columns={"answer": "Right one"}).to_csv("own.csv", index=False)
    message = run("evaluate", "own.csv", "guess.json")
    assert "'Right one', 'desk'" in message and "--gold-column" in message
    assert "55.5556" in run("evaluate", "own.csv", "guess.json", "--gold-column", "Right one")


def test_scores_that_are_all_the_same_leave_the_other_figures(run, tmp_path):
    write_json(tmp_path / "odds.json", dict.fromkeys(PREDICTIONS, 0))
    printed = run("evaluate", "data.json", "guess.json", "--scores", "odds.json")
    assert "55.5556" in printed and "Best" not in printed


def test_predictions_by_row_pair_with_a_stored_table_that_had_a_row_for_each_gold(frame):
    rows = frame.drop(columns="id").iloc[[0, 0, 2]].assign(answer=[ANSWER, "Ingrid", "1987"])
    name = qaviz.dataset(rows.reset_index(drop=True)).save()
    assert qaviz.evaluate({"1": "Ingrid", "2": "Ingrid", "3": "1987"}, name).scores["exact"] == 100


def test_every_kind_of_source_gives_the_same_run(frame, run, tmp_path):
    run("predict", "bidaf", "data.json", "-o", "out.json")
    texts = json.loads((tmp_path / "out.json").read_text())
    qaviz.evaluate("bidaf", frame).save("kept")
    sources = ["bidaf", load("bidaf"), "out.json", tmp_path / "out.json", texts, "kept"]
    for source, data in zip(
        sources, [frame, frame.to_dict("records"), "data.json"] * 2, strict=True
    ):
        assert qaviz.evaluate(source, data).predictions == texts
    for command in ("evaluate", "errors"):
        found = [
            json.loads(run(command, "data.json", each, "--json"))
            for each in ("bidaf", "kept", "out.json")
        ]
        assert len({len(each) for each in found}) == 1 and (
            command == "errors" or found[0] == found[2]
        )


def test_a_reader_that_was_made_elsewhere_is_never_taken_for_a_model(frame):
    run = qaviz.evaluate(load("bidaf").configured(threshold=0), frame)
    assert run.save() == "ModelReader" and list(run.data.results()) == ["ModelReader"]
    assert qaviz.evaluate("bidaf", frame).predictions["when"] == "1987" != run.predictions["when"]


def test_runs_pair_by_question_and_not_by_position_or_id_alone(frame):
    run = qaviz.evaluate(PREDICTIONS, frame)
    both = qaviz.compare({"old": run, "new": qaviz.evaluate(PREDICTIONS, frame[::-1])})
    assert set(both.changes["total"]) == set(both.pairs["difference"]) == {0}
    reworded = frame.assign(question=["Who made it?", *frame["question"][1:]])
    assert list(qaviz.compare([run, qaviz.evaluate(PREDICTIONS, reworded)]).scores["total"]) == [
        2,
        2,
    ]
    with pytest.raises(QavizError, match="no question in common"):
        qaviz.compare([run, qaviz.evaluate(PREDICTIONS, frame.assign(context=PASSAGE + " More."))])


def test_a_comparison_has_the_commands_tables(run):
    both = qaviz.compare(["bidaf", "hybrid", "rnet"], "sample", baseline="hybrid")
    printed = json.loads(
        run("compare", "sample", "bidaf", "hybrid", "rnet", "--baseline=hybrid", "--json")
    )
    for name, rows in printed.items():
        assert list(getattr(both, name)) == list(rows[0]) if rows else not len(getattr(both, name))
    assert set(both.pairs["a"]) == {"hybrid"}
    assert [row["threshold"] for row in printed["about"]] == [
        load(name).threshold for name in both.runs
    ]


def test_probes_and_studies_are_reached_from_a_run(frame, tmp_path):
    run = qaviz.evaluate("bidaf", frame, always_answer=True)
    assert run.answer("none").text == run.predictions["none"] != ""
    flat = run.answer("who", [flatten("context_to_question")])
    assert flat.gold_probability != run.answer("who").gold_probability
    assert run.answer("who", question="When did the last keeper leave?").text == "1987"
    assert "Halvorsen" in set(run.importance("who").table()["word"])
    assert run.test("none").trials[0].text == run.predictions["none"]
    assert "negation" not in set(run.stress().table["change"]) and "entropy" in set(
        run.claims().table["claim"]
    )
    run.stress(seed=4).save()
    assert list(run.data.results("stress")) == ["bidaf, always answering, seed 4"]
    with pytest.raises(QavizError, match="Only its predictions are known"):
        qaviz.evaluate(PREDICTIONS, frame).stress()


def test_data_whose_questions_all_have_answers_is_always_answered(run, tmp_path, caplog):
    asked = [example("far", PASSAGE, FAR, ANSWER), EXAMPLES[2]]
    write_json(tmp_path / "all.json", squad_json(asked))
    assert not load("hybrid").answer(PASSAGE, FAR).text
    found = qaviz.evaluate("hybrid", "all.json")
    assert found.predictions["far"] and found.about["threshold"] == 1
    assert "every question of all has an answer" in caplog.text
    for options, is_answered in (([], True), (["--threshold", "0.05"], False)):
        run("predict", "hybrid", "all.json", "-o", "out.json", *options)
        assert bool(json.loads((tmp_path / "out.json").read_text())["far"]) == is_answered
    assert "but not both" in run(
        "errors", "all.json", "hybrid", "--threshold=.2", "--always-answer"
    )
    assert "from 0 to 1" in run("compare", "all.json", "hybrid", "--threshold=nan")


@pytest.mark.parametrize("model", ["match-lstm", "coattention"])
def test_the_squad_1_models_answer_pasted_text(model):
    assert load(model).answer(PASSAGE, FAR).text
    assert not qaviz.load(model, threshold=0.01).answer(PASSAGE, FAR).text


def test_the_answer_cap_follows_the_data():
    long = [replace(example(str(n), PASSAGE, QUESTION, PASSAGE[:-1])) for n in range(3)]
    run = qaviz.evaluate("coattention", squad_json(long)["data"])
    assert run.reader.max_answer_tokens == run.origin.settings.max_answer_tokens > 37


def test_one_question_past_a_limit_does_not_stop_the_others(run, tmp_path, caplog):
    write_json(tmp_path / "d.json", squad_json([*EXAMPLES, example("long", PASSAGE, "why " * 201)]))
    run("predict", "bidaf", "d.json", "-o", "out.json")
    assert list(json.loads((tmp_path / "out.json").read_text())) == ["who", "none", "when"]
    assert "'long'" in caplog.text and "the limit is 200" in caplog.text
    assert qaviz.evaluate("bidaf", "d.json").scores["missing"] == 1


def test_a_report_says_what_made_it_and_quotes_only_what_matters(tmp_path):
    far = "Gulls nest on the old pier. " * 4000
    asked = [example("who", far + PASSAGE + far, QUESTION, ANSWER)]
    data = qaviz.dataset(squad_json(asked)["data"], name="pier")
    qaviz.evaluate({"who": "Ingrid"}, data).report(tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text()
    assert "on all questions of pier" in html and "Skarv Point was built" in html
    assert html.count("Gulls nest") < 30


def test_each_result_shows_itself_and_keeps_text_as_text(frame):
    data = qaviz.dataset(frame.assign(desk="<i>x"), name="<i>x")
    run = qaviz.evaluate("coattention", data)
    for shown in (data, run, qaviz.compare({"<i>x": run}), run.claims(), run.stress()):
        assert "&lt;i&gt;x" in shown._repr_html_() and "<i>" not in shown._repr_html_()
        assert " at 0x" not in repr(shown)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: qaviz.dataset("absent"), "not a file, nor one of the data sets: dev-v2.0, sample"),
        (lambda: qaviz.dataset("sample", columns={"golden": "x"}), "not 'golden'"),
        (lambda: qaviz.evaluate("absent", "sample"), "not a file, a model or a run"),
        (lambda: qaviz.evaluate("bidaf", "sample", threshold=2), "from 0 to 1"),
        (lambda: qaviz.evaluate("bidaf", "sample").answer("x"), "no question 'x'"),
        (lambda: qaviz.evaluate("bidaf", "dev-v2.0").table, "qaviz download"),
        (lambda: qaviz.evaluate("bidaf", "sample").report("r.pdf"), "must end in .html"),
        (lambda: qaviz.compare(["bidaf"]), "give `data` too"),
        (lambda: qaviz.compare([]), "no runs"),
        (lambda: qaviz.compare(["bidaf"], "sample", baseline="x"), "not one of: bidaf"),
    ],
)
def test_bad_input_gets_a_message(call, message):
    with pytest.raises(QavizError, match=message):
        call()


def test_importing_any_module_leaves_the_allocators_alone():
    result = python(
        "-c",
        "import ctypes, os, pkgutil, pyarrow, qaviz\n"
        "def state():\n"
        "    return pyarrow.default_memory_pool().backend_name, 'ONEDNN' in str(os.environ)\n"
        "before, plain = state(), ctypes.CDLL.__getattr__\n"
        "def watched(library, name):\n"
        "    assert name != 'mallopt'\n"
        "    return plain(library, name)\n"
        "ctypes.CDLL.__getattr__ = watched\n"
        "for module in pkgutil.walk_packages(qaviz.__path__, 'qaviz.'):\n"
        "    if not module.name.endswith('__main__') and '.kernels.' not in module.name:\n"
        "        __import__(module.name)\n"
        "assert state() == before",
    )
    assert result.returncode == 0, result.stderr


def test_scoring_a_file_imports_neither_pandas_nor_torch(run):
    code = "import sys; sys.modules.update(torch=None, pandas=None); import qaviz.__main__"
    assert "55.5556" in python("-c", code, "evaluate", "data.json", "guess.json").stdout


def test_the_example_notebook_runs(tmp_path):
    notebook = nbformat.read(ROOT / "docs" / "tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", ())]
    assert sum("text/html" in each for each in shown) >= 5
    assert "first-try" in qaviz.dataset("notices").results()


def test_a_run_without_errors_still_has_every_column():
    row = {"id": "a", "context": "Marta opened it.", "question": "Who?", "answer": "Marta"}
    run = qaviz.evaluate({"a": "Marta"}, [row | {"desk": "people"}])
    assert run.errors.empty and list(run.errors) == list(run.table) and "desk" in run.table
