"""Running a model over a whole corpus."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from torch import nn

from qaviz.data.arrays import Array
from qaviz.models.batch import Batcher

BATCH_TOKENS = {"cpu": 8192, "cuda": 65536}


def pointers_for(model: nn.Module, batcher: Batcher) -> Iterator[tuple[int, Array]]:
    """Each question's number and its [2, 1 + tokens] probabilities, longest passage first."""
    lengths = batcher.corpus.passage_lengths + 1
    waiting = np.lexsort((batcher.corpus.passage_of, -lengths))
    while len(waiting):
        size = max(1, min(256, BATCH_TOKENS[batcher.device.type] // lengths[waiting[0]]))
        questions, waiting = waiting[:size], waiting[size:]
        _, *repeats = np.unique(
            batcher.corpus.passage_of[questions], return_index=True, return_inverse=True
        )
        with torch.inference_mode():
            batch = replace(batcher.batch(questions), repeats=(repeats[0], repeats[1]))
            pointers = model(batch).cpu().numpy()
        for question, row in zip(questions, pointers, strict=True):
            yield int(question), row[:, : lengths[question]].copy()
