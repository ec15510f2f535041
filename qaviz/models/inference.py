"""Running a model over a whole corpus."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from torch import nn

from qaviz.data.arrays import Array
from qaviz.models.batch import Batcher
from qaviz.models.devices import map_on_threads
from qaviz.models.points import has_torch_hooks, is_hooked

CPU_BATCH_TOKENS, GPU_BATCH_TOKENS = 8192, 65536
MAX_BATCH = 256


def pointers_for(
    model: nn.Module, batcher: Batcher, workers: int = 1
) -> Iterator[tuple[int, Array]]:
    """Each question's number and its [2, 1 + tokens] probabilities, longest passage first."""
    corpus, lengths = batcher.corpus, batcher.corpus.passage_lengths + 1

    def point(questions: Array) -> list[tuple[int, Array]]:
        _, *repeats = np.unique(
            corpus.passage_of[questions], return_index=True, return_inverse=True
        )
        with torch.inference_mode():
            batch = replace(batcher.batch(questions), repeats=(repeats[0], repeats[1]))
            rows = zip(questions.tolist(), model(batch).cpu().numpy(), strict=True)
        return [(question, row[:, : lengths[question]].copy()) for question, row in rows]

    tokens = CPU_BATCH_TOKENS if batcher.device.type == "cpu" else GPU_BATCH_TOKENS
    batches = batches_of(np.lexsort((corpus.passage_of, -lengths)), lengths, tokens, workers)
    for pointed in map_on_threads(point, batches, workers):
        yield from pointed


def batches_of(order: Array, lengths: Array, tokens: int, workers: int) -> Iterator[Array]:
    """`order`, which has the longest first, in batches that the workers share evenly."""
    # With many workers a share of `tokens` would be too small to be quick.
    most = tokens // min(workers, 4)
    rows = min(MAX_BATCH, -(-len(order) // workers))
    while len(order):
        batch, order = np.split(order, [max(1, min(rows, most // lengths[order[0]]))])
        yield batch


def workers_for(model: nn.Module) -> int:
    """How many batches to run at once. Hooks expect them in order, on the caller's thread."""
    is_free = next(model.parameters()).is_cpu and not is_hooked() and not has_torch_hooks(model)
    return torch.get_num_threads() if is_free else 1
