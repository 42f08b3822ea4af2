"""Supplied features: the tables of openSMILE, OpenFace and openXBOW, or any numeric stream."""

import numpy as np

from emolife.scenarios.experience import Source
from emolife.scenarios.faults import DataError
from emolife.scenarios.frames import Frames
from emolife.scenarios.tables import Table, folded
from emolife.scenarios.timing import Stream, open_stream, within

# Bookkeeping, and labels that would leak into the input.
NOT_FEATURES = frozenset(
    {"class", "label", "emotion", "speaker", "split", "faceid", "face", "success"}
)


def read_features(source: Source) -> Frames:
    """One recording's frames. The features of a table without a header are "0", "1", ..."""
    stream = open_stream(source)
    rows = _one_face(stream.rows_of(source.entry))
    columns = [column for column in stream.value_columns if folded(column) not in NOT_FEATURES]
    if not columns:
        raise DataError(f"{source.path}: has no feature columns, only {', '.join(rows.columns)}.")
    if len(rows) == 1:
        times = np.zeros(1)
    else:
        inside, times = within(source, stream.seconds(rows, source.time_unit))
        rows = rows.rows(inside)
    values = _single_precision(rows, columns)
    if success := rows.find("success"):  # OpenFace writes ordinary numbers where it saw no face
        values[rows.numbers(success) == 0] = np.nan
    return Frames(times, values, _names(stream, columns))


def _one_face(rows: Table) -> Table:
    if (column := rows.find("face_id")) and len(faces := set(rows.text(column))) > 1:
        raise DataError(
            f"{rows.path}: holds {len(faces)} faces (face_id {', '.join(sorted(faces))}), and "
            "nothing says which is the speaker's. Keep that face's rows alone, or run OpenFace's "
            "FeatureExtraction, which follows one face."
        )
    return rows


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
