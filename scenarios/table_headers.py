"""Telling a table's header from the titles above it and the data below."""

from collections.abc import Sequence
from pathlib import Path
from statistics import median_low

from emolife.scenarios.cells import MISSING, folded, is_number, is_word
from emolife.scenarios.faults import DataError
from emolife.scenarios.table_formats import SAMPLE_ROWS, Grid

_TELLING_NAMES = ("name", "file", "speaker", "time")


def below_header(
    path: Path, grid: Grid, expected: Sequence[str] | None
) -> tuple[list[str] | None, Grid]:
    """The header row if there is one, and the rows of data. Titles above them are skipped."""
    if not len(grid):
        raise DataError(f"{path}: is empty.")
    rows = [grid.row(index) for index in range(min(len(grid), SAMPLE_ROWS))]
    top = next(index for index in range(len(rows)) if not _is_title(rows[index], rows[index + 1 :]))
    if _is_header(rows[top], rows[top + 1 :], expected):
        return [rows[top][0].removeprefix("#"), *rows[top][1:]], grid[top + 1 :]
    if top and len(rows[top - 1]) > 1 and all(map(is_word, rows[top - 1])):
        return rows[top - 1], grid[top:]  # a header that is too short, which is then refused
    while top and len(rows[top - 1]) == len(rows[top]) and any(map(is_number, rows[top - 1])):
        top -= 1  # not a title after all, but data with gaps
    return None, grid[top:]


def _is_title(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row fills too few of the columns that the rows below it fill."""
    if not below:
        return False
    filled = len(row) - row.count("")
    usual = median_low(len(other) - other.count("") for other in below[len(below) // 2 :])
    if filled == 1 or row[0].casefold() == "sep=":
        return usual > 1 and bool(row[0] or usual > 2)
    next_is_fuller_header = not any(map(is_number, below[0])) and extent(below[0]) > extent(row)
    return filled < usual and (filled <= usual / 2 or next_is_fuller_header)


def _is_header(row: list[str], below: list[list[str]], expected: Sequence[str] | None) -> bool:
    numbers = [cell for cell in row if is_number(cell)]
    if {*map(folded, row)} & {*_TELLING_NAMES, *map(folded, expected or ())}:
        return True
    if not numbers and expected is None:
        return True
    for position, cell in enumerate(row):
        if cell.casefold() not in MISSING and not is_number(cell):
            column = [other[position] for other in below if position < len(other)]
            if any(map(is_number, column)):
                return True  # a word above numbers
    # pandas numbers the columns of a bare array.
    numbered = len(numbers) > 2 and numbers == [str(count) for count in range(len(numbers))]
    return numbered and not all(other[-1].isdigit() for other in below)


def extent(row: list[str]) -> int:
    """How many cells a row has, without the empty ones at its end."""
    return max((position + 1 for position, cell in enumerate(row) if cell), default=0)
