"""The processes that train one model together: one alone, or those that torchrun started."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed, nn

T = TypeVar("T")


@dataclass(frozen=True)
class World:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def is_main(self) -> bool:
        """Only that one reads and writes the model's folder, so machines need share no disk."""
        return self.rank == 0

    def synchronised(self, model: nn.Module) -> nn.Module:
        """`model`, with its gradients averaged over the processes."""
        return nn.parallel.DistributedDataParallel(model) if self.size > 1 else model

    def mean(self, value: Tensor) -> float:
        value = value.detach().clone()
        if self.size > 1:
            distributed.all_reduce(value)
        return float(value) / self.size

    def broadcast(self, value: T) -> T:
        box: list[Any] = [value]
        if self.size > 1:
            distributed.broadcast_object_list(box)
        shared: T = box[0]
        return shared


@contextmanager
def join_world(device: torch.device) -> Iterator[World]:
    if not distributed.is_available() or not distributed.is_torchelastic_launched():
        yield World(device)
        return
    if device.type == "cuda":
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield World(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
