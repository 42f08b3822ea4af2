"""Supplied features: the tables of openSMILE, OpenFace and openXBOW, or any numeric stream."""

import numpy as np

from emolife.scenarios.cells import folded
from emolife.scenarios.experience import Source
from emolife.scenarios.faults import DataError
from emolife.scenarios.frames import Frames
from emolife.scenarios.names import common_target
from emolife.scenarios.tables import Table
from emolife.scenarios.timing import Stream, open_stream

BOOKKEEPING = ("speaker", "split", "face", "faceid", "success")
LABELS = ("class", "label", "emotion", "arousal", "valence", "dominance", "liking")


def read_features(source: Source) -> Frames:
    """One recording's frames. The features of a table without a header are "0", "1", ..."""
    stream = open_stream(source)
    if stream.name_column is None:
        _refuse_several_faces(stream.table)
    rows, times = stream.select(source)
    labels = {folded(common_target(name)) for name in (*LABELS, *source.label_columns)}
    columns = [
        name
        for name in stream.numeric_columns
        if folded(name) not in BOOKKEEPING and folded(common_target(name)) not in labels
    ]
    if not columns:
        raise DataError(f"{source.path}: has no feature columns, only {', '.join(rows.columns)}.")
    values = _single_precision(rows, columns)
    if success := rows.find("success"):  # OpenFace writes ordinary numbers where it saw no face
        values[rows.numbers(success) == 0] = np.nan
    return Frames(np.zeros(1) if times is None else times, values, _names(stream, columns))


def _refuse_several_faces(table: Table) -> None:
    column = table.find("face_id")
    if column and len(faces := set(table.text(column))) > 1:
        raise DataError(
            f"{table.path}: holds {len(faces)} faces, and nothing says which is the speaker's. "
            f"Keep the rows of one {column}, or run OpenFace's FeatureExtraction, which follows "
            "one face."
        )


def _single_precision(rows: Table, columns: list[str]) -> np.ndarray:
    with np.errstate(over="ignore"):
        values = rows.numbers(columns).astype(np.float32)
    if len(huge := np.argwhere(np.isinf(values))):
        row, column = huge[0]
        raise DataError(
            f"{rows.origin(row)}: column '{columns[column]}' holds "
            f"'{rows.text(columns[column])[row]}', which is too large to compute with."
        )
    return values


def _names(stream: Stream, columns: list[str]) -> tuple[str, ...]:
    """Bare numbers are kept for columns that the file does not name."""
    if not stream.table.has_header:
        return tuple(map(str, range(len(columns))))
    return tuple(f"feature_{column}" if column.isdigit() else column for column in columns)
