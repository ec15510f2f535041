"""Parts of a hand-written recurrence that reads both directions in one loop.

A leading axis of 2 holds the directions. Each part's `forward` does the work that does not
depend on the state, once, and returns the function to call at every step.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable

import torch
from torch import Tensor, nn

from qaviz.models.points import GatePoint, has_torch_hooks

DIRECTIONS = ("left to right", "right to left")

State = tuple[Tensor, Tensor]  # the output, and an LSTM's memory: [2, batch, hidden] each


class DirectionalLinear(nn.Module):
    """A linear map for each direction: [2, ..., inputs] to [2, ..., outputs]."""

    def __init__(self, inputs: int, outputs: int, bias: bool = True) -> None:
        super().__init__()
        bound = 1 / math.sqrt(inputs)
        # Separate matrices, because Muon takes only matrices.
        self.weights = nn.ParameterList(
            torch.empty(outputs, inputs).uniform_(-bound, bound) for _ in DIRECTIONS
        )
        self.bias = nn.Parameter(torch.zeros(2, 1, outputs)) if bias else None

    def stacked(self, dtype: torch.dtype) -> Tensor:
        """[2, inputs, outputs]"""
        return torch.stack(list(self.weights)).mT.to(dtype).contiguous()

    def bound(self, dtype: torch.dtype) -> Callable[[Tensor], Tensor]:
        """The map on [2, rows, inputs], with its weights stacked and cast once."""
        return self if has_torch_hooks(self) else self._bound(dtype)

    def adding(self, dtype: torch.dtype) -> Callable[[Tensor, Tensor], Tensor]:
        """For a map with no bias: from `base` and `rows` to `base + self(rows)`, in one call."""
        if has_torch_hooks(self):
            return lambda base, rows: base + self(rows)
        weights = self.stacked(dtype)
        return lambda base, rows: torch.baddbmm(base, rows, weights)

    def _bound(self, dtype: torch.dtype) -> Callable[[Tensor], Tensor]:
        weights = self.stacked(dtype)
        if self.bias is None:
            return lambda rows: rows @ weights
        bias = self.bias.to(dtype)
        return lambda rows: torch.baddbmm(bias, rows, weights)

    def forward(self, features: Tensor) -> Tensor:
        mapped = self._bound(features.dtype)(features.flatten(1, -2))
        return mapped.view(*features.shape[:-1], -1)


class DirectionalCell(nn.Module, ABC):
    gates: int

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.hidden = hidden
        self.from_input = DirectionalLinear(inputs, self.gates * hidden)
        self.from_state = DirectionalLinear(hidden, self.gates * hidden)

    def forward(self, dtype: torch.dtype) -> Callable[[Tensor, State], State]:
        from_input, from_state = self.from_input.bound(dtype), self.from_state.bound(dtype)
        return lambda inputs, state: self.update(from_input(inputs), from_state(state[0]), state)

    @abstractmethod
    def update(self, from_input: Tensor, from_state: Tensor, state: State) -> State:
        """The next state, given the two linear maps, [2, batch, gates * hidden] each."""


class DirectionalGRU(DirectionalCell):
    gates = 3

    def update(self, from_input: Tensor, from_state: Tensor, state: State) -> State:
        input_reset, input_keep, input_new = from_input.chunk(3, dim=-1)
        state_reset, state_keep, state_new = from_state.chunk(3, dim=-1)
        reset, keep = (input_reset + state_reset).sigmoid(), (input_keep + state_keep).sigmoid()
        new = torch.addcmul(input_new, reset, state_new).tanh()
        return torch.lerp(new, state[0], keep), state[1]


class DirectionalLSTM(DirectionalCell):
    gates = 4

    def update(self, from_input: Tensor, from_state: Tensor, state: State) -> State:
        write, keep, new, read = (from_input + from_state).chunk(4, dim=-1)
        memory = torch.addcmul(keep.sigmoid() * state[1], write.sigmoid(), new.tanh())
        return read.sigmoid() * memory.tanh(), memory


class InputGate(nn.Module):
    """R-Net's gate on a word and what it attended to: sigmoid(W [word; attended])."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.from_word = DirectionalLinear(size, 2 * size)
        self.from_attended = DirectionalLinear(size, 2 * size, bias=False)
        self.point = GatePoint("question_gate", DIRECTIONS)
        # Each half starts by gating the other, so their product, which shows a match, is there.
        with torch.no_grad():
            for direction in range(2):
                self.from_attended.weights[direction][:size] += 3 * torch.eye(size)
                self.from_word.weights[direction][size:] += 3 * torch.eye(size)

    def forward(self, words: Tensor) -> Callable[[int, Tensor, Tensor], Tensor]:
        from_word = self.from_word(words).unbind(1)
        add_attended = self.from_attended.adding(words.dtype)

        def gate(step: int, attended: Tensor, position: Tensor) -> Tensor:
            opening = add_attended(from_word[step], attended).sigmoid()
            seen: Tensor = self.point(opening.unsqueeze(2), position)
            return seen.squeeze(2)

        return gate
