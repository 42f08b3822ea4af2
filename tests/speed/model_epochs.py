"""Time an epoch of each model at RECOLA's size, and print the tables as Markdown.

An epoch is one pass of training over 9 recordings of 7,500 steps, and the scoring of 9 more. A
model's is the sum over its phases. It is compared with the epochs of the plain networks that it
contains, each trained alone. The data is generated, and times are one thread's CPU time. Exits
with status 1 if a target is missed.
"""

import resource
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from avalanche.core import SupervisedPlugin
from scipy.ndimage import uniform_filter1d
from threadpoolctl import threadpool_limits

sys.path.insert(0, str(Path(__file__).parents[1]))

from emolife.benchmark.judging import gold_of
from emolife.benchmark.parts import Part
from emolife.benchmark.predicting import best_chain
from emolife.models.catalogue import PostProcessing
from emolife.models.targets import Target
from emolife.scenarios.frames import Trace
from support.lessons import build, example, learn, trained
from support.networks import AROUSAL

RECORDINGS, STEPS, RATE, EPOCHS = 9, 7500, 25, 4
MOST_RATIO, MOST_GIGABYTES, MOST_POST_SECONDS = 1.5, 4, 2
RANDOM = np.random.default_rng(0)

AUDIO, FACE = {"audio": 88}, {"face": 168}
BOTH = AUDIO | FACE
LAYER, CRITIC = {"name": "gru", "layers": 1}, {"name": "gru", "layers": 1, "units": 32}
# Each model with its input, and then the networks that it contains with theirs.
CASES = {
    "strength (svr, gru)": [("strength", AUDIO), ("svr", AUDIO), ("gru", AUDIO)],
    "strength (blstm, blstm)": [
        ({"name": "strength", "first": "blstm", "second": "blstm"}, AUDIO),
        *[("blstm", AUDIO)] * 2,
    ],
    "ddat": [("ddat", AUDIO), *[("gru", AUDIO)] * 2],
    "ddat, error-vector": [
        ({"name": "ddat", "difficulty": "error-vector"}, AUDIO),
        ("gru", AUDIO),
        ("gru", {"audio": 2 * 88}),
    ],
    "ddat, uncertainty": [
        ({"name": "ddat", "difficulty": "uncertainty"}, AUDIO),
        *[("gru", AUDIO)] * 2,
    ],
    # The critic trains on each recording twice: with its labels, and with the predictions.
    "cgan": [("cgan", AUDIO), ("gru", AUDIO), *[(CRITIC, AUDIO)] * 2],
    "emobed": [("emobed", BOTH), ("gru", AUDIO), ("gru", FACE)],
    "fusion": [("fusion", BOTH), (LAYER, AUDIO), (LAYER, FACE), (LAYER, {"embedded": 2 * 64})],
    "late-fusion": [
        ("late-fusion", BOTH),
        *[(member, stream) for member in ("svr", "gru") for stream in (AUDIO, FACE)],
    ],
}


def smooth(width):
    """Unit noise that drifts over about four seconds, as windowed features do."""
    return 10 * uniform_filter1d(RANDOM.standard_normal((STEPS, width), np.float32), 100, axis=0)


def recordings(widths):
    """Features that share 60 causes, the first of which is most of the label."""
    mixing = {name: RANDOM.normal(0, 0.09, (60, width)) for name, width in widths.items()}
    examples = []
    for _ in range(2 * RECORDINGS):
        causes = smooth(60)
        streams = {
            name: torch.from_numpy(0.7 * smooth(widths[name]) + causes @ one.astype(np.float32))
            for name, one in mixing.items()
        }
        labels = torch.from_numpy(0.2 * causes[:, :1] + 0.15 * smooth(1))
        examples.append(example(labels, extras={"disagreement": labels.abs()}, **streams))
    return examples[:RECORDINGS], examples[RECORDINGS:]


class Stopwatch(SupervisedPlugin):
    """As any plugin does, it has an SVR trained by gradient."""

    def __init__(self):
        super().__init__()
        self.seconds = defaultdict(list)

    def before_training_epoch(self, trainer, **kwargs):
        self.started = time.process_time()

    def after_training_epoch(self, trainer, **kwargs):
        self.seconds[trainer.phase.name].append(time.process_time() - self.started)


def epoch_seconds(description, widths):
    train, dev = recordings(widths)
    learn(build(description, train), train, dev, watch := Stopwatch(), epochs=EPOCHS)
    return sum(np.median(own[1:]) for own in watch.seconds.values())


def timed(work, *arguments):
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def clips(count=500, width=5000, classes=8):
    centres = 0.1 * torch.randn(classes, width)
    moods = torch.arange(2 * count) % classes
    examples = [
        example(m[None], per_clip=True, x=centres[m] + torch.randn(1, width)) for m in moods
    ]
    return examples[:count], examples[count:], (Target("mood", tuple(map(str, range(classes)))),)


def post_processing_seconds():
    traces = [Trace(np.arange(STEPS) / RATE, smooth(1)[:, 0]) for _ in range(RECORDINGS)]
    outputs = [0.5 * trace.values[:, None] + RANDOM.normal(size=(STEPS, 1)) for trace in traces]
    names = tuple(map(str, range(RECORDINGS)))
    labels = {"labels": {"arousal": traces}, "classes": {"arousal": ()}, "delay": {"arousal": 0}}
    part = Part("A", names, names, {}, **labels, rate=RATE, per_clip=False, durations=())
    (gold,) = gold_of(part, AROUSAL)
    return timed(best_chain, [(gold, outputs)], PostProcessing())


def main():
    ratios, alone = [], {}
    print("| Model | Epoch, s | Its networks' epochs, s | Ratio |\n|---|--:|--:|--:|")
    for name, (whole, *networks) in CASES.items():
        alone |= {str(one): epoch_seconds(*one) for one in networks if str(one) not in alone}
        own, contained = epoch_seconds(*whole), sum(alone[str(one)] for one in networks)
        ratios.append(own / contained)
        print(f"| {name} | {own:.2f} | {contained:.2f} | {ratios[-1]:.2f} |", flush=True)
    jobs = {
        "SVR, six values of C, 67,500 steps of 1,000": timed(
            trained, "svr", *recordings({"words": 1000})
        ),
        "SVR, six values of C, 500 clips of 5,000 in 8 classes": timed(trained, "svr", *clips()),
        "Post-processing search, one target": (post := post_processing_seconds()),
    }
    print("\n| Job | Seconds |\n|---|--:|")
    print("\n".join(f"| {job} | {seconds:.2f} |" for job, seconds in jobs.items()))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    print(f"\nPeak memory of the whole run: {gigabytes:.1f} GB")
    return max(ratios) > MOST_RATIO or gigabytes > MOST_GIGABYTES or post > MOST_POST_SECONDS


if __name__ == "__main__":
    torch.set_num_threads(1)
    with threadpool_limits(1):
        sys.exit(int(main()))
