"""Files as text, in the encodings that editors and spreadsheets save."""

from pathlib import Path

import charset_normalizer

from emolife.scenarios.faults import DataError

# Detection among all code pages misreads a table's few accented letters.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise DataError(f"{path}: no such file.") from None
    except OSError as error:
        raise DataError(f"{path}: cannot be read ({error.strerror}).") from None


def decoded(data: bytes, fault: str) -> str:
    """With its own line ends. `fault` is raised for bytes that are not text."""
    text = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=100).best()
    if text is None or "\0" in str(text):
        raise DataError(fault)
    return str(text)


def read_text(path: Path) -> str:
    return decoded(read_bytes(path), f"{path}: is not text. Save it as plain text in UTF-8.")
