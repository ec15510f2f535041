"""What every reader can do."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from qaviz.data.examples import Example
from qaviz.readers.answer import Answer, Prediction


class Reader(Protocol):
    def answer(self, passage: str, question: str, *, always_answer: bool = False) -> Answer:
        """One answer, with its runners-up and attention."""

    def predict(
        self, examples: Sequence[Example], *, always_answer: bool = False
    ) -> Iterator[tuple[Example, Prediction]]:
        """Every example with its prediction, in the order that is quickest."""
