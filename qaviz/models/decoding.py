"""From start and end probabilities to answer spans."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from qaviz.data.arrays import Array
from qaviz.data.examples import Span

MAX_ANSWER_TOKENS = 30  # unless the data has longer answers
LONGEST_CAP = 250  # what a window can still hold
COVERED = 0.99
# More of these than of words, and about as many as a checkpoint has subwords.
_PIECE = re.compile(r"[A-Za-z]{1,5}|\d{1,2}|\S")


@dataclass(frozen=True)
class Decoded:
    """The likeliest spans, best first, in characters."""

    spans: list[Span]
    probabilities: list[float]
    slot_probability: float  # P(start) * P(end) of the no-answer slot

    @property
    def no_answer_probability(self) -> float:
        """When the choice is that or the best span."""
        return self.slot_probability / (self.slot_probability + self.probabilities[0])


def cap_for(golds: Iterable[Sequence[str]]) -> int:
    """The cap, in tens, under which nearly every question has one of its gold answers."""
    lengths = [min(len(_PIECE.findall(text)) for text in texts) for texts in golds if texts]
    needed = int(np.quantile(lengths or [0], COVERED, method="higher"))
    return min(LONGEST_CAP, max(MAX_ANSWER_TOKENS, -(-needed // 10) * 10))


def token_range(span: Span, offsets: Array) -> tuple[int, int]:
    """The first and last of the tokens that `span` touches."""
    first = min(int(offsets[:, 1].searchsorted(span.start, "right")), len(offsets) - 1)
    return first, max(first, int(offsets[:, 0].searchsorted(span.end)) - 1)


def pointed_at(spans: Sequence[Span], offsets: Array) -> Array:
    """The distinct [start, end] positions of `spans`; with none, those of the no-answer slot."""
    ranges = sorted({token_range(span, offsets) for span in spans})
    return np.array([(first + 1, last + 1) for first, last in ranges] or [(0, 0)])


def decode(pointers: Array, offsets: Array, max_tokens: int, count: int = 1) -> Decoded:
    """Rank spans by P(start) * P(end), with start <= end and a cap on length.

    `pointers` is [2, 1 + tokens], the no-answer slot first; `offsets` is [tokens, 2].
    """
    # The floor keeps every legal span above the zeros that stand for ends past the passage.
    start, end = pointers.astype(np.float64).clip(min=1e-100)
    width = min(max_tokens, len(offsets))
    ends = sliding_window_view(np.pad(end[1:], (0, width - 1)), width)
    joint = start[1:, None] * ends  # [first token, extra tokens]
    spans, probabilities = [], []
    for _ in range(min(count, int(np.count_nonzero(joint)))):
        first, extra = divmod(int(joint.argmax()), width)
        spans.append(Span(int(offsets[first, 0]), int(offsets[first + extra, 1])))
        probabilities.append(float(joint[first, extra]))
        joint[first, extra] = 0
    return Decoded(spans, probabilities, float(start[0] * end[0]))
