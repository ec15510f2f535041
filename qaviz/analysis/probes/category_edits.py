"""The edit that removes an error's supposed cause, and a control edit of the same size."""

import random
from collections.abc import Sequence

from qaviz.analysis.diagnosis import Diagnosis
from qaviz.analysis.diagnosis.passages import read_passage
from qaviz.analysis.diagnosis.questions import Question
from qaviz.analysis.diagnosis.quoting import quote
from qaviz.analysis.diagnosis.words import Word, content
from qaviz.data.edits import edited
from qaviz.data.examples import Edit, Example, Span
from qaviz.data.sentences import sentence_spans, sentences_around
from qaviz.exceptions import QavizError
from qaviz.readers.limits import check_texts

Plan = list[tuple[str, Example]]  # the edit and its control, each with a description


def plan_test(example: Example, found: Diagnosis) -> Plan:
    """Empty if there is no edit, or no fair control."""
    chance = random.Random(example.question.encode(errors="replace"))
    if found.subtype == "look_alike":
        plan = _remove_look_alike(example, found)
    elif not found.question_edits:
        return []
    else:
        choose = _other_wording if example.answers else _other_detail
        pair = found.question_edits, choose(example, found, chance)
        plan = [
            (_described(edits, example), edited(example, question=edits)) for edits in pair if edits
        ]
    try:
        for _, changed in plan:
            check_texts(changed.passage, changed.question)
    except QavizError:
        return []
    return plan if len(plan) == 2 else []


def _other_wording(example: Example, found: Diagnosis, chance: random.Random) -> list[Edit]:
    """The same words replaced by others of the gold sentence: any of them adds overlap with it."""
    assert found.gold and found.gold.span
    sentence = read_passage(example.passage).sentence_at(found.gold.span).words
    used = {word for edit in found.question_edits for word in edit.text.lower().split()}
    spare = [word for word in _unasked(sentence, example) if word.text.lower() not in used]
    if len(spare) < len(found.question_edits):
        return []
    words = chance.sample(spare, len(found.question_edits))
    return [
        Edit(edit.span, word.text) for edit, word in zip(found.question_edits, words, strict=True)
    ]


def _other_detail(example: Example, found: Diagnosis, chance: random.Random) -> list[Edit]:
    """As many other key words replaced by words of the passage."""
    edits, passage = found.question_edits, read_passage(example.passage)
    targets = [
        word
        for word in Question(example.question).key_words
        if word.stem in passage.stems and not any(edit.span.overlaps(word.span) for edit in edits)
    ]
    spare = _unasked(passage.words, example)
    if min(len(targets), len(spare)) < len(edits):
        return []
    pairs = zip(chance.sample(targets, len(edits)), chance.sample(spare, len(edits)), strict=True)
    return [Edit(target.span, word.text) for target, word in pairs]


def _unasked(words: Sequence[Word], example: Example) -> list[Word]:
    asked, golds = Question(example.question).stems, example.gold_spans
    return [
        w for w in content(words) if w.stem not in asked and not any(map(w.span.overlaps, golds))
    ]


def _remove_look_alike(example: Example, found: Diagnosis) -> Plan:
    """Its sentence goes or, if that holds the gold answer too, the look-alike alone."""
    assert found.predicted
    text, golds = example.passage, example.gold_spans
    removed, others = sentences_around(found.predicted, text), sentence_spans(text)
    if any(map(removed.overlaps, golds)):
        words = read_passage(text).words_in(removed)
        count = max(1, len(read_passage(text).words_in(found.predicted)))
        others = [Span(a.start, b.end) for a, b in zip(words, words[count - 1 :], strict=False)]
        removed = found.predicted
    others = [span for span in others if not any(map(span.overlaps, [removed, *golds]))]
    if not others:
        return []
    control = min(others, key=lambda span: abs(span.length - removed.length))
    return [
        (f"Without {quote(span.of(text))}", edited(example, [Edit(span, " ")]))
        for span in (removed, control)
    ]


def _described(edits: Sequence[Edit], example: Example) -> str:
    def one(edit: Edit) -> str:
        old, new = edit.span.of(example.question).strip(), edit.text.strip()
        if not new:
            return f"without {quote(old)}"
        return f"with {quote(new)}" + (f" for {quote(old)}" if old else "")

    return "Asked " + ", ".join(map(one, edits))
