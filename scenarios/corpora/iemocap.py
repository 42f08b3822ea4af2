"""IEMOCAP: five sessions, each with a report of ratings per dialogue and a clip per utterance."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from emolife.scenarios.corpora import layout
from emolife.scenarios.corpora.catalogue import Iemocap
from emolife.scenarios.corpora.inventory import Inventory, filed
from emolife.scenarios.corpora.label_tables import emotion
from emolife.scenarios.corpora.listing import Listing, Row
from emolife.scenarios.faults import DataError
from emolife.scenarios.text import read_text

# The letter in Ses01F says who wore the markers; the one in M000 says who speaks.
SUMMARY = re.compile(
    r"\[.*?\]\s+(?P<name>(?P<dialogue>Ses(?P<session>\d\d)[FM]_\w+)_(?P<voice>[FM])X*\d+)\s+"
    r"(?P<code>\w+)\s+\[(?P<numbers>[^,]+,[^,]+,[^,]+)\]\s*"
)
EMOTIONS = {
    "ang": "anger",
    "dis": "disgust",
    "exc": "excited",
    "fea": "fear",
    "fru": "frustration",
    "hap": "happiness",
    "neu": "neutral",
    "sad": "sadness",
    "sur": "surprise",
    "oth": "other",
    "xxx": "",  # the raters did not agree
}


def recognises(path: Path) -> bool:
    return layout.find_root(path, _reports) is not None


def read(options: Iemocap) -> Listing:
    root = layout.find_root(options.path, _reports)
    if root is None:
        expected = "Session1/dialog/EmoEvaluation and Session1/sentences/wav"
        raise layout.not_this_corpus(options.path, "IEMOCAP", expected)
    clips = (
        file
        for session in _sessions(root)
        for file in filed({"audio": layout.inside(session, "sentences/wav")})
    )
    found = Inventory(options, clips)
    rows = found.joined([row for at in _reports(root) for row in _rows(at, options.attributes)])
    scales = dict.fromkeys(options.attributes, (1.0, 5.0))
    return Listing(options.path, rows, scales, notes=tuple(found.notes))


def _sessions(root: Path) -> list[Path]:
    return [at for name, at in layout.subfolders(root).items() if re.fullmatch(r"session\d", name)]


def _reports(root: Path) -> list[Path]:
    folders = (layout.inside(session, "dialog/emoevaluation") for session in _sessions(root))
    return [report for folder in folders for report in layout.tables_in(folder).values()]


def _rows(report: Path, attributes: Sequence[str]) -> Iterator[Row]:
    for number, line in enumerate(read_text(report).splitlines(), 1):
        if not line.startswith("["):  # a comment, or one rater's opinion
            continue
        origin = f"{report}, line {number}"
        if not (summary := SUMMARY.fullmatch(line)):
            raise DataError(
                f"{origin}: expected a line like "
                "'[1.25 - 3.75]  Ses01F_impro01_M000  neu  [3.0, 2.5, 2.0]'. Is it cut short?"
            )
        cells = {
            "name": summary["name"],
            "speaker": f"Ses{summary['session']}{summary['voice']}",
            "session": str(int(summary["session"])),
            "conversation": summary["dialogue"],
            "acting": "improvised" if "impro" in summary["dialogue"] else "scripted",
            "emotion": emotion(summary["code"], EMOTIONS, origin),
        }
        numbers = map(str.strip, summary["numbers"].split(","))
        yield Row(cells | dict(zip(attributes, numbers, strict=True)), origin)
