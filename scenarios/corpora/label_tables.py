"""A corpus's own table of clips as manifest rows."""

from collections.abc import Mapping
from pathlib import Path

from emolife.scenarios.corpora.listing import Row
from emolife.scenarios.faults import DataError
from emolife.scenarios.tables import read_table


def listed(path: Path, required: Mapping[str, str], optional: Mapping[str, str]) -> list[Row]:
    """The rows of a table. Both mappings go from a manifest column to the corpus's name for it."""
    table = read_table(path)
    present = {column: name for column, name in optional.items() if table.find(name)}
    columns = {column: table.text(name) for column, name in {**required, **present}.items()}
    return [
        Row(dict(zip(columns, cells, strict=True)), table.origin(index))
        for index, cells in enumerate(zip(*columns.values(), strict=True))
    ]


def emotion(code: str, codes: Mapping[str, str], origin: str) -> str:
    """The word that a corpus's code stands for."""
    if code and code not in codes:
        raise DataError(
            f"{origin}: '{code}' is not one of this corpus's emotions ({', '.join(codes)})."
        )
    return codes.get(code, "")


def stem(file_name: str) -> str:
    """A recording's name, which stays the same when its file is converted."""
    return file_name.rsplit(".", 1)[0]
