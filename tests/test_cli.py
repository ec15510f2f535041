import json

import pytest
from support import ANSWER, PASSAGE, QUESTION, squad_json, write_json

from qaviz.data.model_folder import load_config


def test_models(run):
    listed = {model["name"]: model for model in json.loads(run("models", "--json"))}
    assert f"{listed['rnet']['scores']['test']['f1']:.2f}" in run("models")


def test_a_damaged_model_does_not_hide_the_others(run, tmp_path):
    write_json(tmp_path / "models" / "broken" / "config.json", [])
    names = [model["name"] for model in json.loads(run("models", "--json"))]
    assert "rnet" in names and "broken" not in names


def test_ask(run):
    arguments = "ask", "bidaf", QUESTION, "--passage", "passage.txt"
    answer = json.loads(run(*arguments, "--json"))
    assert run(*arguments) == answer["text"] + "\n"
    assert PASSAGE[answer["start"] : answer["end"]] == answer["text"] != ""
    heat = answer["attention"]["context_to_question"]
    assert (len(heat["weights"]), len(heat["weights"][0])) == (len(heat["rows"]), 8)


def test_a_terminal_gets_no_escape_codes(run, tmp_path, capsys, monkeypatch):
    (tmp_path / "passage.txt").write_text(PASSAGE.replace("Ingrid ", "Ingrid \x1b\x07\x9b "))
    shown = []
    monkeypatch.setattr("builtins.print", lambda *parts, **_: shown.extend(parts))
    for threshold in (0, 1):
        run("ask", "bidaf", QUESTION, "--passage", "passage.txt", "--threshold", threshold)
    assert sum("Halvorsen" in line for line in shown) == 2 and all(map(str.isprintable, shown))


def test_predict(run, tmp_path):
    run("predict", "bidaf", "data.json", "-o", "out.json")
    predictions = json.loads((tmp_path / "out.json").read_text())
    assert list(predictions.items())[1:] == [("none", ""), ("when", "1987")]
    run("predict", "bidaf", "data.json", "-o", "out.json", "--always-answer")
    assert all(json.loads((tmp_path / "out.json").read_text()).values())


def test_evaluate(run):
    scores = json.loads(run("evaluate", "data.json", "guess.json", "--json"))
    assert (scores["f1"], scores["NoAns_exact"]) == pytest.approx((100 * 5 / 9, 100))
    assert "55.5556" in run("evaluate", "data.json", "guess.json")


def test_errors(run, tmp_path):
    listed = json.loads(run("errors", "data.json", "guess.json", "--json"))
    assert [(error["id"], error["outcome"], error["category"]) for error in listed] == [
        ("who", "partial_overlap", "incomplete_span"),
        ("when", "missing", "other"),
    ]
    assert "Halvorsen" in listed[0]["evidence"]
    assert listed[0]["evidence"] in run("errors", "data.json", "guess.json")
    run("errors", "data.json", "guess.json", "-o", "errors.json")
    assert json.loads((tmp_path / "errors.json").read_text()) == listed


def test_ensemble(run, tmp_path):
    run("ensemble", "rnet", "bidaf", "--dev", "data.json")
    members = load_config(tmp_path / "models" / "my-ensemble").members
    assert list(members) == ["rnet", "bidaf"] and sum(members.values()) == pytest.approx(1)
    assert ANSWER in run("ask", "my-ensemble", QUESTION, "--passage", "passage.txt")


def test_sweep(run, sample, tmp_path):
    write_json(tmp_path / "train.json", squad_json(sample[:8]))
    run("prepare", "--train", "train.json", "--dev", "data.json")
    table = run("sweep", "coattention", "--grid", "hidden=[3, 5]", "--set", "epochs=1")
    assert sorted(line.split()[:3] for line in table.splitlines()[1:]) == [
        ["trial-1", "3", "100%"],
        ["trial-2", "5", "100%"],
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ask bert Who? --passage passage.txt", "No model 'bert'"),
        ("ask bidaf Who? --passage absent.txt", "Cannot read absent.txt"),
        ("predict bidaf data.json -o ./data.json", "is an input of this command"),
        ("predict bidaf data.json -o data.json/out", "not a folder"),
        ("errors data.json guess.json -o guess.json", "is an input of this command"),
        ("evaluate guess.json data.json", "guess.json is not a data file"),
        ("evaluate data.json guess.json --best-threshold", "no no-answer scores"),
        ("compare data.json absent", "absent is not a file"),
        ("compare data.json guess.json --part dev", "no questions in SQuAD's dev half"),
        ("report data.json guess.json -o guess.json", "is an input of this command"),
        ("heatmap bidaf Who? --passage passage.txt -o a.gif", "must end in .png"),
        ("heatmap bidaf Who? --passage passage.txt -o a.png --map self_matching", "has no map"),
        ("heatmap rnet Who? --passage passage.txt -o a.png --head up", "has no head 'up'"),
        ("record bidaf --data absent", "absent is not a file, nor one of the data sets"),
        ("report data.json guess.json -o r.pdf", "must end in .html"),
        ("errors data.json guess.json -o e.tex", "must end in .csv or .json"),
        ("predict bidaf data.json -o p.csv", "must end in .json"),
        ("stress bidaf --data data.json --failures f.csv", "must end in .json"),
        ("notes -o notes.xlsx", "must end in .csv or .json"),
        ("evaluate data.json guess.json --gold-column absent", "absent"),
        ("add py:passage.txt:Mine", "Cannot make Mine()"),
        ("download dev-v9", "Unknown data set"),
        ("prepare", "qaviz download train-v2.0"),
        ("train bidaf", "Run `qaviz prepare` first"),
        ("sweep bidaf --grid hidden=5", "needs a list of values"),
        ("ensemble rnet rnet", "two to four different models"),
    ],
)
def test_bad_input_gets_a_message_and_loses_nothing(run, tmp_path, arguments, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert message in run(*arguments.split())
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
