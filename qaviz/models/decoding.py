"""From start and end probabilities to answer spans."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from qaviz.data.arrays import Array
from qaviz.data.examples import Span

MAX_ANSWER_TOKENS = 30


@dataclass(frozen=True)
class Decoded:
    """The likeliest spans, best first, in characters."""

    spans: list[Span]
    probabilities: list[float]
    no_answer_probability: float  # of no answer, when the choice is that or the best span


def token_range(span: Span, offsets: Array) -> tuple[int, int]:
    """The first and last of the tokens that `span` touches."""
    first = min(int(offsets[:, 1].searchsorted(span.start, "right")), len(offsets) - 1)
    return first, max(first, int(offsets[:, 0].searchsorted(span.end)) - 1)


def pointed_at(spans: Sequence[Span], offsets: Array) -> Array:
    """The distinct [start, end] positions of `spans`; with none, those of the no-answer slot."""
    ranges = sorted({token_range(span, offsets) for span in spans})
    return np.array([(first + 1, last + 1) for first, last in ranges] or [(0, 0)])


def decode(pointers: Array, offsets: Array, count: int = 1) -> Decoded:
    """Rank spans by P(start) * P(end), with start <= end and a cap on length.

    `pointers` is [2, 1 + tokens], the no-answer slot first; `offsets` is [tokens, 2].
    """
    # The floor keeps every legal span above the zeros that stand for ends past the passage.
    start, end = pointers.astype(np.float64).clip(min=1e-100)
    ends = sliding_window_view(np.pad(end[1:], (0, MAX_ANSWER_TOKENS - 1)), MAX_ANSWER_TOKENS)
    joint = start[1:, None] * ends  # [first token, extra tokens]
    spans, probabilities = [], []
    for _ in range(min(count, int(np.count_nonzero(joint)))):
        first, extra = divmod(int(joint.argmax()), MAX_ANSWER_TOKENS)
        spans.append(Span(int(offsets[first, 0]), int(offsets[first + extra, 1])))
        probabilities.append(float(joint[first, extra]))
        joint[first, extra] = 0
    no_answer = float(start[0] * end[0])
    return Decoded(spans, probabilities, no_answer / (no_answer + probabilities[0]))
