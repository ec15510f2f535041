"""What the recurrent kernels are built from.

A program takes `TEXTS` texts in one direction from their first token to their last. Buffers are
[batch, length, directions, ...] in text order, and zero at padding. A *place* is the pair
(row of each text in a buffer, whether that text has a token there).

Values pass between a step's stages through the buffers that the backward pass needs anyway, so
no size is too large for a GPU's registers. A barrier follows each stage, and no stage writes
what it reads.
"""

import triton
import triton.language as tl
from torch import Tensor
from torch.nn.functional import pad

TEXTS = tl.constexpr(16)  # the fewest rows that tensor cores take
COLUMNS = tl.constexpr(128)
DEPTH = tl.constexpr(32)  # every width is padded to a multiple of this
LAUNCH = {"num_warps": 8, "num_stages": 3}


def padded(tensor: Tensor, axes: int = 1) -> Tensor:
    """Zeros widen the last `axes`. A unit with zero weights stays zero, and changes nothing."""
    extra = [-tensor.shape[-axis] % DEPTH.value for axis in range(1, axes + 1)]
    return pad(tensor, [side for count in extra for side in (0, count)]).contiguous()


def programs(buffer: Tensor) -> tuple[int, int]:
    return triton.cdiv(len(buffer), TEXTS.value), buffer.shape[2]


@triton.jit
def own_texts(lengths: tl.tensor, batch: tl.tensor) -> tl.tensor:
    """This program's texts, and how long they are."""
    texts = tl.program_id(0).to(tl.int64) * TEXTS + tl.arange(0, TEXTS)
    return texts, tl.load(lengths + texts, texts < batch, 0).to(tl.int32)


@triton.jit
def place(texts: tl.tensor, step: tl.tensor, length: tl.tensor) -> tl.tensor:
    numbers, lengths = texts
    direction = tl.program_id(1)
    positions = step + direction * (lengths - 1 - 2 * step)
    rows = (numbers * length + positions) * tl.num_programs(1) + direction
    return rows, (positions >= 0) & (positions < lengths)


@triton.jit
def part(at: tl.tensor, index: tl.constexpr, PARTS: tl.constexpr) -> tl.tensor:
    """The place of one gate, or one half, in a buffer with that further axis."""
    return at[0] * PARTS + index, at[1]


@triton.jit
def own_matrix(
    matrices: tl.tensor, index: tl.constexpr, PARTS: tl.constexpr, SIZE: tl.constexpr
) -> tl.tensor:
    """This direction's matrix in [directions, parts, ...]."""
    return matrices + (tl.program_id(1) * PARTS + index) * SIZE


@triton.jit
def load(buffer: tl.tensor, at: tl.tensor, first: tl.tensor, WIDTH: tl.constexpr) -> tl.tensor:
    columns = first + tl.arange(0, COLUMNS)[None, :]
    inside = at[1][:, None] & (columns < WIDTH)
    return tl.load(buffer + at[0][:, None] * WIDTH + columns, inside, 0).to(tl.float32)


@triton.jit
def store(
    buffer: tl.tensor, at: tl.tensor, first: tl.tensor, WIDTH: tl.constexpr, tile: tl.tensor
) -> None:
    columns = first + tl.arange(0, COLUMNS)[None, :]
    inside = at[1][:, None] & (columns < WIDTH)
    tl.store(buffer + at[0][:, None] * WIDTH + columns, tile, inside)


@triton.jit
def add_product(
    total: tl.tensor,
    buffer: tl.tensor,
    at: tl.tensor,
    matrix: tl.tensor,
    first: tl.tensor,
    INPUTS: tl.constexpr,
    OUTPUTS: tl.constexpr,
) -> tl.tensor:
    """`total` plus a tile of buffer[at] @ matrix, where `matrix` is [INPUTS, OUTPUTS]."""
    columns = first + tl.arange(0, COLUMNS)[None, :]
    for start in range(0, INPUTS, DEPTH):
        inner = start + tl.arange(0, DEPTH)
        left = tl.load(buffer + at[0][:, None] * INPUTS + inner[None, :], at[1][:, None], 0)
        right = tl.load(matrix + inner[:, None] * OUTPUTS + columns, columns < OUTPUTS, 0)
        total = tl.dot(left, right, total, input_precision="ieee")
    return total


@triton.jit
def tanh(tile: tl.tensor) -> tl.tensor:
    return 2 * tl.sigmoid(2 * tile) - 1
