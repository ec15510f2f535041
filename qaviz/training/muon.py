"""Muon (Jordan et al., 2024), which steps along the nearest orthogonal matrix to the momentum.

It computes what `torch.optim.Muon` does with `match_rms_adamw`. That takes one matrix at a time,
in hundreds of tiny GPU kernels; here all matrices of a shape go together.
"""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn, optim

MOMENTUM = 0.95
POLYNOMIAL = 3.4445, -4.775, 2.0315  # Iterated, it draws every singular value towards 1.
ITERATIONS = 5
ADAMW_STEP_SIZE = 0.2  # root mean square; matching it lets one learning rate serve both


class Muon(optim.Optimizer):
    def __init__(self, matrices: list[nn.Parameter], rate: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": rate, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        [group] = self.param_groups
        by_shape = defaultdict(list)
        for matrix in group["params"]:
            if not self.state[matrix]:
                self.state[matrix]["momentum_buffer"] = torch.zeros_like(matrix)
            by_shape[matrix.shape].append(matrix)
        for shape, matrices in by_shape.items():
            gradients = [matrix.grad for matrix in matrices]
            momenta = [self.state[matrix]["momentum_buffer"] for matrix in matrices]
            torch._foreach_lerp_(momenta, gradients, 1 - MOMENTUM)
            ahead = torch.stack(torch._foreach_lerp(gradients, momenta, MOMENTUM))
            size = group["lr"] * ADAMW_STEP_SIZE * max(shape) ** 0.5
            torch._foreach_mul_(matrices, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_add_(matrices, _orthogonal(ahead).unbind(), alpha=-size)


def _orthogonal(matrices: Tensor) -> Tensor:
    is_tall = matrices.shape[1] > matrices.shape[2]
    wide = matrices.mT if is_tall else matrices
    rows, columns = wide.shape[1:]
    wide = wide / torch.linalg.matrix_norm(wide, keepdim=True).clamp(min=1e-7)
    # Zeros change nothing, and tensor cores want multiples of 8.
    wide = nn.functional.pad(wide.bfloat16(), (0, -columns % 8, 0, -rows % 8))
    first, third, fifth = POLYNOMIAL
    for _ in range(ITERATIONS):
        gram = wide @ wide.mT
        wide = wide.baddbmm(gram.baddbmm(gram, gram, beta=third, alpha=fifth), wide, beta=first)
    wide = wide[:, :rows, :columns]
    return (wide.mT if is_tall else wide).to(matrices.dtype).contiguous()
