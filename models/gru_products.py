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
from numba.extending import intrinsic
from numpy.typing import NDArray

from emolife.models.gru_compile import MATRIX, ROW, STACK, STRIDED, kernel
from emolife.models.gru_vectors import (
    FLOATS,
    LANES,
    Operand,
    broadcast,
    load,
    multiply_add,
    store,
)

Floats = NDArray[np.float32]

# A tile's 4 x 3 sums, 3 vectors of the right matrix and 1 of the left fill AVX's 16 registers.
_TILE_ROWS, _TILE_STRIPS = 4, 3
_CACHE_LINE = 64


def pack(matrix: Floats) -> Floats:
    """Cut a matrix into strips of columns one vector wide: [strips, rows, LANES]."""
    rows, columns = matrix.shape
    strips = -(-columns // LANES)
    buffer = np.empty(4 * strips * rows * LANES + _CACHE_LINE, np.uint8)
    packed = np.ndarray(
        (strips, rows, LANES), np.float32, buffer, -buffer.ctypes.data % _CACHE_LINE
    )
    if matrix.flags.f_contiguous:
        _pack_transpose(matrix.T, packed)
    else:
        _pack(matrix, packed)
    return packed


@kernel(MATRIX, STACK)
def _pack(matrix: Floats, packed: Floats) -> None:
    for first in range(0, len(matrix), 8):
        for strip in range(len(packed)):
            for row in range(first, min(first + 8, len(matrix))):
                store(packed, (strip, row, 0), load(matrix, (row, strip * LANES)))


@kernel(MATRIX, STACK)
def _pack_transpose(matrix: Floats, packed: Floats) -> None:
    for strip in range(len(packed)):
        for row in range(matrix.shape[1]):
            for lane in range(LANES):
                packed[strip, row, lane] = matrix[
                    np.uintp(min(strip * LANES + lane, len(matrix) - 1)), row
                ]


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
    with cgutils.for_range(builder, left.shape[1]) as inner:
        vectors = [right.load((strip, inner.index, zero), whole=True) for strip in strips]
        factors = [broadcast(builder, builder.load(left.at((row, inner.index)))) for row in rows]
        for total, (factor, vector) in zip(sums, product(factors, vectors), strict=True):
            builder.store(multiply_add(builder, factor, vector, builder.load(total)), total)
    for total, (row, strip) in zip(sums, tile, strict=True):
        index = row, builder.mul(strip, lanes)
        out.store(index, builder.load(total), whole=strip is not strips[-1])


@intrinsic
def _tile(_: Any, matrices: types.Tuple, row: Any, strip: Any, height: Any, width: Any) -> Any:
    def write(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        values, row, strip, height, width = arguments
        operands = [
            Operand(context, builder, kind, value)
            for kind, value in zip(matrices, cgutils.unpack_tuple(builder, values), strict=True)
        ]
        rows = [builder.add(row, row.type(i)) for i in range(_TILE_ROWS)]
        strips = [builder.add(strip, strip.type(j)) for j in range(_TILE_STRIPS)]
        for i, j in product(range(1, _TILE_ROWS + 1), range(1, _TILE_STRIPS + 1)):
            as_high = builder.icmp_signed("==", height, height.type(i))
            as_wide = builder.icmp_signed("==", width, width.type(j))
            with builder.if_then(builder.and_(as_high, as_wide)):
                _write_tile(builder, operands, rows[:i], strips[:j])

    return types.void(matrices, *[types.intp] * 4), write


@kernel(MATRIX, STRIDED, STACK, MATRIX)
def add_product(start: Floats, left: Floats, right: Floats, out: Floats) -> None:
    """out = start + left @ right, for a packed `right`. `start` may be one row, or `out` itself."""
    strip = 0
    while strip < len(right):
        # A lone strip has too few sums to keep the processor busy, so the last four go two and two.
        width = 2 if len(right) - strip == 4 else min(_TILE_STRIPS, len(right) - strip)
        for row in range(0, len(left), _TILE_ROWS):
            _tile((start, left, right, out), row, strip, min(_TILE_ROWS, len(left) - row), width)
        strip += width


@kernel(MATRIX, ROW)
def add_rows(matrix: Floats, total: Floats) -> None:
    """total += matrix.sum(axis=0)."""
    for row in range(len(matrix)):
        for column in range(0, len(total), LANES):
            store(total, (column,), load(total, (column,)) + load(matrix, (row, column)))
