"""SEWA, as packaged for AVEC 2017, 2018 and 2019."""

import re
from pathlib import Path

from emolife.scenarios.corpora.catalogue import Sewa
from emolife.scenarios.corpora.layout import (
    TABLES,
    Inventory,
    files_below,
    find_root,
    not_this_corpus,
    subfolders,
)
from emolife.scenarios.corpora.listing import Listing, Row

NAME = re.compile(r"(Train|Devel|Test)_([A-Z]{2}_)?\d+")
SCALES = dict.fromkeys(("arousal", "valence", "liking"), (-1.0, 1.0))


def recognises(path: Path) -> bool:
    return find_root(path, _is_package) is not None


def read(options: Sewa) -> Listing:
    root = find_root(options.path, _is_package) or options.stated_root()
    if root is None:
        raise not_this_corpus(options.path, "SEWA", "labels/Train_DE_01.csv and the like")
    folders = {
        f"features:{name}" if "features" in name else name: folder
        for name, folder in subfolders(root).items()
        if "features" in name or name in ("audio", "video", "labels", "turns")
    }
    found = Inventory(options)
    found.gather(folders, _name_of)
    rows = [
        Row({**cells, **_described(name)}, f"{root}, {name}")
        for name, cells in sorted(found.cells.items())
    ]
    return Listing(
        options.path, rows, SCALES, trace_header=options.label_columns, notes=(*found.notes(),)
    )


def _is_package(folder: Path) -> bool:
    return any(map(_name_of, files_below(subfolders(folder).get("labels"), TABLES)))


def _name_of(path: Path) -> str | None:
    return path.stem if NAME.fullmatch(path.stem) else None


def _described(name: str) -> dict[str, str]:
    split, *culture, number = name.split("_")
    code = culture[0] if culture else "DE"  # AVEC 2017 has the German recordings alone
    # No name says who speaks, but each subject has one recording.
    return {"name": name, "split": split, "culture": code, "speaker": f"{split}_{code}_{number}"}
