"""Finding a corpus's files as they lie after unpacking. Nothing here opens one."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path

from emolife.scenarios.corpora.catalogue import Package
from emolife.scenarios.faults import DataError, Faults

AUDIO = frozenset({".wav", ".flac", ".ogg", ".opus", ".mp3", ".aif", ".aiff", ".au", ".sph"})
VIDEO = frozenset({".mp4", ".avi", ".mov", ".mkv", ".webm", ".m4v", ".mpg", ".flv", ".wmv"})
TABLES = frozenset({".csv", ".tsv", ".txt", ".arff", ".parquet", ".xlsx"})

# Hidden files, macOS's companions in an archive, and a spreadsheet's lock files.
_CLUTTER = (".", "__MACOSX", "~$")


def subfolders(folder: Path | None) -> dict[str, Path]:
    """The folders in `folder` by lower-case name, with a doubled `X/X` taken as one."""
    found = {}
    for name in _contents(folder)[0]:
        assert folder is not None
        inner = folder / name
        found[name.lower()] = inner / name if (inner / name).is_dir() else inner
    return found


def tables_in(folder: Path | None) -> dict[str, Path]:
    """The tables that lie directly in `folder`, by lower-case name without the extension."""
    paths = [folder / name for name in _contents(folder)[1] if folder]
    return {path.stem.lower(): path for path in paths if path.suffix.lower() in TABLES}


def files_below(
    folder: Path | None, suffixes: Collection[str], skip: Collection[str] = ()
) -> Iterator[Path]:
    """The files of these kinds at any depth, in order, except in the folders named by `skip`."""
    waiting, seen = [folder] if folder else [], set()
    while waiting:
        here = waiting.pop()
        if (real := here.resolve()) not in seen:  # links can form a loop
            seen.add(real)
            folders, files = _contents(here)
            waiting += [here / name for name in reversed(folders) if name.lower() not in skip]
            yield from (here / name for name in files if _suffix(name) in suffixes)


def find_root(path: Path, is_root: Callable[[Path], bool]) -> Path | None:
    """`path`, or the folder that an archive wrapped in it, if `is_root` accepts either."""
    for _ in range(4):
        if is_root(path):
            return path
        inner = _contents(path)[0]
        if len(inner) != 1:
            break
        path /= inner[0]
    return None


def not_this_corpus(path: Path, corpus: str, expected: str) -> DataError:
    problem = f"is not {corpus}" if path.exists() else "does not exist"
    return DataError(f"{path} {problem}. Expected a folder with {expected}.")


def counted(what: str, names: Sequence[str]) -> list[str]:
    """A note on these files or recordings, if there are any."""
    shown = ", ".join(names[:3]) + (", ..." if len(names) > 3 else "")
    return [f"{what}: {len(names):,} ({shown})."] if names else []


class Inventory:
    """Each recording's files, as manifest cells."""

    def __init__(self, options: Package) -> None:
        self.cells: dict[str, dict[str, str]] = defaultdict(dict)
        self._root = options.path
        self._stated = {column.lower(): self._root / at for column, at in options.folders.items()}
        self._strangers: list[str] = []

    def gather(
        self, folders: Mapping[str, Path | None], name_of: Callable[[Path], str | None]
    ) -> None:
        """Fill each column from its folder, or from the one that the study states for it."""
        faults = Faults()
        for column, folder in {**folders, **self._stated}.items():
            if folder and not folder.is_dir():
                faults.add(f"{folder}, given in `folders` for {column}, is not a folder.")
            for path in files_below(folder, {"audio": AUDIO, "video": VIDEO}.get(column, TABLES)):
                with faults.collected():
                    self.put(name_of(path), column, path)
        faults.raise_any()

    def put(self, name: str | None, column: str, path: Path) -> None:
        """File `path` under a recording's name, or count it as a stranger if it has none."""
        cell = self.relative(path)
        if name is None:
            self._strangers.append(cell)
        elif (first := self.cells[name].setdefault(column, cell)) != cell:
            raise DataError(
                f"{self._root}: {first} and {cell} are both the {column} of {name}. "
                "Move one away, or name the right folder in `folders`."
            )

    def relative(self, path: Path) -> str:
        # Far quicker than Path.relative_to, and every path here was made by joining to the root.
        return str(path).removeprefix(f"{self._root}{os.sep}")

    def notes(self) -> list[str]:
        return counted("Files left out, not being named as in this corpus", self._strangers)


def _contents(folder: Path | None) -> tuple[list[str], list[str]]:
    """The names of the folders and of the files in `folder`; none where it is no folder."""
    if folder is None or not folder.is_dir():
        return [], []
    try:
        with os.scandir(folder) as entries:
            kinds = sorted((e.name, e.is_dir()) for e in entries if not e.name.startswith(_CLUTTER))
    except OSError as error:
        raise DataError(f"{folder} cannot be listed: {error.strerror}.") from error
    return [name for name, inner in kinds if inner], [name for name, inner in kinds if not inner]


def _suffix(name: str) -> str:
    return name[name.rfind(".") :].lower()
