from pathlib import Path

import pandas as pd
import pytest
from support import ANSWER, PASSAGE, QUESTION, example, predicted, shipped

from qaviz import QavizError
from qaviz.analysis.comparison import PARTS, part_of, score_table
from qaviz.analysis.failures import containing, errors_of, failures_in_run, with_text
from qaviz.analysis.runs import make_run
from qaviz.analysis.summary import summary_tables
from qaviz.store.tables import load_table, table_bytes

ANSWERED = [
    (example("right", PASSAGE, QUESTION, ANSWER, "Normans"), ANSWER),
    (example("short", PASSAGE, QUESTION, ANSWER, "Normans"), "Ingrid"),
    (example("year", PASSAGE, "Who built the lighthouse in 1774?", title="Oxygen"), ANSWER),
    (example("silent", PASSAGE, "When did the last keeper leave?", "1987", "Oxygen"), ""),
]
EXAMPLES = {e.id: e for e, _ in ANSWERED}


@pytest.fixture
def run(tmp_path):
    answered = [(e, predicted(text)) for e, text in ANSWERED]
    (tmp_path / "run.parquet").write_bytes(
        table_bytes(make_run(list(EXAMPLES.values()), reversed(answered)), "answers")
    )
    return load_table(tmp_path / "run.parquet", "answers")


def test_a_run_holds_results_and_no_text(run):
    assert list(run["id"]) == list(EXAMPLES)
    assert list(run["category"]) == ["", "incomplete_span", "attention_confusion", "missed_answer"]
    assert "Ingrid" not in run.to_csv() and "lighthouse" not in run.to_csv()
    failures = failures_in_run(errors_of(run), EXAMPLES)
    assert [failure.prediction for failure in failures] == ["Ingrid", ANSWER, ""]


def test_filters(run):
    assert list(errors_of(run, title="Oxygen", question_type="who", category="")["id"]) == ["year"]
    assert list(containing(run, EXAMPLES, " KEEPER LEAVE? ")["id"]) == ["silent"]
    assert containing(run, EXAMPLES, ".*").empty
    assert containing(run[:0], EXAMPLES, "keeper").columns.equals(run.columns)


def test_offsets_are_not_applied_to_another_passage(run):
    edited = {"right": EXAMPLES["right"], "short": example("short", " " + PASSAGE, QUESTION)}
    assert list(with_text(run, edited)["id"]) == ["right"]


def test_scores_by_half(run):
    table = pd.concat(score_table({"rnet": part_of(run, part)}, part) for part in PARTS)
    assert list(table["f1"]) == pytest.approx([100 * 5 / 12, 100 * 5 / 6, 0])
    assert table["reported_f1"].isna().all()
    half = part_of(shipped("rnet", "dev-v2.0"), "test")
    assert score_table({"rnet": half}, "test")["reported_f1"].item() == 57.90


def test_a_run_in_format_1_opens_whole(sample):
    path = Path(__file__).parent / "stored" / "format-1" / "run.parquet"
    old, raw = load_table(path, "answers"), pd.read_parquet(path)
    pd.testing.assert_frame_equal(old[raw.columns], raw)
    failures = list(failures_in_run(errors_of(old), {e.id: e for e in sample}))
    assert len(failures) == (raw["exact"] == 0).sum() == 79
    tables = summary_tables({"old": old})
    assert tables["scores"]["f1"].item() == pytest.approx(100 * raw["f1"].mean())
    assert set(tables["slices"]["dimension"]) == {"Answerable", "Question type"}


def test_a_damaged_run_is_named(tmp_path):
    (tmp_path / "run.parquet").write_bytes(b"PAR1 cut")
    with pytest.raises(QavizError, match=r"run\.parquet"):
        load_table(tmp_path / "run.parquet", "answers")
