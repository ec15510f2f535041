"""One prediction from the pointers of a passage's windows."""

from qaviz.data.arrays import Array
from qaviz.data.examples import Example, Span
from qaviz.models.decoding import Decoded, decode, pointed_at
from qaviz.readers.answer import Candidate, Prediction


class Tally:
    """An example's windows as they are read. The one surest that it has an answer decides."""

    def __init__(self, example: Example, windows: list[Span], candidates: int) -> None:
        self.example, self.windows, self.unread = example, windows, len(windows)
        self._candidates = candidates
        self._best: tuple[float, int, Decoded] | None = None
        self._gold_probabilities: list[float] = []

    def add(self, number: int, pointers: Array, offsets: Array) -> None:
        window = self.windows[number]
        offsets = offsets + window.start
        decoded = decode(pointers, offsets, self._candidates)
        if not self._best or (decoded.no_answer_probability, number) < self._best[:2]:
            self._best = decoded.no_answer_probability, number, decoded
        golds = [span for span in self.example.gold_spans if window.holds(span)]
        if golds or not self.example.answers:
            starts, ends = pointed_at(golds, offsets).T
            self._gold_probabilities.append(float(pointers[0, starts] @ pointers[1, ends]))
        self.unread -= 1

    @property
    def window(self) -> Span:
        assert self._best
        return self.windows[self._best[1]]

    def prediction(self, threshold: float) -> Prediction:
        assert self._best
        no_answer, _, decoded = self._best
        candidates = [
            Candidate(span.of(self.example.passage), span, probability)
            for span, probability in zip(decoded.spans, decoded.probabilities, strict=True)
        ]
        # One window is enough to find an answer, but every one must agree that there is none.
        gold = (max if self.example.answers else min)(self._gold_probabilities, default=0)
        span = candidates[0].span if no_answer <= threshold else None
        return Prediction(span, no_answer, candidates, gold)
