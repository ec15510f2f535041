from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import EXAMPLES, PASSAGE, QUESTION

import qaviz
from qaviz.analysis.runs import run_from_guesses
from qaviz.data.examples import Span, occurrences
from qaviz.data.formats import TextPrediction
from qaviz.data.sentences import sentence_spans
from qaviz.figures import cards, markup
from qaviz.figures.attention import heatmaps, token_bars
from qaviz.figures.grids import Grid, Side, grids
from qaviz.figures.token_axes import tick_labels


class Read(HTMLParser):
    """The tags of some HTML, and each character of its text with the classes around it."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.open, self.characters = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.open.append(dict(attributes).get("class", ""))

    def handle_endtag(self, tag):
        self.open.pop()

    def handle_data(self, data):
        self.characters += [(character, " ".join(self.open).split()) for character in data]


@pytest.fixture(scope="module")
def answers():
    return {name: qaviz.load(name).answer(PASSAGE, QUESTION) for name in ("rnet", "bidaf")}


@given(st.text("A. <b>&'\"😀", min_size=1, max_size=30), st.data())
def test_marking_keeps_text_as_text(text, data):
    edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True)
    gold, predicted = (Span(*sorted(data.draw(edges))) for _ in range(2))
    marks = {"gold": [gold], "predicted": [predicted]}
    for html in (markup.marked(text, **marks), markup.folded(text, **marks)):
        page = Read(html)
        shown = [(c, kinds) for c, kinds in page.characters if not {"gap", "qa-note"} & {*kinds}]
        assert "b" not in page.tags
        assert "".join(character for character, _ in shown) == text
        for kind, [span] in marks.items():
            marked = [
                i for i, (_, kinds) in enumerate(shown) if kind in kinds and "far" not in kinds
            ]
            assert marked == list(range(span.start, span.end))


def test_labels_stay_distinct_and_literal():
    words = ["the", "<s>", "the", "1", "the", "x", "x"]
    labels = tick_labels(words)
    assert len(set(labels)) == 7
    visible = [label.strip("\u200b\u2060") for label in labels]
    assert visible[:5] == ["the", "&lt;s&gt;", "the", "1", "the"]


def test_heatmaps_show_each_models_weights_on_one_scale(answers):
    figure = heatmaps(grids(answers, "context_to_question"))
    weights = [answer.attention["context_to_question"].weights for answer in answers.values()]
    for trace, expected in zip(figure.data, weights, strict=True):
        assert (trace.x[2], trace.y[0], trace.coloraxis) == ("lighthouse", "Who", "coloraxis")
        np.testing.assert_array_equal(trace.z, expected.T)
    assert figure.layout.coloraxis.cmax == max(each.max() for each in weights)
    assert figure.layout.xaxis.domain[1] < figure.layout.xaxis2.domain[0]


def test_a_zoom_keeps_words_weights_and_marks_together(answers):
    rnet, gold = {"rnet": answers["rnet"]}, occurrences("whale oil", PASSAGE)[0]
    figure = heatmaps(grids(rnet, "self_matching", zoom=sentence_spans(PASSAGE)[1], gold=gold))
    [trace], heat = figure.data, answers["rnet"].attention["self_matching"]
    assert trace.y[:3] == ("[no answer]", "Its", "lamp")
    np.testing.assert_array_equal(trace.z[2], heat.weights[heat.rows.index("lamp")])
    [box] = [shape for shape in figure.layout.shapes if shape.yref == "y"]
    assert trace.y[round(box.y0 + 0.5) : round(box.y1 + 0.5)] == ("whale", "oil")


def test_pointer_bars_show_the_two_distributions(answers):
    start, end, *_ = token_bars(grids(answers, "pointer"), "Probability").data
    np.testing.assert_array_equal([start.y, end.y], answers["rnet"].attention["pointer"].weights)


def test_on_a_crowded_axis_the_tallest_bars_are_named_once():
    words, values = [f"<{number}>" for number in range(100)], np.full((2, 100), 0.001)
    values[0, [40, 80]], values[1, [40, 41]] = (0.5, 0.3), (0.6, 0.4)
    sides = Side("", words, {}), Side("", ["start", "end"], {})
    start, end = token_bars([Grid("", values, *sides, False, False)], "").data
    assert [list(filter(None, bars.text)) for bars in (start, end)] == [
        ["&lt;80&gt;"],
        ["&lt;40&gt;"],
    ]


def test_models_that_agree_share_a_card():
    runs = run_from_guesses(EXAMPLES[:1], {"who": TextPrediction("Ingrid", "Ingrid")})
    [wrong] = runs.to_dict("records")
    other = wrong | {"start": 0, "end": 3}
    shown = cards.result_cards(EXAMPLES[0], {"a": wrong, "b": other, "<c>": wrong})
    assert [card.split(" · ")[0].rpartition(">")[2] for card in shown] == ["a, &lt;c&gt;", "b"]


def test_a_stress_case_marks_the_word_that_changed():
    case = replace(EXAMPLES[0], question=QUESTION.replace("built", "biult"))
    page = Read(cards.stress_card(EXAMPLES[0], case, None, ""))
    assert "".join(c for c, kinds in page.characters if "changed" in kinds) == "biult"
