"""Choosing a device, and sharing a CPU."""

import threading
from itertools import count, islice

import numpy as np
import pytest
import torch
from support import EXAMPLES, load

from qaviz import QavizError
from qaviz.analysis.probes.importance import importance
from qaviz.data.corpus import Corpus
from qaviz.data.vectors import shipped_vectors
from qaviz.models.batch import Batcher
from qaviz.models.devices import choose_device, has_fast_bf16, map_on_threads


@pytest.fixture
def two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


@pytest.mark.parametrize(
    ("cuda", "mps", "expected"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")]
)
def test_auto_takes_a_gpu_of_either_kind(cuda, mps, expected, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert choose_device("auto") == choose_device(expected) == torch.device(expected)
    if not mps:
        with pytest.raises(QavizError, match="no MPS device"):
            choose_device("mps")


def test_an_apple_gpu_is_sent_nothing_that_it_lacks():
    assert not has_fast_bf16(torch.device("mps"))
    batcher = Batcher(Corpus.encode(EXAMPLES), shipped_vectors(), torch.device("meta"))
    tensors = batcher.batch(np.arange(3)).tensors()  # Pinning memory would need CUDA.
    assert all(each.is_meta and each.dtype != torch.float64 for each in tensors)


def test_batches_come_back_in_order_and_are_not_all_started_at_once():
    batches = count()
    assert list(islice(map_on_threads(abs, batches, 2), 5)) == [0, 1, 2, 3, 4]
    assert next(batches) < 9


@pytest.mark.parametrize("model", ["hybrid", "tiny"])
def test_no_batch_waits_for_a_second_thread(model, checkpoint, two_threads, monkeypatch):
    reader, seen = load(checkpoint if model == "tiny" else model), []
    forward = reader.model.forward

    def watched(*arguments, **options):
        if threading.current_thread() is not threading.main_thread() or model != "tiny":
            seen.append(torch.get_num_threads())
        return forward(*arguments, **options)

    def work():
        spans = [each.span for each in reader.predict_in_order(EXAMPLES)]
        return spans, importance(reader, EXAMPLES[0]).table()["integrated_gradients"]

    monkeypatch.setattr("qaviz.analysis.probes.importance.PATH_STEPS", [4])
    monkeypatch.setattr(reader.model, "forward", watched)
    spans, gradients = work()
    assert set(seen) == {1} and len(seen) > 4
    assert torch.get_num_threads() == 2
    torch.set_num_threads(1)
    in_turn = work()
    assert spans == in_turn[0]
    np.testing.assert_allclose(gradients, in_turn[1], atol=1e-5)
