"""One prediction from the pointers of a passage's windows."""

import math
from collections.abc import Mapping

import numpy as np

from qaviz.data.arrays import Array
from qaviz.data.examples import Example, Span
from qaviz.models.decoding import Decoded, decode, pointed_at
from qaviz.readers.answer import Candidate, Prediction


class WindowChoice:
    """Takes an example's windows as they are read.

    The best span of any window stands against the lowest no-answer score of any, as in
    transformers' reference scripts. A score is the sum of a start and an end logit.
    """

    def __init__(
        self, example: Example, priors: Mapping[Span, float], max_tokens: int, candidates: int = 1
    ) -> None:
        """`priors` has the windows to read, each with what is added to its spans' scores."""
        self.example, self.unread = example, dict(priors)
        self._max_tokens, self._candidates = max_tokens, candidates
        self._read: dict[Span, tuple[float, Decoded]] = {}
        self._no_answer_score = math.inf
        self._gold_probabilities: list[float] = []

    def add(
        self, window: Span, pointers: Array, offsets: Array, log_scale: float | None = None
    ) -> None:
        """`log_scale` turns log P(start) P(end) into a score. Without it, no answer scores 0."""
        offsets = offsets + window.start
        decoded = decode(pointers, offsets, self._max_tokens, self._candidates)
        no_answer = math.log(decoded.slot_probability)
        log_scale = -no_answer if log_scale is None else log_scale
        score = math.log(decoded.probabilities[0]) + log_scale + self.unread.pop(window)
        self._read[window] = score, decoded
        self._no_answer_score = min(self._no_answer_score, no_answer + log_scale)
        golds = [span for span in self.example.gold_spans if window.holds(span)]
        if golds or not self.example.answers:
            starts, ends = pointed_at(golds, offsets).T
            self._gold_probabilities.append(float(pointers[0, starts] @ pointers[1, ends]))

    @property
    def window(self) -> Span:
        """The one with the best span; among equals, the first."""
        return max(self._read, key=lambda window: (self._read[window][0], -window.start))

    def prediction(self, threshold: float) -> Prediction:
        score, decoded = self._read[self.window]
        no_answer = math.exp(-np.logaddexp(0, score - self._no_answer_score))
        candidates = [
            Candidate(span.of(self.example.passage), span, probability)
            for span, probability in zip(decoded.spans, decoded.probabilities, strict=True)
        ]
        # One window is enough to find an answer, but every one must agree that there is none.
        gold = (max if self.example.answers else min)(self._gold_probabilities, default=0)
        span = candidates[0].span if no_answer <= threshold else None
        return Prediction(span, no_answer, candidates, gold)
