"""Time `emolife synchrony` from descriptors; exit with status 1 if a target is missed.

The conversations are built from acted speech, and their 130 ComParE descriptors are supplied as
Parquet tables, with an empty cache. The loop is plain PyTorch, with the same frames, batch size and
number of steps, on one thread like the batch, and is timed on a few conversations only.
"""

import argparse
import os
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import torch
from threadpoolctl import threadpool_limits

from emolife.models.autoencoders import AutoencoderOptions, train
from emolife.scenarios.descriptors.smile import Compare

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.conversations import extracting, from_descriptors, some_clips

MOST_SECONDS, MOST_GIGABYTES, LEAST_RATIO = 300, 4, 3
LOOPED = 8  # conversations, which make one batch


def whole_command(manifest, jobs):
    """Seconds, CPU seconds, and the peak memory of all its processes together."""
    folder = manifest.parent
    command = [Path(sys.executable).with_name("emolife"), "synchrony", manifest, "--jobs", jobs]
    command += ["--out", folder / "out", "--descriptors", "voice"]
    environment = os.environ | {"EMOLIFE_CACHE": str(folder / "cache")}
    start, peak, cpu = time.perf_counter(), 0, {}
    process = psutil.Popen(list(map(str, command)), env=environment)
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(one.memory_info().rss for one in family))
            cpu |= {one.pid: sum(one.cpu_times()[:2]) for one in family}
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.2)
    if process.returncode:
        sys.exit("emolife synchrony failed")
    return time.perf_counter() - start, sum(cpu.values()), peak / 1e9


def speakers_frames(manifest):
    for row in pd.read_csv(manifest).head(2 * LOOPED).to_dict("records"):
        table = pd.read_parquet(manifest.parent / row["features:voice"]).set_index("time")
        table = (table - table.mean()) / table.std()
        turns = pd.read_csv(manifest.parent / row["turns"]).to_numpy()
        yield np.concatenate([table.loc[start:end].to_numpy(np.float32) for start, end in turns])


def train_in_torch(frames, steps, options):
    sizes = [frames.shape[1], *options.hidden, frames.shape[1]]
    layers = [(torch.nn.Linear(*shape), torch.nn.ReLU()) for shape in pairwise(sizes)]
    network = torch.nn.Sequential(*[part for layer in layers for part in layer][:-1])
    optimizer = torch.optim.Adam(network.parameters(), options.learning_rate)
    for rows in torch.randint(len(frames), (steps, options.batch_size)):
        batch = frames[rows]
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(network(batch), batch).backward()
        optimizer.step()


def batch_and_loop(manifest):
    """The CPU seconds of each."""
    frames, options = list(speakers_frames(manifest)), AutoencoderOptions()
    torch.set_num_threads(1)
    train_in_torch(torch.from_numpy(frames[0]), 1, options)  # its first step imports much
    with threadpool_limits(1):
        start = time.process_time()
        networks = train(frames, range(len(frames)), options)
        middle = time.process_time()
        for own, network in zip(frames, networks, strict=True):
            train_in_torch(torch.from_numpy(own), len(network.curve) * options.steps, options)
    return middle - start, time.process_time() - middle


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path, help="See tests/support/conversations.py.")
    parser.add_argument("--conversations", type=int, default=197)
    parser.add_argument("--jobs", type=int, default=2)
    given = parser.parse_args()
    clips, frames_of = some_clips(given.speech, 80), extracting(Compare(deltas=True))
    with tempfile.TemporaryDirectory() as folder:
        manifest = from_descriptors(clips, frames_of, Path(folder), given.conversations, 180, 0)
        seconds, cpu, gigabytes = whole_command(manifest, given.jobs)
        batch, loop = batch_and_loop(manifest)
    print(
        f"{given.conversations} conversations of 3 minutes, with the control and the report: "
        f"{seconds:.0f} s ({cpu:.0f} s of CPU), {gigabytes:.2f} GB\n"
        f"Training {LOOPED} conversations: {batch:.1f} s of CPU as a batch and {loop:.1f} s in a "
        f"loop, {loop / batch:.1f} times as fast"
    )
    return seconds > MOST_SECONDS or gigabytes > MOST_GIGABYTES or loop / batch < LEAST_RATIO


if __name__ == "__main__":
    sys.exit(main())
