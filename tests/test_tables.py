import csv
import io

import numpy as np
import pandas as pd

from qaviz.figures.estimates import score_intervals
from qaviz.figures.tables import csv_file, interval, latex_scores, p_value, readable

SCORES = pd.DataFrame(
    {"model": ["a", "b"], "f1": 50.0, "exact": 40.0, "reported_f1": np.nan}
    | {f"{metric}_low": [30.0, np.nan] for metric in ("f1", "exact")}
    | {f"{metric}_high": [60.0, np.nan] for metric in ("f1", "exact")}
)


def rows_of(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def test_a_csv_file_takes_any_cell():
    cells = [
        ([1, 2.5, None], "1 | 2.5 | "),
        (np.array(["=a", "b"]), "'=a | b"),
        ({"k": [1]}, "{'k': [1]}"),
        (pd.Timestamp("2020-01-02 03:04"), "2020-01-02 03:04:00"),
        (-3, "-3"),
        *((empty, "") for empty in (None, np.nan, pd.NA, pd.NaT, [])),
    ]
    table = pd.DataFrame({"any": [cell for cell, _ in cells]})
    table["kind"] = pd.Categorical(["=x"] * len(cells))
    table[7] = pd.array([2**60 + 1] + [None] * (len(cells) - 1), "Int64")
    header, *rows = rows_of(csv_file(table))
    assert [row[0] for row in rows] == [text for _, text in cells]
    assert header[2] == "7" and rows[0][1:] == ["'=x", str(2**60 + 1)]


def test_latex_comments_stay_comments():
    lines = latex_scores(SCORES, ["data: a\n\\bye\r50%", "x^^^M\\bye"]).splitlines()
    assert lines[:3] == [r"% data: a \bye 50%", r"% x^ ^ ^M\bye", r"\begin{tabular}{lrcrc}"]


def test_a_lacking_interval_says_too_few_passages():
    few = "too few passages"
    assert readable(SCORES)["Note"].tolist() == ["", few]
    assert "Note" not in readable(SCORES[:1])
    assert interval(np.nan, np.nan, 2) == p_value(np.nan) == few
    assert f"{{b}} & 50.00 & {few} &" in latex_scores(SCORES)
    assert list(score_intervals(SCORES, "f1").data[0].text) == ["50.0", f"50.0 ({few})"]


def test_rounding_keeps_p_on_its_side_of_the_level():
    assert [p_value(p) for p in (0.0004, 0.0499, 0.05)] == ["< 0.001", "0.049", "0.050"]


def test_a_readable_table_keeps_text_columns():
    about = {"data": "d", "part": "all", "source": "s", "threshold": ["0.5", None], "qaviz": "1.0"}
    shown = readable(SCORES.assign(**about)).iloc[0]
    assert shown[["Data", "Threshold", "qaviz"]].tolist() == ["d", "0.5", "1.0"]
