"""Layers that architectures share. Padding is on the right, and never reaches a real token."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, pad

from qaviz.models import kernels
from qaviz.models.devices import one_thread
from qaviz.models.kernels import unbatched
from qaviz.models.points import has_torch_hooks

# Finite, so that a masked position gives probability 0 and no NaN.
MASKED = -1e30
UNBATCHED_LENGTH_STEP = 16


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Softmax over the last axis, in full precision."""
    return scores.float().masked_fill(~mask, MASKED).softmax(dim=-1)


def lowered(features: Tensor) -> Tensor:
    """`features` at autocast's precision. PyTorch's RNNs do not all take it up or keep to it."""
    device = features.device.type
    if torch.is_autocast_enabled(device):
        return features.to(torch.get_autocast_dtype(device))
    return features


def reversal(mask: Tensor) -> Tensor:
    """[batch, length]: positions that reverse each text and leave its padding in place."""
    positions = torch.arange(mask.shape[1], device=mask.device)
    return torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - positions, positions)


def reorder(sequence: Tensor, positions: Tensor) -> Tensor:
    """Take [batch, length, features] in the order of `positions`, [batch, length]."""
    batch, length = positions.shape
    rows = positions + length * torch.arange(batch, device=positions.device)[:, None]
    return embedding(rows, sequence.reshape(batch * length, -1))


class SequenceDropout(nn.Dropout):
    """Dropout on [batch, length, features] with one mask for a whole sequence."""

    def forward(self, sequence: Tensor) -> Tensor:
        if not self.training:
            return sequence
        return sequence * super().forward(torch.ones_like(sequence[:, :1]))


class BiRNN(nn.Module):
    """One bidirectional layer: [batch, length, inputs] to [batch, length, 2 * hidden].

    The backward direction reads each text reversed within its own length. That is as exact
    as packing, and keeps to the fused kernels that packing gives up.
    """

    def __init__(self, cell: type[nn.LSTM | nn.GRU], inputs: int, hidden: int, dropout: float):
        super().__init__()
        self.dropout = SequenceDropout(dropout)
        self.rightward = cell(inputs, hidden, batch_first=True)
        self.leftward = cell(inputs, hidden, batch_first=True)

    def forward(self, sequence: Tensor, mask: Tensor) -> Tensor:
        sequence = self.dropout(sequence)
        if has_torch_hooks(self):
            return self._read(sequence, mask)
        if kernels.run_on(sequence.device):
            from qaviz.models.kernels.rnn import run_rnn

            return run_rnn([self.rightward, self.leftward], sequence, mask)
        if not unbatched.suits(sequence, mask):
            return self._read(sequence, mask)
        if isinstance(self.rightward, nn.GRU):
            return unbatched.run_gru(self.rightward, self.leftward, sequence[0])
        # oneDNN takes longer to prepare for a new length than to run, so few are used.
        length = mask.shape[1]
        extra = -length % UNBATCHED_LENGTH_STEP
        with one_thread():  # Two would spend each small step waiting for each other.
            return self._read(pad(sequence, (0, 0, 0, extra)), pad(mask, (0, extra)))[:, :length]

    def _read(self, sequence: Tensor, mask: Tensor) -> Tensor:
        backwards = reversal(mask)
        rightward, _ = self.rightward(sequence)
        leftward, _ = self.leftward(reorder(sequence, backwards))
        return torch.cat([lowered(rightward), reorder(lowered(leftward), backwards)], dim=-1)


class StackedBiRNN(nn.Module):
    def __init__(
        self, cell: type[nn.LSTM | nn.GRU], inputs: int, hidden: int, dropout: float, depth: int
    ) -> None:
        super().__init__()
        sizes = [inputs] + [2 * hidden] * (depth - 1)
        self.layers = nn.ModuleList(BiRNN(cell, size, hidden, dropout) for size in sizes)

    def forward(self, sequence: Tensor, mask: Tensor) -> Tensor:
        for layer in self.layers:
            sequence = layer(sequence, mask)
        return sequence


class Highway(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.transform = nn.Linear(size, size)
        self.gate = nn.Linear(size, size)
        nn.init.constant_(self.gate.bias, -1.0)  # Start by mostly carrying the input.

    def forward(self, features: Tensor) -> Tensor:
        return torch.lerp(features, self.transform(features).relu(), self.gate(features).sigmoid())
