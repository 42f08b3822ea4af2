"""A manifest of conversations, read as the speech of each speaker in each of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

import numpy as np

from emolife.scenarios.cells import plain
from emolife.scenarios.conversations import dyads, own_speech, read_turns
from emolife.scenarios.corpora import manifest
from emolife.scenarios.corpora.catalogue import Manifest
from emolife.scenarios.corpora.listing import Listing
from emolife.scenarios.descriptors.catalogue import Descriptors
from emolife.scenarios.descriptors.survey import Description, Spread, survey
from emolife.scenarios.experience import Recording
from emolife.scenarios.faults import DataError, Faults
from emolife.scenarios.files import Files, is_signal, missing_file
from emolife.scenarios.frames import Frames

NEEDED = ("conversation", "speaker", "turns")
# openSMILE's deltas of these ComParE descriptors shrink as 1 / time, so every error would fall.
_FADING = ("F0final", "voicingFinalUnclipped", "jitterLocal", "jitterDDP", "shimmerLocal", "logHNR")


@dataclass(frozen=True, eq=False)
class Voice:
    """One speaker in one conversation."""

    conversation: str
    speaker: str
    culture: str  # empty where the manifest gives none
    origin: str
    description: Description
    turns: np.ndarray
    partners_turns: np.ndarray

    @property
    def overlap(self) -> float:
        """The seconds in which both speak."""
        return own_speech(np.empty(0), self.turns, self.partners_turns)[1]

    @property
    def seconds(self) -> float:
        """Of speaking alone."""
        return own_speech(np.empty(0), self.turns, self.turns)[1] - self.overlap

    def speech(self) -> Frames:
        """The frames in which this speaker alone talks, with the columns sorted by name."""
        frames = _steadied(self.description.load())
        alone, _ = own_speech(frames.times, self.turns, self.partners_turns)
        kept = alone & self.description.observed()
        values = frames.values[kept].take(np.argsort(frames.columns), axis=1)
        return Frames(frames.times[kept], values, tuple(sorted(frames.columns)))


Talk = tuple[Voice, Voice]


def fading(columns: Sequence[str]) -> list[str]:
    """The columns whose deltas are made anew, whether they were extracted or supplied."""
    return [f"{name}_sma" for name in _FADING if {f"{name}_sma", f"{name}_sma_de"} <= {*columns}]


def _steadied(frames: Frames) -> Frames:
    if not (names := fading(frames.columns)):
        return frames
    from emolife.scenarios.descriptors.smile import slopes  # openSMILE is slow to import

    levels, deltas = ([frames.columns.index(name + end) for name in names] for end in ("", "_de"))
    values = frames.values.copy()
    values[:, deltas] = slopes(values[:, levels])
    return replace(frames, values=values)


def read_talks(
    path: Path,
    choose: Callable[[Sequence[Recording]], Descriptors],
    least_speech: float,
    spread: Spread,
) -> tuple[list[Talk], Descriptors]:
    """Each conversation's two voices and their descriptors, or one `DataError` with every fault.

    `choose` is shown the recordings, and says which descriptors to make of them.
    """
    listing = _with_one_spelling(manifest.read(Manifest(path=path)))
    faults = Faults()
    recordings = _recordings(listing, path, faults)
    rows = _rows_by_conversation(recordings, faults)
    descriptions: dict[Recording, Description] = {}
    with faults.collected():
        method = choose(recordings)
        descriptions = _described(recordings, method, spread, faults)
    turns = {}
    for one in (one for one in recordings if "turns" in one.cells):
        with faults.collected():
            turns[one] = _turns(one, listing.root, descriptions.get(one))

    def voice(own: Recording, partner: Recording) -> Voice:
        return Voice(
            conversation=own.cells["conversation"],
            speaker=own.speaker,
            culture=own.cells.get("culture", ""),
            origin=own.origin,
            description=descriptions[own],
            turns=turns[own],
            partners_turns=turns[partner],
        )

    sound = turns.keys() & descriptions.keys()
    pairs = (both for both in rows if len(both) == 2 and sound.issuperset(both))
    talks = [(voice(first, second), voice(second, first)) for first, second in pairs]
    faults.add(*_voice_faults([one for talk in talks for one in talk], least_speech))
    faults.raise_any()
    return talks, method


def _with_one_spelling(listing: Listing) -> Listing:
    """`Anna` and `anna` are one person, who must not stand in for herself."""
    first: dict[tuple[str, str], str] = {}
    rows = []
    for row in listing.rows:
        names = {
            column: first.setdefault((column, plain(cell)), cell)
            for column, cell in row.cells.items()
            if column in ("conversation", "speaker", "culture")
        }
        rows.append(replace(row, cells={**row.cells, **names}))
    return replace(listing, rows=rows)


def _recordings(listing: Listing, path: Path, faults: Faults) -> list[Recording]:
    present = {column for row in listing.rows for column in row.cells}
    if absent := [column for column in NEEDED if column not in present]:
        raise DataError(
            f"{path}: has no {' or '.join(map(repr, absent))}. It needs a row per speaker and "
            "conversation, with conversation, speaker, turns, and audio or features:NAME."
        )
    files = Files(listing)
    users = defaultdict(set)
    recordings = []
    for index, row in enumerate(listing.rows):
        empty = [name for name in (*NEEDED, "culture") if name in present - row.cells.keys()]
        faults.add(*(f"{row.origin}: its '{name}' is empty. Fill it in." for name in empty))
        with faults.collected():
            sources = {c: one for c, one in files.sources(index, None).items() if is_signal(c)}
            for source in sources.values():
                users[source.path].add(row.cells.get("conversation"))
            speaker = row.cells.get("speaker", "")
            recordings.append(
                Recording(files.names[index], speaker, "", sources, {}, row.cells, row.origin)
            )
    for index, one in enumerate(recordings):
        # A table that only partners share is one recording of both, not a table of several.
        sources = {
            column: replace(source, entry=None)
            if len(users[source.path]) == 1 and "#" not in one.cells[column]
            else source
            for column, source in one.sources.items()
        }
        recordings[index] = replace(one, sources=sources)
    return recordings


def _rows_by_conversation(recordings: list[Recording], faults: Faults) -> list[list[Recording]]:
    named = [one for one in recordings if one.speaker and "conversation" in one.cells]
    with faults.collected():
        dyads((one.cells["conversation"], one.speaker, one.origin) for one in named)
    rows: dict[str, dict[str, Recording]] = defaultdict(dict)
    for one in named:
        conversation = one.cells["conversation"]
        if (first := rows[conversation].setdefault(one.speaker, one)) is not one:
            faults.add(
                f"{one.origin}: '{one.speaker}' already has a row in conversation "
                f"'{conversation}' ({first.origin}). Give one row per speaker and conversation, "
                "and each conversation a name of its own."
            )
    return [list(speakers.values()) for speakers in rows.values()]


def _described(
    recordings: list[Recording], method: Descriptors, spread: Spread, faults: Faults
) -> dict[Recording, Description]:
    """The sound ones, so that their turns are checked too."""
    with faults.collected():
        found = survey([(one, method) for one in recordings], spread)
        return dict(zip(recordings, found, strict=True))
    descriptions = {}
    for one in recordings:
        with Faults().collected():
            (descriptions[one],) = survey([(one, method)])
    return descriptions


def _turns(one: Recording, root: Path, description: Description | None) -> np.ndarray:
    path = root / Path(one.cells["turns"].replace("\\", "/")).expanduser()
    if not path.is_file():
        raise DataError(missing_file(one.origin, "turns", path))
    if description is None or not description.duration:
        return read_turns(path, inf, one.speaker)
    # Like any table, it counts from the start of the whole file.
    material = description.material
    turns = read_turns(path, material.whole.facts().duration, one.speaker)
    return (turns - (material.source.start or 0.0)).clip(0, description.duration)


def _voice_faults(voices: list[Voice], least_speech: float) -> Iterable[str]:
    columns = set(voices[0].description.columns or ()) if voices else set()
    heard: dict[tuple[str, bytes], Voice] = {}
    for voice in voices:
        who = f"{voice.origin}: '{voice.speaker}'"
        first = heard.setdefault((voice.description.key, voice.turns.tobytes()), voice)
        if first.conversation != voice.conversation:
            yield f"{who} has the same recording and turns as {first.origin}. Take one out."
        if voice.seconds < least_speech:
            overlap = f", besides {voice.overlap:.1f} s of overlap" if voice.overlap else ""
            yield (
                f"{who} speaks alone for {voice.seconds:.1f} s of conversation "
                f"'{voice.conversation}'{overlap}, and at least {least_speech:g} s are needed. "
                "Check the turns, or take the conversation out."
            )
        if differing := sorted(columns ^ set(voice.description.columns or ())):
            yield (
                f"{who} has other feature columns than {voices[0].origin}, such as "
                f"'{differing[0]}'. Give every table the same."
            )
