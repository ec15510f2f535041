import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ANSWER, PASSAGE, QUESTION, example, squad_json, write_json

from qaviz.analysis.stress.changes import CHANGES, NONE, changed
from qaviz.data.formats import read_examples


@settings(max_examples=5)
@given(seed=st.integers(0, 10**6))
@pytest.mark.parametrize("name", CHANGES)
def test_a_change_keeps_gold_answers_right_and_repeats_with_its_seed(name, sample, seed):
    pairs = [(e, changed(e, name, seed)) for e in sample if e.answers]
    assert sum(case is not None for _, case in pairs) > 60
    for original, case in (pair for pair in pairs if pair[1]):
        assert case == changed(original, name, seed)
        assert (case.passage, case.question) != (original.passage, original.question)
        texts = [gold.span.of(case.passage) for gold in case.answers]
        assert texts == (
            [] if CHANGES[name].expects == NONE else [g.text for g in original.answers]
        )


@given(st.text("Who is 1990s May ²٣ 3rd.?\n", max_size=25), st.sampled_from(list(CHANGES)))
def test_any_question_can_be_changed_or_passed_over(question, name):
    case = changed(example("q", PASSAGE + " May 1990s ٣ 3rd", question, ANSWER), name, 0)
    assert case is None or all(gold.span.of(case.passage) == ANSWER for gold in case.answers)


def test_what_each_change_does():
    asked = example("q", PASSAGE, QUESTION, ANSWER)
    typo, distractor, swapped, negated, shuffled = (
        changed(each, name, 0)
        for each, name in zip(
            [asked] * 3 + [example("q", PASSAGE, "When was it built?", "1874"), asked],
            CHANGES,
            strict=True,
        )
    )
    assert sorted(typo.question) == sorted(QUESTION)
    added = distractor.passage.removeprefix(PASSAGE)
    assert " built the lighthouse on " in added and not {"Who", "Skarv"} & set(added.split())
    [new] = set(swapped.question.split()) - set(QUESTION.split())
    assert new.strip("?") not in PASSAGE
    assert negated.question == "When wasn't it built?"
    assert sorted(shuffled.passage.split()) == sorted(PASSAGE.split())


def test_the_failing_cases_that_are_written_do_fail(run, tmp_path, sample):
    write_json(tmp_path / "some.json", squad_json(sample[:24]))
    rates = json.loads(
        run("stress", "bidaf", "--data", "some.json", "--failures", "failed.json", "--json")
    )
    failed = read_examples(tmp_path / "failed.json")
    assert len(failed) == round(sum(row["failed"] * row["questions"] / 100 for row in rates)) > 0
    run("predict", "bidaf", "failed.json", "-o", "again.json")
    assert json.loads(run("evaluate", "failed.json", "again.json", "--json"))["exact"] == 0
