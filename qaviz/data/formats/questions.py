"""Examples from a user's data, and SQuAD's nested JSON from examples."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from qaviz.data.examples import NO_EXTRA, Example
from qaviz.data.formats.cells import cell_text, is_empty
from qaviz.data.formats.choosing import Chooser
from qaviz.data.formats.columns import UNNAMED, Columns, folded, how_to_name, kind_of, of_kind
from qaviz.data.formats.golds import Stated, is_impossible, stated_answers
from qaviz.data.formats.layouts import NESTED
from qaviz.data.formats.no_answer import appended_marker, counted, says_no_answer
from qaviz.data.formats.repairs import Repair, place_answer, warn_of_repairs
from qaviz.data.formats.tables import Source, Table, label_of, read_table
from qaviz.data.tokens import is_unspaced, storable
from qaviz.exceptions import QavizError

TEXTS = ("passage", "question")

log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Question:
    """An example before its answers are placed in its passage."""

    id: str
    title: str
    passage: str
    question: str
    answers: list[Stated] | None
    impossible: bool | None
    extra: Mapping[str, Any]
    rows: tuple[int, ...]


def read_examples(
    source: Source, *, need_answers: bool = False, columns: Columns = UNNAMED
) -> list[Example]:
    """Read a data file, a DataFrame, records or a datasets.Dataset, and warn of its repairs."""
    examples, repairs = read_with_repairs(source, columns, need_answers=need_answers)
    warn_of_repairs(repairs, label_of(source))
    return examples


def read_with_repairs(
    source: Source, columns: Columns = UNNAMED, *, need_answers: bool = False
) -> tuple[list[Example], list[Repair]]:
    table = read_table(source, columns)
    label, chooser = table.label, Chooser(table, columns)
    if not table.rows:
        raise QavizError(f"{label} holds no questions.")
    if table.is_bare:
        raise QavizError(f"{label} is not a data file: it has no 'data' list, and no 'context'.")
    roles, gold_advice = _roles(chooser), chooser.advice("gold")
    keys = table.keys(name for name, role in roles.items() if role == "id")
    repairs: list[Repair] = []
    try:
        questions = _joined(_questions(table, keys, roles, repairs), repairs)
    except QavizError as error:
        raise QavizError(f"{label}: {error}") from None
    if not questions:
        raise QavizError(f"{label} holds no questions.")
    if not any(each.answers or each.impossible for each in questions):
        _drop_labels(questions, label, "gold" in roles.values(), gold_advice, need_answers)
    _read_markers(questions, label)
    questions.reverse()
    examples = [_example(questions.pop(), repairs) for _ in range(len(questions))]
    if need_answers and (unlabelled := [e.id for e in examples if not e.labelled]):
        raise QavizError(f"{label}: question {unlabelled[0]!r} has no 'answers'.")
    if count := sum(e.labelled and is_unspaced(e.passage) for e in examples):
        log.warning(
            "%s: questions on text without spaces between its words (%d) are scored by character, "
            "as MLQA scores Chinese.",
            *(label, count),
        )
    return examples, repairs


def squad_document(examples: Sequence[Example]) -> dict[str, Any]:
    """SQuAD's nested JSON, which reads back as the same examples."""
    written = {"id", "title", "context", "question", "answers", "isimpossible", "detectedanswers"}

    def clashes(name: str, example: Example) -> bool:
        would_be_gold = not example.labelled and kind_of(name) in ("gold", "answer", "text")
        return would_be_gold or folded(name) in written or name in NESTED

    def record(example: Example) -> dict[str, Any]:
        answers = [
            {"text": gold.text, "answer_start": gold.span.start if gold.span else -1}
            for gold in example.answers
        ]
        labels = {"answers": answers, "is_impossible": not answers} if example.labelled else {}
        extra = {name: each for name, each in example.extra.items() if not clashes(name, example)}
        return {"id": example.id, "question": example.question, **labels, **extra}

    paragraphs = groupby(examples, lambda example: (example.title, example.passage))
    return {
        "data": [
            {"title": title, "paragraphs": [{"context": passage, "qas": list(map(record, group))}]}
            for (title, passage), group in paragraphs
        ]
    }


def _roles(chooser: Chooser) -> dict[str, str]:
    """The role of each column that is read."""
    chosen = {role: chooser.choose(role, required=True) for role in TEXTS}
    chosen |= {role: chooser.choose(role) for role in ("id", "title", "gold", "is_impossible")}
    gold = chosen["gold"]
    if gold and not chooser.is_squad_gold(gold):
        chooser.warn_of_rivals("gold", gold, "answer")
    # Offsets belong to the column that they are named after.
    owners = of_kind(chooser.table.names, "answer")
    if gold and (not owners or owners[0] in chooser.spellings(gold) or "." in gold):
        chosen["answer_start"] = chooser.choose("answer_start")
    if not gold or kind_of(gold) == "answers":
        chosen["detected_answers"] = chooser.choose("detected_answers")
    return {each: role for role, name in chosen.items() if name for each in chooser.spellings(name)}


def _questions(
    table: Table, keys: list[str], roles: dict[str, str], repairs: list[Repair]
) -> Iterator[tuple[str, _Question, bool]]:
    """Each row's place and question, and whether the row has room for only one gold answer."""
    extras = {storable(name): table.values(name) for name in table.own_names if name not in roles}
    passage_name, question_name = (
        next(name for name in roles if roles[name] == role) for role in TEXTS
    )
    # In a column of lists, an unanswerable question has an empty one, and null is no label.
    lists = [
        name
        for name in of_kind(roles, "answers")
        if not any(isinstance(row[name], str) for row in table.sample(name, 1))
    ]
    passages: dict[str, str] = {}  # Flat files repeat a passage; one copy is kept.
    number = 0
    for index, (place, row) in enumerate(table.drained()):
        fields = {
            role: row[name]
            for name, role in roles.items()
            if name in row and (row[name] is not None or name not in lists)
        }
        key = keys[index]
        empty = is_empty(fields.get("passage")), is_empty(fields.get("question"))
        if all(empty):
            if any(not is_empty(cell) for cell in row.values()):
                repairs.append(Repair(key, "row with no text", f"{place} is left out"))
            continue
        if table.is_grid and any(empty):
            raise QavizError(f"{place} has an empty {passage_name if empty[0] else question_name}.")
        number += 1
        named = f"question {key!r}" if key else place
        passage = cell_text(fields.get("passage"), passage_name, named)
        answers = stated_answers(fields, passage, named)
        title = "" if is_empty(fields.get("title")) else storable(str(fields["title"])).strip()
        question = _Question(
            key,
            title,
            passages.setdefault(passage, passage),
            cell_text(fields.get("question"), question_name, named),
            answers,
            is_impossible(fields),
            {name: values[index] for name, values in extras.items()} if extras else NO_EXTRA,
            () if key else (number,),
        )
        yield place, question, not key and _is_one_answer(fields.get("gold"), answers)


def _is_one_answer(cell: Any, answers: list[Stated] | None) -> bool:
    """Whether the cell is an answer's text. One that lists answers has them all."""
    return bool(answers and (type(cell) in (int, float) or cell == answers[0][0]))


def _joined(rows: Iterator[tuple[str, _Question, bool]], repairs: list[Repair]) -> list[_Question]:
    """A table may have a row for each gold answer. With no id, a question gets its position."""
    questions: dict[str, _Question] = {}
    by_text: dict[tuple[str, str], _Question] = {}
    for place, row, is_one_answer in rows:
        first = by_text.setdefault((row.passage, row.question), row) if is_one_answer else row
        row.id = first.id or str(len(questions) + 1)
        first = questions.setdefault(row.id, row)
        if first is row:
            continue
        is_same = (first.passage, first.question) == (row.passage, row.question)
        if not is_same or bool(first.answers) != bool(row.answers):
            raise QavizError(
                f"it uses the id {row.id!r} for 2 questions; the second is {place}. "
                f"If another column has the ids, name it with {how_to_name('id')}."
            )
        first.answers = first.answers and first.answers + (row.answers or [])
        first.rows += row.rows
        repairs.append(Repair(row.id, "question repeated", f"{place} joins its answers"))
    return list(questions.values())


def _drop_labels(
    questions: list[_Question], label: str, has_column: bool, advice: str, need_answers: bool
) -> None:
    """Answers that are all empty were withheld, or never filled in: they do not say "no answer"."""
    cause = "no column of gold answers was found"
    if has_column:
        cause = "every gold answer is empty"
        advice = "If no question has an answer, mark each with 'is_impossible'."
    message = f"{label}: {cause}, so its questions can be answered but not scored. {advice}"
    if need_answers:
        raise QavizError(message)
    if has_column:
        log.warning("%s", message)
    for question in questions:
        question.answers = None


def _read_markers(questions: list[_Question], label: str) -> None:
    """Take out what stands for no answer, from the gold answers and the ends of the passages."""
    passages = dict.fromkeys(question.passage for question in questions)
    marker = appended_marker(passages)
    cut = {text: text.rstrip().removesuffix(marker).rstrip() for text in passages if marker}
    found: Counter[str] = Counter()
    for each in questions:
        each.passage = cut.get(each.passage, each.passage)
        if not each.answers:
            continue
        phrases = [
            text
            for text, _ in each.answers
            if text.strip() == marker
            or says_no_answer(text, each.passage, placeholders=bool(each.impossible))
        ]
        if phrases:
            spans = [answer for answer in each.answers if answer[0] not in phrases]
            each.answers = spans if len(spans) > len(phrases) else []  # QuAC's rule
            found.update(phrases[: not each.answers])
    notes = [f"{marker!r} is cut from the end of every passage"] if marker else []
    notes += [f"gold answers read as no answer: {counted(found)}"] if found else []
    if notes:
        log.warning("%s: %s.", label, "; ".join(notes))


def _example(question: _Question, repairs: list[Repair]) -> Example:
    key, passage, stated = question.id, question.passage, question.answers
    if stated and question.impossible:
        detail = "they count, as in SQuAD's scorer"
        repairs.append(Repair(key, "answers despite is_impossible", detail))
    elif stated == [] and question.impossible is False:
        detail = "it is unanswerable, as in SQuAD's scorer"
        repairs.append(Repair(key, "no answers, though is_impossible is false", detail))
    golds = [gold for each in stated or () for gold in place_answer(key, *each, passage, repairs)]
    texts = question.title, passage, question.question
    return Example(key, *texts, tuple(golds), stated is not None, question.extra, question.rows)
