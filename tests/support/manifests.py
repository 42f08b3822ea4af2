"""Small manifests, with the files that they name."""

import pytest

from emolife.scenarios.assembly import load_experiences
from emolife.scenarios.catalogue import TargetOptions
from emolife.scenarios.corpora.catalogue import Manifest
from emolife.scenarios.faults import DataError

SPLITS = ("train", "train", "train", "train", "dev", "test")


def write(path, rows):
    """Rows of dicts as CSV."""
    columns = list({column: None for row in rows for column in row})
    lines = [columns, *([str(row.get(column, "")) for column in columns] for row in rows)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(",".join(line) + "\n" for line in lines), encoding="utf-8")
    return path


def manifest(folder, rows, **options):
    """Writes the rows, and an empty file for each `audio` that does not start with `gone`."""
    path = write(folder / "manifest.csv", rows)
    for row in rows:
        if not (audio := row.get("audio", "gone")).startswith("gone"):
            file = folder / audio.replace("\\", "/")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch()
    return Manifest(path=path, **options)


def clips(splits=SPLITS, each=1, **columns):
    """`each` clips of one speaker per split. A column is one value, or a list that repeats."""
    rows = [
        {"audio": f"s{speaker}_{clip}.wav", "speaker": f"s{speaker}"}
        | ({"split": split} if split else {})
        for speaker, split in enumerate(splits)
        for clip in range(each)
    ]
    for column, values in columns.items():
        values = values if isinstance(values, list) else [values]
        for index, row in enumerate(rows):
            row[column] = values[index % len(values)]
    return rows


def trace(path, rate=10, **columns):
    frames = enumerate(zip(*columns.values(), strict=True))
    rows = [{"time": i / rate} | dict(zip(columns, row, strict=True)) for i, row in frames]
    return write(path, rows)


def traced(folder, splits=SPLITS, column="labels", rate=10, **columns):
    """Rows that each have a table of these traces."""
    rows = clips(splits)
    for row in rows:
        row[column] = f"{column.partition(':')[0]}/{row['speaker']}.csv"
        trace(folder / row[column], rate, **(columns or {"arousal": [0.1, -0.2, 0.3, 0.0]}))
    return rows


def load_folds(experiences, folds=None, **targets):
    options = {name: TargetOptions(**own) for name, own in (targets or {"arousal": {}}).items()}
    return load_experiences(experiences, options, folds)


def load(corpus, **targets):
    return load_folds({"X": corpus}, **targets)[0]["X"]


def faults_of(experiences, folds=None, **targets):
    named = experiences if isinstance(experiences, dict) else {"X": experiences}
    with pytest.raises(DataError) as caught:
        load_folds(named, folds, **targets)
    return caught.value.faults


def the_fault(experiences, folds=None, **targets):
    (fault,) = faults_of(experiences, folds, **targets)
    return fault


def speakers(experience, partition):
    return {recording.speaker for recording in experience.partition(partition)}


def partitions(experience):
    return {recording.name: recording.partition for recording in experience.recordings}
