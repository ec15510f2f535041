import re
import subprocess
import sys
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qaviz.analysis.diagnosis import CATEGORIES, OUTCOMES, diagnose
from qaviz.analysis.diagnosis.meaning import link_words
from qaviz.analysis.diagnosis.passages import read_passage
from qaviz.analysis.diagnosis.questions import Question
from qaviz.analysis.diagnosis.words import stem, stems
from qaviz.data.examples import Example, Gold, Span, occurrences
from qaviz.data.formats import read_examples

PASSAGE = (
    "Marta Oyelaran opened the copper foundry at Tarnwick in 1884. "
    "The foundry cast nine bells and forty anchors for the harbour board. "
    "Her physician, Edvin Roos, purchased a small orchard beside the canal. "
    "The council did not tax the orchard until the flood. "
    "Rain increased the yield of pears and plums. "
    "The otters chased the herons at dusk."
)
SUBTYPES = {"", "number_or_date", "entity", "negation", "antonym", "mutual_exclusion", "look_alike"}

read_once = cache(read_examples)


def ask(question, *answers, passage=PASSAGE):
    golds = [Gold(text, next(iter(occurrences(text, passage)), None)) for text in answers]
    return Example("id", "title", passage, question, tuple(golds))


def marked(spans, text):
    return [span.of(text) for span in spans]


@pytest.mark.parametrize(
    ("prediction", "category", "words"),
    [
        ("Marta", "incomplete_span", ["Oyelaran"]),
        ("Oyelaran opened", "incomplete_span", ["Marta", "opened"]),
        ("Marta Oyelaran opened", "overlong_span", ["opened"]),
        ("Oyelaran opened the copper foundry at Tarnwick", "other", None),
    ],
)
def test_an_overlap_marks_what_differs(prediction, category, words):
    found = diagnose(ask("Who opened the foundry?", "Marta Oyelaran"), prediction)
    assert (found.outcome, found.category) == ("partial_overlap", category)
    assert words is None or marked(found.passage_marks, PASSAGE) == words


@pytest.mark.parametrize(
    ("question", "prediction", "subtype", "asked", "stated"),
    [
        ("Who opened the foundry in 1894?", "Marta", "number_or_date", ["1894"], ["1884"]),
        ("Who got six bells?", "harbour board", "number_or_date", ["six"], ["nine"]),
        ("When did Marta Quill open the foundry?", "1884", "entity", ["Quill"], ["Oyelaran"]),
        ("Who opened the iron foundry?", "Marta", "entity", ["iron"], ["copper"]),
        ("What decreased the yield of pears?", "Rain", "antonym", ["decreased"], ["increased"]),
        ("Who never opened the foundry?", "Marta", "negation", ["never"], []),
        ("Who did tax the orchard?", "council", "negation", ["tax"], ["not", "tax"]),
    ],
)
def test_a_near_copy_names_the_changed_word(question, prediction, subtype, asked, stated):
    found = diagnose(ask(question), prediction)
    assert (found.outcome, found.category) == ("answered_unanswerable", "attention_confusion")
    assert found.subtype == subtype
    assert marked(found.question_marks, question) == asked
    assert marked(found.passage_marks, PASSAGE) == stated
    assert all(f"“{word}”" in found.evidence for word in asked)


@pytest.mark.parametrize(
    ("question", "answers", "prediction", "outcome", "category"),
    [
        ("How many bells were cast?", ["nine"], "forty", "wrong_span", "attention_confusion"),
        ("Which doctor bought land?", ["Edvin Roos"], "Marta", "wrong_span", "semantic_relation"),
        ("What did Roos buy?", ["small orchard"], "", "abstained", "semantic_relation"),
        ("What did Roos purchase?", ["small orchard"], "", "abstained", "missed_answer"),
        ("What did Roos purchace?", ["small orchard"], "", "abstained", "missed_answer"),
        ("Whose yield increased?", ["pears"], "plums", "wrong_span", "other"),
        (
            "Which anthem do sailors sing?",
            [],
            "bells",
            "answered_unanswerable",
            "unsupported_answer",
        ),
        ("What did the flood tax?", [], "orchard", "answered_unanswerable", "attention_confusion"),
        ("What trade has Edvin Roos?", ["physician"], "", "abstained", "semantic_relation"),
        ("Which fruit did rain increase?", ["pears"], "", "abstained", "missed_answer"),
        (
            "Besides plums, whose yield rose?",
            ["pears"],
            "plums",
            "wrong_span",
            "attention_confusion",
        ),
        ("What opened the copper foundry?", ["copper foundry"], "", "abstained", "other"),
        ("Who opened the foundry?", ["Marta"], "a stranger", "wrong_span", "other"),
        ("Who opened the foundry?", ["a stranger"], "Marta", "wrong_span", "other"),
    ],
)
def test_categories(question, answers, prediction, outcome, category):
    found = diagnose(ask(question, *answers), prediction)
    assert (found.outcome, found.category) == (outcome, category)


def test_a_rewording_marks_both_ends_of_the_link():
    question = "Which doctor lived there?"
    found = diagnose(ask(question, "Edvin Roos"), "")
    assert "doctor" in marked(found.question_marks, question)
    assert marked(found.passage_marks, PASSAGE) == ["physician"]


@pytest.mark.parametrize(
    ("question", "answers", "prediction", "expected"),
    [
        ("Who opened the foundry in 1894?", [], "Marta", "Who opened the foundry in 1884?"),
        ("When did Marta Quill open it?", [], "1884", "When did Marta Oyelaran open it?"),
        ("What decreased the yield?", [], "Rain", "What increased the yield?"),
        ("Who never opened the foundry?", [], "Marta", None),
        ("Which doctor lived there?", ["Edvin Roos"], "", "Which physician lived there?"),
        ("What did Roos buy?", ["small orchard"], "", "What did Roos purchased?"),
        ("Which anthem do sailors sing?", [], "bells", None),
        ("What did Roos purchase?", ["small orchard"], "", None),
        ("How many bells were cast?", ["nine"], "forty", None),
    ],
)
def test_the_edits_remove_the_cause(question, answers, prediction, expected):
    edits = diagnose(ask(question, *answers), prediction).question_edits
    for edit in reversed(edits):
        question = question[: edit.span.start] + edit.text + question[edit.span.end :]
    assert question == expected if expected else not edits


def test_no_edit_gives_the_answer_away():
    found = diagnose(ask("Which doctor lived there?", "physician"), "")
    assert (found.category, found.question_edits) == ("semantic_relation", ())


def test_a_converse_is_named_in_the_evidence():
    passage = "Ilse, a granddaughter of Marta, kept the ledgers."
    found = diagnose(ask("Who was Ilse's grandmother?", "Marta", passage=passage), "")
    assert found.category == "semantic_relation"
    assert "“grandmother” where the gold answer's sentence has “granddaughter”" in found.evidence


def test_a_bracketed_alias_may_be_right_too():
    passage = "The bells hang in Gamle Torv (the Old Square)."
    found = diagnose(ask("Where do the bells hang?", "Old Square", passage=passage), "Gamle Torv")
    assert (found.outcome, found.category) == ("wrong_span", "other")


def test_a_name_carried_by_a_pronoun_is_not_blamed():
    passage = "Marta Oyelaran came north. She cast nine bells for the harbour."
    question = "For what did Oyelaran reluctantly cast bells?"
    found = diagnose(ask(question, passage=passage), "the harbour")
    assert marked(found.question_marks, question) == ["reluctantly"]


def test_the_closest_gold_answer_is_judged():
    found = diagnose(ask("What was cast?", "nine bells", "forty anchors"), "anchors")
    assert (found.gold.text, found.category) == ("forty anchors", "incomplete_span")


def test_a_repeated_prediction_is_placed_at_the_gold_answer_or_by_the_question():
    first, second = occurrences("orchard", PASSAGE)
    taxed = "What did the council tax?"
    assert diagnose(ask(taxed, "small orchard"), "orchard").predicted == first
    assert diagnose(ask(taxed), "orchard").predicted == second
    assert diagnose(ask(taxed), "orchard", first).predicted == first


def test_a_prediction_is_placed_at_a_whole_word():
    found = diagnose(ask("What rang?", "bellows", passage="The bellows hid a bell."), "bell")
    assert (found.outcome, found.predicted) == ("wrong_span", Span(18, 22))


def test_a_tokenised_prediction_is_found():
    found = diagnose(ask("Who purchased it?", "Edvin Roos"), "physician , edvin roos")
    assert found.predicted.of(PASSAGE) == "physician, Edvin Roos"


@pytest.mark.parametrize(
    "forms",
    ["settle settles settled", "family families", "speed speeds", "win won", "4 four"],
)
def test_forms_of_a_word_share_a_stem(forms):
    assert len({stem(form) for form in forms.split()}) == 1


@pytest.mark.parametrize("filler", ["no bell 7 Roos ", "A bell rang. ", "7,", "x", "鐘"])
def test_a_question_too_long_to_read_whole_is_unsure(filler):
    passage = f"Marta {filler * 10_000} anchors"
    question = "Who rang the 9 brass bells of Quill? " * 100
    for answers, prediction in [((), filler), (("Marta",), filler), (("Marta",), "")]:
        assert diagnose(ask(question, *answers, passage=passage), prediction).unsure
    for prediction in filler * 5_000, filler * 5_000 + "?!z":
        assert diagnose(ask(question, passage=passage), prediction).confidence is None


odd_text = st.lists(
    st.sampled_from([*PASSAGE.split(), "<b>", "🔔", "鐘。", "İß", "isn't", "½", "\n\n", "\u0301"])
    | st.text(max_size=4),
    max_size=25,
).map(" ".join)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(passage=odd_text, question=odd_text, data=st.data())
def test_any_text_gets_a_well_formed_diagnosis(passage, question, data):
    offsets = st.integers(0, len(passage))
    piece = st.tuples(offsets, offsets).map(lambda ends: passage[min(ends) : max(ends)]) | odd_text
    example = ask(question, *data.draw(st.lists(piece, max_size=2)), passage=passage)

    found = diagnose(example, data.draw(piece))

    assert found.outcome in OUTCOMES
    assert found.category in CATEGORIES
    assert found.subtype in (SUBTYPES if found.category == "attention_confusion" else {""})
    assert found.evidence.endswith(".")
    assert found.unsure == found.evidence.startswith("Unsure")
    assert found.confidence is None or 0 < found.confidence < 1
    edited = [edit.span for edit in found.question_edits]
    ends = [0, *(end for span in edited for end in (span.start, span.end)), len(question)]
    assert ends == sorted(ends)
    assert found.gold in (example.answers or [None])
    for spans, text in [(found.passage_marks, passage), (found.question_marks, question)]:
        assert all(0 <= span.start < span.end <= len(text) for span in spans)


def test_diagnosis_needs_no_torch_and_ignores_the_hash_seed(monkeypatch):
    script = f"""
import sys
from qaviz.analysis.diagnosis import diagnose
from qaviz.data.examples import Example, Gold, Span
for golds in (), (Gold("Marta", Span(0, 5)),):
    example = Example("", "", {PASSAGE!r}, "Which doctor sold a large farm to Quill?", golds)
    print(diagnose(example, "orchard"))
assert not {{"torch", "spacy"}} & set(sys.modules)
"""
    outputs = set()
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        outputs.add(subprocess.check_output([sys.executable, "-X", "utf8", "-c", script]))
    assert len(outputs) == 1


@pytest.mark.parametrize(
    ("data", "key", "prediction", "category"),
    [
        ("dev-v2.0.json", "572867d72ca10214002da2fc", "grandson", "semantic_relation"),
        ("dev-v2.0.json", "5ad572b15b96ef001a10af08", "Leonid", "attention_confusion"),
        ("dev-v2.0.json", "573796edc3c5551400e51f37", "called color", "incomplete_span"),
        ("dev-v1.1.json", "572975a3af94a219006aa468", "Most", "attention_confusion"),
        ("dev-v1.1.json", "56d601e41c85041400946ed2", "Super Bowl MVP", "semantic_relation"),
        ("dev-v1.1.json", "56d204ade7d4791d00902604", "two", "attention_confusion"),
    ],
)
def test_the_papers_worked_examples(squad_file, data, key, prediction, category):
    example = next(example for example in read_once(squad_file(data)) if example.id == key)
    assert diagnose(example, prediction).category == category


@pytest.mark.parametrize("prediction", ["", "She"])
def test_a_question_that_another_sentence_repeats_is_not_reworded(prediction):
    passage = "Ana Berg was a painter. She moved to Oslo in 1891."
    asked = ask("Who moved to Oslo in 1891?", "Ana Berg", passage=passage)
    assert diagnose(asked, prediction).category == "other"


def test_a_text_in_several_places_is_judged_where_the_question_fits():
    passage = "Roos sold pears. Roos dug the canal. The bell was cast for Roos by Marta."
    places = tuple(Gold("Roos", span) for span in occurrences("Roos", passage))
    found = diagnose(Example("id", "", passage, "Who dug the canal?", places), "")
    assert (len(places), found.category, found.gold) == (3, "missed_answer", places[1])


def test_a_gold_answer_may_have_thousands_of_places():
    passage = "Roos dug. " * 20_000
    places = tuple(Gold("Roos", span) for span in occurrences("Roos", passage))
    assert diagnose(Example("id", "", passage, "Who?", places), "dug").outcome == "wrong_span"


@pytest.mark.parametrize(
    ("prediction", "category", "evidence"),
    [
        ("pears and plums", "other", "holds every gold span, “pears” and “plums”. It is right if"),
        ("increased the yield of pears and plums", "overlong_span", "“increased” and “yield”."),
        ("yield of pears", "overlong_span", "holds the whole gold answer and adds “yield of”"),
    ],
)
def test_gold_spans_that_together_are_the_answer(prediction, category, evidence):
    found = diagnose(ask("Which fruit did well?", "pears", "plums"), prediction)
    assert found.category == category
    assert evidence in found.evidence


@pytest.mark.parametrize(
    ("prediction", "category", "words"),
    [
        ("铜钟", "incomplete_span", ["和铁锚"]),
        ("铜 钟", "incomplete_span", ["和铁锚"]),
        ("铸造铜钟和铁锚。", "overlong_span", ["铸造"]),
    ],
)
def test_spans_in_a_script_without_spaces(prediction, category, words):
    passage = "这家工厂于1884年开业，主要铸造铜钟和铁锚。"
    found = diagnose(ask("工厂铸造什么？", "铜钟和铁锚", passage=passage), prediction)
    assert (found.category, marked(found.passage_marks, passage)) == (category, words)


@pytest.mark.parametrize(
    ("asked", "stated", "is_same"),
    [
        ("station", "state", False),
        ("policy", "police", False),
        ("Austria", "Australia", False),
        ("Europe", "European", True),
        ("colour", "color", True),
        ("orchrad", "orchard", True),
    ],
)
def test_words_match_only_if_they_are_forms_of_one_word(asked, stated, is_same):
    sentence = read_passage(f"It is about the {stated}.").sentences[0]
    assert bool(Question(f"What about the {asked}?").match(sentence).shared) == is_same


@pytest.mark.parametrize(
    ("pair", "is_opposite"),
    [
        ("signed designed", False),
        ("cover discover", False),
        ("stable unstable", True),
        ("won lost", True),
    ],
)
def test_a_prefix_alone_makes_no_opposite(pair, is_opposite):
    words = Question(pair).words
    [link] = link_words(words[:1], words, words[1:], words)
    assert link.is_opposite == is_opposite


@pytest.mark.parametrize("writer", ["the reviewer", "the author", "this customer"])
def test_a_review_need_not_name_its_writer(writer):
    passage = "I bought this kettle for my aunt. It is a little loud."
    found = diagnose(ask(f"Who did {writer} buy the kettle for?", "my aunt", passage=passage), "")
    assert (found.category, found.unsure) == ("missed_answer", False)
    assert "2 of the question's 2 key words" in found.evidence


def test_confidence_is_given_only_where_a_model_decided():
    changed = diagnose(ask("Who opened the foundry in 1894?"), "Marta")
    assert changed.confidence > 0.7
    assert not changed.unsure
    overlap = diagnose(ask("Who opened the foundry?", "Marta Oyelaran"), "Marta")
    assert (overlap.confidence, overlap.unsure) == (None, False)


@pytest.mark.parametrize("question", ["Who chased the herons?", "When did herons chase otters?"])
def test_a_cause_with_no_changed_word_to_show_is_unsure(question):
    found = diagnose(ask(question), "dusk")
    assert found.unsure
    assert "No changed word stands out" in found.evidence


@pytest.mark.parametrize(
    ("passage", "question", "answer"),
    [
        (
            "Marta baute die Werft in Kiel 1884 auf.",
            "Wer baute die Werft in Kiel 1894 auf?",
            "Marta",
        ),
        ("Марта открыла завод в 1884 году.", "Кто открыл завод в 1894 году?", "Марта"),
        ("玛尔塔于1884年开办了工厂。", "谁于1894年开办了工厂？", "玛尔塔"),
        (PASSAGE, "Wer baute in Tarnwick 1894?", "Marta"),
        (PASSAGE, "???", "Marta"),
    ],
)
def test_other_languages_and_odd_questions_are_unsure(passage, question, answer):
    for answers, prediction in ((), answer), ((answer,), ""):
        found = diagnose(ask(question, *answers, passage=passage), prediction)
        assert (found.unsure, found.confidence) == (True, None)


@pytest.mark.parametrize("answers", [(), ("Edvin Roos",)])
@pytest.mark.parametrize("prediction", ["", "Marta", "Roos purchased", "Quill"])
@pytest.mark.parametrize(
    "question", ["Which doctor lived there?", "Who never opened the foundry?", "Who got six bells?"]
)
def test_evidence_holds_the_datas_words_only_as_quotations(question, prediction, answers):
    evidence = diagnose(ask(question, *answers), prediction).evidence
    for quoted in re.findall("“(.*?)”", evidence):
        assert any(quoted in text for text in (PASSAGE, question, prediction))
    unquoted = stems(Question(re.sub("“.*?”", "", evidence)).key_words)
    assert unquoted.isdisjoint(read_passage(PASSAGE).stems | Question(question).stems)
