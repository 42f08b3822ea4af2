"""Text files that are not tables."""

from pathlib import Path

import charset_normalizer

from emolife.scenarios.faults import DataError
from emolife.scenarios.table_formats import ENCODINGS


def read_text(path: Path) -> str:
    """A file's text, with its own line ends, decoded as tables are."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise DataError(f"{path}: cannot be read ({error.strerror}).") from None
    decoded = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=100).best()
    if decoded is None or "\0" in str(decoded):
        raise DataError(f"{path}: is not text. Save it as plain text in UTF-8.")
    return str(decoded)
