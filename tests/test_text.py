import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from qaviz.analysis.features import question_type
from qaviz.data.sentences import sentence_spans
from qaviz.data.tokens import has_tokens, tokenise

SPACY = spacy.blank("en")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "Ingrid’s lamp (1874–1931).",
            ["Ingrid", "'s", "lamp", "(", "1874", "–", "1931", ")", "."],
        ),
        ("\ufeff $3.5 million\r\n", ["$", "3.5", "million"]),
        ("cafe\u0301 ﬁre", ["café", "fire"]),
        ("oil.[4] Then", ["oil", ".", "[", "4", "]", "Then"]),
        ("a\u200bb\ud83dc", ["a", "b", "c"]),
        (" \t\n\u00a0", []),
    ],
)
def test_tokens(text, words):
    assert tokenise(text).words == words


@given(st.text(max_size=60))
def test_tokens_are_in_order_and_lose_no_letter(text):
    tokens = tokenise(text)
    edges = [edge for span in tokens.offsets for edge in span]
    assert edges == sorted(edges)
    assert all(tokens.words)
    assert has_tokens(text) == bool(tokens.words)
    kept = "".join(text[start:end] for start, end in tokens.offsets)
    assert [c for c in kept if c.isalnum()] == [c for c in text if c.isalnum()]


@given(
    st.text("acdeGgimnostIAU", min_size=1, max_size=7)
    | st.sampled_from(["cannot", "Im", "gonna", "Mr", "vs"])
)
def test_plain_words_are_split_as_spacy_splits_them(word):
    for text in (word + mark for mark in ("", ",", ".", "?")):
        assert tokenise(text).words == [token.text for token in SPACY(text)]


def test_a_text_without_spaces_is_read_in_parts():
    assert [len(word) for word in tokenise("x" * 250).words] == [100, 100, 50]


def test_sentences():
    text = "Dr. J. Berg paid 3.5 crowns, e.g. for oil.[2] “Why?” He left.\n\nthe end"
    assert [span.of(text).strip() for span in sentence_spans(text)] == [
        "Dr. J. Berg paid 3.5 crowns, e.g. for oil.[2]",
        "“Why?”",
        "He left.",
        "the end",
    ]


@pytest.mark.parametrize(
    "marked",
    [
        "The kettle leaks.|It rusted too!|I sent it back...|WOW what a week.",
        "It cost $23.|So far (touch wood).|A fine lid.|2) The spout drips.",
        "the kettle leaks. |it was made in 1998. |why? |nobody knows",
        "the kettle leaks . |it rusted .",
        "it leaks.|i sent it back",
        "ask dr. roos or j. berg, e.g. about the 12 oz. cup, the 3 in. lid, etc. and so on",
        "It holds 1.5 litres, or about .75 of a pot... and no more.",
        "See kettles.com, kettle.it/shop or https://kettles.example/Lids.Html for a lid.",
        "A Ph.D.Student in the U.S.Army wrote ASP.NET code with os.path in it.",
        "E. coli and Ae. aegypti were found by Roos et al. in 2.3.1 of it.",
        "“Why?” he asked of Yahoo! and of (n − 1)! too.[Note 2]",
        "他说：“好。”|她走了。",
        "चक्की पुरानी है। |वह बंद है।",
    ],
)
def test_sentences_as_people_type_them(marked):
    text = marked.replace("|", "")
    assert [span.of(text) for span in sentence_spans(text)] == marked.split("|")


@given(st.text("Aa. \n!”。", max_size=40))
def test_sentences_cover_the_text(text):
    assert "".join(span.of(text) for span in sentence_spans(text)) == text


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("In what year did it open?", "when"),
        ("How  many keepers were there?", "how many"),
        ("How was it lit?", "how"),
        ("The lamp was built by whom?", "who"),
        ("What did the man who left say?", "what"),
        ("Name the somewhat odd island.", "other"),
    ],
)
def test_question_types(question, kind):
    assert question_type(question) == kind
