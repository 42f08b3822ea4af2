"""The time-continuous tasks of the MuSe challenges, 2020 to 2023."""

import re
from collections.abc import Iterator
from pathlib import Path

from emolife.scenarios.corpora import layout
from emolife.scenarios.corpora.catalogue import Muse
from emolife.scenarios.corpora.inventory import Filed, Inventory, counted, filed
from emolife.scenarios.corpora.listing import Listing, Row
from emolife.scenarios.faults import DataError
from emolife.scenarios.tables import read_table

PART = re.compile(r"(.+)_(?:train|devel|test)")


def recognises(path: Path) -> bool:
    return layout.find_root(path, _is_task) is not None


def read(options: Muse) -> Listing:
    task = layout.root_for(options, _is_task)
    if task is None:
        expected = "label_segments/ and feature_segments/, such as c3_muse_stress"
        raise layout.not_this_corpus(options.path, "one task of MuSe", expected)
    found = Inventory(options, _files(task))
    # 2023 cuts each test subject's recording into parts to train, tune and test on.
    cut = {match[0]: match[1] for name in sorted(found.cells) if (match := PART.fullmatch(name))}
    for name in cut:
        del found.cells[name]
    omitted = {*cut, *cut.values()} - found.cells.keys()
    rows = found.joined([row for row in _partitions(task) if row.cells["name"] not in omitted])
    note = counted("Parts left out because they put one subject in several splits", list(cut))
    return Listing(options.path, rows, time_unit="ms", notes=(*found.notes, *note))


def _is_task(folder: Path) -> bool:
    return "label_segments" in layout.subfolders(folder)


def _files(task: Path) -> Iterator[Filed]:
    for kind, name in (("labels", "label_segments"), ("features", "feature_segments")):
        if folder := layout.inside(task, name):
            for path in layout.files_below(folder, layout.TABLES):
                if place := layout.place(path.parent, folder):
                    yield f"{kind}:{place}", path
    yield from filed({column: layout.inside(task, column) for column in ("audio", "video")})


def _partitions(task: Path) -> Iterator[Row]:
    # In 2020 the tasks share one metadata folder.
    for folder in (task, *task.resolve().parents[:2]):
        if path := layout.tables_in(layout.inside(folder, "metadata")).get("partition"):
            table = read_table(path)
            names, splits = table.text(table.columns[0]), table.text(table.columns[-1])
            for index, (name, split) in enumerate(zip(names, splits, strict=True)):
                yield Row({"name": name, "speaker": name, "split": split}, table.origin(index))
            return
    raise DataError(
        f"{task} has no metadata/partition.csv, in it or beside it. "
        "Copy it from the challenge's package: it says which recordings are in which split."
    )
