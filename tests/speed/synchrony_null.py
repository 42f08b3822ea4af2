"""Count how often synchrony's test rejects on conversations in which nobody follows anybody.

Each repetition pairs acted speakers anew, and analyses 20 conversations of 30 s from their eGeMAPS
descriptors, with small autoencoders. It exits with status 1 if the count is unlikely at 5%.
"""

import argparse
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from scipy.stats import binomtest

from emolife.benchmark import synchrony
from emolife.scenarios.descriptors.smile import Egemaps

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.conversations import DRIFTS, SMALL, extracting, from_descriptors, some_clips


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path, help="See tests/support/conversations.py.")
    parser.add_argument("--repetitions", type=int, default=200)
    parser.add_argument("--drift", choices=DRIFTS, default="none")
    given = parser.parse_args()
    clips, frames_of = some_clips(given.speech, 20), extracting(Egemaps(deltas=False, count=25))
    verdicts = Counter()
    for seed in range(given.repetitions):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            os.environ["EMOLIFE_CACHE"] = str(folder / "cache")
            manifest = from_descriptors(clips, frames_of, folder, 20, 30, seed, given.drift)
            options = {"preset": SMALL, "seed": seed, "jobs": 1, "with_report": False}
            verdicts[synchrony(manifest, folder / "out", **options).verdict] += 1
        print(dict(verdicts), flush=True)
    rejected = verdicts["approach"] + verdicts["recede"]
    print(f"Rejected {rejected} of {given.repetitions} times at 5%")
    return binomtest(rejected, given.repetitions, 0.05).pvalue < 0.01


if __name__ == "__main__":
    sys.exit(main())
