"""Data and prediction files in each shape that tools write."""

import csv
import gzip
import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import example, write_json

from qaviz import QavizError, files
from qaviz.analysis.runs import run_from_guesses
from qaviz.data.examples import Gold, Span
from qaviz.data.formats import (
    containers,
    read_examples,
    read_predictions,
    read_with_repairs,
    squad_document,
)
from qaviz.data.formats.repairs import place_answer
from qaviz.scoring import best_thresholds, evaluate

TEXT = '"Long" Ana built the mill; its code is 007, its state NA and its owner null.'
ROWS = [("1", "Code?", "007"), ("2", "State?", "NA"), ("3", "Owner?", "null"), ("4", "Age?", "")]
EXAMPLES = [example(key, TEXT, question, answer, title="") for key, question, answer in ROWS]
FLAT = [
    {"id": e.id, "context": TEXT, "question": e.question}
    | {"answers": {"text": e.gold_texts, "answer_start": [span.start for span in e.gold_spans]}}
    for e in EXAMPLES
]
MRQA = [
    {
        "qid": e.id,
        "question": e.question,
        "answers": e.gold_texts,
        "detected_answers": [
            {"text": gold.text, "char_spans": [[gold.span.start, gold.span.end - 1]]}
            for gold in e.answers
        ],
    }
    for e in EXAMPLES
]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def table(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def saved(folder, name, content):
    content = content.encode() if isinstance(content, str) else content
    (folder / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    return folder / name


CELLS = [[key, TEXT, question, answer] for key, question, answer in ROWS]
HEADER = ["id", "context", "question", "answer"]
AS_NUMPY = [r | {"answers": {k: np.array(v) for k, v in r["answers"].items()}} for r in FLAT]
DATA_FILES = {
    "flat.jsonl": lines(FLAT),
    "lines-named.json": lines(FLAT),
    "list.json": json.dumps(FLAT),
    "under-data.json": json.dumps({"version": "2", "data": FLAT}),
    "flat.parquet": pd.DataFrame(FLAT).to_parquet(),
    "flat.parquet.gz": pd.DataFrame(FLAT).to_parquet(),
    "mrqa.jsonl.gz": lines([{"header": {"dataset": "x"}}, {"context": TEXT, "qas": MRQA}]),
    "plain.csv": table([HEADER, *CELLS]),
    "plain.TSV.gz": table([HEADER, *CELLS], "\t"),
    "joined.tsv": "".join("\t".join(row) + "\n" for row in [HEADER, *CELLS]),
    "excel.csv": "\ufeff"
    + table([["My set"], [], ["ID", "Passage", " Question", "Answer Text"], *CELLS, [""] * 4], ";"),
    "total.csv": table([HEADER, *CELLS, ["Total", "", "", ""]]),
    "pandas.csv": pd.DataFrame(FLAT).to_csv(),
    "numpy.csv": pd.DataFrame(AS_NUMPY).to_csv(),
}


@pytest.mark.parametrize("name", DATA_FILES)
def test_every_shape_of_data_reads_the_same(tmp_path, name):
    assert read_examples(saved(tmp_path, name, DATA_FILES[name])) == EXAMPLES


@given(
    st.lists(
        st.text(st.sampled_from('a ,;"\n\r\t=😀'), max_size=8).map("x{}y".format),
        min_size=2,
        max_size=2,
    ),
    st.sampled_from(",;\t"),
)
def test_any_text_survives_a_table_and_our_own_copy(tmp_path_factory, texts, delimiter):
    folder, (passage, question) = tmp_path_factory.getbasetemp(), texts
    rows = [[*HEADER, "answer_start"], ["1", passage, question, passage[1:], 1]]
    read = read_examples(saved(folder, "any.csv", table(rows, delimiter)))
    assert read == [example("1", passage, question, passage[1:], "")]
    assert read_examples(write_json(folder / "copy.json", squad_document(read))) == read


def test_ids_and_labels_may_be_absent(tmp_path):
    rows = [["context", "question", "answer"], [TEXT, "Code?", ""], [TEXT, "Code?", ""]]
    examples, repairs = read_with_repairs(saved(tmp_path, "d.csv", table(rows)))
    assert [(e.id, e.labelled) for e in examples] == [("1", False), ("2", False)]
    assert not repairs


def test_empty_values_as_pandas_writes_them_and_half_an_emoji(run, tmp_path):
    record = {"title": "\ud83d", "context": "Ana \ud83d built it.", "question": "Who?"}
    labels = [{"answer": float("nan")}, {"answers": None}, {"answer": "ana", "answer_start": 0}]
    examples = read_examples(saved(tmp_path, "d.jsonl", lines(record | each for each in labels)))
    assert [(e.labelled, e.gold_spans) for e in examples] == [
        (True, []),
        (False, []),
        (True, [Span(0, 3)]),
    ]
    write_json(tmp_path / "p.json", {"1": "x\ud83d", "3": "Ana \ud83d"})
    assert run("import", "d.jsonl", "p.json").split() == ["d", "p"]


def test_a_row_for_each_gold_answer(tmp_path):
    rows = [HEADER, ["1", TEXT, "Who?", "Ana"], ["1", TEXT, "Who?", '"Long" Ana']]
    assert read_examples(saved(tmp_path, "d.csv", table(rows)))[0].gold_texts == [
        "Ana",
        '"Long" Ana',
    ]


@pytest.mark.parametrize(
    ("passage", "stated", "start", "cause"),
    [
        ("    ab ab ab", 3, 7, "offset counted without the leading spaces"),
        ("😀😀😀😀 ab ab ab", 9, 5, "offset counted in UTF-16 units"),
        ("éééé ab ab ab", 9, 5, "offset counted in UTF-8 bytes"),
        ("\n.\n\n\n ab ab ab", 10, 6, "offset counted with CRLF line ends"),
        (".\r\n\r\n\r\n\r\nab ab ab", 8, 12, "offset counted with LF line ends"),
        ("x ab", 40, 2, "wrong offset, one place fits"),
        ("ab and ab", 6, 7, "wrong offset, nearest of several places"),
    ],
)
def test_the_cause_of_a_shift_decides_between_occurrences(passage, stated, start, cause):
    repairs = []
    assert place_answer("q", "ab", stated, passage, repairs) == [Gold("ab", Span(start, start + 2))]
    assert [repair.cause for repair in repairs] == [cause]


def test_answers_that_need_no_repair_or_allow_none():
    repairs = []
    assert place_answer("q", "house", 7, "  lighthouse", repairs) == [Gold("house", Span(7, 12))]
    places = place_answer("q", "art", None, "art, party, art", repairs)
    assert ([gold.span.start for gold in places], repairs) == ([0, 12], [])
    assert place_answer("q", "mill", 0, "art", repairs) == [Gold("mill", None)]
    assert repairs[0].cause == "answer not in its passage"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,context,question\n1,a, b,c\n", "line 2 has 4 cells"),
        ('id,context,question\n1,a,b\n2,a,"b\n3,a,b\n', "line 3 has a quotation mark out of place"),
        ("id,context,question\n1,a,b\n2,,c\n", "line 3 has an empty context"),
        ("id,context,question\n1,a,b\n1,a,c\n", "id '1' for 2 questions; the second is line 3"),
        ("id,body,question\n1,a,b\n", "columns are 'id', 'body', 'question'.*--passage-column"),
        ("context,question,answer,Answer\na,b,c,d\n", "may be the gold one: 'answer', 'Answer'"),
        ("context,question,answer,answer\na,b,c,d\n", "2 columns named 'answer'"),
        ("context,question,answer,answer_start\na,b,a,1.5\n", "'1.5', which is not a whole number"),
    ],
)
def test_an_ambiguous_table_names_its_line(tmp_path, content, message):
    with pytest.raises(QavizError, match=message):
        read_examples(saved(tmp_path, "d.csv", content))


@pytest.mark.parametrize("name", ["flat.jsonl", "list.json", "flat.parquet", "plain.csv"])
def test_limits_hold_in_every_container(tmp_path, monkeypatch, name):
    path = saved(tmp_path, name, DATA_FILES[name])
    for module, limit, value in ((containers, "MAX_RECORDS", 2), (files, "MAX_FILE_BYTES", 99)):
        with monkeypatch.context() as patch, pytest.raises(QavizError, match="over the limit"):
            patch.setattr(module, limit, value)
            read_examples(path)


def test_a_parquet_file_that_unpacks_past_the_limit(tmp_path, monkeypatch):
    rows = pd.DataFrame({"context": ["word " * 2000] * 300, "question": "Why?"})
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10**6)
    with pytest.raises(QavizError, match="over the limit"):
        read_examples(saved(tmp_path, "d.parquet", rows.to_parquet()))


TEXTS = {key: answer for key, _, answer in ROWS}
LISTED = [
    {"id": int(k), "prediction_text": t, "no_answer_probability": 0.0} for k, t in TEXTS.items()
]
RANKED = {key: [{"text": text}, {"text": "Ana"}] for key, text in TEXTS.items()}
PREDICTION_FILES = {
    "official.json": json.dumps(TEXTS),
    "list.json": json.dumps(LISTED),
    "lines.jsonl.gz": lines(LISTED),
    "nbest.json": json.dumps(RANKED),
    "course.csv": table([["Id", "Predicted"], *TEXTS.items()]),
    "typed.csv": "Run 3\nid; predicted\n\n" + "".join(f"{k}; {t}\n" for k, t in TEXTS.items()),
}


@pytest.mark.parametrize("name", PREDICTION_FILES)
def test_every_shape_of_predictions_reads_the_same(tmp_path, name):
    predictions = read_predictions(saved(tmp_path, name, PREDICTION_FILES[name]), EXAMPLES)
    assert {key: each.text for key, each in predictions.items()} == TEXTS
    with pytest.raises(QavizError, match="no no-answer scores"):
        best_thresholds(EXAMPLES, predictions)


def test_n_best_lists_give_the_span_behind_an_abstention(tmp_path):
    ranked = [{"text": "", "probability": 0.6}, {"text": "007", "probability": 0.2}]
    other = [{"text": "NA", "probability": 0.9}]
    predictions = read_predictions(
        write_json(tmp_path / "p.json", {"1": ranked, "2": other}), EXAMPLES
    )
    assert vars(predictions["1"]) == pytest.approx(
        {"text": "", "best_text": "007", "no_answer_score": 0.75, "confidence": 0.2}
    )


@given(
    st.lists(
        st.tuples(st.sampled_from(["007", "NA", "Ana"]), st.integers(-2, 2)), min_size=4, max_size=4
    ).filter(lambda rows: len({odds for _, odds in rows}) > 1)
)
def test_the_threshold_search_finds_what_trying_each_finds(tmp_path_factory, rows):
    folder = tmp_path_factory.getbasetemp()
    texts, odds = ({key: row[i] for key, row in zip(TEXTS, rows, strict=True)} for i in (0, 1))
    paths = write_json(folder / "texts.json", texts), write_json(folder / "odds.json", odds)
    found = best_thresholds(EXAMPLES, read_predictions(paths[0], EXAMPLES, paths[1]))

    def f1_at(threshold):
        return evaluate(EXAMPLES, {k: t * (odds[k] <= threshold) for k, t in texts.items()})["f1"]

    assert found["best_f1"] == max(map(f1_at, range(-3, 3))) == f1_at(found["best_f1_thresh"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"1": "007", "1": "NA"}', "two different predictions for '1'"),
        ('{"1": -3.5}', "If they are no-answer scores"),
        ("{}", "holds no predictions"),
        (json.dumps([LISTED[0], {"id": 2, "prediction_text": ""}]), "but none for '2'"),
    ],
)
def test_ambiguous_predictions_are_refused(tmp_path, content, message):
    with pytest.raises(QavizError, match=message):
        read_predictions(saved(tmp_path, "p.json", content), EXAMPLES)


def test_ids_that_only_count_rows_do_not_pass_for_this_data(tmp_path):
    examples = [example(str(n), TEXT, "Code?", "007") for n in range(30)]
    with pytest.raises(QavizError, match="hardly any of its answers"):
        read_predictions(
            write_json(tmp_path / "p.json", {e.id: "Oslo" for e in examples}), examples
        )


def test_predictions_for_the_other_squad_are_refused(squad_file):
    examples = read_examples(squad_file("dev-v1.1.json"))
    with pytest.raises(QavizError, match="another data set: it lacks 4,642"):
        read_predictions(squad_file("predictions/v2.0-bert.json"), examples)


def test_a_predicted_text_in_several_places_in_none_or_missing(tmp_path):
    passage = "Ana sold oil. Later, Ana bought salt."
    second = Gold("Ana", Span(21, 24))
    examples = [
        replace(example(key, passage, "Who bought salt?"), answers=(second,)) for key in "abc"
    ]
    predictions = read_predictions(
        write_json(tmp_path / "p.json", {"a": "Ana", "b": "Bo"}), examples
    )
    run = run_from_guesses(examples, predictions)
    assert run[["start", "text", "outcome"]].values.tolist() == [
        [21, "", "correct"],
        [0, "Bo", "wrong_span"],
        [0, "", "missing"],
    ]


@pytest.mark.parametrize(
    ("name", "questions", "repaired"),
    [("cs224n-dev", 6078, 0), ("covid-qa", 1380, 234), ("add-one-sent", 1787, 0)],
)
def test_files_from_the_wild(squad_file, tmp_path, name, questions, repaired):
    examples, repairs = read_with_repairs(squad_file(f"wild/{name}.json"))
    assert (len(examples), len(repairs)) == (questions, repaired)
    golds = [(gold, e.passage) for e in examples for gold in e.answers]
    assert all(gold.span.of(text) == gold.text for gold, text in golds)
    copy = write_json(tmp_path / "copy.json", squad_document(examples))
    assert read_with_repairs(copy) == (examples, [])
