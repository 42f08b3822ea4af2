"""SEWA, as packaged for AVEC 2017, 2018 and 2019."""

import re
from pathlib import Path

from emolife.scenarios.corpora import layout
from emolife.scenarios.corpora.catalogue import Sewa
from emolife.scenarios.corpora.inventory import Inventory, filed
from emolife.scenarios.corpora.listing import Listing

NAME = re.compile(r"(Train|Devel|Test)_([A-Z]{2}_)?\d+")
SCALES = dict.fromkeys(("arousal", "valence", "liking"), (-1.0, 1.0))


def recognises(path: Path) -> bool:
    return layout.find_root(path, _is_package) is not None


def read(options: Sewa) -> Listing:
    root = layout.root_for(options, _is_package)
    if root is None:
        raise layout.not_this_corpus(options.path, "SEWA", "labels/Train_DE_01.csv and the like")
    folders = {
        f"features:{name}" if "features" in name else name: folder
        for name, folder in layout.subfolders(root).items()
        if "features" in name or name in ("audio", "video", "labels", "turns")
    }
    found = Inventory(options, filed(folders), _name_of)
    rows = found.described(_describe)
    return Listing(
        options.path, rows, SCALES, trace_header=options.label_columns, notes=tuple(found.notes)
    )


def _is_package(folder: Path) -> bool:
    return any(map(_name_of, layout.tables_in(layout.inside(folder, "labels")).values()))


def _name_of(path: Path) -> str | None:
    return path.stem if NAME.fullmatch(path.stem) else None


def _describe(name: str) -> dict[str, str]:
    split, *code, number = name.split("_")
    culture = code[0] if code else "DE"  # AVEC 2017 has the German recordings alone
    # No name says who speaks, but each subject has one recording.
    return {"split": split, "culture": culture, "speaker": f"{split}_{culture}_{number}"}
