"""Matrix products that stay at the processor's full rate down to four rows.

A BLAS copies its right-hand matrix into a friendly order on every call, which costs more than a
recurrent step's whole product. Here `pack` does that once. Each sum runs in index order, so a row's
result depends on no other row.
"""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from emolife.models.kernels.compiling import INTEGER, MATRIX, ROW, STACK, STRIDED, kernel
from emolife.models.kernels.packing import Floats
from emolife.models.kernels.vectors import (
    FLOATS,
    LANES,
    Operand,
    broadcast,
    intrinsic,
    load,
    multiply_add,
    store,
)

# A tile's 4 x 3 sums, 3 vectors of the right matrix and 1 of the left fill AVX's 16 registers.
TILE_ROWS, _TILE_STRIPS = 4, 3
# Wider rows are read through a copy: a multiple of 1 KB apart, they would share a few cache sets.
_PANEL_COLUMNS = 300


def _write_tile(
    builder: ir.IRBuilder,
    operands: Sequence[Operand],
    rows: Sequence[ir.Value],
    strips: Sequence[ir.Value],
) -> None:
    """Write the instructions for a tile of the product, whose sums stay in registers."""
    start, left, right, out = operands
    zero, one, lanes = map(cgutils.intp_t, (0, 1, LANES))
    shared_start = builder.icmp_signed("==", start.shape[0], one)
    tile = list(product(rows, strips))
    sums = [cgutils.alloca_once(builder, FLOATS) for _ in tile]
    for total, (row, strip) in zip(sums, tile, strict=True):
        index = builder.select(shared_start, zero, row), builder.mul(strip, lanes)
        builder.store(start.load(index, whole=strip is not strips[-1]), total)
    with cgutils.for_range(builder, right.shape[1]) as term:
        vectors = [right.load((strip, term.index, zero), whole=True) for strip in strips]
        factors = [broadcast(builder, builder.load(left.at((row, term.index)))) for row in rows]
        for total, (factor, vector) in zip(sums, product(factors, vectors), strict=True):
            builder.store(multiply_add(builder, factor, vector, builder.load(total)), total)
    for total, (row, strip) in zip(sums, tile, strict=True):
        index = row, builder.mul(strip, lanes)
        out.store(index, builder.load(total), whole=strip is not strips[-1])


@intrinsic
def _tile(_: Any, matrices: types.Tuple, corner: Any, shape: Any) -> Any:
    """Compute one tile, with the instructions written for its shape."""

    def write(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        arrays, (row, strip), (height, width) = (
            cgutils.unpack_tuple(builder, argument) for argument in arguments
        )
        operands = [Operand(context, builder, *pair) for pair in zip(matrices, arrays, strict=True)]
        rows = [builder.add(row, row.type(i)) for i in range(TILE_ROWS)]
        strips = [builder.add(strip, strip.type(j)) for j in range(_TILE_STRIPS)]
        for i, j in product(range(1, TILE_ROWS + 1), range(1, _TILE_STRIPS + 1)):
            as_high = builder.icmp_signed("==", height, height.type(i))
            as_wide = builder.icmp_signed("==", width, width.type(j))
            with builder.if_then(builder.and_(as_high, as_wide)):
                _write_tile(builder, operands, rows[:i], strips[:j])

    return types.void(matrices, corner, shape), write


@kernel(MATRIX, STRIDED, STACK, MATRIX, INTEGER, INTEGER)
def add_product(
    start: Floats, left: Floats, right: Floats, out: Floats, low: int, high: int
) -> None:
    """Rows low:high of out = start + left @ right, for a packed `right`.

    `start` may be a single row, or `out` itself.
    """
    strip = 0
    while strip < len(right):
        # A lone strip has too few sums to keep the processor busy, so end on two and two.
        width = 2 if len(right) - strip == 4 else min(_TILE_STRIPS, len(right) - strip)
        for row in range(low, high, TILE_ROWS):
            _tile((start, left, right, out), (row, strip), (min(TILE_ROWS, high - row), width))
        strip += width


def add_transposed_product(left: Floats, right: Floats, total: Floats, low: int, high: int) -> None:
    """Rows low:high of total += left.T @ right, for a packed `right`."""
    for first in range(low, high, _PANEL_COLUMNS):
        part = slice(first, min(first + _PANEL_COLUMNS, high))
        panel = np.ascontiguousarray(left[:, part]).T
        add_product(total[part], panel, right, total[part], 0, len(panel))


@kernel(MATRIX, ROW)
def add_rows(matrix: Floats, total: Floats) -> None:
    """total += matrix.sum(axis=0)."""
    for row in range(len(matrix)):
        for column in range(0, len(total), LANES):
            store(total, (column,), load(total, (column,)) + load(matrix, (row, column)))
