"""RAVDESS, whose file names hold its labels.

A name's seven numbers are the modality (01 face and voice, 02 face, 03 voice), the channel, the
emotion, its intensity, the sentence, the take and the actor. The last six name the performance.
"""

import re
from pathlib import Path

from emolife.scenarios.corpora import layout
from emolife.scenarios.corpora.catalogue import Ravdess
from emolife.scenarios.corpora.inventory import Inventory, counted, filed
from emolife.scenarios.corpora.listing import Listing
from emolife.scenarios.faults import DataError

NAME = re.compile(r"0[1-3]-(0[12]-0[1-8]-0[12]-0[12]-0[12]-\d\d)")
CHANNELS = ("speech", "song")
EMOTIONS = ("neutral", "calm", "happiness", "sadness", "anger", "fear", "disgust", "surprise")
INTENSITIES = ("normal", "strong")


def recognises(path: Path) -> bool:
    return layout.mostly(_name_of, path)


def read(options: Ravdess) -> Listing:
    files = list(filed({"audio": options.path, "video": options.path}))
    # A silent video shows the same pictures as its twin with sound.
    twins = {f"02{path.stem[2:]}" for _, path in files if path.stem.startswith("01-")}
    found = Inventory(options, (file for file in files if file[1].stem not in twins), _name_of)
    if not found.cells:
        expected = "Actor_01/03-01-01-01-01-01-01.wav and the like"
        raise layout.not_this_corpus(options.path, "RAVDESS", expected)
    if units := layout.tables_in(options.path).get("action_units"):
        for name, cells in found.cells.items():
            cells.setdefault("features:aus", f"{units.name}#01{name[2:]}")

    rows, others = [], []
    for row in found.described(_describe):
        if options.channel in ("both", row.cells["channel"]):
            rows.append(row)
        else:
            others.append(row.cells["name"])
    if not rows:
        raise DataError(f"{options.path} holds no {options.channel}. Write `channel: both`.")
    unwanted = counted(f"Clips left out because `channel` is {options.channel}, not both", others)
    return Listing(options.path, rows, notes=(*found.notes, *unwanted))


def _name_of(path: Path) -> str | None:
    match = NAME.fullmatch(path.stem)
    return f"03-{match[1]}" if match else None


def _describe(name: str) -> dict[str, str]:
    _, channel, emotion, intensity, sentence, _, actor = map(int, name.split("-"))
    return {
        "speaker": f"Actor_{actor:02d}",
        "gender": "male" if actor % 2 else "female",
        "channel": CHANNELS[channel - 1],
        "emotion": EMOTIONS[emotion - 1],
        "intensity": INTENSITIES[intensity - 1],
        "sentence": str(sentence),
    }
