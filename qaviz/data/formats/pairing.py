"""Which question each row of predictions is for: by id, by its text, or by its position."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from qaviz.data.examples import Example
from qaviz.data.formats.cells import cell_text, is_empty
from qaviz.data.formats.choosing import Chooser
from qaviz.data.formats.columns import INDEX, how_to_name, of_kind
from qaviz.data.formats.tables import Table
from qaviz.exceptions import QavizError

Pairs = Sequence[Example | None]  # a row each
Fit = Callable[[Pairs], int]  # how many rows have an answer that suits their question


@dataclass(frozen=True)
class Pairing:
    examples: Pairs
    note: str = ""  # how, unless by id
    by_number: bool = False  # Numbers that only count rows match any data set.


def pair(chooser: Chooser, examples: Sequence[Example], fit: Fit) -> Pairing:
    table, by_id = chooser.table, {example.id: example for example in examples}
    keys = _keys(chooser, by_id)
    matched = [by_id.get(key) for key in keys or ()]
    if by_text := _by_text(chooser, examples, matched):
        return Pairing(by_text, "paired with the questions by their text")
    if keys is None:
        return _in_order(table, examples)
    if not any(matched) and (by_extra := _by_extra(keys, examples)):
        return by_extra
    if not all(key.isascii() and key.isdigit() and len(key) < 19 for key in keys):
        return Pairing(matched)
    return _by_number(list(map(int, keys)), matched, examples, fit, table.label)


def squeezed(text: str) -> str:
    return "".join(text.lower().split())


def _keys(chooser: Chooser, by_id: dict[str, Example]) -> list[str] | None:
    """The id column that the user named or, of those there are, the one that matches best."""
    table, named = chooser.table, chooser.columns.id
    known = of_kind(table.names, "id") or ([INDEX] if INDEX in table.names else [])
    # The name may have been given for the data file alone.
    if named and not table.is_bare and (chooser.candidates("id") or not known):
        known = [chooser.choose("id") or named]
    columns = [
        [
            "" if is_empty(row.get(name)) else cell_text(row[name], name, f"{table.label}: {place}")
            for place, row in table.rows
        ]
        for name in known
    ]
    stripped = [[key.strip() for key in keys] for keys in columns if any(keys)]
    return max(stripped, key=lambda keys: len(by_id.keys() & keys), default=None)


def _by_text(chooser: Chooser, examples: Sequence[Example], matched: Pairs) -> Pairs | None:
    """Where rows repeat their questions, and their ids are absent or lead to other questions."""
    table = chooser.table
    if table.is_bare or not (names := chooser.candidates("question")):
        return None
    questions = [squeezed(str(cell)) for cell in table.cells(names[0])]
    same = [squeezed(e.question) == q for e, q in zip(matched, questions, strict=False) if e]
    if 2 * sum(same) > len(same):
        return None
    asked, rows = defaultdict(list), defaultdict(list)
    for example in examples:
        asked[squeezed(example.question)].append(example)
    for row, question in enumerate(questions):
        rows[question].append(row)
    if 2 * len(rows.keys() & asked) <= min(len(rows), len(asked)):
        return None  # They were reworded, or put in a prompt.
    passage = next(iter(chooser.candidates("passage")), None)
    pairs: list[Example | None] = [None] * len(questions)
    for question in rows.keys() & asked:
        groups = [(rows[question], asked[question])]
        if passage and asked[question][1:]:  # The same words may be asked of several passages.
            texts = {row: squeezed(str(table.rows[row][1].get(passage))) for row in rows[question]}
            groups = _by_passage(texts, asked[question])
        for numbers, alike in groups:
            slots = _slots(alike, len(numbers)) if alike[1:] else alike * len(numbers)
            if slots is None:
                raise QavizError(
                    f"{table.label} does not say which of the {len(alike)} questions "
                    f"{alike[0].question!r} it answers. Give it a column of ids."
                )
            for number, example in zip(numbers, slots, strict=True):
                pairs[number] = example
    return pairs


def _by_passage(
    texts: dict[int, str], examples: list[Example]
) -> list[tuple[list[int], list[Example]]]:
    on, rows = defaultdict(list), defaultdict(list)
    for example in examples:
        on[squeezed(example.passage)].append(example)
    for row, text in texts.items():
        # The row's copy may still end in a no-answer marker.
        rows[text if text in on else max(filter(text.startswith, on), default="")].append(row)
    return [(rows[text], on[text]) for text in rows if text in on] or [(list(texts), examples)]


def _slots(examples: Sequence[Example], count: int) -> Sequence[Example] | None:
    """The question of each of `count` rows: a row a question, or a row for each of the data's."""
    if count == len(examples):
        return examples
    by_row = {row: example for example in examples for row in example.rows}
    return [by_row[row] for row in sorted(by_row)] if count == len(by_row) else None


def _in_order(table: Table, examples: Sequence[Example]) -> Pairing:
    if (slots := _slots(examples, len(table.rows))) is None:
        raise QavizError(
            f"{table.label} has no ids, and its {len(table.rows):,} entries cannot be paired in "
            f"order with {len(examples):,} questions."
            + ("" if table.is_bare else f" Name its id column with {how_to_name('id')}.")
        )
    return Pairing(slots, "paired with the questions in order, as it has no ids", by_number=True)


def _by_extra(keys: list[str], examples: Sequence[Example]) -> Pairing | None:
    """The data may have a second kind of id, as MRQA does."""
    counts_rows = all(map(str.isdigit, keys))
    for name in examples[0].extra if examples else ():
        by_key = {str(example.extra.get(name)).strip(): example for example in examples}
        could_be_id = not counts_rows or name.lower().endswith(("id", "key"))
        if (
            could_be_id
            and len(by_key) == len(examples)
            and 2 * len(by_key.keys() & keys) > len({*keys})
        ):
            return Pairing([by_key.get(key) for key in keys], f"paired by the data's {name!r}")
    return None


def _by_number(
    numbers: list[int], matched: Pairs, examples: Sequence[Example], fit: Fit, label: str
) -> Pairing:
    """Numbers are ids, unless they show that they count rows."""
    ids, distinct, first = [example.id for example in examples], set(numbers), min(numbers)

    def counted(start: int, slots: Sequence[Example]) -> Pairing:
        pairs = [slots[n - start] if 0 <= n - start < len(slots) else None for n in numbers]
        return Pairing(pairs, f"its ids are read as row numbers from {start}", by_number=True)

    is_numbered = ids == [str(number) for number in range(1, len(ids) + 1)]
    is_run = first <= 1 and max(numbers) - first + 1 == len(distinct)
    slots = _slots(examples, len(distinct)) if is_run else None
    if slots and set(map(str, distinct)) != set(ids):
        return counted(first, slots)
    rows = sum(len(example.rows) for example in examples)
    if rows > len(ids) and max(numbers) > len(ids):
        raise QavizError(
            f"{label} numbers more than the data's {len(ids):,} questions, but not each of its "
            f"{rows:,} rows. Give both a column of ids."
        )
    if is_numbered and first == 0 and len(ids) not in distinct:
        return counted(0, examples)
    rival = counted(first, slots) if slots else counted(0, examples) if is_numbered else None
    if rival and (slots or first == 0 or len(ids) not in distinct):
        if fit(rival.examples) > fit(matched):
            raise QavizError(
                f"{label}: its numbers may be ids or row numbers, and its answers suit the "
                "passages better as row numbers. Give it the questions' ids, or make it a list."
            )
    return Pairing(matched, by_number=True)
