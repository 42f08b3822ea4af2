"""An experience: labelled recordings in partitions."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from emolife.scenarios.frames import Trace

# A trace, one number for the clip, or the clip's class.
Label = Trace | float | str


@dataclass(frozen=True)
class Source:
    """A file, or the part of it that belongs to one recording."""

    path: Path
    start: float | None = None  # seconds
    end: float | None = None
    entry: str | None = None  # the recording's name in a table that holds several
    time_unit: str | None = None  # of a table's time column, where the corpus or study states it
    label_columns: tuple[str, ...] = ()  # which are no features, though a table may hold both


@dataclass(frozen=True, eq=False)
class Recording:
    name: str  # unique within its experience
    speaker: str
    partition: str  # train, holdout, dev or test
    sources: Mapping[str, Source]  # by manifest column: audio, video, features:NAME
    labels: Mapping[str, Label]  # by target; one that is missing for this recording is absent
    cells: Mapping[str, str]  # its whole manifest row
    origin: str  # for messages: "manifest.csv, row 3"


@dataclass(frozen=True, eq=False)
class Experience:
    name: str
    recordings: tuple[Recording, ...]
    targets: Mapping[str, tuple[str, ...]]  # each target's classes here; none for numbers
    rate: float | None  # of its traces, in Hz, judged without test labels; None for clips
    delay: Mapping[str, float]  # seconds by which each target's trace lags the signal
    learned: bool  # false for one that is only scored
    chooses_on: str  # the partition that decides epochs and settings
    reports_on: str  # the partition whose scores are the result
    agreement: Mapping[tuple[str, str], float] = field(default_factory=dict)  # partition, target
    notes: tuple[str, ...] = ()  # what was left out or assumed, for the user to see

    def partition(self, name: str) -> tuple[Recording, ...]:
        return tuple(recording for recording in self.recordings if recording.partition == name)
