"""What a reader gives back."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from qaviz.data.arrays import Array
from qaviz.data.examples import Span
from qaviz.notebook import Displayable

NO_ANSWER_LABEL = "[no answer]"


@dataclass(frozen=True)
class TokenAxis:
    """One side of an attention map. A label that is no text's token has no span."""

    source: str  # "passage", "question", or "" for fixed labels
    labels: list[str]
    spans: list[Span | None]

    def within(self, span: Span) -> list[int]:
        """Positions of the tokens that `span` touches."""
        return [i for i, token in enumerate(self.spans) if token and token.overlaps(span)]

    def shifted(self, distance: int) -> "TokenAxis":
        if self.source != "passage" or not distance:
            return self
        return replace(self, spans=[span and span.shifted(distance) for span in self.spans])


@dataclass(frozen=True, eq=False)
class Attention:
    """`weights[i, j]` is how much `rows[i]` attends to `columns[j]`. Each row sums to 1."""

    row_axis: TokenAxis
    column_axis: TokenAxis
    heads: dict[str, Array]  # each direction or head, [rows, columns]
    # Where the map is a part of a layer, scaled up: what each head truly gives these columns.
    shares: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        expected = len(self.rows), len(self.columns)
        if {weights.shape for weights in self.heads.values()} != {expected}:
            raise ValueError(f"Attention over these tokens needs weights of shape {expected}.")

    def __repr__(self) -> str:
        return f"Attention({len(self.rows)} rows, {len(self.columns)} columns)"

    @property
    def rows(self) -> list[str]:
        return self.row_axis.labels

    @property
    def columns(self) -> list[str]:
        return self.column_axis.labels

    @cached_property
    def weights(self) -> Array:
        """The mean over directions or heads."""
        heads = list(self.heads.values())
        return heads[0] if len(heads) == 1 else np.mean(heads, axis=0)

    def of(self, head: str) -> Array:
        """One direction or head, or the mean of a layer. For any other name, `weights`."""
        chosen = [weights for name, weights in self.heads.items() if is_among(name, head)]
        return np.mean(chosen, axis=0) if head and chosen else self.weights

    def share_of(self, head: str = "") -> float | None:
        """How much of its attention `of(head)` shows. None where the map is the whole layer."""
        chosen = [share for name, share in self.shares.items() if is_among(name, head)]
        return float(np.mean(chosen or list(self.shares.values()))) if self.shares else None

    def to_json(self) -> dict[str, Any]:
        shares = {"share": self.share_of(), "shares": self.shares} if self.shares else {}
        weights = self.weights.tolist()
        return {"rows": self.rows, "columns": self.columns, "weights": weights, **shares}

    def shifted(self, distance: int) -> "Attention":
        """For a window of a passage that starts `distance` characters in."""
        row_axis, column_axis = self.row_axis.shifted(distance), self.column_axis.shifted(distance)
        return replace(self, row_axis=row_axis, column_axis=column_axis)


def is_among(head: str, chosen: str) -> bool:
    """`chosen` is a head, its layer ("layer 2" for "layer 2, head 5"), or "" for all."""
    return chosen in ("", head, head.partition(",")[0])


@dataclass(frozen=True)
class Candidate:
    """A span, with P(start) * P(end)."""

    text: str
    span: Span
    probability: float


@dataclass(frozen=True)
class Prediction:
    """`span` is None when the reader abstains, and `candidates` are there even then."""

    span: Span | None
    no_answer_probability: float
    candidates: list[Candidate] = field(repr=False)  # best first
    # P(start) * P(end) of the example's gold spans or, if it has no answer, the no-answer slot.
    gold_probability: float = field(repr=False)

    def text_in(self, passage: str) -> str:
        return self.span.of(passage) if self.span else ""


@dataclass(frozen=True, eq=False)
class Answer(Prediction, Displayable):
    """`text == passage[start:end]`; with no answer, that is "" at 0."""

    passage: str = field(repr=False)
    question: str = field(repr=False)
    threshold: float  # the reader abstains when `no_answer_probability` is above this
    windows: list[Span] = field(repr=False)  # the overlapping parts that a long passage is read in
    window: Span = field(repr=False)  # the one that `attention` covers
    attention: dict[str, Attention] = field(repr=False)
    text: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", self.text_in(self.passage))

    @property
    def start(self) -> int:
        return self.span.start if self.span else 0

    @property
    def end(self) -> int:
        return self.span.end if self.span else 0

    @property
    def confidence(self) -> float:
        """The probability of what was chosen: the span, or no answer."""
        return self.candidates[0].probability if self.span else self.no_answer_probability

    @property
    def runners_up(self) -> list[Candidate]:
        return self.candidates[1:] if self.span else self.candidates

    def to_json(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "start": self.start,
            "end": self.end,
            "confidence": self.confidence,
            "no_answer_probability": self.no_answer_probability,
            "window": [self.window.start, self.window.end],
            "attention": {name: heat.to_json() for name, heat in self.attention.items()},
        }
