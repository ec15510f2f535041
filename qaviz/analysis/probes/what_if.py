"""How two readings differ, in their text and their attention."""

from dataclasses import replace
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq

import numpy as np

from qaviz.analysis.diagnosis.quoting import quote
from qaviz.data.arrays import Array
from qaviz.data.examples import Example
from qaviz.readers.answer import Answer


def attention_change(before: Answer, after: Answer, name: str, head: str = "") -> Answer:
    """`after`, with only this map, as its weights less those of `before`.

    A word that replaced another is compared with it. One that is new has no change: NaN.
    """
    old, new = before.attention[name], after.attention[name]
    rows, columns = _counterparts(old.rows, new.rows), _counterparts(old.columns, new.columns)
    earlier = np.pad(old.of(head), (0, 1), constant_values=np.nan)[np.ix_(rows, columns)]
    return replace(after, attention={name: replace(new, heads={"": new.of(head) - earlier})})


def described(before: Example, after: Example) -> str:
    """What differs in each text, from its first changed word to its last."""
    parts = []
    for role in ("question", "passage"):
        old, new = getattr(before, role).split(), getattr(after, role).split()
        start = _common_start(old, new)
        end = -_common_start(old[start:][::-1], new[start:][::-1]) or None
        if old != new:
            parts.append(
                f"{role}: {quote(' '.join(old[start:end]))} → {quote(' '.join(new[start:end]))}"
            )
    return "; ".join(parts) or "spacing"


def _common_start(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def _counterparts(old: list[str], new: list[str]) -> Array:
    """For each new word, the position of its old one, or -1."""
    found = np.full(len(new), -1)
    for _, old_start, old_end, start, end in SequenceMatcher(None, old, new, False).get_opcodes():
        if old_end - old_start == end - start:
            found[start:end] = range(old_start, old_end)
    return found
