"""MSP-Podcast: one table of consensus labels, and a folder of speaking turns."""

from pathlib import Path

from emolife.scenarios.corpora import layout
from emolife.scenarios.corpora.catalogue import MspPodcast
from emolife.scenarios.corpora.inventory import Inventory, counted, filed
from emolife.scenarios.corpora.label_tables import emotion, listed, stem
from emolife.scenarios.corpora.listing import Listing, Row
from emolife.scenarios.faults import DataError, suggestion

TABLES = ("labels_consensus", "labels_concensus")
COLUMNS = {"name": "FileName", "split": "Split_Set", "speaker": "SpkrID"}
LABELS = {
    "emotion": "EmoClass",
    "arousal": "EmoAct",
    "valence": "EmoVal",
    "dominance": "EmoDom",
    "gender": "Gender",
}
EMOTIONS = {
    "A": "anger",
    "C": "contempt",
    "D": "disgust",
    "F": "fear",
    "H": "happiness",
    "N": "neutral",
    "S": "sadness",
    "U": "surprise",
    "O": "other",
    "X": "",  # the raters did not agree
}
SCALES = dict.fromkeys(("arousal", "valence", "dominance"), (1.0, 7.0))
UNKNOWN = "unknown"


def recognises(path: Path) -> bool:
    return layout.find_root(path, _table) is not None


def read(options: MspPodcast) -> Listing:
    root = layout.find_root(options.path, _table)
    if root is None or (table := _table(root)) is None:
        expected = "Audios/ and labels_consensus.csv"
        raise layout.not_this_corpus(options.path, "MSP-Podcast", expected)
    found = Inventory(options, filed({"audio": layout.subfolders(root).get("audios", root)}))
    rows = found.joined([_turn(row) for row in listed(table, COLUMNS, LABELS)])

    test_sets = {split for row in rows if (split := _split(row)).startswith("test")} - {"test"}
    wanted = options.test_set.lower()
    if test_sets and wanted not in test_sets:
        raise DataError(
            f"{table} has no clips of `test_set: {options.test_set}`. "
            + suggestion(wanted, sorted(map(str.title, test_sets)))
        )
    kept, others = [], []
    for row in rows:
        if _split(row) == wanted:
            kept.append(Row({**row.cells, "split": "test"}, row.origin))
        elif _split(row) in test_sets:
            others.append(row.cells["name"])
        else:
            kept.append(row)
    nameless = [row.cells["name"] for row in kept if row.cells["speaker"].startswith(UNKNOWN)]
    notes = (
        *found.notes,
        *counted(f"Clips left out because `test_set` is {options.test_set}", others),
        *counted("Clips of unknown speakers, taken as one speaker per podcast", nameless),
    )
    return Listing(options.path, kept, SCALES, notes=notes)


def _table(folder: Path) -> Path | None:
    tables = layout.tables_in(layout.inside(folder, "labels")) | layout.tables_in(folder)
    return next((tables[name] for name in TABLES if name in tables), None)


def _split(row: Row) -> str:
    return row.cells.get("split", "").lower()


def _turn(row: Row) -> Row:
    name, speaker = stem(row.cells["name"]), row.cells["speaker"]
    if speaker.lower() in ("", UNKNOWN):
        podcast = "_".join(name.split("_")[:2])  # MSP-PODCAST_0001_0008 is from podcast 0001
        speaker = f"{UNKNOWN} in {podcast}, {_split(row)}"
    word = emotion(row.cells.get("emotion", ""), EMOTIONS, row.origin)
    return Row({**row.cells, "name": name, "speaker": speaker, "emotion": word}, row.origin)
