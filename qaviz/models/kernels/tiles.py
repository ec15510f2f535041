"""What the recurrent kernels are built from.

A program takes `TEXTS` texts in one direction from their first token to their last. Buffers are
[batch, length, directions, ...] in text order, and zero at padding. A *place* is the pair
(row of each text in a buffer, whether that text has a token there).

A *tile* is [units, texts]: tensor cores take fewer columns than rows, and with fewer texts to a
program, more of the GPU is at work.
"""

import math

import triton
import triton.language as tl
from torch import Tensor
from torch.nn.functional import pad

TEXTS = tl.constexpr(4)
UNITS = tl.constexpr(128)
LOG2_E = tl.constexpr(math.log2(math.e))
WIDTH_STEP = tl.constexpr(32)  # every width is padded to a multiple of this
FETCH_BYTES = tl.constexpr(32 * 1024)  # of weights at a time: two fit a desktop card
STAGES = tl.constexpr(3)  # of a loop that fetches for later rounds while it computes
LAUNCH = {"num_warps": 8, "num_stages": 1}


def padded(tensor: Tensor, axes: int = 1) -> Tensor:
    """Zeros widen the last `axes`. A unit with zero weights stays zero, and changes nothing."""
    extra = [-tensor.shape[-axis] % WIDTH_STEP.value for axis in range(1, axes + 1)]
    sides = [side for count in extra for side in (0, count)]
    return (pad(tensor, sides) if any(sides) else tensor).contiguous()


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
def load(buffer: tl.tensor, at: tl.tensor, units: tl.tensor, WIDTH: tl.constexpr) -> tl.tensor:
    inside = at[1][None, :] & (units[:, None] < WIDTH)
    return tl.load(buffer + at[0][None, :] * WIDTH + units[:, None], inside, 0)


@triton.jit
def store(
    buffer: tl.tensor, at: tl.tensor, units: tl.tensor, WIDTH: tl.constexpr, tile: tl.tensor
) -> None:
    inside = at[1][None, :] & (units[:, None] < WIDTH)
    tl.store(buffer + at[0][None, :] * WIDTH + units[:, None], tile, inside)


@triton.jit
def load_parts(
    buffer: tl.tensor, at: tl.tensor, units: tl.tensor, PARTS: tl.constexpr, WIDTH: tl.constexpr
) -> tl.tensor:
    tiles: tl.tensor = ()
    for index in tl.static_range(PARTS):
        tiles += (load(buffer, part(at, index, PARTS), units, WIDTH),)
    return tiles


@triton.jit
def store_parts(
    buffer: tl.tensor, at: tl.tensor, units: tl.tensor, WIDTH: tl.constexpr, tiles: tl.tensor
) -> None:
    for index in tl.static_range(len(tiles)):
        store(buffer, part(at, index, len(tiles)), units, WIDTH, tiles[index])


@triton.jit
def load_weights(
    matrices: tl.tensor,
    units: tl.tensor,
    inner: tl.tensor,
    PARTS: tl.constexpr,
    INPUTS: tl.constexpr,
    OUTPUTS: tl.constexpr,
) -> tl.tensor:
    """[units, inner] of each part, from this direction's share of [2, parts, inputs, outputs]."""
    inside = (units[:, None] < OUTPUTS) & (inner[None, :] < INPUTS)
    blocks: tl.tensor = ()
    for index in tl.static_range(PARTS):
        rows = (tl.program_id(1) * PARTS + index) * INPUTS + inner[None, :]
        blocks += (tl.load(matrices + rows * OUTPUTS + units[:, None], inside, 0),)
    return blocks


@triton.jit
def add_products(totals: tl.tensor, blocks: tl.tensor, tile: tl.tensor) -> tl.tensor:
    """Each total plus its block of weights times `tile`."""
    sums: tl.tensor = ()
    for index in tl.static_range(len(totals)):
        sums += (tl.dot(blocks[index], tile, totals[index], input_precision="ieee"),)
    return sums


@triton.jit
def add_mapped(
    totals: tl.tensor,
    buffer: tl.tensor,
    at: tl.tensor,
    matrices: tl.tensor,
    units: tl.tensor,
    INPUTS: tl.constexpr,
    OUTPUTS: tl.constexpr,
) -> tl.tensor:
    """Each total plus buffer[at] through its matrix. The weights are fetched as they are used."""
    BITS: tl.constexpr = matrices.dtype.element_ty.primitive_bitwidth
    DEPTH: tl.constexpr = 8 * FETCH_BYTES // (BITS * UNITS * len(totals))
    # Triton fetches the weights ahead, but finds a tile too small to bother with.
    coming = load(buffer, at, tl.arange(0, DEPTH), INPUTS)
    for start in tl.range(0, INPUTS, DEPTH, num_stages=STAGES):
        inner = start + tl.arange(0, DEPTH)
        tile, coming = coming, load(buffer, at, inner + DEPTH, INPUTS)
        blocks = load_weights(matrices, units, inner, len(totals), INPUTS, OUTPUTS)
        totals = add_products(totals, blocks, tile)
    return totals


@triton.jit
def zeros(PARTS: tl.constexpr) -> tl.tensor:
    return (tl.zeros((UNITS, TEXTS), tl.float32),) * PARTS


@triton.jit
def plus(totals: tl.tensor, tiles: tl.tensor) -> tl.tensor:
    sums: tl.tensor = ()
    for index in tl.static_range(len(totals)):
        sums += (totals[index] + tiles[index],)
    return sums


@triton.jit
def sigmoid(tile: tl.tensor) -> tl.tensor:
    return inverse(1 + tl.exp2(tile * -LOG2_E))


@triton.jit
def tanh(tile: tl.tensor) -> tl.tensor:
    return 2 * inverse(1 + tl.exp2(tile * (-2 * LOG2_E))) - 1


@triton.jit
def inverse(positive: tl.tensor) -> tl.tensor:
    """Two instructions, where a division takes several more to guard its range."""
    root = tl.rsqrt(positive)
    return root * root
