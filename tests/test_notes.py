import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from qaviz import QavizError
from qaviz.analysis import notes
from qaviz.analysis.failures import category_counts, errors_of
from qaviz.analysis.runs import load_run
from qaviz.analysis.store import stored


def errors(model="bidaf"):
    run = load_run(stored("sample")["bidaf"])
    return errors_of(notes.judged(run, "sample", model, notes.judgements()))


def first_error():
    return errors().to_dict("records")[0]


def test_a_correction_counts_exports_and_can_be_taken_back(run, tmp_path):
    before, row = category_counts(errors()), first_error()
    notes.save_judgement("sample", "bidaf", row, " my_Own  idea", "=1+1'); DROP TABLE judgements")
    moved = {row["category"]: before[row["category"]] - 1, "my_Own idea": 1}
    assert category_counts(errors()) == before | moved
    assert category_counts(errors("another")) == before
    assert "my_Own idea" in run("compare", "sample", "bidaf")
    run("notes", "-o", "notes.csv")
    assert ",'=1+1'); DROP TABLE judgements," in (tmp_path / "notes.csv").read_text()

    notes.save_judgement(
        "sample", "bidaf", first_error(), row["category"].replace("_", " ").title(), ""
    )
    assert category_counts(errors()) == before and notes.for_export(notes.judgements()).empty


def test_a_judgement_does_not_pass_to_another_answer():
    row = first_error()
    notes.save_judgement("sample", "bidaf", row | {"end": row["end"] + 1}, "mine", "")
    assert "mine" not in category_counts(errors())


def test_writers_at_once_lose_nothing_and_overwrite_nothing():
    rows = errors().to_dict("records")[:12]

    def save(row):
        try:
            return notes.save_judgement("sample", "bidaf", row, "", row["id"])
        except notes.ChangedElsewhereError:
            return "refused"

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(save, rows + rows)).count("refused") == 12
    assert list(errors()["note"][:12]) == [row["id"] for row in rows]


def test_notes_that_cannot_be_read_are_named_and_left_alone():
    row = first_error()
    notes.save_judgement("sample", "bidaf", row, "mine", "")
    with closing(sqlite3.connect(notes.notes_file())) as database:
        database.execute("PRAGMA user_version = 9")
    with pytest.raises(QavizError, match="has format 9"):
        notes.judgements()
    notes.notes_file().write_bytes(b"not a database" * 99)
    with pytest.raises(QavizError, match=r"notes\.sqlite"):
        notes.save_judgement("sample", "bidaf", row, "mine", "")
    assert notes.notes_file().read_bytes() == b"not a database" * 99
