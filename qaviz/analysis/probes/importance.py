"""Which words an answer depends on, by occlusion and integrated gradients, beside attention."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from qaviz.analysis.statistics import rank_agreement
from qaviz.data.arrays import Array
from qaviz.data.edits import narrowed
from qaviz.data.examples import Example, Span
from qaviz.data.tokens import tokenise
from qaviz.exceptions import QavizError
from qaviz.models.decoding import decode, pointed_at
from qaviz.models.devices import map_on_threads
from qaviz.readers.answer import Answer, TokenAxis
from qaviz.readers.reader import Reader
from qaviz.readers.windows import overlapping, window_at
from qaviz.readers.words import Words

MAX_TOKENS = 500  # Occlusion reads the passage once for each word, so more is cut to this.
PATH_STEPS = (32, 96, 288)  # More are taken until the gradients sum to the change, within this:
PATH_TOLERANCE = 0.05
BATCH_TOKENS = 2048
MAX_WORKERS = 8  # Each holds what a backward pass needs.
ATTENTION, OCCLUSION, GRADIENTS = "Attention", "Occlusion", "Integrated gradients"


@dataclass(frozen=True, eq=False)
class WordScores:
    """For one text. Occlusion and gradients are in the target's probability."""

    axis: TokenAxis
    methods: dict[str, Array]
    answers_without: list[str]  # the answer when each word is occluded

    def agreements(self) -> dict[tuple[str, str], float]:
        """Of the sizes of the scores, because attention has no sign."""
        words = np.array([span is not None for span in self.axis.spans])
        sizes = {name: abs(scores[words]) for name, scores in self.methods.items()}
        return {(a, b): rank_agreement(sizes[a], sizes[b]) for a, b in combinations(sizes, 2)}


@dataclass(frozen=True, eq=False)
class Importance:
    answer: Answer  # on the text that was studied; its `gold_probability` is the target's
    blank_probability: float  # the target's, with every word blank
    passage: WordScores
    question: WordScores

    def table(self) -> pd.DataFrame:
        """A row a word."""
        parts = [
            pd.DataFrame(
                {"text": each.axis.source, "word": each.axis.labels}
                | {name.lower().replace(" ", "_"): scores for name, scores in each.methods.items()}
                | {"probability_without": self.answer.gold_probability - each.methods[OCCLUSION]}
                | {"answer_without": each.answers_without}
            )
            for each in (self.passage, self.question)
        ]
        return pd.concat(parts)[1:].reset_index(drop=True)

    @property
    def unexplained(self) -> float:
        """What the gradients' sum misses of the change from blank to whole."""
        total = sum(text.methods[GRADIENTS].sum() for text in (self.passage, self.question))
        return float(self.answer.gold_probability - self.blank_probability - total)


def importance(reader: Reader, example: Example) -> Importance:
    """The target is the example's gold answer or, if it has none, abstaining."""
    example = _within_reach(reader, example)
    answer, texts = reader.study(example), (example.passage, example.question)
    offsets = reader.offsets(*texts)
    words = Words("passage", texts[0], offsets[0]), Words("question", texts[1], offsets[1])
    counts = [len(each.axis.labels) for each in words]
    starts, ends = pointed_at(example.gold_spans, offsets[0]).T

    def read(masks: Tensor) -> tuple[Tensor, Tensor]:
        """From [copies, words of both texts] to pointers and the target's probability."""
        passage, question = (
            part if each.shares is None else part @ torch.from_numpy(each.shares)
            for part, each in zip(masks.split(counts, dim=1), words, strict=True)
        )
        pointers = reader.forward(*texts, (passage, question)).cpu()
        return pointers, (pointers[:, 0, starts] * pointers[:, 1, ends]).sum(dim=1)

    size, workers = sum(counts), min(reader.workers(), MAX_WORKERS)
    copies = max(1, BATCH_TOKENS // size // -(-workers // 2))
    is_word = torch.arange(size) > 0  # The no-answer slot is always there.
    parts = [1.0 * ~is_word[None], *(1 - torch.eye(size) * is_word).split(copies)]
    (_, all_blank), *occluded = map_on_threads(torch.no_grad()(read), parts, workers)
    blank = float(all_blank)
    occlusion = answer.gold_probability - torch.cat([each for _, each in occluded]).numpy()
    rows = (row.numpy() for pointers, _ in occluded for row in pointers)
    decoded = [decode(row, offsets[0], reader.max_answer_tokens) for row in rows]
    without = [
        each.spans[0].of(texts[0]) if each.no_answer_probability <= answer.threshold else ""
        for each in decoded
    ]

    change = answer.gold_probability - blank
    for steps in PATH_STEPS:
        gradients = _integrate(lambda masks: read(masks)[1], is_word, steps, copies, workers)
        if abs(gradients.sum() - change) <= PATH_TOLERANCE * max(abs(change), 0.01):
            break

    passage, question = (
        WordScores(
            each.axis,
            _attention_on(each.axis.source, answer)
            | {OCCLUSION: occlusion[at], GRADIENTS: gradients[at]},
            without[at],
        )
        for each, at in zip(words, (slice(counts[0]), slice(counts[0], None)), strict=True)
    )
    return Importance(answer, blank, passage, question)


def _integrate(
    target: Callable[[Tensor], Tensor], is_word: Tensor, steps: int, copies: int, workers: int
) -> Array:
    """Each word's gradient, integrated as all of them go from blank to whole."""
    nodes, weights = np.polynomial.legendre.leggauss(steps)
    path = torch.where(is_word, torch.tensor((nodes[:, None] + 1) / 2, dtype=torch.float32), 1)

    def slope(masks: Tensor) -> Tensor:
        with torch.enable_grad():
            return torch.autograd.grad(target(masks.requires_grad_()).sum(), masks)[0]

    with torch.backends.cudnn.flags(enabled=False):  # Its RNNs give gradients only in training.
        slopes = torch.cat(list(map_on_threads(slope, path.split(copies), workers)))
    return np.asarray(weights / 2 @ (slopes * is_word).numpy())


def _attention_on(source: str, answer: Answer) -> dict[str, Array]:
    """The mean weight that each word receives or, failing that, the largest that it gives."""
    onto_passage = ("self_matching", "question_to_context")
    for name in onto_passage if source == "passage" else ("context_to_question",):
        if heat := answer.attention.get(name):
            return {ATTENTION: heat.weights.mean(axis=0)}
    heat = answer.attention.get("context_to_question")
    return {ATTENTION: heat.weights.max(axis=1)} if heat else {}


def _within_reach(reader: Reader, example: Example) -> Example:
    """With the passage cut to one window, of a size that can be afforded, around the target."""
    if example.answers and not example.gold_spans:
        raise QavizError("The gold answer is not in the passage, so nothing can explain it.")
    text = example.passage
    windows = reader.windows(text, example.question)
    if len(windows) == 1:
        windows = overlapping(text, tokenise(text).offsets, MAX_TOKENS, MAX_TOKENS // 2)
    if len(windows) == 1:
        return example
    target: Span = (example.gold_spans or [reader.study(example).candidates[0].span])[0]
    part = narrowed(example, window_at(target, windows))
    if part.answers and not part.gold_spans:
        raise QavizError("The gold answer is too long to fit in one window of this model.")
    return part
