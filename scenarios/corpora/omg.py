"""OMG-Emotion: a table per split, and the utterances that its script cuts from YouTube videos."""

from pathlib import Path

from emolife.scenarios.corpora import layout
from emolife.scenarios.corpora.catalogue import Omg
from emolife.scenarios.corpora.inventory import Inventory, counted, filed
from emolife.scenarios.corpora.label_tables import emotion, listed, stem
from emolife.scenarios.corpora.listing import Listing, Row

# Each split's table, or the first of them that is there.
TABLES = {
    "train": ("omg_trainvideos",),
    "dev": ("omg_validationvideos",),
    "test": ("omg_testvideos_withlabels", "omg_testvideos_withoutlabels"),
}
# `start` and `end` are times in the whole video, so they do not apply to the clips.
COLUMNS = {"link": "link", "video": "video", "utterance": "utterance"}
LABELS = {"arousal": "arousal", "valence": "valence", "emotion": "EmotionMaxVote"}
EMOTIONS = {
    "0": "anger",
    "1": "disgust",
    "2": "fear",
    "3": "happiness",
    "4": "neutral",
    "5": "sadness",
    "6": "surprise",
}
SCALES = {"arousal": (0.0, 1.0), "valence": (-1.0, 1.0)}


def recognises(path: Path) -> bool:
    return layout.find_root(path, _is_package) is not None


def read(options: Omg) -> Listing:
    root = layout.find_root(options.path, _is_package)
    if root is None:
        expected = "omg_TrainVideos.csv and clips such as VIDEO/utterance_1.mp4"
        raise layout.not_this_corpus(options.path, "OMG-Emotion", expected)
    tables = layout.tables_in(root)
    utterances = [
        _utterance(row, split)
        for split, names in TABLES.items()
        for table in [tables[name] for name in names if name in tables][:1]
        for row in listed(table, COLUMNS, LABELS)
    ]
    media = filed({"audio": root, "video": root})
    clips = (file for file in media if file[1].parent.name != "youtube_videos_temp")
    found = Inventory(options, clips, lambda path: f"{path.parent.name}/{path.stem}")
    rows = found.joined(utterances, missing="their clips are missing, as dead links cause")

    last_split = {row.cells.get("speaker"): row.cells["split"] for row in rows}
    kept, shared = [], []
    for row in rows:
        if row.cells["split"] == last_split[row.cells.get("speaker")]:
            kept.append(row)
        else:
            shared.append(row.cells["name"])
    leaks = counted("Utterances left out because a later split shares their YouTube video", shared)
    return Listing(options.path, kept, SCALES, notes=(*found.notes, *leaks))


def _is_package(folder: Path) -> bool:
    return TABLES["train"][0] in layout.tables_in(folder)


def _utterance(row: Row, split: str) -> Row:
    cells = {
        "name": f"{row.cells['video']}/{stem(row.cells['utterance'])}",
        "speaker": row.cells["link"].rpartition("v=")[2],  # a monologue has one speaker
        "split": split,
        "arousal": row.cells.get("arousal", ""),
        "valence": row.cells.get("valence", ""),
        "emotion": emotion(row.cells.get("emotion", "").removesuffix(".0"), EMOTIONS, row.origin),
    }
    return Row(cells, row.origin)
