"""The same questions and predictions, however a tool or a user lays them out."""

import json
import pickle
import random
from contextlib import suppress
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import example, python, write_json

from qaviz import QavizError
from qaviz.data.examples import Span
from qaviz.data.formats import (
    Columns,
    preview,
    read_examples,
    read_predictions,
    read_with_repairs,
    squad_document,
)
from qaviz.data.formats.cells import decoded
from qaviz.scoring import best_thresholds, evaluate

TEXT = "Ida Brandt dug the canal in 1911. It carried slate until a landslip blocked it."
ASKED = {"a": "Who dug it?", "b": "When?", "c": "What did it carry?", "d": "Who paid?"}
GOLDS = {"a": "Ida Brandt", "b": "1911", "c": "slate", "d": ""}
SAID = {"a": "Ida Brandt", "b": "1911", "c": "a landslip", "d": ""}
EXAMPLES = [example(key, TEXT, ASKED[key], GOLDS[key], title="") for key in ASKED]
FRAME = pd.DataFrame(
    [{"id": key, "context": TEXT, "question": ASKED[key], "answer": GOLDS[key]} for key in ASKED]
)
OWN = {"Code": ["007", "12", "3", None], "year": [1, 2, 3, 4], "share": [0.5, None, 1.25, 2.0]}
OWN |= {"hard": [True, False, True, False]}
SAVERS = {
    "d.csv": lambda frame, path: frame.to_csv(path),
    "d.tsv": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "d.parquet": lambda frame, path: frame.to_parquet(path),
    "d.xlsx": lambda frame, path: frame.to_excel(path, startrow=2, startcol=1),
    "d.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
} | {
    f"{orient}.json": lambda frame, path, orient=orient: frame.to_json(path, orient=orient)
    for orient in ("columns", "index", "records", "split", "table")
}


class Dataset:
    """As much of datasets.Dataset as a reader may use."""

    def __init__(self, frame):
        self.column_names, self._rows = list(frame), frame.to_dict("records")

    def __iter__(self):
        return iter(self._rows)


IN_MEMORY = {
    "frame": lambda frame: frame,
    "nullable": lambda frame: frame.convert_dtypes(),
    "records": lambda frame: frame.to_dict("records"),
    "generator": lambda frame: (row for row in frame.to_dict("records")),
    "lists": lambda frame: frame.to_dict("list"),
    "dataset": Dataset,
}
WAYS = [*SAVERS, *IN_MEMORY]


def given_as(way, frame, folder):
    if way in IN_MEMORY:
        return IN_MEMORY[way](frame)
    SAVERS[way](frame, folder / way)
    return folder / way


def texts(source, examples=EXAMPLES, **named):
    found = read_predictions(source, examples, columns=Columns(**named))
    return {key: each.text for key, each in found.items()}


def numbered(frame=FRAME):
    return read_examples(frame.drop(columns="id"))


@pytest.mark.parametrize("way", WAYS)
def test_the_same_content_gives_the_same_examples_and_extras(way, tmp_path):
    frame = FRAME.assign(**OWN, answer=[*list(GOLDS.values())[:3], None])
    examples = read_examples(given_as(way, frame, tmp_path))
    assert examples == EXAMPLES
    assert {name: [e.extra[name] for e in examples] for name in examples[0].extra} == OWN
    assert [type(value) for value in examples[0].extra.values()] == [str, int, float, bool]
    copy = read_examples(write_json(tmp_path / "copy.json", squad_document(examples)))
    assert [(e, e.extra) for e in copy] == [(e, e.extra) for e in examples]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("ids", [True, False])
def test_one_source_may_hold_questions_and_predictions(way, ids, tmp_path):
    frame = FRAME.assign(final_answer=[*list(SAID.values())[:3], "NO ANSWER"])
    frame = pd.concat([frame[:1].assign(answer="Brandt"), frame], ignore_index=True)
    frame = frame if ids else frame.drop(columns="id")
    examples = read_examples(given_as(way, frame, tmp_path))
    assert [e.gold_texts for e in examples] == [["Brandt", "Ida Brandt"], ["1911"], ["slate"], []]
    assert evaluate(examples, texts(given_as(way, frame, tmp_path), examples))["exact"] == 75


@pytest.mark.parametrize("way", ["frame", "d.csv", "d.parquet", "columns.json", "split.json"])
def test_an_index_that_does_not_count_rows_names_the_questions(way, tmp_path):
    frame = FRAME.drop(columns="id")
    named = read_examples(given_as(way, frame.set_axis(list(ASKED)), tmp_path))
    assert (named, named[0].extra) == (EXAMPLES, {})
    picked = read_examples(given_as(way, frame.iloc[[2, 0, 3]], tmp_path))
    said = pd.Series(list(SAID.values())).iloc[[0, 3, 2]]
    assert texts(said, picked) == {"2": "a landslip", "0": "Ida Brandt", "3": ""}


def test_arrays_in_cells_and_a_named_index():
    answers = [
        {"text": np.array(e.gold_texts), "answer_start": np.array([s.start for s in e.gold_spans])}
        for e in EXAMPLES
    ]
    frame = FRAME.drop(columns="answer").assign(answers=answers, tags=[np.arange(2)] * 4)
    examples = read_examples(frame.assign(day=date(1911, 5, 2)).set_index("id"))
    assert (examples, examples[0].extra) == (EXAMPLES, {"tags": [0, 1], "day": "1911-05-02"})


def test_nested_keys_are_extras_and_machinery_is_not():
    document = squad_document(EXAMPLES[:1])
    plain = read_examples(document)
    assert plain[0].extra is EXAMPLES[1].extra
    assert pickle.loads(pickle.dumps(plain)) == plain
    [article] = document["data"]
    [paragraph] = article["paragraphs"]
    article |= {"Source": "web", "paragraphs": paragraph}
    paragraph |= {"id": "p1", "level": 1, "context_tokens": []}
    paragraph["qas"][0] |= {"level": 2, "plausible_answers": []}
    [read] = read_examples(document)
    assert read == EXAMPLES[0]
    assert read.extra == {"Source": "web", "paragraph.id": "p1", "paragraph.level": 1, "level": 2}
    assert paragraph["qas"], "the caller's document was changed"


@pytest.mark.parametrize("name", ["Ground Truth", "gold_answer", "reference", "answers"])
def test_an_answer_beside_gold_is_a_prediction(name, caplog):
    frame = FRAME.assign(**{name: GOLDS.values()}, answer=SAID.values())
    assert read_examples(frame) == EXAMPLES
    assert caplog.text.count(f"{name!r} is read as the gold column, and not 'answer'") == 1
    assert texts(frame) == SAID


@pytest.mark.parametrize(
    ("added", "gold"),
    [
        ({"answer": SAID.values(), "Correct one": GOLDS.values()}, "correct_one"),
        ({"reference": "https://canals.example"}, "answer"),
        ({"gold": GOLDS.values(), "reference": SAID.values()}, "gold"),
    ],
)
def test_rivals_for_gold_must_be_chosen_between(added, gold):
    frame = FRAME.assign(**added)
    with pytest.raises(QavizError, match=r"several columns.*Its columns are 'id'.*--gold-column"):
        read_examples(frame)
    assert preview(frame).chosen.gold is None
    assert read_examples(frame, columns=Columns(gold=gold)) == EXAMPLES


def test_a_flag_with_a_gold_like_name_is_no_rival():
    assert read_examples(FRAME.assign(is_correct=[1, 0, 1, 1], label="factoid")) == EXAMPLES


@pytest.mark.parametrize("way", ["d.csv", "d.xlsx", "d.jsonl", "columns.json"])
def test_columns_that_only_the_user_knows(way, tmp_path):
    names = ["Nr", "Text DE", "Frage", "Lösung", "System"]
    path = given_as(way, FRAME.assign(x=SAID.values()).set_axis(names, axis=1), tmp_path)
    seen = preview(path)
    assert (seen.names, seen.chosen, seen.rows[1]["Lösung"]) == (names, Columns(), "1911")
    with pytest.raises(QavizError, match="Its columns are 'Nr', 'Text DE', 'Frage'"):
        read_examples(path)
    with pytest.raises(QavizError, match=r"no column of gold.*'Lösung'.*--gold-column"):
        read_examples(path, need_answers=True, columns=Columns(*names[:3]))
    with pytest.raises(QavizError, match=r"no column named 'Gold'\. Its columns are 'Nr'"):
        read_examples(path, columns=Columns(*names[:3], "Gold"))
    assert preview(path, Columns(*names)).chosen == Columns(*names)
    assert read_examples(path, columns=Columns(*names)) == EXAMPLES
    assert texts(path, **vars(Columns(*names))) == SAID


def test_previews(tmp_path):
    assert preview(FRAME).chosen == Columns("id", "context", "question", "answer")
    assert preview(FRAME[["id", "answer"]]).chosen == Columns(id="id", prediction="answer")
    seen = preview(write_json(tmp_path / "p.json", dict.fromkeys("abcdefg", "x" * 999)))
    assert (seen.names, len(seen.rows), len(seen.rows[0]["prediction"])) == ([], 5, 120)


def test_data_is_not_its_own_predictions():
    with pytest.raises(QavizError, match=r"'answer' holds the gold answers.*--prediction-column"):
        texts(FRAME)
    assert texts(FRAME.assign(answer=SAID.values())) == SAID
    with pytest.raises(QavizError, match="may be the prediction one: 'pred', 'model_answer'"):
        texts(FRAME.assign(pred="slate", model_answer="1911"))


def test_a_workbook_with_two_tables_or_a_date_for_an_answer(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "d.xlsx") as book:
        pd.DataFrame({"Read me": ["Made in May"]}).to_excel(book, sheet_name="About")
        FRAME.to_excel(book, sheet_name="dev")
    assert read_examples(path) == EXAMPLES
    with pd.ExcelWriter(path, mode="a") as book:
        FRAME.to_excel(book, sheet_name="test")
    with pytest.raises(QavizError, match="sheets 'dev', 'test'"):
        read_examples(path)
    FRAME.assign(answer=date(1911, 5, 2)).to_excel(path)
    with pytest.raises(QavizError, match="Format the column as text"):
        read_examples(path)
    path.write_text("id,context")
    with pytest.raises(QavizError, match="Cannot read"):
        read_examples(path)


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.text("a1 ,'\"\\\n]é", max_size=30), max_size=6), st.lists(st.integers(-1, 999)))
def test_printed_lists_read_back(words, offsets):
    for values in (words, offsets):
        array = np.array(values, dtype=object)
        printed = [json.dumps(values), str(values), str(array), repr(array)]
        for cell in (*printed, str(list(np.array(values)))):
            assert decoded(cell, "") == values
    records = [{"text": word, "answer_start": 1} for word in words]
    assert decoded(str(np.array(records)), "") == records


def test_an_answer_in_brackets_is_text():
    rows = [{"context": "See ['x' 2] or [12].", "question": "?", "answer": "['x' 2]"}]
    assert read_examples(rows)[0].gold_spans == [Span(4, 11)]


def marked(e):
    return [{"start": s.start, "end": s.end, "text": s.of(TEXT), "labels": ["Answer"]} for s in e]


def test_label_studio_exports(tmp_path):
    evidence = {"start": 0, "end": 3, "text": "Ida", "labels": ["Evidence"]}
    tasks = [
        {
            "id": number,
            "project": 3,
            "data": {"id": e.id, "text": TEXT, "question": e.question, "topic": "canals"},
            "annotations": [
                {"result": [{"value": span} for span in marked(e.gold_spans)]},
                {"result": [{"value": evidence}] * bool(e.answers)},
                {"result": [{"value": marked([Span(4, 10)])[0]}], "was_cancelled": True},
            ],
        }
        for number, e in enumerate(EXAMPLES)
    ]
    undone = {"id": 9, "data": {"text": TEXT, "question": "Why?"}, "annotations": []}
    *examples, last = read_examples(write_json(tmp_path / "d.json", [*tasks, undone]))
    assert (examples, examples[0].extra) == (EXAMPLES, {"topic": "canals"})
    assert (last.id, last.labelled) == ("9", False)
    frame = FRAME.drop(columns="answer").rename(columns={"context": "text"})
    spans = [json.dumps(marked(e.gold_spans)) if e.answers else "" for e in EXAMPLES]
    frame = frame.assign(label=spans, annotation_id=1, annotator=1, lead_time=2.5)
    examples = read_examples(given_as("d.csv", frame, tmp_path))
    assert (examples, examples[0].extra) == (EXAMPLES, {})


def test_mrqa_goes_by_qid_and_predictions_may_go_by_either():
    qas = [
        {"id": f"old-{e.id}", "qid": e.id, "question": e.question, "answers": e.gold_texts}
        | {"detected_answers": [], "question_tokens": []}
        for e in EXAMPLES
    ]
    examples = read_examples([{"header": {}}, {"context": TEXT, "qas": qas}])
    assert (examples, examples[0].extra) == (EXAMPLES, {"id": "old-a"})
    assert texts({f"old-{key}": text for key, text in SAID.items()}, examples) == SAID


@pytest.mark.parametrize("empty", [[], "", {"text": [""], "answer_start": [-1]}])
@pytest.mark.parametrize("flag", [{}, {"is_impossible": False}])
def test_withheld_labels_are_not_unanswerable(empty, flag):
    rows = [{"context": TEXT, "question": text, "answers": empty} | flag for text in ASKED.values()]
    assert [e.labelled for e in read_examples(rows)] == [False] * 4
    with pytest.raises(QavizError, match="answered but not scored"):
        read_examples(rows, need_answers=True)
    assert all(e.labelled for e in read_examples([row | {"is_impossible": 1} for row in rows]))


@pytest.mark.parametrize(
    "marker", ["CANNOTANSWER", "ANSWERNOTFOUND", "[NO ANSWER]", "unanswerable"]
)
@pytest.mark.parametrize("appended", [True, False])
def test_a_gold_marker_means_no_answer(marker, appended, caplog):
    golds = [["Ida Brandt", marker, "Ida Brandt"], ["1911"], ["slate"], [marker, "Ida"]]
    frame = FRAME.assign(context=f"{TEXT} {marker}" if appended else TEXT, answer=golds)
    examples, repairs = read_with_repairs(frame)
    assert [(e.passage, e.gold_texts) for e in examples] == [(TEXT, e.gold_texts) for e in EXAMPLES]
    assert (repairs, len(caplog.records)) == ([], 1)
    assert texts(SAID | {"d": marker}, examples) == SAID


@pytest.mark.parametrize(
    "phrase",
    ["No answer.", "<no_answer>", "N/A", "[CLS]", "<s>", "empty", "I don't know", None, np.nan],
)
def test_a_predicted_phrase_means_no_answer(phrase, caplog):
    assert texts(SAID | {"d": phrase}) == SAID
    [record] = caplog.records
    assert "as no answer" in record.message and "(1)" in record.message


def test_a_phrase_that_is_a_span_or_a_gold_answer_stays():
    passage = "The lock was empty, and there was no answer at the door."
    rows = [
        {"context": passage, "question": gold, "answer": gold} for gold in ("no answer", "None")
    ]
    examples = read_examples(rows)
    assert [e.gold_texts for e in examples] == [["no answer"], ["None"]]
    assert texts(["empty", "none"], examples) == {"1": "empty", "2": "none"}
    placeholder = [{"text": "empty", "probability": 1.0, "start_logit": 0.0, "end_logit": 0.0}]
    assert texts({"2": placeholder}, examples) == {"2": ""}
    assert texts({"2": "NO ANSWER"}, examples) == {"2": ""}


PIPELINE = [{"score": 0.5, "start": 0, "end": 1, "answer": text} for text in SAID.values()]
RANKED = [{"id": key, "answer": [text or "empty", "canal"]} for key, text in SAID.items()]
PREDICTIONS = {
    "mapping": SAID,
    "list": list(SAID.values()),
    "pairs": list(SAID.items()),
    "from 0": dict(enumerate(SAID.values())),
    "from 1": dict(enumerate(SAID.values(), 1)),
    "pipeline": PIPELINE,
    "pipeline, top k": [[each, {"answer": "canal"}] for each in PIPELINE],
    "pipeline by id": dict(zip(SAID, PIPELINE, strict=True)),
    "ranked": RANKED,
    "with probabilities": [RANKED, [{"id": key, "probability": [1, 0]} for key in SAID]],
    "wrapped": {"model": "mine", "predictions": SAID},
    "by question": [{"question": ASKED[key], "response": SAID[key]} for key in "dbca"],
    "two ids": [{"id": n, "qid": key, "pred": SAID[key]} for n, key in enumerate("dbca")],
}


@pytest.mark.parametrize("name", PREDICTIONS)
def test_predictions_in_memory_and_in_a_file(name, tmp_path):
    for source in (PREDICTIONS[name], write_json(tmp_path / "p.json", PREDICTIONS[name])):
        assert texts(source) == SAID


def test_predictions_as_pandas_holds_and_saves_them(tmp_path):
    column = pd.DataFrame({"prediction": SAID.values()})
    column.to_csv(tmp_path / "lone.csv", index=False)
    saved = [tmp_path / "lone.csv", given_as("d.csv", pd.DataFrame(RANKED), tmp_path)]
    for source in (pd.Series(SAID), column, column.prediction, column.to_numpy()[:, 0], *saved):
        assert texts(source) == SAID


@pytest.mark.parametrize("seed", range(10))
def test_row_numbers_pair_rightly_or_are_refused(seed):
    """Any part of the rows, counted from 0 or from 1."""
    chance = random.Random(seed)
    rows = [
        {"context": f"Lock {n}x is deep.", "question": "Which?", "answer": f"{n}x"}
        for n in "123456"
    ]
    examples = read_examples(rows)
    for start in (0, 1):
        picked = chance.sample(range(6), chance.randint(1, 6))
        said = {row + start: rows[row]["answer"] for row in picked}
        if start == 0 and 0 not in picked:
            with pytest.raises(QavizError, match="ids or row numbers"):
                texts(said, examples)
        else:
            assert texts(said, examples) == {str(row + 1): f"{row + 1}x" for row in picked}


def test_numbers_that_are_ids_are_not_taken_for_row_numbers():
    examples = read_examples(FRAME.assign(id=["003", "001", "004", "002"]))
    said = dict(zip((e.id for e in examples), SAID.values(), strict=True))
    assert texts(said, examples) == said
    assert texts({int(key): text for key, text in said.items()}, examples) == said


def test_ids_that_pandas_made_floats_of(tmp_path):
    frame = FRAME.assign(id=[21.0, 22.0, 23.0, 24.0], prediction=SAID.values())
    examples = read_examples(path := given_as("d.csv", frame, tmp_path))
    assert list(texts(path, examples)) == ["21", "22", "23", "24"]
    assert read_examples(FRAME.assign(id=["1.0", "1.1", "1.10", "2.0"]))[0].id == "1.0"


def test_an_unfilled_prediction_column_is_reported(caplog):
    assert texts(FRAME.assign(prediction="")) == dict.fromkeys(ASKED, "")
    assert "every prediction is empty" in caplog.text


def test_predictions_for_each_row_of_a_table_with_a_row_a_gold():
    examples = numbered(pd.concat([FRAME[:1].assign(answer="Brandt"), FRAME], ignore_index=True))
    said = ["Ida Brandt", *SAID.values()]
    for source in (said, said[1:], dict(enumerate(said)), dict(enumerate(said, 1))):
        assert list(texts(source, examples).values()) == said[1:]
    with pytest.raises(QavizError, match="3 entries cannot be paired in order with 4"):
        texts(said[:3], examples)


def test_free_text_is_not_taken_for_another_data_set():
    examples = [example(f"q{n}", TEXT, "When?", "1911") for n in range(30)]
    assert len(texts({e.id: "I think it was long ago." for e in examples}, examples)) == 30
    assert len(texts(["It was dug in 1911, I think."] * 30, examples)) == 30


def test_scores_pair_as_predictions_do_and_equal_ones_leave_nothing_to_search():
    examples, said = numbered(), dict(enumerate(SAID.values()))
    found = read_predictions(said, examples, dict(enumerate([0.1, 0.2, 0.9, 0.8])))
    assert best_thresholds(examples, found)["best_exact_thresh"] == 0.2
    with pytest.raises(QavizError, match="nothing to search"):
        best_thresholds(examples, read_predictions(said, examples, dict.fromkeys(said, 0.0)))


def test_every_place_of_an_answer_counts_and_trimming_is_not_a_move():
    rows = [
        {"context": "slate, " * 30, "question": "What?", "answer": "slate"},
        {"context": "石板，运石板的船", "question": "什么？", "answer": "石板"},
        {"context": TEXT, "question": "Who?", "answer": " Ida", "answer_start": 0},
    ]
    examples, [repair] = read_with_repairs(rows)
    assert [len(e.gold_spans) for e in examples] == [30, 2, 1]
    assert (repair.cause, "moved" in repair.detail) == ("answer spaced differently", False)


def test_scoring_a_file_imports_neither_pandas_nor_torch(tmp_path):
    data = write_json(tmp_path / "d.json", squad_document(EXAMPLES))
    result = python(
        "-c",
        "import sys; sys.modules.update(pandas=None, torch=None, numpy=None)\n"
        "from qaviz import scoring; from qaviz.data import formats\n"
        f"formats.read_predictions({SAID}, formats.read_examples({str(data)!r}))",
    )
    assert result.returncode == 0, result.stderr


NAMES = """id a 0 context question answer answers text answer_start data qas paragraphs annotations
columns result value prediction probability detected_answers start labels"""
KEYS = st.sampled_from(NAMES.split())
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 3) | st.sampled_from(["", "a", "[", "['a']", TEXT]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
    max_leaves=12,
)


@settings(derandomize=True, max_examples=300)
@given(st.dictionaries(KEYS, JSON, max_size=4))
def test_no_document_gives_a_traceback(fields):
    record = {"id": "a", "context": TEXT, "question": "Who?"} | fields
    for source in (fields, list(fields.values()), [record], [record, fields]):
        for read in (read_examples, preview, texts):
            with suppress(QavizError):
                read(source)
