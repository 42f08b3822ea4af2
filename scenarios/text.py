"""Files as text, in the encodings that editors and spreadsheets save."""

from pathlib import Path

from bs4 import UnicodeDammit

from emolife.scenarios.faults import DataError

# Tried in turn, after a byte-order mark. Statistical detection misreads a few accented letters.
ENCODINGS = ["utf-8", "windows-1252"]


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise DataError(f"{path}: no such file.") from None
    except OSError as error:
        raise DataError(f"{path}: cannot be read ({error.strerror}).") from None


def decoded(data: bytes, fault: str) -> str:
    """With its own line ends. `fault` is raised for bytes that are not text."""
    text = UnicodeDammit(data, user_encodings=ENCODINGS).unicode_markup
    if text is None or "\0" in text:
        raise DataError(fault)
    return text


def read_text(path: Path) -> str:
    return decoded(read_bytes(path), f"{path}: is not text. Save it as plain text in UTF-8.")
