"""Telling what a path holds. A reader's module answers for it, with `recognises(path)`."""

from contextlib import suppress
from importlib import import_module
from pathlib import Path

from emolife.scenarios.corpora.catalogue import CORPORA, Manifest
from emolife.scenarios.corpora.layout import TABLES, tables_in
from emolife.scenarios.faults import DataError


def manifest_at(path: Path) -> Path | None:
    """`path` if it is a table, or the manifest in it if it is a folder with one."""
    if path.is_file():
        return path if path.suffix.lower() in TABLES else None
    return tables_in(path).get("manifest")


def readers_of(path: Path) -> list[str]:
    """The corpora that `path` could be, best first."""
    readers = [Manifest.name] if manifest_at(path) else []
    for name, corpus in CORPORA.items():
        module, _, _ = corpus.implementation.partition(":")
        # An unreadable file that only looks like one corpus's must not hide the others.
        with suppress(DataError):
            if corpus is not Manifest and import_module(module).recognises(path):
                readers.append(name)
    return readers
