"""Readers that answer from start and end probabilities over qaviz's own tokens."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from torch import nn

from qaviz.data.arrays import Array
from qaviz.data.corpus import Corpus, Texts
from qaviz.data.examples import Example, Span
from qaviz.data.vectors import WordVectors
from qaviz.exceptions import QavizError
from qaviz.models.batch import Batcher
from qaviz.models.decoding import decode
from qaviz.models.inference import pointers_for
from qaviz.models.points import Axis, Recorder, hooked
from qaviz.readers.answer import (
    NO_ANSWER_LABEL,
    Answer,
    Attention,
    Candidate,
    Prediction,
    TokenAxis,
)
from qaviz.readers.limits import check_text

CANDIDATES = 5


class PointerReader(ABC):
    threshold: float

    @abstractmethod
    def pointers(self, corpus: Corpus) -> Iterator[tuple[int, Array]]:
        """Each question's number and its start and end probabilities, [2, 1 + tokens]."""

    @abstractmethod
    def attention(self, corpus: Corpus, axes: dict[Axis, TokenAxis]) -> dict[str, Attention]:
        """Every attention map, "pointer" among them, for a corpus of one question."""

    def answer(self, passage: str, question: str, *, always_answer: bool = False) -> Answer:
        check_text(passage, "passage")
        check_text(question, "question")
        corpus = Corpus.encode([Example("", "", passage, question)])
        axes: dict[Axis, TokenAxis] = {
            "passage": _token_axis("passage", passage, corpus.passages),
            "question": _token_axis("question", question, corpus.questions),
        }
        attention = self.attention(corpus, axes)
        decoded = decode(attention["pointer"].weights, corpus.passages.offsets, CANDIDATES)
        threshold = 1 if always_answer else self.threshold
        candidates = [
            Candidate(span.of(passage), span, probability)
            for span, probability in zip(decoded.spans, decoded.probabilities, strict=True)
        ]
        span, no_answer = decoded.choice(threshold), decoded.no_answer_probability
        return Answer(span, no_answer, passage, question, threshold, candidates, attention)

    def predict(
        self, examples: Sequence[Example], *, always_answer: bool = False
    ) -> Iterator[tuple[Example, Prediction]]:
        if not examples:
            return
        _check_examples(examples)
        corpus = Corpus.encode(examples)
        for question, pointers in self.pointers(corpus):
            decoded = decode(pointers, corpus.passages.offsets_of(corpus.passage_of[question]))
            span = decoded.choice(1 if always_answer else self.threshold)
            yield examples[question], Prediction(span, decoded.no_answer_probability)


@dataclass(eq=False, repr=False)
class ModelReader(PointerReader):
    """One of our architectures, trained."""

    model: nn.Module
    vectors: WordVectors
    threshold: float

    def pointers(self, corpus: Corpus) -> Iterator[tuple[int, Array]]:
        device = next(self.model.parameters()).device
        return pointers_for(self.model, Batcher(corpus, self.vectors, device))

    def attention(self, corpus: Corpus, axes: dict[Axis, TokenAxis]) -> dict[str, Attention]:
        def axis(kind: Axis) -> TokenAxis:
            return axes.get(kind) or TokenAxis("", list(kind), [None] * len(kind))

        recorder = Recorder()
        with hooked(recorder):
            next(self.pointers(corpus))
        return {
            point.name: Attention(
                axis(point.rows),
                axis(point.columns),
                dict(zip(point.heads, weights[:, 0].cpu().numpy(), strict=True)),
            )
            for point, weights in recorder.recorded().items()
        }


def _token_axis(source: str, text: str, tokens: Texts) -> TokenAxis:
    slot = [None] if source == "passage" else []
    spans = [*slot, *(Span(start, end) for start, end in tokens.offsets.tolist())]
    return TokenAxis(source, [span.of(text) if span else NO_ANSWER_LABEL for span in spans], spans)


def _check_examples(examples: Sequence[Example]) -> None:
    checked: set[str] = set()
    for example in examples:
        try:
            if example.passage not in checked:
                check_text(example.passage, "passage")
                checked.add(example.passage)
            check_text(example.question, "question")
        except QavizError as error:
            raise QavizError(f"Question {example.id!r}: {error}") from None
