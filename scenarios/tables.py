"""The one table reader: any table, as people save it, as named columns of text or numbers."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import median_low

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from emolife.scenarios.faults import DataError, suggestion
from emolife.scenarios.table_formats import SAMPLE_ROWS, Grid, TypedColumns, read_cells

MISSING = frozenset(
    {"", "?", "-", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "-nan(ind)", "nat", "none", "null"}
)
UNNAMED = "Unnamed: "  # and its position: a column without a name, as pandas calls it

_MINUS = "\N{MINUS SIGN}"
_NUMBER = rf"^[-+{_MINUS}]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?$"
_MAYBE_THOUSANDS = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_DECIMAL_COMMA = r"^\s*[-+]?(0,\d+|\d{4,},\d+|\d+,(\d\d?|\d{4,}))([eE][-+]?\d+)?\s*$"
_CELLS_AT_ONCE = 1 << 20


def folded(name: str) -> str:
    """A name without its case and spacing, for comparing: `Frame Time` is `frame_time`."""
    return re.sub(r"[\s_]+", "", name.casefold())


def number(cell: str) -> float | None:
    """One cell's finite number, with a decimal point or comma; None for anything else."""
    if not _is_number(cell):
        return None
    value = float(cell.replace(",", ".").replace(_MINUS, "-"))
    return value if math.isfinite(value) else None


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    has_header: bool  # false if the caller named the columns, or they are only numbered
    _positions: dict[str, int]
    _cells: Grid | TypedColumns

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(self._positions)

    def __len__(self) -> int:
        return len(self._cells)

    def rows(self, indices: slice | np.ndarray) -> "Table":
        """These rows alone. They keep their origins."""
        return replace(self, _cells=self._cells[indices])

    def origin(self, index: int) -> str:
        return f"{self.path}, row {self._cells.row_numbers[index]}"

    def find(self, *names: str) -> str | None:
        """The column with the first of these names that is there, ignoring case and spacing."""
        for name in names:
            if name in self._positions:
                return name
            alike = self._by_folded_name.get(folded(name), [])
            if len(alike) > 1:
                raise DataError(
                    f"{self.path}: '{name}' could be column '{alike[0]}' or '{alike[1]}'. "
                    "Rename one."
                )
            if alike:
                return alike[0]
        return None

    def text(self, column: str) -> list[str]:
        cells = self._cells.take([self._position(column)]).cast(pa.large_string()).fill_null("")
        return pc.replace_substring_regex(
            pc.utf8_trim_whitespace(cells), r"^'(.*)'$", r"\1"
        ).to_pylist()

    def numbers(self, columns: str | Sequence[str]) -> np.ndarray:
        """[row, column] in float64 with NaN where missing; [row] if given one name, not a list."""
        if isinstance(columns, str):
            return self.numbers([columns])[:, 0]
        positions = [self._position(column) for column in columns]
        values = np.empty((len(self), len(columns)))
        step = max(1, _CELLS_AT_ONCE // max(1, len(columns)))
        for first in range(0, len(self) if columns else 0, step):
            cells = self._cells[first : first + step].take(positions)
            try:
                values[first : first + step] = self._parsed(cells).reshape(-1, len(columns))
            except _BadCell as bad:
                row, column = divmod(bad.index, len(columns))
                raise DataError(
                    f"{self.origin(first + row)}: column '{columns[column]}' {bad.cause}"
                ) from None
        return values

    def _parsed(self, cells: pa.Array) -> np.ndarray:
        if pa.types.is_large_string(cells.type):
            _refuse(cells.is_null(), cells, "is missing, as the row ends early. Is it cut short?")
            cells = pc.utf8_trim_whitespace(cells)
            try:
                floats = cells.cast(pa.float64())
            except pa.ArrowInvalid:
                floats = self._as_typed(cells)
        else:
            floats = cells.cast(pa.float64(), safe=False)
        _refuse(pc.is_inf(floats), cells, "holds '{}', which is infinite. Leave it empty instead.")
        return floats.to_numpy(zero_copy_only=False)

    def _as_typed(self, cells: pa.Array) -> pa.Array:
        """Numbers with marks for missing ones, decimal commas or typographic minus signs."""
        missing = pc.is_in(pc.ascii_lower(cells), pa.array(MISSING, pa.large_string()))
        cells = pc.if_else(missing, None, cells)
        with suppress(pa.ArrowInvalid):
            return cells.cast(pa.float64())
        mark = "." if self._has_decimal_commas else ","
        if pc.any(marked := pc.match_substring(cells, mark)).as_py():
            _refuse(
                pc.and_(marked, pc.match_substring_regex(cells, _MAYBE_THOUSANDS)),
                cells,
                "holds '{}', whose mark could be for decimals or for thousands. "
                "Save the numbers with decimal points and no thousands marks.",
            )
        plain = pc.replace_substring(pc.replace_substring(cells, ",", "."), _MINUS, "-")
        try:
            return plain.cast(pa.float64())
        except pa.ArrowInvalid:
            junk = pc.invert(pc.match_substring_regex(cells, _NUMBER))
            _refuse(junk, cells, "holds '{}', which is not a number.")
            raise

    @cached_property
    def _has_decimal_commas(self) -> bool:
        """Whether any cell of the file can be read no other way."""
        cells = self._cells
        arrays = [cells.cells] if isinstance(cells, Grid) else cells.columns
        blocks = (
            array.slice(first, 10_000).cast(pa.large_string())
            for array in arrays
            for first in range(0, len(array), 10_000)
        )
        return any(pc.any(pc.match_substring_regex(b, _DECIMAL_COMMA)).as_py() for b in blocks)

    @cached_property
    def _by_folded_name(self) -> dict[str, list[str]]:
        alike: dict[str, list[str]] = {}
        for column in self._positions:
            alike.setdefault(folded(column), []).append(column)
        return alike

    def _position(self, column: str) -> int:
        if (found := self.find(column)) is None:
            raise DataError(
                f"{self.path}: has no column '{column}'. {suggestion(column, self.columns)}"
            )
        return self._positions[found]


@dataclass
class _BadCell(Exception):
    index: int
    cause: str


def _refuse(bad: pa.Array, cells: pa.Array, cause: str) -> None:
    if bad.true_count:
        index = pc.index(bad, True).as_py()
        raise _BadCell(index, cause.format(cells[index].as_py()))


def read_table(path: Path, *, header: Sequence[str] | None = None) -> Table:
    """Read CSV, ARFF, .xlsx or Parquet, told apart by content.

    `header` names the columns if the file turns out to have no header row. Without it, such a
    file's columns are "0", "1", ...
    """
    found = read_cells(path)
    names, cells = _below_header(path, found, header) if isinstance(found, Grid) else found
    has_header = names is not None
    if names is None:
        assert isinstance(cells, Grid)
        width = max(_extent(cells.row(index)) for index in range(min(len(cells), SAMPLE_ROWS)))
        names = list(header or map(str, range(width)))
        if not width <= len(names) <= cells.widths.max():
            raise DataError(
                f"{path}: has no header and {width} columns, where {len(names)} were expected "
                f"({', '.join(names)}). Add a header row."
            )
    table = Table(path, has_header, _positions(path, names, cells), cells)
    if isinstance(cells, Grid):
        _refuse_extra_cells(table, cells, len(names))
    return table


def _positions(path: Path, names: list[str], cells: Grid | TypedColumns) -> dict[str, int]:
    names = [name.strip().strip("'") for name in names]
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise DataError(f"{path}: has two columns named '{twice[0]}'. Rename or remove one.")
    return {
        name or f"{UNNAMED}{position}": position
        for position, name in enumerate(names)
        if name or _filled(cells.take([position])).true_count
    }


def _filled(cells: pa.Array) -> pa.Array:
    return pc.not_equal(pc.utf8_trim_whitespace(cells.cast(pa.large_string())), "")


def _refuse_extra_cells(table: Table, grid: Grid, width: int) -> None:
    longer = np.flatnonzero(grid.widths > width)
    for position in range(width, grid.widths.max(initial=0)):
        longer = longer[grid.widths[longer] > position]
        if (filled := _filled(grid[longer].take([position]))).true_count:
            index = longer[pc.index(filled, True).as_py()]
            raise DataError(
                f"{table.origin(index)}: has {_extent(grid.row(index))} cells, but the table has "
                f"{width} columns. A cell that holds the separator, such as a number with a "
                "decimal comma, needs double quotes."
            )


def _below_header(
    path: Path, grid: Grid, expected: Sequence[str] | None
) -> tuple[list[str] | None, Grid]:
    """The header row if there is one, and the rows of data. Titles above them are skipped."""
    if not len(grid):
        raise DataError(f"{path}: is empty.")
    rows = [grid.row(index) for index in range(min(len(grid), SAMPLE_ROWS))]
    top = next(index for index in range(len(rows)) if not _is_title(rows[index], rows[index + 1 :]))
    if _is_header(rows[top], rows[top + 1 :], expected):
        return [rows[top][0].removeprefix("#"), *rows[top][1:]], grid[top + 1 :]
    while top and len(rows[top - 1]) == len(rows[top]) and any(map(_is_number, rows[top - 1])):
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
    next_is_fuller_header = not any(map(_is_number, below[0])) and _extent(below[0]) > _extent(row)
    return filled < usual and (filled <= usual / 2 or next_is_fuller_header)


def _is_header(row: list[str], below: list[list[str]], expected: Sequence[str] | None) -> bool:
    numbers = [cell for cell in row if _is_number(cell)]
    if not numbers and (expected is None or {*map(folded, expected)} & {*map(folded, row)}):
        return True
    for position, cell in enumerate(row):
        if cell.casefold() not in MISSING and not _is_number(cell):
            column = [other[position] for other in below if position < len(other)]
            if any(map(_is_number, column)):
                return True  # a word above numbers
    # pandas numbers the columns of a bare array.
    numbered = len(numbers) > 2 and numbers == [str(count) for count in range(len(numbers))]
    return numbered and not all(other[-1].isdigit() for other in below)


def _is_number(cell: str) -> bool:
    return re.match(_NUMBER, cell) is not None


def _extent(row: list[str]) -> int:
    return max((position + 1 for position, cell in enumerate(row) if cell), default=0)
