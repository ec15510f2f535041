"""A whole training step as one CUDA graph, so that Python launches one thing and not thousands."""

from collections.abc import Callable

import torch
from torch import Tensor

Step = Callable[..., Tensor]


class Graphed:
    """Calls `step`, which must never wait for the GPU, with a graph for each shape of its inputs.

    A shape's first call runs as it is, which compiles kernels and makes the optimisers' state.
    Its second is recorded. Graphs share their memory, so read a result before the next call.
    """

    def __init__(self, step: Step) -> None:
        self._step = step
        self._stream, self._pool = torch.cuda.Stream(), torch.cuda.graph_pool_handle()
        self._replays: dict[tuple[torch.Size, ...], Step | None] = {}

    def __call__(self, *inputs: Tensor) -> Tensor:
        shapes = tuple(tensor.shape for tensor in inputs)
        if shapes not in self._replays:
            self._replays[shapes] = None
            return self._rehearse(inputs)
        replay = self._replays[shapes] = self._replays[shapes] or self._record(inputs)
        return replay(*inputs)

    def _rehearse(self, inputs: tuple[Tensor, ...]) -> Tensor:
        # On the recording stream, because libraries set up a workspace for each stream.
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            result = self._step(*inputs)
        self._stream.synchronize()
        return result

    def _record(self, examples: tuple[Tensor, ...]) -> Step:
        slots, graph = [tensor.clone() for tensor in examples], torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, pool=self._pool, stream=self._stream):
            result = self._step(*slots)

        def replay(*inputs: Tensor) -> Tensor:
            for slot, tensor in zip(slots, inputs, strict=True):
                slot.copy_(tensor)
            graph.replay()
            return result

        return replay
