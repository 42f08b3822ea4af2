"""RECOLA: the original release, and the packages of AVEC 2015, 2016 and 2018."""

import re
from pathlib import Path

from emolife.scenarios.corpora import layout
from emolife.scenarios.corpora.catalogue import Recola
from emolife.scenarios.corpora.inventory import Filed, Inventory, counted, filed
from emolife.scenarios.corpora.listing import Listing
from emolife.scenarios.faults import DataError

# The number in `dev_3.0_0.4`, the baseline's file of a whole partition, is a window's length.
AVEC_NAME = re.compile(r"(train|dev|test)_\d+(?![.\d])")
ORIGINAL_NAME = re.compile(r"P?(\d\d)")
SCALES = dict.fromkeys(("arousal", "valence"), (-1.0, 1.0))

# The folders that hold a subfolder per target, and the column that their files fill.
RATINGS = {
    "recola-annotation/emotional_behaviour": "raters",
    "ratings_affective_behaviour_ccc_centred": "labels",
    "ratings_individual": "raters",
    "ratings_gold_standard": "labels",
    "labels/individual": "raters",
    "labels/gs_1": "labels",
}
FEATURES = re.compile("features|probas|physio")
BASELINE_OUTPUT = ("conc", "norm")


def recognises(path: Path) -> bool:
    return layout.find_root(path, _is_package) is not None


def read(options: Recola) -> Listing:
    root = layout.root_for(options, _is_package)
    if root is None:
        expected = "RECOLA-Annotation, ratings_gold_standard or labels/gs_1"
        raise layout.not_this_corpus(options.path, "RECOLA", expected)
    tables, unread = _tables(root)
    media = [
        file
        for name, folder in layout.subfolders(root).items()
        if "recordings" in name
        for file in filed({"audio": folder, "video": folder})
    ]
    found = Inventory(options, tables + media, _name_of)
    rows = found.described(_describe)
    if len({"split" in row.cells for row in rows}) > 1:
        raise DataError(
            f"{root} mixes RECOLA's original release (P16) with an AVEC package (train_1). "
            "They hold the same people under other names: keep each in a folder of its own."
        )
    notes = found.notes + counted("Folders of tables that are not read", unread)
    return Listing(
        options.path,
        rows,
        SCALES,
        trace_header=("time", "value"),
        gold="centred",
        release="an AVEC package" if "split" in rows[0].cells else "the original release",
        notes=tuple(notes),
    )


def _is_package(folder: Path) -> bool:
    ratings = (layout.files_below(layout.inside(folder, at), layout.TABLES) for at in RATINGS)
    return any(_name_of(path) for paths in ratings for path in paths)


def _tables(root: Path) -> tuple[list[Filed], list[str]]:
    """The tables with their columns, and the folders whose tables have none."""
    tables, unread = [], set()
    for path in layout.files_below(root, layout.TABLES, skip=BASELINE_OUTPUT):
        place = layout.place(path.parent, root)
        if column := _column(place, path.stem):
            tables.append((column, path))
        elif place:
            unread.add(place)
    return tables, sorted(unread)


def _column(place: str, stem: str) -> str | None:
    parent, _, target = place.rpartition("/")
    if parent in RATINGS:
        return f"{RATINGS[parent]}:{target}"
    if place == "recola-audio_timings":
        return "turns"
    if FEATURES.search(place):
        # AVEC 2018 keeps several windows in one folder, as dev_1_3.0_0.4, and each is a set.
        window = "".join(re.findall(r"_\d+\.\d+", stem))
        return f"features:{place.removeprefix('features/')}{window}"
    return None


def _name_of(path: Path) -> str | None:
    if avec := AVEC_NAME.search(path.stem):
        return avec[0]
    original = ORIGINAL_NAME.fullmatch(path.stem)
    return f"P{original[1]}" if original else None


def _describe(name: str) -> dict[str, str]:
    return {"speaker": name, "split": name.rpartition("_")[0]}
