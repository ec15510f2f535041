"""Attention points: named identity modules that every attention distribution passes through.

Hooks live in a context variable, not on the module, so a model that threads share shows
each hook only the calls of the thread that set it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

import torch
from torch import Tensor, nn

# An axis runs over one of the two texts, or over fixed labels.
Axis = Literal["passage", "question"] | tuple[str, ...]
Hook = Callable[["AttentionPoint", Tensor, Tensor | None], Tensor]

_hooks: ContextVar[tuple[Hook, ...]] = ContextVar("attention_hooks", default=())


class AttentionPoint(nn.Module):
    """`rows` attend to `columns`; `heads` names the directions or heads."""

    def __init__(self, name: str, rows: Axis, columns: Axis, heads: tuple[str, ...] = ("",)):
        super().__init__()
        self.name, self.rows, self.columns, self.heads = name, rows, columns, heads
        self.shares: dict[str, float] = {}  # by head, where the map is a rescaled part of a layer

    def forward(self, weights: Tensor, positions: Tensor | None = None) -> Tensor:
        """`weights` is [heads, batch, rows, columns].

        A recurrent layer passes a row at a time, and says which in `positions`,
        [heads, batch, 1].
        """
        for hook in _hooks.get():
            weights = hook(self, weights, positions)
        return weights


class PointerPoint(AttentionPoint):
    def __init__(self) -> None:
        super().__init__("pointer", ("start", "end"), "passage")


class GatePoint(AttentionPoint):
    """A sigmoid gate, [heads, batch, passage, features], on what each token passes on."""

    def __init__(self, name: str, heads: tuple[str, ...] = ("",)) -> None:
        super().__init__(name, "passage", ("open", "closed"), heads)


@contextmanager
def hooked(hook: Hook) -> Iterator[None]:
    """Pass every attention distribution computed inside this block through `hook`."""
    token = _hooks.set((*_hooks.get(), hook))
    try:
        yield
    finally:
        _hooks.reset(token)


def is_hooked() -> bool:
    """A GPU kernel has no attention points, so a hooked call takes the plain layer."""
    return bool(_hooks.get())


def has_torch_hooks(layer: nn.Module) -> bool:
    """A fast path does not call a layer's parts, so it would skip a user's forward hook."""
    everywhere = nn.modules.module
    return bool(everywhere._global_forward_hooks or everywhere._global_forward_pre_hooks) or any(
        part._forward_hooks or part._forward_pre_hooks for part in layer.modules()
    )


def is_only_watched() -> bool:
    return all(isinstance(hook, Recorder) for hook in _hooks.get())


class Recorder:
    """A hook that keeps what it sees and changes nothing."""

    def __init__(self) -> None:
        self._seen: dict[AttentionPoint, list[tuple[Tensor, Tensor | None]]] = {}

    def __call__(self, point: AttentionPoint, weights: Tensor, positions: Tensor | None) -> Tensor:
        self._seen.setdefault(point, []).append((weights.detach(), positions))
        return weights

    def recorded(self) -> dict[AttentionPoint, Tensor]:
        """Each point's [heads, batch, rows, columns], in text order."""
        return {point: self._assemble(point) for point in self._seen}

    def _assemble(self, point: AttentionPoint) -> Tensor:
        weights = torch.cat([part for part, _ in self._seen[point]], dim=2).float()
        if isinstance(point, GatePoint):
            opening = weights.mean(dim=-1)
            weights = torch.stack([opening, 1 - opening], dim=-1)
        if positions := [part for _, part in self._seen[point] if part is not None]:
            order = torch.cat(positions, dim=2).argsort(dim=2)
            weights = weights.take_along_dim(order[..., None], dim=2)
        return weights
