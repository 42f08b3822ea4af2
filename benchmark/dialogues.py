"""An experience's conversations, for inputs that keep to own turns or adapt to dyads."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from emolife.benchmark.parts import Take
from emolife.scenarios.cells import plain
from emolife.scenarios.conversations import dyads, own_speech, read_turns
from emolife.scenarios.corpora.catalogue import Corpus
from emolife.scenarios.corpora.listing import Listing, Row
from emolife.scenarios.descriptors.extraction import Description
from emolife.scenarios.experience import Recording
from emolife.scenarios.faults import DataError, Faults
from emolife.scenarios.files import Files, is_signal, missing_file
from emolife.scenarios.names import common_partition
from emolife.scenarios.selection import select

LEAST_SPEECH = 2.0  # seconds, of each speaker in each conversation
_TICK = 0.01  # seconds

Voice = tuple[str, str]  # a conversation, and one of its speakers


class Dialogues:
    """Read from the corpus's rows, so that nothing here depends on which of them have labels."""

    def __init__(self, name: str, options: Corpus, listing: Listing) -> None:
        self._options, self._root = options, listing.root
        self._files = Files(listing)
        self._selected = {index: listing.rows[index] for index in select(name, options, listing)}
        for column in ("conversation", "speaker"):
            _require(column, self._selected.values(), "keeps to own turns or adapts to dyads")
        held = {_voice(row.cells)[0] for row in self._selected.values()}
        # A partner whom `where` leaves out still has turns.
        self._rows: dict[Voice, list[Row]] = defaultdict(list)
        for row in listing.rows:
            if "speaker" in row.cells and _voice(row.cells)[0] in held:
                self._rows[_voice(row.cells)].append(row)
        self._pairs = dyads((*voice, rows[0].origin) for voice, rows in self._rows.items())
        self._read: dict[tuple[Voice, float], np.ndarray] = {}

    def unlabelled(self, labelled: Iterable[Recording], with_folds: bool) -> list[Recording]:
        """The other rows, each in the one partition that holds its conversation or its speakers."""

        def ties(cells: Mapping[str, str]) -> list[list[tuple[object, ...]]]:
            split = None if with_folds else common_partition(cells.get("split", ""))
            conversation = _voice(cells)[0]
            speakers = [(split, "speaker", one) for one in self._pairs[conversation]]
            return [[(split, "conversation", conversation)], [*speakers]]

        names, partitions = set(), defaultdict(set)
        for recording in labelled:
            names.add(recording.name)
            for tie in (tie for kind in ties(recording.cells) for tie in kind):
                partitions[tie].add(recording.partition)
        others = []
        for index, row in self._selected.items():
            places = (set().union(*map(partitions.__getitem__, kind)) for kind in ties(row.cells))
            place = next(filter(None, places), set())
            if (name := self._files.names[index]) not in names and len(place) == 1:
                sources = self._files.sources(index, self._options.time_unit)
                signals = {column: one for column, one in sources.items() if is_signal(column)}
                cells, (partition,) = row.cells, place
                others.append(
                    Recording(name, cells["speaker"], partition, signals, {}, cells, row.origin)
                )
        return others

    def takes(
        self, described: Mapping[Recording, Description], own_turns: bool
    ) -> dict[Recording, Take]:
        faults, takes = Faults(), {}
        for recording, description in described.items():
            conversation, speaker = _voice(recording.cells)
            dyad = "+".join(sorted(self._pairs[conversation]))
            with faults.collected():
                turns = self._turns_in(recording, description) if own_turns else None
                takes[recording] = Take(description, speaker, dyad, turns)
        faults.raise_any()
        return takes

    def overlap(self, recordings: Iterable[Recording]) -> float:
        """The seconds of these recordings' conversations in which both speak."""
        return sum(
            own_speech(np.empty(0), *(self._turns((held, one)) for one in self._pairs[held]))[1]
            for held in sorted({_voice(recording.cells)[0] for recording in recordings})
        )

    def _turns_in(self, recording: Recording, description: Description) -> tuple[np.ndarray, ...]:
        """The speaker's and the partner's. A table counts from the start of the whole file."""
        material = description.material
        if not description.duration:
            raise DataError(whole_clip_fault(recording))
        conversation, speaker = voice = _voice(recording.cells)
        (partner,) = set(self._pairs[conversation]) - {speaker}
        duration = material.whole.facts().duration
        turns = self._turns(voice, duration), self._turns((conversation, partner))
        ticks = np.arange(_TICK / 2, turns[0].max(initial=0), _TICK)
        alone, overlap = own_speech(ticks, *turns)
        if (seconds := alone.sum() * _TICK) < LEAST_SPEECH:
            raise DataError(
                f"{self._rows[voice][0].origin}: speaker '{recording.speaker}' has {seconds:.1f} s "
                f"of speech in conversation '{recording.cells['conversation']}', besides "
                f"{overlap:.1f} s at once with the partner, and needs {LEAST_SPEECH:g} s. Check "
                "the turns, or leave the row out with `where`."
            )
        return tuple(one - (material.source.start or 0.0) for one in turns)

    def _turns(self, voice: Voice, duration: float = math.inf) -> np.ndarray:
        if (voice, duration) not in self._read:
            first, *others = rows = self._rows[voice]
            _require("turns", rows, "has `turns: own`")
            if other := next((row for row in others if self._path(row) != self._path(first)), None):
                raise DataError(
                    f"{other.origin}: has other turns than {first.origin}. Give a speaker one "
                    "table for each conversation, with times from the conversation's start."
                )
            if not os.path.isfile(path := self._path(first)):  # noqa: PTH113 (never raises)
                raise DataError(missing_file(first.origin, "turns", path))
            self._read[voice, duration] = read_turns(path, duration, first.cells["speaker"])
        return self._read[voice, duration]

    def _path(self, row: Row) -> Path:
        return self._root / os.path.expanduser(row.cells["turns"].replace("\\", "/"))  # noqa: PTH111


def whole_clip_fault(recording: Recording) -> str:
    return (
        f"{recording.origin}: its descriptors are one frame for the whole recording, which "
        "`turns: own` cannot cut to one speaker. Use descriptors over time."
    )


def _voice(cells: Mapping[str, str]) -> Voice:
    return plain(cells.get("conversation", "")), plain(cells["speaker"])


def _require(column: str, rows: Iterable[Row], reason: str) -> None:
    if lacking := [row for row in rows if column not in row.cells]:
        more = f" ({len(lacking):,} such rows in all)" if len(lacking) > 1 else ""
        raise DataError(f"{lacking[0].origin}: has no `{column}`{more}, but an input {reason}.")
