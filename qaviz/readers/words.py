"""From a model's own tokens to the words that every view shows."""

import numpy as np

from qaviz.data.arrays import Array
from qaviz.data.examples import Span
from qaviz.data.tokens import tokenise
from qaviz.readers.answer import NO_ANSWER_LABEL, TokenAxis


def word_offsets(text: str) -> Array:
    return np.array(tokenise(text).offsets)


class Words:
    """One text's words, and how they share a model's tokens, which may be subwords."""

    def __init__(self, source: str, text: str, token_offsets: Array) -> None:
        slots = int(source == "passage")
        offsets = word_offsets(text)
        spans: list[Span | None] = [None] * slots
        spans += [Span(start, end) for start, end in offsets.tolist()]
        labels = [span.of(text) if span else NO_ANSWER_LABEL for span in spans]
        self.axis = TokenAxis(source, labels, spans)
        self.shares = None  # [words, tokens]; a token is shared out by its characters
        if not np.array_equal(offsets, token_offsets):
            self.shares = np.pad(_shares(offsets, token_offsets), (slots, 0))
            self.shares[:slots, :slots] = 1

    def merge_columns(self, weights: Array) -> Array:
        """Attention to a word is the sum over its tokens."""
        return weights if self.shares is None else weights @ self.shares.T

    def merge_rows(self, weights: Array) -> Array:
        """Attention from a word is the mean over its tokens; with none, over the whole text."""
        if self.shares is None:
            return weights
        shares = np.where(self.shares.any(axis=1, keepdims=True), self.shares, np.float32(1))
        merged: Array = shares / shares.sum(axis=1, keepdims=True) @ weights
        return merged


def _shares(words: Array, tokens: Array) -> Array:
    # Negative where they are apart, so the greatest is then the nearest word.
    common = np.minimum(words[:, 1:], tokens[:, 1]) - np.maximum(words[:, :1], tokens[:, 0])
    nearest = np.arange(len(words))[:, None] == common.argmax(axis=0)
    common = np.maximum(common, nearest)
    shares: Array = (common / common.sum(axis=0)).astype(np.float32)
    return shares
