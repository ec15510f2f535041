"""Interventions on attention, stated in characters so that they suit any reader."""

from collections.abc import Sequence
from dataclasses import dataclass

from qaviz.data.examples import Span

ONTO_QUESTION = ("context_to_question", "rereading")


@dataclass(frozen=True)
class Block:
    """In the map `name`, the tokens of `rows` may not attend to those of `columns`.

    None is every token. The rest of each row is scaled to sum to 1, and a row with nothing left
    attends to all its columns equally. `head` narrows it to one direction, layer or head.
    """

    name: str
    rows: Sequence[Span] | None = None
    columns: Sequence[Span] | None = None
    head: str = ""


def flatten(name: str, head: str = "") -> Block:
    """Every row attends to all its columns equally."""
    return Block(name, head=head)


def hide(name: str, spans: Sequence[Span], head: str = "") -> Block:
    """Take some of the passage out of a map."""
    if name in ONTO_QUESTION:  # There the passage attends; elsewhere it is attended to.
        return Block(name, rows=tuple(spans), head=head)
    return Block(name, columns=tuple(spans), head=head)


def steer(name: str, part: Span, passage: str, head: str = "") -> Block:
    """Leave only `part` of the passage in a map, beside the no-answer slot."""
    return hide(name, [Span(0, part.start), Span(part.end, len(passage))], head)
