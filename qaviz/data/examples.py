"""A question about a passage, with its gold answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

NO_EXTRA: Mapping[str, Any] = {}  # Shared. A MappingProxyType could not be pickled.


@dataclass(frozen=True, slots=True)
class Span:
    """Characters `start` to `end` (exclusive) of a text."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def shifted(self, distance: int) -> "Span":
        return Span(self.start + distance, self.end + distance)

    @property
    def length(self) -> int:
        return self.end - self.start


@dataclass(frozen=True, slots=True)
class Gold:
    """A gold answer. `span` is None when the passage does not hold the text."""

    text: str
    span: Span | None


class GoldTexts(list[str]):
    """Gold answers that know their passage, whose script decides how they are scored."""

    passage: str


@dataclass(frozen=True, slots=True)
class Example:
    """No gold answers means unanswerable, unless the example is not `labelled` at all."""

    id: str
    title: str
    passage: str
    question: str
    answers: tuple[Gold, ...] = ()
    labelled: bool = True
    # The user's own columns.
    extra: Mapping[str, Any] = field(default_factory=lambda: NO_EXTRA, compare=False)
    # Where the data has no ids, the rows that held this question, from 1.
    rows: tuple[int, ...] = field(default=(), compare=False, repr=False)

    @property
    def gold_texts(self) -> list[str]:
        """The distinct gold answers, in order."""
        texts = GoldTexts(dict.fromkeys(gold.text for gold in self.answers))
        texts.passage = self.passage
        return texts

    @property
    def gold_spans(self) -> list[Span]:
        return list(dict.fromkeys(gold.span for gold in self.answers if gold.span))


def occurrences(text: str, passage: str) -> list[Span]:
    """Every place where `text` stands in `passage`."""
    spans = []
    start = passage.find(text) if text else -1
    while start >= 0:
        spans.append(Span(start, start + len(text)))
        start = passage.find(text, start + 1)
    return spans


@dataclass(frozen=True, slots=True)
class Edit:
    """Put `text` in place of `span`. An empty span inserts, and an empty text deletes."""

    span: Span
    text: str
