"""Tiny generated corpora with supplied features, and studies that run on them in a moment."""

import json

import numpy as np
import pandas as pd

import emolife.benchmark as emolife

SPLITS = ["train"] * 4 + ["dev"] * 2 + ["test"] * 2
CLASSES = ["anger", "happiness", "neutral", "sadness"]


def write_traces(folder, cultures=("A", "B"), rates=None, delay=0.0, seconds=8):
    """Culture k shows arousal in feature k and valence in feature k + 1, of five."""
    rows = []
    folder.mkdir(exist_ok=True)
    for k, culture in enumerate(cultures):
        for number, split in enumerate(SPLITS):
            name = f"{k}_{number}"
            random = np.random.default_rng([k, number])
            length = seconds + number % 3
            knots = random.uniform(-1, 1, (length + 1, 5))
            knots[:, [c for c in range(5) if c not in (k, k + 1)]] *= 0.2

            def signal(times, column, knots=knots):
                return np.interp(times, np.arange(len(knots)), knots[:, column])

            times = np.arange(length * 50) / 50
            features = {f"f{c}": signal(times, c) for c in range(5)} | {"f_mark": k + 0 * times}
            pd.DataFrame({"time": times, **features}).to_csv(folder / f"{name}.x.csv", index=False)
            face = {"time": times[::2], "au1": signal(times[::2], k), "au2": signal(times[::2], 4)}
            pd.DataFrame(face).to_parquet(folder / f"{name}.face.parquet")
            rate = (rates or {}).get(culture, 10)
            times = np.arange(length * rate) / rate
            traces = {"arousal": signal(times - delay, k), "valence": signal(times - delay, k + 1)}
            pd.DataFrame({"time": times, **traces}).to_csv(folder / f"{name}.y.csv", index=False)
            files = (f"{name}.x.csv", f"{name}.face.parquet", f"{name}.y.csv")
            rows.append((name, *files, f"s{name}", split, culture))
    columns = ["name", "features:x", "features:face", "labels", "speaker", "split", "culture"]
    pd.DataFrame(rows, columns=columns).to_csv(folder / "manifest.csv", index=False)
    return folder / "manifest.csv"


def write_clips(folder, cultures=("A", "B")):
    """Class k raises feature k; `arousal` is a number for each clip."""
    rows = []
    folder.mkdir(exist_ok=True)
    for c, culture in enumerate(cultures):
        for number, split in enumerate(SPLITS):
            for clip in range(8):
                name, k = f"{c}_{number}_{clip}", clip % 4
                random = np.random.default_rng([c, number, clip])
                values = random.normal(0, 0.3, (10 + 3 * clip, 4)) + np.eye(4)[k]
                table = pd.DataFrame(values, columns=list("abcd"))
                table.assign(time=table.index / 20).to_csv(folder / f"{name}.csv", index=False)
                rows.append(
                    (f"{name}.csv", CLASSES[k], k / 2 - 0.75, f"{c}{number}", split, culture)
                )
    columns = ["features:x", "emotion", "arousal", "speaker", "split", "culture"]
    pd.DataFrame(rows, columns=columns).to_csv(folder / "manifest.csv", index=False)
    return folder / "manifest.csv"


def study(manifest, cultures=("A", "B"), each=None, **keys):
    experiences = {
        name: {"path": str(manifest), "where": {"culture": name}, **(each or {})}
        for name in cultures
    }
    return {
        "experiences": experiences,
        "targets": ["arousal", "valence"],
        "inputs": {"x": {"descriptors": "x"}},
        "model": {"name": "gru", "layers": 1, "units": 12},
        "strategies": ["sequential"],
        **keys,
        "training": {"epochs": 3, "learning_rate": 0.02, "loss": "mse", "chunk": None}
        | keys.get("training", {}),
    }


def run(study, out, jobs=1):
    return emolife.run(study, out, jobs=jobs, with_report=False)


def value(results, metric="ccc", partition="test", **where):
    """The mean of the scores that match, of which there must be some."""
    rows = results.scores
    for column, wanted in {"metric": metric, "partition": partition, **where}.items():
        rows = rows[rows[column] == wanted]
    assert len(rows)
    return rows["value"].mean()


def stages(out, kind=None):
    """When each finished stage was written, by key."""
    records = {file: json.loads(file.read_text()) for file in out.glob("stages/[!.]*/stage.json")}
    return {
        file.parent.name: file.stat().st_mtime_ns
        for file, record in records.items()
        if kind in (None, record["kind"])
    }
