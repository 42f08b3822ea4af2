"""Finding one recording's labels for a target, in its manifest row or its tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from emolife.scenarios import gold
from emolife.scenarios.cells import MISSING, folded
from emolife.scenarios.corpora.listing import Row
from emolife.scenarios.experience import Source
from emolife.scenarios.faults import DataError, suggestion
from emolife.scenarios.frames import Trace
from emolife.scenarios.names import TARGETS, common_target, naming
from emolife.scenarios.targets import Target
from emolife.scenarios.timing import Stream, open_stream


@dataclass(frozen=True)
class Votes:
    """A clip's label as each rater wrote it; a lone label is one rater's."""

    by_rater: Mapping[str, str]
    origin: str


@dataclass(frozen=True, eq=False)
class Rated:
    """A gold standard on the common scale, and how well its raters agreed."""

    trace: Trace
    agreement: float = np.nan


class NoSuchTarget(DataError):
    """A table of labels lacks the target. It is one fault, not many, if all of them do."""


class LabelFinder:
    """Reads one target's labels from rows that have these columns."""

    def __init__(self, target: Target, columns: list[str], opened: Callable[[Source], Stream]):
        self.target, self._opened = target, opened
        self._gold_file = self._column(columns, "labels:")
        self._raters_file = self._column(columns, "raters:")
        named = {folded(column): column for column in columns}
        if any(folded(rater) in named for rater in target.raters):
            self._cells = [named.get(folded(rater), rater) for rater in target.raters]
        else:
            self._cells = [] if target.raters else naming(target.name, columns)
        self._columns = columns
        #: The manifest's columns whose files it may open.
        self.files = {"labels", self._gold_file, self._raters_file}

    def check(self, path: object) -> None:
        """Refuse rows that offer nothing for the target, or two things."""
        name, columns = self.target.name, self._columns
        if len(self._cells) > 1 and not self.target.raters:
            raise _twice(path, name, self._cells)
        if unknown := [cell for cell in self._cells if cell not in columns]:
            raise _no_rater(path, name, unknown[0], columns)
        if not (self._cells or self._gold_file or self._raters_file or "labels" in columns):
            if self.target.raters:
                raise _no_rater(path, name, self.target.raters[0], columns)
            offered = [column.removeprefix("labels:").removeprefix("raters:") for column in columns]
            raise DataError(f"{path}: has no labels for '{name}'. {suggestion(name, offered)}")

    def find(self, row: Row, files: Mapping[str, Source]) -> Votes | Rated | None:
        in_row = _votes({cell: row.cells.get(cell, "") for cell in self._cells}, row.origin)
        in_files = self._in_files(files)
        if in_row and in_files:
            raise DataError(
                f"{row.origin}: {self.target.name} is both a column here and in a table of "
                "labels. Rename the one that is not the target."
            )
        return in_row or in_files

    def _column(self, columns: list[str], prefix: str) -> str | None:
        names = [column.removeprefix(prefix) for column in columns if column.startswith(prefix)]
        return next((prefix + name for name in naming(self.target.name, names)), None)

    def _in_files(self, files: Mapping[str, Source]) -> Votes | Rated | None:
        own, raters = files.get(self._gold_file or ""), files.get(self._raters_file or "")
        merged = own or files.get("labels")
        if self.target.raters:
            table = None if self._cells else raters or merged
            return self._read(table, self._rater_columns(table)) if table else None
        given = rated = None
        if merged and (column := self._gold_column(merged, bool(own), bool(raters or self._cells))):
            given = self._read(merged, column)
        if raters:
            rated = self._read(raters, self._rater_columns(raters))
        if self.target.gold:  # the study asks for a gold standard of its own
            return rated or given
        if isinstance(given, Rated) and isinstance(rated, Rated):
            return _with_disagreement(given.trace, rated)
        return given or rated

    def _rater_columns(self, source: Source) -> list[str]:
        stream = self._opened(source)
        for rater in self.target.raters:
            if not stream.table.find(rater):
                raise _no_rater(source.path, self.target.name, rater, stream.value_columns)
        # Beside a trace's raters, a column of words holds remarks.
        numeric = stream.numeric_columns if stream.time_column else []
        return list(self.target.raters) or numeric or stream.value_columns

    def _gold_column(self, source: Source, alone: bool, optional: bool) -> list[str]:
        """The target's column, in a table that is for it `alone` or in one of several targets."""
        stream, name = self._opened(source), self.target.name
        offered = stream.value_columns
        columns = naming(name, offered)
        if alone and len(offered) > 1:
            offered = stream.numeric_columns
        if len(columns) > 1:
            raise _twice(source.path, name, columns)
        if not columns and alone and len(offered) == 1 and common_target(offered[0]) not in TARGETS:
            return offered
        if columns or (optional and not alone):
            return columns
        hint = suggestion(name, offered + ([] if alone else self._columns))
        if offered and all(column.isdigit() for column in offered):
            hint = f"Give it a header, such as time,{name}."
        raise NoSuchTarget(f"{source.path}: has no labels for '{name}'. {hint}")

    def _read(self, source: Source, columns: Sequence[str]) -> Votes | Rated | None:
        target = self.target
        rows, times = self._opened(source).select(source)
        if times is None:
            return _votes({column: rows.text(column)[0] for column in columns}, rows.origin(0))
        if target.options.classes:
            raise DataError(
                f"{source.path}: {target.name} changes over time here, but classes are one per "
                "clip. List each stretch in the manifest, with its start, end and class."
            )
        ratings = rows.numbers(columns)
        if np.isnan(ratings).all():
            return None
        if len(outside := np.argwhere(target.outside(ratings))):
            raise DataError(target.outside_fault(rows.origin(outside[0, 0]), ratings[*outside[0]]))
        ratings = target.rescaled(ratings)
        if len(columns) == 1:
            return Rated(Trace(times, ratings[:, 0]))
        trace = Trace(times, gold.MERGERS[target.merger](ratings), gold.disagreement(ratings))
        return Rated(trace, gold.agreement(ratings))


def table_opener(header: Sequence[str] | None) -> Callable[[Source], Stream]:
    """Opens a recording's tables once for all of its targets."""
    return lru_cache(maxsize=4)(lambda source: open_stream(source, header))


def _votes(cells: Mapping[str, str], origin: str) -> Votes | None:
    given = {rater: cell for rater, cell in cells.items() if not _is_missing(cell)}
    return Votes(given, origin) if given else None


def _is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING and cell.casefold() != "none"  # which can be a class


def _with_disagreement(given: Trace, rated: Rated) -> Rated:
    """The corpus's own gold standard, with what its raters' traces add."""
    raters = rated.trace
    if raters.disagreement is None:
        return Rated(given)
    spread = np.interp(given.times, raters.times, raters.disagreement, np.nan, np.nan)
    return Rated(replace(given, disagreement=spread), rated.agreement)


def _twice(path: object, target: str, columns: Sequence[str]) -> DataError:
    return DataError(f"{path}: '{columns[0]}' and '{columns[1]}' both mean {target}. Rename one.")


def _no_rater(path: object, target: str, rater: str, columns: Sequence[str]) -> DataError:
    return NoSuchTarget(
        f"{path}: has no column '{rater}', which `raters` gives for {target}. "
        f"{suggestion(rater, columns)}"
    )
