"""The common names of partitions, targets and classes, which corpora spell in many ways."""

import re
from collections.abc import Iterable
from functools import lru_cache

from emolife.scenarios.cells import folded, number, plain


def _common(synonyms: dict[str, str]) -> dict[str, str]:
    return {word: name for name, words in synonyms.items() for word in (name, *words.split())}


PARTITIONS = _common(
    {
        "train": "training trn",
        "dev": "devel develop development val valid validate validation",
        "test": "testing tst",
    }
)
TARGETS = _common(
    {
        "arousal": "activation act aro emoact",
        "valence": "val emoval pleasantness",
        "dominance": "dom emodom potency",
        "liking": "likability likeability",
        "emotion": "emoclass",
    }
)
CLASSES = _common(
    {
        "anger": "ang angry",
        "boredom": "bor bored",
        "contempt": "contemptuous",
        "disgust": "dis disgusted",
        "excitement": "exc excited",
        "fear": "fea fearful afraid",
        "frustration": "fru frustrated",
        "happiness": "hap happy joy joyful",
        "neutral": "neu neutrality",
        "other": "oth",
        "sadness": "sad",
        "surprise": "sur surprised",
    }
)


@lru_cache(maxsize=256)
def common_partition(split: str) -> str | None:
    """`train`, `dev` or `test`, for names such as `Training`, `Devel`, `val set` or `Test1`."""
    return PARTITIONS.get(re.sub(r"-?(set)?-?\d*$", "", folded(split)))


def common_target(name: str) -> str:
    return TARGETS.get(folded(name), plain(name))


@lru_cache(maxsize=4096)
def common_class(name: str) -> str:
    if (code := number(name)) is not None:  # a spreadsheet may have turned 3 into 3.0
        return f"{code:.12g}"
    return CLASSES.get(plain(name), plain(name))


def naming(target: str, columns: Iterable[str]) -> list[str]:
    """The columns that name this target, by any of its names."""
    return [column for column in columns if folded(common_target(column)) == folded(target)]


def natural(text: str) -> list[tuple[int, str]]:
    """A key that sorts `P2` before `P10`."""
    return [(int(digits or -1), rest) for digits, rest in re.findall(r"([0-9]*)([^0-9]*)", text)]
