"""Word features from spelling: [words, characters] to [words, size]."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence

from qaviz.models import kernels
from qaviz.models.batch import ALPHABET
from qaviz.models.layers import lowered
from qaviz.models.points import has_torch_hooks

CHARACTER_SIZE = 16


class CharacterCNN(nn.Module):
    def __init__(self, channels: int = 100, width: int = 5) -> None:
        super().__init__()
        self.size, self.width = channels, width
        self.embedding = nn.Embedding(ALPHABET, CHARACTER_SIZE, padding_idx=0)
        # A convolution, as a linear map of each window: one shape whatever the word count.
        self.filters = nn.Linear(width * CHARACTER_SIZE, channels)

    def forward(self, characters: Tensor) -> Tensor:
        windows = lowered(self.embedding(characters)).unfold(1, self.width, 1).mT.flatten(2)
        features: Tensor = self.filters(windows.contiguous()).amax(dim=1).relu()
        return features


class CharacterBiGRU(nn.Module):
    """The final states of both directions."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.size = 2 * hidden
        self.embedding = nn.Embedding(ALPHABET, CHARACTER_SIZE, padding_idx=0)
        self.gru = nn.GRU(CHARACTER_SIZE, hidden, bidirectional=True)

    def forward(self, characters: Tensor) -> Tensor:
        mask = characters > 0
        lengths = mask.sum(dim=1)
        if kernels.run_on(characters.device) and not has_torch_hooks(self):
            from qaviz.models.kernels.rnn import run_rnn

            rightward, leftward = run_rnn([self.gru], self.embedding(characters), mask).chunk(2, -1)
            last = rightward.take_along_dim(lengths[:, None, None] - 1, dim=1)
            return torch.cat([last[:, 0], leftward[:, 0]], dim=-1)
        packed = pack_padded_sequence(characters.T, lengths.cpu(), enforce_sorted=False)
        _, final = self.gru(PackedSequence(lowered(self.embedding(packed.data)), *packed[1:]))
        return torch.cat(lowered(final).unbind(), dim=-1)
