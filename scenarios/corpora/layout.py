"""Finding a corpus's files as they lie after unpacking. Nothing here opens one."""

import os
from collections.abc import Callable, Collection, Iterator
from itertools import groupby
from pathlib import Path

from emolife.scenarios.corpora.catalogue import Package
from emolife.scenarios.faults import DataError

AUDIO = frozenset({".wav", ".flac", ".ogg", ".opus", ".mp3", ".aif", ".aiff", ".au", ".sph"})
VIDEO = frozenset({".mp4", ".avi", ".mov", ".mkv", ".webm", ".m4v", ".mpg", ".flv", ".wmv"})
TABLES = frozenset({".csv", ".tsv", ".txt", ".arff", ".parquet", ".xlsx"})

# Hidden files, macOS's companions in an archive, and a spreadsheet's lock files.
_CLUTTER = (".", "__MACOSX", "~$")


def subfolders(folder: Path | None) -> dict[str, Path]:
    """The folders in `folder` by lower-case name, with a doubled `X/X` taken as one."""
    paths = [folder / name for name in _contents(folder)[0] if folder]
    return {p.name.lower(): p / p.name if (p / p.name).is_dir() else p for p in paths}


def inside(folder: Path | None, place: str) -> Path | None:
    """The folder at `place`, such as `labels/gs_1`, in whatever case it is written."""
    for name in place.split("/"):
        folder = subfolders(folder).get(name)
    return folder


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


def find_root(path: Path, is_root: Callable[[Path], object]) -> Path | None:
    """`path`, or the folder that an archive wrapped in it, if `is_root` accepts either."""
    for _ in range(4):
        if is_root(path):
            return path
        inner = _contents(path)[0]
        if len(inner) != 1:
            break
        path /= inner[0]
    return None


def place(folder: Path, root: Path) -> str:
    """Where `folder` lies under `root`, in lower case and with a doubled `X/X` taken as one."""
    return "/".join(part.lower() for part, _ in groupby(folder.relative_to(root).parts))


def mostly(named: Callable[[Path], object], path: Path) -> bool:
    """Whether nearly all recordings below `path` have a corpus's kind of name."""
    fits = [bool(named(file)) for file in files_below(path, AUDIO | VIDEO)]
    return sum(fits) > 0.9 * len(fits)


def root_for(options: Package, is_root: Callable[[Path], object]) -> Path | None:
    """As `find_root`, but a study that states its own `folders` is believed."""
    stated = options.path if options.folders and options.path.is_dir() else None
    return find_root(options.path, is_root) or stated


def not_this_corpus(path: Path, corpus: str, expected: str) -> DataError:
    problem = f"is not {corpus}" if path.exists() else "does not exist"
    return DataError(f"{path} {problem}. Expected a folder with {expected}.")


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
