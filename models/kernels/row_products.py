"""Products of so few rows that packing the other matrix would take longer than they do.

The sums run in the same order as those of packed products, so they agree to the bit.
"""

from emolife.models.kernels.compiling import MATRIX, STRIDED, kernel
from emolife.models.kernels.packing import Floats, transposed_square
from emolife.models.kernels.vectors import LANES, add_multiple, load, store


@kernel(MATRIX, MATRIX, STRIDED, MATRIX)
def multiply_rows(right: Floats, start: Floats, left: Floats, out: Floats) -> None:
    """out = start + left @ right, where `start` is a single row."""
    for row in range(len(left)):
        for j in range(0, out.shape[1], LANES):
            store(out, (row, j), load(start, (0, j)))
        for term in range(len(right)):
            factor = left[row, term]
            for j in range(0, out.shape[1], LANES):
                total = add_multiple(load(out, (row, j)), factor, load(right, (term, j)))
                store(out, (row, j), total)


@kernel(MATRIX, MATRIX, MATRIX, MATRIX)
def multiply_rows_by_transpose(right: Floats, start: Floats, left: Floats, out: Floats) -> None:
    """out = start + left @ right.T, where `start` is a single row."""
    columns, terms = right.shape
    for j in range(0, columns, LANES):
        for row in range(len(left)):
            total = load(start, (0, j))
            for first in range(0, terms, LANES):
                square = transposed_square(right, j, first)
                for term in range(LANES):
                    if first + term < terms:
                        total = add_multiple(total, left[row, first + term], square[term])
            store(out, (row, j), total)
