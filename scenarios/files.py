"""From a manifest row to its recording's name and files."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from emolife.scenarios.cells import MISSING, number, plain
from emolife.scenarios.corpora.listing import Listing, Row
from emolife.scenarios.experience import Source
from emolife.scenarios.faults import DataError, suggestion
from emolife.scenarios.timing import clock_time

MEDIA = ("audio", "video")
SIGNALS = (*MEDIA, "features")
LABELS = ("labels", "raters")


def kind_of(column: str) -> str:
    return column.partition(":")[0]


def is_signal(column: str) -> bool:
    return kind_of(column) in SIGNALS


class Files:
    """The names and files of a listing's rows. Neither depends on which rows are selected."""

    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        self._cells = [dict(_file_cells(row)) for row in listing.rows]
        media = [next((cells[c] for c in MEDIA if c in cells), None) for cells in self._cells]
        # Stretches of one recording share its tables without being told apart by name.
        owners: dict[tuple[str, str], set[object]] = defaultdict(set)
        for index, (row, cells) in enumerate(zip(listing.rows, self._cells, strict=True)):
            for column, cell in cells.items():
                owner = media[index] if _is_stretch(row) else index
                owners[column, cell].add(_both_voices(row, column) or owner)
        self._shared = {key for key, rows in owners.items() if len(rows) > 1}
        own = [medium or self._own_table(index) for index, medium in enumerate(media)]
        short = _shortened({path for path in own if path})
        #: Per row, a name for the whole file that it is, or is a stretch of.
        self.wholes = [
            short[path] if path else row.cells.get("name", row.origin.rpartition(", ")[2])
            for row, path in zip(listing.rows, own, strict=True)
        ]
        self.names = _names(listing.rows, self.wholes)

    def sources(self, index: int, time_unit: str | None) -> dict[str, Source]:
        row = self._listing.rows[index]
        start, end = _seconds(row, "start"), _seconds(row, "end")
        if end is not None and end <= (start or 0):
            raise DataError(f"{row.origin}: ends at {end:g} s, which is not after its start.")
        sources = {}
        for column, cell in self._cells[index].items():
            entry = None
            if column in MEDIA:
                sources[column] = Source(self._path(cell), start, end)
                continue
            if "#" in cell and not os.path.isfile(self._path(cell)):  # noqa: PTH113 (never raises)
                cell, entry = map(str.strip, cell.rsplit("#", 1))
            elif (column, cell) in self._shared:
                entry = row.cells.get("name", self.wholes[index])
            unit = time_unit or self._listing.time_unit
            sources[column] = Source(self._path(cell), start, end, entry, unit)
        return sources

    def _path(self, cell: str) -> Path:
        return self._listing.root / os.path.expanduser(cell)  # noqa: PTH111 (never raises)

    def _own_table(self, index: int) -> str | None:
        cells = self._cells[index]
        for column in sorted(cells, key=lambda column: kind_of(column) not in LABELS):
            if (column, cells[column]) not in self._shared:
                return cells[column].rpartition("#")[2]
        return None


def missing_file(origin: str, column: str, path: Path) -> str:
    """The fault of a file that is not there, with the nearest one that is."""
    if os.path.isdir(path):  # noqa: PTH112
        return f"{origin}: {column} names the folder {path}. Name one file in it."
    folder = next(parent for parent in path.parents if os.path.isdir(parent))  # noqa: PTH112
    step = path.relative_to(folder).parts[0]
    beside = sorted(entry.name for entry in folder.glob("*") if entry.name != step)
    hint = suggestion(step, beside) if len(beside) < 2000 else ""
    if not hint.startswith("Did"):
        hint = "Paths start at the manifest's folder."
    return f"{origin}: the {column} file {path} does not exist. {hint}"


def _file_cells(row: Row) -> Iterator[tuple[str, str]]:
    for column, cell in row.cells.items():
        if kind_of(column) in SIGNALS + LABELS and cell.casefold() not in MISSING:
            yield column, cell.replace("\\", "/").removeprefix("./")


def _is_stretch(row: Row) -> bool:
    return "start" in row.cells or "end" in row.cells


def _both_voices(row: Row, column: str) -> tuple[str] | None:
    """Partners who share a table of features are told apart by their turns, not by name."""
    takes_turns = is_signal(column) and {"conversation", "turns"} <= row.cells.keys()
    return (plain(row.cells["conversation"]),) if takes_turns else None


def _seconds(row: Row, column: str) -> float | None:
    cell = row.cells.get(column, "")
    if cell.casefold() in MISSING:
        return None
    seconds = clock_time(cell) if ":" in cell else number(cell)
    if seconds is None or seconds < 0:
        raise DataError(f"{row.origin}: {column} is '{cell}'. Give seconds from the file's start.")
    return seconds


def _shortened(paths: set[str]) -> dict[str, str]:
    """Each path's stem, with as many of its folders as it takes to tell it from the others."""
    short: dict[str, str] = {}
    stems = {path: os.path.splitext(path)[0].split("/") for path in paths}  # noqa: PTH122 (faster)
    for depth in range(1, max(map(len, stems.values()), default=0) + 1):
        tails = {path: "/".join(parts[-depth:]) for path, parts in stems.items()}
        uses = Counter(tails.values())
        short |= {path: tail for path, tail in tails.items() if uses[tail] == 1}
        stems = {path: parts for path, parts in stems.items() if path not in short}
    return short | {path: path for path in stems}


def _names(rows: list[Row], wholes: list[str]) -> list[str]:
    """Rows of one file are told apart by where they start, or else by who speaks."""
    names = [row.cells.get("name", whole) for row, whole in zip(rows, wholes, strict=True)]
    for column in ("start", "speaker"):
        values = defaultdict(set)
        for name, row in zip(names, rows, strict=True):
            values[name].add(row.cells.get(column))
        names = [
            f"{name}@{row.cells[column]}" if len(values[name]) > 1 and column in row.cells else name
            for name, row in zip(names, rows, strict=True)
        ]
    return names
