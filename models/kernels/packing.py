"""Copying a matrix into the order in which a product reads it.

A packed matrix is cut into strips of columns one vector wide: [strips, rows, LANES].
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from emolife.models.kernels.compiling import INTEGER, MATRIX, kernel
from emolife.models.kernels.vectors import LANES, VECTOR, Operand, intrinsic, load, store, transpose

Floats = NDArray[np.float32]

_ROWS_PACKED_TOGETHER = 8


@kernel(INTEGER, INTEGER)
def _room_for(rows: int, columns: int) -> Floats:
    """An empty packed matrix, placed so that no vector straddles two cache lines."""
    strips = -(-columns // LANES)
    size = strips * rows * LANES
    room = np.empty(size + LANES, np.float32)
    start = -np.int64(room.ctypes.data) // room.itemsize % LANES
    return room[start : start + size].reshape(strips, rows, LANES)


@kernel(MATRIX)
def pack(matrix: Floats) -> Floats:
    rows, columns = matrix.shape
    packed = _room_for(rows, columns)
    for first in range(0, rows, _ROWS_PACKED_TOGETHER):
        for strip in range(len(packed)):
            for row in range(first, min(first + _ROWS_PACKED_TOGETHER, rows)):
                store(packed, (strip, row, 0), load(matrix, (row, strip * LANES)))
    return packed


@intrinsic
def transposed_square(_: Any, matrix: types.Array, top: Any, left: Any) -> Any:
    """The columns of a square of LANES rows. Past the matrix's end, its last row is repeated."""

    def write(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        array, top, left = arguments
        source = Operand(context, builder, matrix, array)
        last = builder.sub(source.shape[0], cgutils.intp_t(1))
        rows = [builder.add(top, cgutils.intp_t(i)) for i in range(LANES)]
        rows = [builder.select(builder.icmp_signed("<", row, last), row, last) for row in rows]
        columns = transpose(builder, [source.load((row, left)) for row in rows])
        return context.make_tuple(builder, signature.return_type, columns)

    return types.UniTuple(VECTOR, LANES)(matrix, top, left), write


@kernel(MATRIX)
def pack_transpose(matrix: Floats) -> Floats:
    """pack(matrix.T)."""
    columns, rows = matrix.shape
    packed = _room_for(rows, columns)
    for strip in range(len(packed)):
        for first in range(0, rows, LANES):
            square = transposed_square(matrix, strip * LANES, first)
            for row in range(LANES):
                if first + row < rows:
                    store(packed, (strip, first + row, 0), square[row])
    return packed
