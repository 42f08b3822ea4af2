"""The user's own table, with a row per recording or clip."""

import re

from emolife.scenarios.cells import folded, plain
from emolife.scenarios.corpora.catalogue import Corpus
from emolife.scenarios.corpora.listing import Listing, Row
from emolife.scenarios.faults import DataError
from emolife.scenarios.tables import read_table

# Overlooking one of these would put a speaker in two partitions, or ignore an official split.
OTHER_NAMES = {
    "speaker": ("speakerid", "spkrid", "spk", "subject", "subjectid", "participant", "actor"),
    "split": ("partition", "splitset", "subset"),
    "conversation": ("conversationid", "dialog", "dialogue"),
    "audio": ("audiofile", "audiopath", "wav"),
    "video": ("videofile", "videopath"),
    "labels": ("labelfile", "labelsfile"),
    "start": ("starttime",),
    "end": ("endtime",),
}


def read(options: Corpus) -> Listing:
    path = options.path / "manifest.csv" if options.path.is_dir() else options.path
    table = read_table(path)
    if not table.has_header:
        raise DataError(f"{path}: has no header. Name its columns, as in audio,speaker,arousal.")
    if not len(table):
        raise DataError(f"{path}: has a header but no rows.")
    columns: dict[str, list[str]] = {}
    for column in table.columns:
        name = re.sub(r"\s*:\s*", ":", plain(column))
        if name in columns:
            raise DataError(f"{path}: has two columns named '{name}'. Rename or remove one.")
        columns[name] = table.text(column)
    for name, others in OTHER_NAMES.items():
        alike = [column for column in columns if folded(column) in others]
        if name not in columns and len(alike) > 1:
            raise DataError(f"{path}: has '{alike[0]}' and '{alike[1]}'. Rename one to '{name}'.")
        if name not in columns and alike:
            columns[name] = columns[alike[0]]
    rows = [
        Row({name: cells[index] for name, cells in columns.items() if cells[index]}, origin)
        for index, origin in enumerate(map(table.origin, range(len(table))))
    ]
    return Listing(path.parent, rows)
