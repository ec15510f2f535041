"""A bidirectional GRU over one text on a CPU, without gradients.

A step is so small that calling an operation costs more than doing it. NumPy's calls are cheaper
than PyTorch's, and both directions share each one.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear


def run_lone_gru(rightward: nn.RNNBase, leftward: nn.RNNBase, text: Tensor) -> Tensor:
    """[length, inputs] to [length, 2 * hidden]."""
    hidden = rightward.hidden_size
    from_words, from_state, word_biases, state_biases = zip(
        *rightward.all_weights, *leftward.all_weights, strict=True
    )
    mapped = map(linear, (text, text.flip(0)), from_words, word_biases)
    given = torch.stack(list(mapped), dim=1)[:, :, None].numpy()  # [length, 2, 1, 3 * hidden]
    weights = torch.stack(from_state).mT.detach().contiguous().numpy()
    added = np.tile(torch.stack(state_biases)[:, None].detach().numpy(), (len(text), 1, 1, 1))
    added[..., : 2 * hidden] += given[..., : 2 * hidden]
    # sigmoid(x) = (1 + tanh(x / 2)) / 2. The gates below are twice their value, and the state's
    # share of new is half of its own, which the reset gate makes good.
    weights, added, one, half = weights / 2, added / 2, np.float32(1), np.float32(0.5)
    sums, outputs = np.empty_like(given[0]), np.empty_like(given[..., :hidden])
    gates, state = sums[..., : 2 * hidden], np.zeros_like(outputs[0])
    reset, keep, new = np.split(sums, 3, axis=-1)
    for bias, word_new, output in zip(added, given[..., 2 * hidden :], outputs, strict=True):
        np.matmul(state, weights, out=sums)
        sums += bias
        np.add(np.tanh(gates), one, out=gates)
        candidate = np.tanh(reset * new + word_new)
        state = np.add(candidate, (state - candidate) * keep * half, out=output)
    return torch.from_numpy(np.hstack([outputs[:, 0, 0], outputs[::-1, 1, 0]]))
