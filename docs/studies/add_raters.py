"""Give a manifest's traces six generated raters: python add_raters.py MANIFEST OUT

Each rater follows the trace with a gain and a lag of their own, and with slow noise. So they
disagree most where the trace is far from zero, or changes. The gold standard stays as it was.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

RATERS = 6
TARGETS = ("arousal", "valence")


def rating(trace: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """For ten labels a second: a lag within one second, and noise that takes two to change."""
    steps = np.arange(len(trace))
    lagged = np.interp(steps - random.uniform(-10, 10), steps, trace)
    noise = gaussian_filter1d(random.normal(size=len(trace)), 20)
    return np.clip(random.uniform(0.6, 1.4) * lagged + 0.1 * noise / noise.std(), -1, 1)


def main(source: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    manifest, random = pd.read_csv(source), np.random.default_rng(0)
    for column in ("audio", "labels"):
        manifest[column] = [(source.parent / name).resolve() for name in manifest[column]]
    for target in TARGETS:
        names = [f"{file.stem}.{target}.csv" for file in manifest["labels"]]
        for file, name in zip(manifest["labels"], names, strict=True):
            labels = pd.read_csv(file, sep=";", index_col="timestamp")
            ratings = {f"R{n}": rating(labels[target].to_numpy(), random) for n in range(RATERS)}
            pd.DataFrame(ratings, labels.index).round(4).to_csv(out / name)
        manifest[f"raters:{target}"] = names
    manifest.to_csv(out / "manifest.csv", index=False)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
