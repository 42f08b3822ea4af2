"""What one cell of a table says, however it was typed."""

import math
import re
import unicodedata

MISSING = frozenset(
    {"", "?", "-", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "-nan(ind)", "nat", "none", "null"}
)
MINUS = "\N{MINUS SIGN}"
NUMBER = rf"^[-+{MINUS}]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?$"


def plain(value: str) -> str:
    """A value without its capitals and extra spaces, in one Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", value).casefold().split())


def folded(name: str) -> str:
    """A name without its case and spacing, for comparing: `Frame Time` is `frame_time`."""
    return plain(name).replace(" ", "").replace("_", "")


def is_number(cell: str) -> bool:
    return re.match(NUMBER, cell) is not None


def is_word(cell: str) -> bool:
    """Whether a cell is text, and neither missing nor an attempt at a number, such as `50%`."""
    return cell.casefold() not in MISSING and not re.match(r"\W*(\d|inf(inity)?$)|#", cell, re.I)


def number(cell: str) -> float | None:
    """A finite number, with a decimal point or comma; None for anything else."""
    if not is_number(cell):
        return None
    value = float(cell.replace(",", ".").replace(MINUS, "-"))
    return value if math.isfinite(value) else None
