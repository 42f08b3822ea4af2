"""nEMO: a table of clips beside their folder."""

from dataclasses import replace
from pathlib import Path

from emolife.scenarios.corpora import layout
from emolife.scenarios.corpora.catalogue import Nemo
from emolife.scenarios.corpora.inventory import Inventory, filed
from emolife.scenarios.corpora.label_tables import listed, stem
from emolife.scenarios.corpora.listing import Listing
from emolife.scenarios.tables import read_table

COLUMNS = {"name": "file_id", "speaker": "speaker_id", "emotion": "emotion"}
EXTRAS = {"gender": "gender", "age": "age", "sentence": "normalized_text"}


def recognises(path: Path) -> bool:
    table = layout.tables_in(layout.find_root(path, _has_table)).get("data")
    return table is not None and all(map(read_table(table).find, COLUMNS.values()))


def read(options: Nemo) -> Listing:
    root = layout.find_root(options.path, _has_table)
    if root is None:
        raise layout.not_this_corpus(options.path, "nEMO", "data.tsv and samples/")
    clips = [
        replace(row, cells={**row.cells, "name": stem(row.cells["name"])})
        for row in listed(layout.tables_in(root)["data"], COLUMNS, EXTRAS)
    ]
    found = Inventory(options, filed({"audio": root}))
    rows = found.joined(clips)
    return Listing(options.path, rows, notes=tuple(found.notes))


def _has_table(folder: Path) -> bool:
    table = layout.tables_in(folder).get("data")
    return table is not None and table.suffix == ".tsv"
