"""Interventions on attention, stated in characters so that they suit any reader."""

from collections.abc import Sequence
from dataclasses import dataclass

from qaviz.data.examples import Span
from qaviz.data.tokens import has_tokens
from qaviz.exceptions import QavizError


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
    passage: Sequence[Span] | None = None  # for the columns if they are the passage, else the rows


def flatten(name: str, head: str = "") -> Block:
    """Every row attends to all its columns equally."""
    return Block(name, head=head)


def hide(name: str, spans: Sequence[Span], head: str = "") -> Block:
    """Take some of the passage out of a map."""
    return Block(name, head=head, passage=tuple(spans))


def steer(name: str, part: Span, passage: str, head: str = "") -> Block:
    """Leave only `part` of the passage in a map, beside the no-answer slot."""
    if part.start < 0 or not has_tokens(part.of(passage)):
        raise QavizError(f"The passage has no word from {part.start} to {part.end} to steer to.")
    around = Span(0, part.start), Span(part.end, len(passage))
    return hide(name, [span for span in around if has_tokens(span.of(passage))], head)
