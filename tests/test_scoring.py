import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import example

from qaviz.data.formats import read_examples, read_predictions
from qaviz.data.halves import DEV_HALF, TEST_HALF, half_of, is_squad_dev_passage
from qaviz.scoring import evaluate, score


@pytest.mark.parametrize(
    ("prediction", "golds", "expected"),
    [
        ("The  Old Mill!", ["old mill"], (1, 1)),
        ("old mill road", ["the mill"], (0, 0.5)),
        ("red red blue", ["red blue blue"], (0, 2 / 3)),
        ("mill", ["barn", "old mill"], (0, 2 / 3)),
        ("theatre", ["atre"], (0, 0)),
        ("1914–18", ["191418"], (0, 0)),  # Only ASCII punctuation is dropped.
        ("", [], (1, 1)),
        ("the", [], (1, 1)),
        ("mill", [], (0, 0)),
        ("", ["mill", "."], (0, 0)),
        (None, [], (0, 0)),
    ],
)
def test_scores_worked_by_hand(prediction, golds, expected):
    assert score(prediction, golds) == pytest.approx(expected)


@given(st.text("abc .", max_size=20), st.text("abc .", max_size=20))
def test_f1_is_symmetric_and_at_least_exact_match(one, other):
    exact, f1 = score(one, [other])
    assert exact <= f1 <= 1
    assert (exact, f1) == score(other, [one])


def test_a_missing_prediction_is_wrong_even_when_unanswerable():
    examples = [example("a", "old mill", "?", "old mill"), example("b", "old mill", "?")]
    assert evaluate(examples, {"a": "mill"}) == pytest.approx(
        {"exact": 0, "f1": 100 / 3, "total": 2}
        | {"HasAns_exact": 0, "HasAns_f1": 200 / 3, "HasAns_total": 1}
        | {"NoAns_exact": 0, "NoAns_f1": 0, "NoAns_total": 1}
    )


@pytest.mark.parametrize(
    ("name", "official"),
    [
        ("v2.0-bert", [78.7417, 81.7753, 80.1818, 83.3642, 81.8264, 81.7217]),
        ("v2.0-bidaf-elmo", [65.7037, 67.8765, 65.7722, 69.9748, 67.5855, 68.1817]),
        ("v1.1-match-lstm-ensemble", [67.6348, 76.7556]),
        ("v1.1-rnet-ensemble", [82.4693, 88.4779]),
    ],
)
def test_leaderboard_files_get_the_official_scores(squad_file, name, official):
    examples = read_examples(squad_file(f"dev-{name[:4]}.json"))
    guesses = read_predictions(squad_file(f"predictions/{name}.json"), examples)
    predictions = {key: guess.text for key, guess in guesses.items()}
    scores = evaluate(examples, predictions)
    ours = [scores["exact"], scores["f1"]]
    if "NoAns_f1" in scores:
        ours += [scores["HasAns_f1"], scores["NoAns_f1"]]
        for half in (DEV_HALF, TEST_HALF):
            ours.append(evaluate([e for e in examples if e.title in half], predictions)["f1"])
    assert [round(value, 4) for value in ours] == official


def test_a_dev_passage_is_known_by_its_text_however_it_is_spaced(squad_file):
    for name in ("dev-v2.0.json", "dev-v1.1.json"):
        titles = {e.passage: e.title for e in read_examples(squad_file(name))}
        for passage, title in titles.items():
            respaced = " " + passage.replace(" ", "\r\n").replace(",", " ,")
            assert is_squad_dev_passage(respaced)
            half = "dev" if title in DEV_HALF else "test" if title in TEST_HALF else None
            assert half_of(respaced) == half
    assert not is_squad_dev_passage("The Normans kept bees.")
    assert half_of("The Normans kept bees.") is None
