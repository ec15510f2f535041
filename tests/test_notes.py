from concurrent.futures import ThreadPoolExecutor

import qaviz
from qaviz.analysis.failures import category_counts, errors_of
from qaviz.store import notes


def errors(model="bidaf"):
    return errors_of(qaviz.evaluate(model, "sample").rows)


def save_note(*arguments):
    notes.save_note(qaviz.dataset("sample").results()["bidaf"], *arguments)


def first_error():
    return errors().to_dict("records")[0]


def test_a_correction_counts_exports_and_can_be_taken_back(run, tmp_path):
    before, row = category_counts(errors()), first_error()
    save_note(row, " my_Own  idea", "=1+1'); DROP TABLE judgements")
    moved = {row["category"]: before[row["category"]] - 1, "my_Own idea": 1}
    assert category_counts(errors()) == before | moved
    assert "my_Own idea" not in category_counts(errors("bidaf-word"))
    assert "my_Own idea" in run("compare", "sample", "bidaf")
    run("notes", "-o", "notes.csv")
    assert ",'=1+1'); DROP TABLE judgements," in (tmp_path / "notes.csv").read_text()

    save_note(first_error(), row["category"].replace("_", " ").title(), "")
    assert category_counts(errors()) == before and notes.all_notes().empty


def test_a_note_does_not_pass_to_another_answer():
    row = first_error()
    save_note(row | {"end": row["end"] + 1}, "mine", "")
    assert "mine" not in category_counts(errors())


def test_writers_at_once_lose_nothing_and_overwrite_nothing():
    rows = errors().to_dict("records")[:12]

    def save(row):
        try:
            return save_note(row, "", row["id"])
        except notes.ChangedElsewhereError:
            return "refused"

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(save, rows + rows)).count("refused") == 12
    assert list(errors()["note"][:12]) == [row["id"] for row in rows]


def test_a_note_does_not_pass_to_other_questions_under_the_same_name(run, tmp_path):
    def first_error(question):
        text = (tmp_path / "data.json").read_text().replace("Who built", question)
        (tmp_path / "mine.json").write_text(text)
        run("remove", "mine"), run("import", "mine.json", "guess.json")
        found = qaviz.evaluate("guess", "mine")
        return found.measured.result, found.rows.iloc[0]

    notes.save_note(*first_error("Who built"), "", "Seen")
    assert (
        first_error("Who sank")[1]["note"] == "" and first_error("Who built")[1]["note"] == "Seen"
    )
