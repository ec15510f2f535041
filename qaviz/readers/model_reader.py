"""One of our architectures, trained."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor, nn

from qaviz.data.corpus import Corpus
from qaviz.data.examples import Example
from qaviz.data.vectors import WordVectors
from qaviz.models.batch import Batcher
from qaviz.models.devices import one_thread
from qaviz.models.inference import pointers_for, workers_for
from qaviz.readers.reader import Masks, Pair, Pointed, Reader


@dataclass(eq=False, repr=False)
class ModelReader(Reader):
    model: nn.Module
    vectors: WordVectors
    threshold: float

    def forward(self, passage: str, question: str, masks: Masks | None = None) -> Tensor:
        batcher = self.batcher(_corpus([(passage, question)]))
        batch = batcher.batch(np.zeros(len(masks[0]) if masks else 1, np.int64))
        if masks:
            on_device = masks[0].to(batcher.device), masks[1].to(batcher.device)
            batch = replace(batch, masks=on_device)
        with one_thread():  # These operations are too small to gain from more.
            pointers: Tensor = self.model(batch)
        return pointers

    def point_each(self, pairs: Sequence[Pair]) -> Iterator[Pointed]:
        corpus = _corpus(pairs)
        for number, pointers in pointers_for(self.model, self.batcher(corpus), self.workers()):
            yield Pointed(number, pointers, corpus.passages.offsets_of(corpus.passage_of[number]))

    def workers(self) -> int:
        return workers_for(self.model)

    def batcher(self, corpus: Corpus) -> Batcher:
        return Batcher(corpus, self.vectors, next(self.model.parameters()).device)


def _corpus(pairs: Sequence[Pair]) -> Corpus:
    return Corpus.encode([Example("", "", *pair) for pair in pairs])
