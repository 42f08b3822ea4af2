"""Two people's conversations: who takes part, and when each of them speaks."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from emolife.scenarios.cells import MISSING, number, plain
from emolife.scenarios.faults import DataError, Faults, suggestion
from emolife.scenarios.tables import Table, read_table
from emolife.scenarios.timing import clock_time

EDGES = {
    "start": ("start", "starttime", "begin", "begintime", "onset", "tmin"),
    "end": ("end", "stop", "endtime", "stoptime", "offset", "tmax"),
}
SPEAKER_COLUMNS = ("speaker", "speakerid", "subject", "subjectid", "participant")
_ROWS_NAMED = 3


def read_turns(path: Path, duration: float, speaker: str | None = None) -> np.ndarray:
    """[turn, 2]: starts and ends in seconds, in order, cut to the recording's `duration`.

    A table that names several speakers gives the turns of `speaker`.
    """
    table = _rows_of(read_table(path, header=tuple(EDGES)), speaker)
    turns = np.column_stack([_seconds(table, edge) for edge in EDGES])
    slack = max(0.5, duration / 100)  # frames stop short of a recording's end
    last = turns.max(initial=0)
    if last > 20 * duration and last / 1000 <= duration + slack:
        raise DataError(
            f"{path}: its turns run to {last:g} in a recording of {duration:.1f} s, so they look "
            "like milliseconds. Give seconds."
        )
    reversed_ = turns[:, 1] < turns[:, 0]
    outside = ~reversed_ & ((turns[:, 0] < -slack) | (turns[:, 1] > duration + slack))
    beyond = (
        f"lies outside the recording, which lasts {duration:.1f} s. "
        "Give seconds from this recording's start."
    )
    faults = [
        *_named(table, turns, reversed_, "ends before it starts. Are the two swapped?"),
        *_named(table, turns, outside, beyond),
    ]
    if faults:
        raise DataError(*faults)
    return turns[np.argsort(turns[:, 0], kind="stable")].clip(0, duration)


def _rows_of(table: Table, speaker: str | None) -> Table:
    column = table.find(*SPEAKER_COLUMNS)
    names = table.text(column) if column else []
    speakers = [plain(name) for name in names]
    if len(set(speakers)) < 2:
        return table
    if speaker is None:
        raise DataError(f"{table.path}: holds several speakers' turns. Give each their own table.")
    if plain(speaker) not in speakers:
        raise DataError(
            f"{table.path}: holds several speakers' turns, but none of '{speaker}'. "
            + suggestion(speaker, filter(None, names))
        )
    return table.rows(np.flatnonzero([name == plain(speaker) for name in speakers]))


def _seconds(table: Table, edge: str) -> np.ndarray:
    column = table.find(*EDGES[edge])
    if column is None:
        raise DataError(
            f"{table.path}: has no '{edge}' column, only {', '.join(table.columns)}. "
            "Turns need 'start' and 'end', in seconds."
        )
    cells = table.text(column)
    if any(":" in cell for cell in cells):
        read = [clock_time(cell) if ":" in cell else number(cell) for cell in cells]
        seconds = np.array(read, dtype=float)
    else:
        seconds = table.numbers(column)
    if len(bad := np.flatnonzero(np.isnan(seconds))):
        cell = cells[bad[0]]
        cause = "is missing" if cell.casefold() in MISSING else f"'{cell}' is not a time"
        raise DataError(f"{table.origin(bad[0])}: the turn's {edge} {cause}. Give seconds.")
    return seconds


def _named(table: Table, turns: np.ndarray, faulty: np.ndarray, cause: str) -> list[str]:
    rows = np.flatnonzero(faulty)
    faults = [
        f"{table.origin(row)}: the turn from {turns[row, 0]:g} s to {turns[row, 1]:g} s {cause}"
        for row in rows[:_ROWS_NAMED]
    ]
    if len(rows) > _ROWS_NAMED:
        faults.append(f"{table.path}: and so do {len(rows) - _ROWS_NAMED} more of its turns.")
    return faults


def within(times: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """Which times lie in a turn, from its start up to but not including its end."""
    begun, ended = (np.searchsorted(np.sort(edges), times, side="right") for edges in turns.T)
    return np.asarray(begun > ended)


def own_speech(times: np.ndarray, own: np.ndarray, partner: np.ndarray) -> tuple[np.ndarray, float]:
    """Which times lie in `own` turns and not in the partner's, and for how long both speak."""
    edges = np.unique(np.concatenate([own, partner]))
    both = within(edges[:-1], own) & within(edges[:-1], partner)
    return within(times, own) & ~within(times, partner), float(np.diff(edges)[both].sum())


def dyads(rows: Iterable[tuple[str, str, str]]) -> dict[str, tuple[str, str]]:
    """Each conversation's two speakers, from rows of conversation, speaker and origin.

    Names are compared as given. A speaker may have several rows in a conversation.
    """
    origins: dict[str, dict[str, str]] = {}
    for conversation, speaker, origin in rows:
        origins.setdefault(conversation, {}).setdefault(speaker, origin)
    faults = Faults()
    pairs = {}
    for conversation, speakers in origins.items():
        if len(speakers) == 2:
            first, second = speakers
            pairs[conversation] = first, second
        else:
            count = "one speaker" if len(speakers) == 1 else f"{len(speakers)} speakers"
            faults.add(
                f"{list(speakers.values())[-1]}: conversation '{conversation}' has {count} "
                f"({', '.join(speakers)}). It needs two, each with a row."
            )
    faults.raise_any()
    return pairs
