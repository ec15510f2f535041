import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import example, load

from qaviz.analysis.experiments import REASONS, Experiment, Untested, find_causes, is_right, records
from qaviz.analysis.probes.category_tests import run_category_tests
from qaviz.data.edits import apply, edited
from qaviz.data.examples import Example, Gold, Span, occurrences
from qaviz.data.formats import read_examples
from qaviz.readers.answer import Candidate, Prediction
from qaviz.readers.limits import MAX_QUESTION_TOKENS, check_examples

SENTENCES = [
    "Gulls nest along the old stone pier.",
    "Bo Lind built the mill beside a stream.",
    "Heavy snow closes both roads every winter.",
    "Most families keep goats or grow oats.",
    "A ferry crosses to town twice daily.",
]
VILLAGE = " ".join(SENTENCES)
DISTRACTOR = "Ana Roos built the barn beside a mill."
MILL = "Who built the mill?"
REWORDED = example(
    "r",
    f"Roos purchased barley at a crowded autumn fair. {VILLAGE}",
    "What did Roos buy?",
    "barley",
)
SWAPPED = example(
    "s", f"Marta opened the foundry in 1884. {VILLAGE}", "Who opened the foundry in 1894?"
)


class Scripted:
    """Answers with the text that `rule` gives, or abstains on "". It has nothing but this call."""

    def __init__(self, rule, sureness=lambda passage, question: 0.9):
        self.rule, self.sureness, self.read = rule, sureness, []

    def predict_in_order(self, examples):
        check_examples(examples)
        self.read += examples
        return [self.predict(each) for each in examples]

    def predict(self, asked):
        texts = asked.passage, asked.question
        text, sure = self.rule(*texts), self.sureness(*texts)
        span = next(iter(occurrences(text, asked.passage)), None)
        is_gold = span in asked.gold_spans if asked.answers else span is None
        candidates = [Candidate(text, span, sure)] if span else []
        return Prediction(
            span, 1 - sure if span else sure, candidates, sure if is_gold else 1 - sure
        )


def cause(asked, rule, **more):
    reader = Scripted(rule, **more)
    return find_causes(reader, [(asked, reader.predict(asked))])[asked.id]


def distracted(place):
    return example(
        "d", " ".join([*SENTENCES[:place], DISTRACTOR, *SENTENCES[place:]]), MILL, "Bo Lind"
    )


def by_ana(passage, question):
    return "Ana Roos" if "Ana Roos" in passage else "Bo Lind"


def removed(found, asked):
    return [edit.span.of(asked.passage) for edit in found.passage_edits]


@pytest.mark.parametrize(
    ("answer", "gold", "expected"),
    [
        ("in the harbour", "harbour", True),
        ("Harbour", "at the harbour.", True),
        ("32 °C", "15 °C", False),
        ("not allowed", "allowed", False),
        ("salt or fish", "salt and fish", False),
        ("it", "them", False),
        ("", "the harbour", False),
    ],
)
def test_right_allows_only_function_words_at_the_ends(answer, gold, expected):
    assert is_right(answer, [gold]) is expected


@pytest.mark.parametrize("place", [0, 2, 5])
@pytest.mark.parametrize("wrong", ["", "Lind", "Gulls"])
def test_a_distractor_is_found_wherever_it_is_and_whatever_it_did(place, wrong):
    asked = distracted(place)
    found = cause(asked, lambda p, q: wrong if "built the barn" in p else "Bo Lind")
    assert (found.category, found.subtype) == ("attention_confusion", "distracting_sentence")
    assert removed(found, asked) == [DISTRACTOR] and not found.question_edits
    assert found.after == asked.gold_spans[0] and found.controls == 3
    probabilities = found.gold_before, found.gold_after, found.gold_control
    assert probabilities == pytest.approx((0.1, 0.9, 0.1))


def test_a_word_that_the_passage_never_uses_is_found_only_if_no_other_would_do():
    asked = example("u", VILLAGE, "Who built the Norse mill?", "Bo Lind")
    found = cause(asked, lambda passage, question: "" if "Norse" in question else "Bo Lind")
    assert (found.category, found.subtype) == ("semantic_relation", "unmatched_word")
    assert [(edit.span.of(asked.question), edit.text) for edit in found.question_edits] == [
        ("Norse", "")
    ]
    any_cut = cause(
        asked, lambda passage, question: "" if question == asked.question else "Bo Lind"
    )
    assert isinstance(any_cut, Untested)


def test_the_smallest_change_wins():
    found = cause(asked := distracted(0), by_ana)
    assert found.subtype == "look_alike" and removed(found, asked) == ["Ana Roos"]
    assert "“Ana Roos”" in found.evidence


def test_a_removal_shows_nothing_if_any_shortening_helps():
    asked = distracted(0)
    found = cause(asked, lambda p, q: "Ana Roos" if p == asked.passage else "Bo Lind")
    assert found.reason == records.CONTROL_HELPED


def test_a_near_tie_shows_nothing():
    assert cause(distracted(0), by_ana, sureness=lambda p, q: 0.51).reason == records.TOO_SLIGHT


def test_a_rewording_is_found_and_reads_as_english():
    found = cause(REWORDED, lambda p, q: "barley" if "purchase" in q else "")
    assert found.category == "semantic_relation" and not found.passage_edits
    assert apply(REWORDED.question, found.question_edits) == "What did Roos purchase?"
    past = example("p", f"Crews demolish sheds here. {VILLAGE}", "Who destroyed sheds?", "Crews")
    found = cause(past, lambda p, q: "Crews" if "demolish" in q else "")
    assert apply(past.question, found.question_edits) == "Who demolished sheds?"
    assert found.question_edits[0].text in past.passage


@pytest.mark.parametrize(
    ("asked", "rule", "reason"),
    [
        (REWORDED, lambda p, q: "" if "buy" in q else "barley", records.CONTROL_HELPED),
        # Unrelated words that stand near the answer, and the answer's own, only point at it.
        (REWORDED, lambda p, q: "barley" if "autumn" in q else "", records.NO_HELP),
        (
            replace(REWORDED, question="Which wheat did Roos buy?"),
            lambda p, q: "barley" if "barley" in q else "",
            records.NO_HELP,
        ),
        # Half of the gold answer is not right.
        (distracted(0), lambda p, q: "Ana Roos" if "Ana" in p else "Lind", records.NO_HELP),
        (example("e", VILLAGE, MILL, "Bo Lind"), lambda p, q: "Lind", records.ONLY_ENDS),
        (
            example("m", f"Lind built the mill race. {VILLAGE}", MILL, "Bo Lind"),
            lambda p, q: "Lind" if "race" in p else "Bo Lind",
            records.ANOTHER_MENTION,
        ),
        (example("e", VILLAGE, MILL, "Bo Lind"), lambda p, q: "", records.NO_CHANGE),
        (replace(REWORDED, answers=(Gold("rye", None),)), lambda p, q: "", records.NO_GOLD),
        (SWAPPED, lambda p, q: "Marta", records.CONTROL_IGNORED),
        (SWAPPED, lambda p, q: "Marta" if q == SWAPPED.question else "", records.DETAIL_NOTICED),
    ],
)
def test_no_cause_is_claimed_without_grounds(asked, rule, reason):
    assert cause(asked, rule).reason == reason


@pytest.mark.parametrize(
    ("question", "subtype", "undone"),
    [
        (SWAPPED.question, "number_or_date", "Who opened the foundry in 1884?"),
        ("Who never opened the foundry?", "negation", "Who opened the foundry?"),
        ("Who hasn't opened the foundry?", "negation", "Who has opened the foundry?"),
    ],
)
def test_an_ignored_detail_is_found(question, subtype, undone):
    asked = replace(SWAPPED, question=question)
    found = cause(asked, lambda p, q: "Marta" if "opened the foundry" in q else "")
    assert (found.category, found.subtype) == ("attention_confusion", subtype)
    assert apply(question, found.question_edits).split() == undone.split()
    assert found.after.of(asked.passage) == "Marta"


def test_only_wrong_labelled_answers_are_searched():
    reader = Scripted(by_ana)
    right, wrong = example("right", VILLAGE, MILL, "Bo Lind"), distracted(0)
    examples = [right, replace(wrong, id="unlabelled", answers=(), labelled=False), wrong]
    assert list(find_causes(reader, [(e, reader.predict(e)) for e in examples])) == [wrong.id]


FILLER = " ".join([SENTENCES[0], *SENTENCES[2:], "The mill is shut."] * 100)
LONG = example("l", f"{FILLER} {DISTRACTOR} {FILLER} {VILLAGE} {FILLER}", MILL, "Bo Lind")


def test_the_work_on_a_long_passage_is_bounded():
    reader = Scripted(lambda p, q: "Ana Roos" if p == LONG.passage else "Bo Lind")
    found = find_causes(reader, [(LONG, reader.predict(LONG))])[LONG.id]
    assert found.reason == records.CONTROL_HELPED and len(reader.read) <= 12
    assert min(len(each.passage) for each in reader.read) > len(LONG.passage) - 200


def test_a_distractor_is_found_in_another_window():
    class Windowed(Scripted):
        def predict(self, asked):
            return replace(super().predict(asked), gold_probability=0.9)

    reader = Windowed(by_ana)
    found = find_causes(reader, [(LONG, reader.predict(LONG))])[LONG.id]
    assert removed(found, LONG) == ["Ana Roos"] and found.after == LONG.gold_spans[0]


def test_no_edit_takes_a_question_over_the_limit():
    padding = " ," * (MAX_QUESTION_TOKENS - 5)
    asked = replace(REWORDED, question=REWORDED.question + padding)
    assert isinstance(cause(asked, lambda p, q: ""), Untested)


TEXTS = st.lists(
    st.sampled_from(
        [
            *DISTRACTOR.split(),
            "buy",
            "purchased",
            "not",
            "1884",
            "1894",
            ".",
            "(",
            "磨坊",
            "。",
            "é",
        ]
    ),
    min_size=1,
    max_size=25,
).map(" ".join)


@settings(max_examples=200)
@given(TEXTS, TEXTS, st.data())
def test_odd_texts_get_a_result(passage, question, data):
    places = st.integers(0, len(passage) - 1)
    gold, guess = (
        Span(start, min(len(passage), start + 4)) for start in data.draw(st.tuples(places, places))
    )
    golds = data.draw(st.sampled_from([(), (Gold(gold.of(passage), gold),)]))
    asked = Example("o", "", passage, question, golds)
    reader = Scripted(
        lambda p, q: guess.of(passage) if guess.of(passage) in p else gold.of(passage)
    )
    for found in find_causes(reader, [(asked, reader.predict(asked))]).values():
        assert isinstance(found, Experiment) or found.reason in REASONS


def test_a_verdict_agrees_with_its_table():
    def trials(rule):
        reader = Scripted(rule)
        test = run_category_tests(reader, [(REWORDED, reader.predict(REWORDED))])[REWORDED.id]
        return test.verdict, [trial.is_right for trial in test.trials]

    confirmed = trials(lambda p, q: "barley" if "purchase" in q else "")
    assert confirmed == ("confirmed", [False, True, False])
    assert trials(lambda p, q: "" if "buy" in q else "barley") == (
        "not confirmed",
        [False, True, True],
    )
    assert trials(lambda p, q: "") == ("not confirmed", [False, False])


def test_a_real_models_causes_repeat_and_a_placebo_has_none(sample):
    reader = load("bidaf")
    answered = list(reader.predict([each for each in sample if each.answers][:80]))
    found = find_causes(reader, answered)
    shown = [pair for pair in answered if isinstance(found.get(pair[0].id), Experiment)]
    assert shown
    for asked, prediction in shown:
        experiment = found[asked.id]
        alone = find_causes(reader, [(asked, prediction)])[asked.id]
        assert alone.evidence == experiment.evidence
        changed = edited(asked, experiment.passage_edits, experiment.question_edits)
        assert is_right(reader.answer(changed.passage, changed.question).text, asked.gold_texts)
    wrong = [asked for asked, _ in answered if asked.id in found]
    shams = [example(e.id, e.passage, e.question, max(e.passage.split(), key=len)) for e in wrong]
    placebo = find_causes(reader, list(reader.predict(shams)))
    assert placebo and not any(isinstance(each, Experiment) for each in placebo.values())


def test_half_a_temperature_is_not_taken_for_the_answer(squad_file):
    dev = read_examples(squad_file("dev-v2.0.json"))
    [asked] = [each for each in dev if each.id == "570d30fdfed7b91900d45ce5"]
    reader = load("bidaf")
    test = run_category_tests(reader, list(reader.predict([asked])))[asked.id]
    assert test.verdict == "confirmed" and "“winter” for “winner”" in test.reason
    assert [trial.is_right for trial in test.trials] == [False, True, False]


def test_importing_experiments_does_not_import_torch():
    code = "import sys, qaviz.analysis.experiments; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
