from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from support import example

from qaviz.analysis.claims import DIRECTIONS, MEASURES, claim_table, measure
from qaviz.figures.tables import readable
from qaviz.models import directional
from qaviz.readers.answer import Attention, TokenAxis

pytestmark = pytest.mark.filterwarnings("error")
WORDS = ["[no answer]", "Ana", "left", "in", "1950"]


def measured(heads, passages=30, words=WORDS):
    """Each head has the weight that each of `words` puts on "When"."""
    rows, columns = (TokenAxis("", side, [None] * len(side)) for side in (words, ["When", "so"]))
    maps = {name: np.array([on, 1 - np.array(on)]).T for name, on in heads.items()}
    answer = SimpleNamespace(
        text="Ana", attention={"context_to_question": Attention(rows, columns, maps)}
    )
    examples = [example(str(n), f"Ana left {n}", "When so", "Ana") for n in range(passages)]
    return pd.DataFrame(measure(SimpleNamespace(study=lambda _: answer), examples))


PLAIN = {"": [1, 0, 0, 0, 1]}
DIRECTED = {"left to right": [0, 1, 1, 1, 0.8], "right to left": [0, 0, 0, 0, 0.2]}


def test_the_weight_on_when_is_measured_over_all_words_and_by_direction():
    assert tuple(DIRECTIONS) == directional.DIRECTIONS
    assert measured(DIRECTED).filter(regex="words|dates").iloc[0].to_dict() == {
        "dates": 0.5,
        "other_words": 0.5,
        "all_words": 0.5,
        "all_words_left_to_right": 0.95,
        "all_words_right_to_left": 0.05,
        "dates_left_to_right": 0.8,
        "dates_right_to_left": 0.2,
    }
    undated = measured(PLAIN, words=[*WORDS[:-1], "haste"]).filter(regex="words|dates")
    assert undated.iloc[0].dropna().to_dict() == {"all_words": 0.25}


def test_findings_between_models():
    table = claim_table({"plain": measured(PLAIN), "directed": measured(DIRECTED)[::-1]})
    between = table[table["kind"] == "between"].set_index("of")
    assert set(between["model"]) == {"directed less plain"}
    for label, mean, finding in [
        ("All words", 0.25, "higher"),
        ("Dates", -0.5, "lower"),
        ("All words, left to right", 0.7, "higher"),
        ("Dates, right to left", -0.8, "lower"),
    ]:
        row = between.loc[f"{label}, between models"]
        assert (row["mean"], row["finding"]) == (pytest.approx(mean), finding)
    own = table[table["of"] == "Difference"]
    assert own["finding"].tolist() == ["higher", "no clear difference"]


def test_an_older_table_gives_the_rest():
    new = measured(DIRECTED)
    for old in (
        new.drop(columns=list(MEASURES[7:])),
        new.assign(**dict.fromkeys(MEASURES[7:], np.nan)),
    ):
        table = claim_table({"old": old, "new": new})
        assert table.query("model == 'old'")["of"].tolist() == [
            "Dates",
            "Other words",
            "Difference",
        ]
        assert table.query("kind == 'between'")["of"].tolist() == ["Dates, between models"]


def test_few_passages_give_no_finding():
    table = claim_table({"a": measured(PLAIN, 5), "b": measured(DIRECTED, 5)})
    assert set(readable(table[table["kind"] != "mean"])["Finding"]) == {"too few passages"}
    assert claim_table({}).empty and claim_table({"a": measured(PLAIN)[:0]}).empty


def test_findings_are_corrected_for_their_number():
    random, tables = np.random.default_rng(0), {}
    for model in range(40):
        values = {name: random.beta(5, 5, 3000) for name in MEASURES} | {"gold_share": 0.2}
        ids = np.arange(3000)
        tables[str(model)] = pd.DataFrame(
            {"id": ids, "passage_checksum": ids // 3, "right": random.random(3000) < 0.6} | values
        ).drop(columns=list(MEASURES[7:]))
    differences = claim_table(tables).query("kind != 'mean'")
    assert (differences["p"] < 0.05).any()
    assert set(differences["finding"]) == {"no clear difference"}
