"""The Berlin Database of Emotional Speech, whose file names hold its labels."""

import re
from pathlib import Path

from emolife.scenarios.corpora import layout
from emolife.scenarios.corpora.catalogue import Emodb
from emolife.scenarios.corpora.inventory import Inventory, filed
from emolife.scenarios.corpora.listing import Listing

# The letters stand for German words: A is Angst, not anger.
EMOTIONS = {
    "W": "anger",
    "L": "boredom",
    "E": "disgust",
    "A": "fear",
    "F": "happiness",
    "T": "sadness",
    "N": "neutral",
}
NAME = re.compile(rf"\d\d[ab]\d\d[{''.join(EMOTIONS)}][a-z]")  # speaker, sentence, emotion, take


def recognises(path: Path) -> bool:
    return layout.mostly(_name_of, path)


def read(options: Emodb) -> Listing:
    found = Inventory(options, filed({"audio": options.path}), _name_of)
    if not found.cells:
        raise layout.not_this_corpus(options.path, "EmoDB", "wav/03a01Fa.wav and the like")
    return Listing(options.path, found.described(_describe), notes=tuple(found.notes))


def _name_of(path: Path) -> str | None:
    return path.stem if NAME.fullmatch(path.stem) else None


def _describe(name: str) -> dict[str, str]:
    return {"speaker": name[:2], "sentence": name[2:5], "emotion": EMOTIONS[name[5]]}
