"""What every reader can do. A kind of reader says only how it points within one window."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from numbers import Integral
from typing import NamedTuple, Self

import torch
from torch import Tensor

from qaviz.data.arrays import Array
from qaviz.data.examples import Example, Span
from qaviz.exceptions import QavizError
from qaviz.models.decoding import MAX_ANSWER_TOKENS
from qaviz.models.points import Axis, PointerPoint, Recorder, hooked
from qaviz.readers.answer import Answer, Attention, Prediction, TokenAxis
from qaviz.readers.blocking import Blocker
from qaviz.readers.blocks import Block
from qaviz.readers.choice import WindowChoice
from qaviz.readers.limits import check_examples, check_texts
from qaviz.readers.windows import lexical_priors, sentence_windows, window_at
from qaviz.readers.words import Words, word_offsets

CANDIDATES = 5
GROUP_CHARACTERS = 1_000_000  # how much text is tokenised and batched at a time

Pair = tuple[str, str]  # a window's text, and a question
Masks = tuple[Tensor, Tensor]  # [copies, 1 + passage tokens] and [copies, question tokens]


class Pointed(NamedTuple):
    number: int  # of the pair
    pointers: Array  # [2, 1 + tokens]
    offsets: Array  # [tokens, 2]
    log_scale: float | None = None  # what the softmaxes took from the logits, if windows share it


class Reader(ABC):
    threshold = 0.5  # it abstains when the no-answer probability is above this; at 1, never
    max_answer_tokens = MAX_ANSWER_TOKENS  # in the model's own tokens
    answers_pasted_text = False  # if so, `answer` and `study` abstain only on labelled examples
    assumption = ""  # what was assumed about abstaining, where the model does not say

    def configured(
        self, *, threshold: float | None = None, max_answer_tokens: int | None = None
    ) -> Self:
        """A copy with other settings, which shares the weights."""
        reader = copy(self)
        if threshold is not None:
            if not 0 <= threshold <= 1:
                raise QavizError(f"The threshold is {threshold}, and must be from 0 to 1.")
            reader.threshold, reader.answers_pasted_text, reader.assumption = threshold, False, ""
        if max_answer_tokens is not None:
            if not isinstance(max_answer_tokens, Integral) or max_answer_tokens < 1:
                raise QavizError(
                    f"max_answer_tokens is {max_answer_tokens}, and must be a whole number from 1."
                )
            reader.max_answer_tokens = max_answer_tokens
        return reader

    @abstractmethod
    def forward(self, passage: str, question: str, masks: Masks | None = None) -> Tensor:
        """Start and end probabilities, [copies, 2, 1 + tokens], with the no-answer slot first.

        `masks` scales each token's input in each copy. Without it there is one copy.
        """

    def offsets(self, passage: str, question: str) -> tuple[Array, Array]:
        """Where the model's tokens are in each text, [tokens, 2]."""
        return word_offsets(passage), word_offsets(question)

    def windows(self, passage: str, question: str) -> list[Span]:
        """The overlapping parts that cover a passage; a short one is a single part."""
        return sentence_windows(passage, self.max_answer_tokens)

    def priors(self, passage: str, question: str, windows: Sequence[Span]) -> dict[Span, float]:
        """The windows to read, each with what is added to the scores of its spans."""
        return lexical_priors(passage, question, windows)

    def workers(self) -> int:
        """How many threads may usefully call `forward` at once."""
        return 1

    def point_each(self, pairs: Sequence[Pair]) -> Iterator[Pointed]:
        """In any order; a reader that can batch does so here."""
        for number, pair in enumerate(pairs):
            with torch.inference_mode():
                pointers = self.forward(*pair)[0].float().cpu().numpy()
            yield Pointed(number, pointers, self.offsets(*pair)[0])

    def attend(self, passage: str, question: str) -> tuple[Array, dict[str, Attention]]:
        """One window's pointers over the model's tokens, and every map over words."""
        recorder = Recorder()
        with hooked(recorder), torch.inference_mode():
            pointers = self.forward(passage, question).float()
        passage_offsets, question_offsets = self.offsets(passage, question)
        words: dict[Axis, Words] = {
            "passage": Words("passage", passage, passage_offsets),
            "question": Words("question", question, question_offsets),
        }
        recorded = recorder.recorded() | {PointerPoint(): pointers[None]}
        maps: dict[str, Attention] = {}
        for point, tensor in recorded.items():
            weights = tensor[:, 0].cpu().numpy()
            if columns := words.get(point.columns):
                weights = columns.merge_columns(weights)
            if rows := words.get(point.rows):
                weights = rows.merge_rows(weights)
            heads = dict(zip(point.heads, weights, strict=True))
            earlier = maps.get(point.name)
            maps[point.name] = Attention(
                rows.axis if rows else _labelled(point.rows),
                columns.axis if columns else _labelled(point.columns),
                earlier.heads | heads if earlier else heads,
                {**(earlier.shares if earlier else {}), **point.shares},
            )
        return pointers[0].cpu().numpy(), maps

    def answer(self, passage: str, question: str, *, always_answer: bool = False) -> Answer:
        """One answer, with its runners-up and attention."""
        pasted = Example("", "", passage, question, labelled=False)
        return self.study(pasted, always_answer=always_answer)

    def study(
        self, example: Example, blocks: Sequence[Block] = (), *, always_answer: bool = False
    ) -> Answer:
        """`answer`, with the probability of the example's gold answer, and attention blocked."""
        passage, question = example.passage, example.question
        check_texts(passage, question)
        windows = self.windows(passage, question)
        priors = self.priors(passage, question, windows)
        choice = WindowChoice(example, priors, self.max_answer_tokens, CANDIDATES)
        if len(windows) == 1:
            pointers, maps = self._attend_in(example, windows[0], blocks)
            choice.add(windows[0], pointers, self.offsets(windows[0].of(passage), question)[0])
        else:
            # A block is laid out for one window, so those cannot share a batch.
            for some in [[window] for window in priors] if blocks else [list(priors)]:
                with self._blocking(example, some[0], blocks):
                    for pointed in self.point_each([_pair(example, window) for window in some]):
                        choice.add(some[pointed[0]], *pointed[1:])
            _, maps = self._attend_in(example, choice.window, blocks)
        always_answer |= self.answers_pasted_text and not example.labelled
        threshold = 1 if always_answer else self.threshold
        return Answer(
            **vars(choice.prediction(threshold)),
            passage=passage,
            question=question,
            threshold=threshold,
            windows=windows,
            window=choice.window,
            attention=maps,
        )

    def look(self, answer: Answer, at: Span, blocks: Sequence[Block] = ()) -> Answer:
        """The same answer, with the attention of a window that holds `at`."""
        if answer.window.holds(at):
            return answer
        window = window_at(at, answer.windows)
        _, maps = self._attend_in(Example("", "", answer.passage, answer.question), window, blocks)
        return replace(answer, window=window, attention=maps)

    def predict(
        self, examples: Sequence[Example], *, always_answer: bool = False
    ) -> Iterator[tuple[Example, Prediction]]:
        """Every example with its prediction, in the order that is quickest."""
        check_examples(examples)
        for group in groups_of(examples):
            parts: list[tuple[WindowChoice, Span]] = []
            for example in group:
                texts = example.passage, example.question
                priors = self.priors(*texts, self.windows(*texts))
                choice = WindowChoice(example, priors, self.max_answer_tokens)
                parts += [(choice, window) for window in priors]
            for pointed in self.point_each([_pair(each.example, window) for each, window in parts]):
                choice, window = parts[pointed[0]]
                choice.add(window, *pointed[1:])
                if not choice.unread:
                    yield choice.example, choice.prediction(1 if always_answer else self.threshold)

    def predict_in_order(
        self, examples: Sequence[Example], *, always_answer: bool = False
    ) -> list[Prediction]:
        """For variants of examples, whose ids need not be distinct."""
        numbered = [replace(example, id=str(number)) for number, example in enumerate(examples)]
        found = {e.id: each for e, each in self.predict(numbered, always_answer=always_answer)}
        return [found[example.id] for example in numbered]

    def _attend_in(
        self, example: Example, window: Span, blocks: Sequence[Block]
    ) -> tuple[Array, dict[str, Attention]]:
        with self._blocking(example, window, blocks):
            pointers, maps = self.attend(*_pair(example, window))
        return pointers, {name: heat.shifted(window.start) for name, heat in maps.items()}

    @contextmanager
    def _blocking(self, example: Example, window: Span, blocks: Sequence[Block]) -> Iterator[None]:
        if not blocks:
            yield
            return
        passage, question = self.offsets(*_pair(example, window))
        blocker = Blocker(
            blocks, example, {"passage": passage + window.start, "question": question}
        )
        with hooked(blocker):
            yield
        blocker.check_all_were_used()


def groups_of(examples: Sequence[Example]) -> Iterator[list[Example]]:
    """Examples of like length, a bounded amount of text at a time."""
    group, size = [], 0
    for example in sorted(examples, key=lambda example: (len(example.passage), example.passage)):
        group.append(example)
        size += len(example.passage) + len(example.question)
        if size >= GROUP_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group


def _pair(example: Example, window: Span) -> Pair:
    return window.of(example.passage), example.question


def _labelled(labels: Axis) -> TokenAxis:
    return TokenAxis("", list(labels), [None] * len(labels))
