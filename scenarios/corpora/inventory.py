"""From a corpus's files to manifest rows: the part that every reader of a package shares."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from emolife.scenarios.corpora.catalogue import Package
from emolife.scenarios.corpora.layout import AUDIO, TABLES, VIDEO, files_below
from emolife.scenarios.corpora.listing import Row
from emolife.scenarios.faults import DataError

Filed = tuple[str, Path]  # a file, with the manifest column that it belongs in


def filed(folders: Mapping[str, Path | None]) -> Iterator[Filed]:
    """The files below each column's folder that are of that column's kind."""
    for column, folder in folders.items():
        for path in files_below(folder, {"audio": AUDIO, "video": VIDEO}.get(column, TABLES)):
            yield column, path


def counted(what: str, names: Sequence[str]) -> list[str]:
    """A note on these files or recordings, if there are any."""
    return [f"{what}: {len(names):,} ({_first_of(names)})."] if names else []


class Inventory:
    """Each recording's files. A folder that the study states for a column replaces the reader's."""

    def __init__(
        self,
        options: Package,
        files: Iterable[Filed],
        name_of: Callable[[Path], str | None] = lambda path: path.stem,
    ) -> None:
        self.root = options.path
        self.cells: dict[str, dict[str, str]] = defaultdict(dict)
        stated = _stated_folders(options)
        strangers, twins = [], []
        for column, path in [*(f for f in files if f[0] not in stated), *filed(stated)]:
            cell = self.cell(path)
            if (name := name_of(path)) is None:
                strangers.append(cell)
            elif (first := self.cells[name].setdefault(column, cell)) != cell:
                twins.append(f"{first} and {cell} are both the {column} of {name}")
        if twins:
            raise DataError(
                f"{self.root}: {twins[0]} ({len(twins):,} such in all). "
                "Move the copies away, or name the right folder in `folders`."
            )
        self.notes = counted("Files left out, not being named as in this corpus", strangers)

    def cell(self, path: Path) -> str:
        # Far quicker than Path.relative_to, and every path here was made by joining to the root.
        return str(path).removeprefix(f"{self.root}{os.sep}")

    def described(self, describe: Callable[[str], Mapping[str, str]]) -> list[Row]:
        """A row per recording, for a corpus whose file names say what there is to know."""
        return [
            self._row(name, describe(name), f"{self.root}, {name}") for name in sorted(self.cells)
        ]

    def joined(self, listed: Sequence[Row], missing: str = "their files are missing") -> list[Row]:
        """The rows that a corpus's own tables list, each with the files of its `name`."""
        names = [row.cells.get("name", "") for row in listed]
        absent = [name for name in names if name not in self.cells]
        if len(absent) == len(names):
            raise DataError(
                f"{self.root} holds none of the {len(names):,} recordings that its tables list "
                f"({_first_of(names)}). Put them there, or name their folder in the study, "
                "as in `folders: {audio: ../wavs}`."
            )
        unlisted = sorted(self.cells.keys() - names)
        self.notes += counted(f"Recordings left out because {missing}", absent)
        self.notes += counted("Recordings left out because no table lists them", unlisted)
        return [
            self._row(name, row.cells, row.origin)
            for name, row in zip(names, listed, strict=True)
            if name in self.cells
        ]

    def _row(self, name: str, cells: Mapping[str, str], origin: str) -> Row:
        stated = {column: cell for column, cell in cells.items() if cell}
        return Row({"name": name, **stated, **self.cells[name]}, origin)


def _stated_folders(options: Package) -> dict[str, Path]:
    stated = {
        column.lower(): options.path / str(folder).replace("\\", "/")
        for column, folder in options.folders.items()
    }
    if absent := [column for column, folder in stated.items() if not any(filed({column: folder}))]:
        raise DataError(
            *(
                f"`folders` names {stated[column]} for '{column}', but no such files lie there. "
                "The folder is relative to the experience's `path`."
                for column in absent
            )
        )
    return stated


def _first_of(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (", ..." if len(names) > 3 else "")
