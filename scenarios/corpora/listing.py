"""What a corpus reader returns: manifest rows, and what the corpus's documentation adds to them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Row:
    """One recording or clip. Cells are trimmed text under lower-case names; empty ones are absent.

    The columns with a meaning are `name`, `audio`, `video`, `start` and `end` (seconds within
    those files), `features:NAME`, `labels` (a table of traces, a column per target),
    `labels:TARGET` (that target's trace alone), `raters:TARGET` (a column per rater), one per
    clip-level target, `speaker`, `split`, `conversation` and `turns`. `FILE#NAME` picks one
    recording's rows from a table that holds several.
    """

    cells: Mapping[str, str]
    origin: str  # for messages: "manifest.csv, row 3"


@dataclass(frozen=True)
class Listing:
    root: Path  # relative paths in the rows start here
    rows: list[Row]
    scales: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # documented ranges
    trace_header: tuple[str, ...] | None = None  # the columns of label tables that have no header
    time_unit: str | None = None
    gold: str | None = None  # how the corpus's makers merge their raters
    release: str = ""  # where a corpus's releases give the same people different ids
    notes: tuple[str, ...] = ()  # what was left out or assumed, for the user to see
