"""A manifest for a plain folder of recordings, for the user to fill in."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import pandas as pd

from emolife.reports.files import write_csv
from emolife.scenarios.corpora.inventory import counted
from emolife.scenarios.corpora.layout import AUDIO, TABLES, VIDEO, files_below
from emolife.scenarios.faults import DataError

DIMENSIONS = ("arousal", "valence", "dominance")

# Two files belong together if they alone agree in one of these, tried in turn.
_LIKENESS: tuple[Callable[[Path], object], ...] = (
    lambda path: path.with_suffix(""),  # anna/1.wav, anna/1.csv
    lambda path: (path.parent.name, path.stem),  # audio/anna/1.wav, labels/anna/1.csv
    lambda path: path.stem,  # audio/1.wav, labels/1.csv
)


def draft_manifest(folder: Path) -> tuple[Path, int, list[str]]:
    """Write `manifest.csv` in `folder`. Returns its path, its number of rows, and notes."""
    manifest = folder / "manifest.csv"
    if manifest.is_symlink() or manifest.exists():
        raise DataError(f"{manifest} is in the way of a drafted manifest. Move it first.")

    def below(suffixes: frozenset[str]) -> list[Path]:
        return [path.relative_to(folder) for path in files_below(folder, suffixes)]

    rows = {path: {"audio": path} for path in below(AUDIO)}
    rows |= {path: {"video": path} for path in _attach(rows, "video", below(VIDEO))}
    tables = defaultdict(list)
    for path in below(TABLES - {".txt"}):  # text beside a recording is mostly its transcript
        tables[_column(path)].append(path)
    spare = [str(path) for column in tables for path in _attach(rows, column, tables[column])]

    # The ./ keeps a spreadsheet from taking -1.wav or =.wav for a formula.
    draft = pd.DataFrame(
        {column: f"./{path.as_posix()}" for column, path in row.items()} for row in rows.values()
    )
    labelled = any(column.startswith("labels") for column in draft)
    blank = ["speaker", "split", *([] if labelled else ["emotion", "arousal", "valence"])]
    try:
        write_csv(draft.reindex(columns=[*draft, *blank]), manifest)
    except OSError as error:
        raise DataError(f"{manifest}: cannot be written ({error.strerror}).") from None
    return manifest, len(rows), counted("Tables that match no one recording", spare)


def _column(table: Path) -> str:
    folders = [part.lower() for part in table.parts[:-1]]
    for folder in reversed(folders):
        if folder in DIMENSIONS:
            return f"labels:{folder}"
        if "feature" in folder or "openface" in folder:
            return f"features:{folder}"
    return "labels"


def _attach(rows: dict[Path, dict[str, Path]], column: str, files: list[Path]) -> list[Path]:
    """Put each file in its recording's row, and return those that have none."""
    for likeness in _LIKENESS:
        free = _unique((path for path in rows if column not in rows[path]), likeness)
        pairs = {file: free[key] for key, file in _unique(files, likeness).items() if key in free}
        for file, recording in pairs.items():
            rows[recording][column] = file
        files = [file for file in files if file not in pairs]
    return files


def _unique(paths: Iterable[Path], likeness: Callable[[Path], object]) -> dict[object, Path]:
    alike = defaultdict(list)
    for path in paths:
        alike[likeness(path)].append(path)
    return {key: group[0] for key, group in alike.items() if len(group) == 1}
