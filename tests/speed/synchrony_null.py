"""Count how often synchrony's test rejects on conversations in which nobody follows anybody.

Each repetition analyses 20 new dyads with small autoencoders: generated features, or with --speech
the eGeMAPS descriptors of 30 s of acted speech. The status is 1 if the count is too high for 5%.
"""

import argparse
import os
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

from scipy.stats import binomtest

from emolife.benchmark import synchrony
from emolife.scenarios.descriptors.smile import Egemaps

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.conversations import DRIFTS, SMALL, extracting, from_descriptors, generated, some_clips


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speech", type=Path, help="See tests/support/conversations.py.")
    parser.add_argument("--repetitions", type=int, default=100)
    parser.add_argument("--drift", choices=DRIFTS, default="none")
    parser.add_argument("--rooms", type=float, default=0, help="Of generated features.")
    given = parser.parse_args()
    build = partial(generated, dyads=20, rooms=given.rooms)
    if given.speech:
        frames_of = extracting(Egemaps(deltas=False, count=25))
        clips = some_clips(given.speech, 20)
        build = partial(from_descriptors, clips, frames_of, count=20, seconds=30)
    verdicts = Counter()
    for seed in range(given.repetitions):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            os.environ["EMOLIFE_CACHE"] = str(folder / "cache")
            manifest = build(folder, drift=given.drift, seed=seed)
            options = {"preset": SMALL, "seed": seed, "jobs": 1, "with_report": False}
            verdicts[synchrony(manifest, folder / "out", **options).verdict] += 1
    rejected = verdicts["approach"] + verdicts["recede"]
    print(f"Rejected {rejected} of {given.repetitions} times at 5%: {dict(verdicts)}")
    return binomtest(rejected, given.repetitions, 0.05, "greater").pvalue < 0.01


if __name__ == "__main__":
    sys.exit(main())
