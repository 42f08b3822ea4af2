"""What some rows of a corpus hold, for showing to someone who does not know it yet."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from emolife.scenarios.corpora.listing import Listing
from emolife.scenarios.files import LABELS, MEDIA, Files, kind_of
from emolife.scenarios.names import TARGETS, common_class, common_partition, common_target
from emolife.scenarios.selection import columns_of
from emolife.scenarios.timing import open_stream

CLASS_COLUMNS = ("emotion", "label", "class", "category")


@dataclass(frozen=True)
class Contents:
    recordings: int
    speakers: int  # 0 if none is named
    splits: dict[str, int]  # recordings in each; empty if the corpus has none
    cultures: dict[str, int]
    media: tuple[str, ...]
    features: tuple[str, ...]
    targets: tuple[str, ...]  # under their common names
    classes: dict[str, dict[str, int]]  # by target
    traces: bool  # whether its labels lie in tables of their own
    columns: tuple[str, ...]


def contents_of(listing: Listing, indices: list[int]) -> Contents:
    """Only the first table of labels is opened, for the names of its targets."""
    rows = [listing.rows[index] for index in indices]
    columns = columns_of(rows)

    def tally(column: str, common: Callable[[str], str | None] = str) -> dict[str, int]:
        cells = (row.cells[column] for row in rows if column in row.cells)
        return dict(sorted(Counter(common(cell) or cell for cell in cells).items()))

    def named(*kinds: str) -> list[str]:
        return [c.partition(":")[2] for c in columns if kind_of(c) in kinds and ":" in c]

    targets = [c for c in columns if common_target(c) in (*TARGETS, *CLASS_COLUMNS)]
    tabled = _in_label_table(listing, indices) if "labels" in columns else []
    return Contents(
        recordings=len(rows),
        speakers=len(tally("speaker")),
        splits=tally("split", common_partition),
        cultures=tally("culture"),
        media=tuple(column for column in MEDIA if column in columns),
        features=tuple(named("features")),
        targets=tuple(dict.fromkeys(map(common_target, [*targets, *named(*LABELS), *tabled]))),
        classes={
            common_target(column): tally(column, common_class)
            for column in targets
            if common_target(column) in CLASS_COLUMNS
        },
        traces=any(kind_of(column) in LABELS for column in columns),
        columns=tuple(columns),
    )


def _in_label_table(listing: Listing, indices: list[int]) -> list[str]:
    files = Files(listing)
    for index in indices:
        if source := files.sources(index, None).get("labels"):
            return open_stream(source, listing.trace_header).value_columns
    return []
