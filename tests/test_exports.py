import csv
import io
import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from support import EXAMPLES, PASSAGE, QUESTION, example, load, squad_json, write_json

from qaviz.figures.tables import csv_file

HOSTILE = "<script>x</script> $a^$ & 50%"


@pytest.fixture
def heatmap(run, tmp_path):
    def draw(name, *options, question=QUESTION):
        assert (
            run("heatmap", "rnet", question, "--passage", "passage.txt", "-o", name, *options) == ""
        )
        return (tmp_path / name).read_bytes()

    return draw


def test_svg_and_pdf_are_shapes_and_text(heatmap):
    svg = ElementTree.fromstring(heatmap("map.svg", question="Who <b> $a^$ \x07?"))
    labels = [element.text for element in svg.findall(".//{*}text")]
    assert {"Halvorsen", "$", "<"} <= set("".join(labels)) | set(labels)
    assert svg.findall(".//{*}image") == [] and len(svg.findall(".//{*}path")) > 300
    pdf = heatmap("map.pdf", "--map", "self_matching", "--zoom")
    assert pdf.startswith(b"%PDF") and b"/Subtype /Image" not in pdf and b"/Type3" not in pdf
    assert heatmap("map.PNG", "--map", "pointer").startswith(b"\x89PNG")


def test_arrays_are_the_attention(heatmap):
    arrays, heat = (
        np.load(io.BytesIO(heatmap("map.npz"))),
        load("rnet").answer(PASSAGE, QUESTION).attention["context_to_question"],
    )
    assert (list(arrays["rows"]), list(arrays["head_names"])) == (heat.rows, list(heat.heads))
    np.testing.assert_allclose(arrays["weights"], heat.weights, atol=1e-6)


def test_cells_that_start_like_formulas_stay_text():
    cells = ["=1+1", "+x", "-x", "@x", " =x", "\tx", "007", "a=b"]
    content = csv_file(pd.DataFrame({"=name": cells, "gap": -1.5})).decode("utf-8-sig")
    header, *rows = csv.reader(io.StringIO(content))
    assert header == ["'=name", "gap"] and {gap for _, gap in rows} == {"-1.5"}
    assert [text for text, _ in rows] == [f"'{cell}" for cell in cells[:6]] + cells[6:]


def test_compare_and_its_tables(run, tmp_path):
    write_json(tmp_path / "a_b&c.json", {e.id: (e.gold_texts or [""])[0] for e in EXAMPLES})
    found = json.loads(
        run("compare", "data.json", "guess.json", "a_b&c.json", "--json", "-o", "t.tex")
    )
    assert [(row["f1"], row["missing"]) for row in found["scores"]] == [
        (pytest.approx(250 / 3), 1),
        (100, 0),
    ]
    assert [(row["change"], row["total"]) for row in found["changes"]] == [
        ("fixed", 1),
        ("broken", 0),
    ]
    assert r"{a\_b\&c} & 100.00 &" in (tmp_path / "t.tex").read_text()
    assert "16.67" in run("compare", "data.json", "guess.json", "a_b&c.json", "-o", "t.csv")
    assert list(pd.read_csv(tmp_path / "t.csv")["model"]) == ["guess", "a_b&c"]
    assert set(pd.read_csv(tmp_path / "t.csv")["data"]) == {"data"}
    assert "% guess (guess.json, threshold not known) on all" in (tmp_path / "t.tex").read_text()
    assert "hybrid" in run("compare", "dev-v2.0", "rnet", "hybrid", "--part", "test")


def test_a_report_and_a_notebook_keep_text_as_text(run, tmp_path):
    write_json(tmp_path / "d.json", squad_json([example("who", HOSTILE, HOSTILE, "50%", HOSTILE)]))
    run("import", "d.json", "guess.json", "--name", HOSTILE)
    assert run("report", "d", HOSTILE, "-o", "report.html") == ""
    shown = load("bidaf").answer(HOSTILE, HOSTILE)._repr_html_()
    for html in ((tmp_path / "report.html").read_text(), shown):
        assert "<script>x" not in html and "&lt;script&gt;x" in html
    assert "<script" not in shown and 'title="0.' in shown
