"""Time a GRU's or LSTM's training step against torch's, and print the table as Markdown.

Torch is given the padded batch, not a packed one. The data is random. Exits with status 1 if a
target is missed.
"""

import argparse
import sys
import time
from typing import NamedTuple

import torch

from emolife.models.gru import GRU
from emolife.models.lstm import LSTM

INPUTS = 200
SECONDS_PER_SHAPE = 1.0
NETWORKS = {"GRU": (GRU, torch.nn.GRU), "LSTM": (LSTM, torch.nn.LSTM)}


class Shape(NamedTuple):
    batch: int
    frames: int
    layers: int = 4
    units: int = 100
    bidirectional: bool = False
    ragged: bool = False
    target: float = 1.0
    cell: str = "GRU"

    def __str__(self):
        traits = [name for name in ("bidirectional", "ragged") if getattr(self, name)]
        return ", ".join([f"{self.cell} {self.layers} x {self.units}", *traits])


SHAPES = [
    Shape(4, 7500, target=5),
    Shape(8, 1700, target=3),
    Shape(32, 200),
    Shape(1, 7500, layers=1),
    Shape(1, 1700),
    Shape(2, 500),
    Shape(3, 500),
    Shape(4, 1700, layers=2, bidirectional=True),
    Shape(16, 500, ragged=True),
    Shape(256, 50),
    Shape(256, 1),
    Shape(16, 1),
    Shape(1, 1),
    Shape(32, 1, layers=2, units=64),
    Shape(256, 1, layers=1, units=8),
    Shape(16, 1, layers=1, units=8),
    Shape(1, 1, layers=1, units=8),
    Shape(256, 100, layers=1, units=8),
    Shape(128, 50, layers=3, units=33, bidirectional=True, ragged=True),
    Shape(64, 50, layers=2, units=256),
    Shape(1, 1, layers=2, units=512),
    Shape(1, 2, layers=2, units=512),
    Shape(256, 2, layers=2, units=512),
    Shape(1, 200, layers=1, units=512),
    Shape(16, 100, layers=2, units=512),
    Shape(256, 20, layers=2, units=512),
    Shape(4, 1700, layers=2, units=64, bidirectional=True, cell="LSTM"),
    Shape(32, 200, cell="LSTM"),
]


def training_step(model, forward, wanted):
    optimizer = torch.optim.Adam(model.parameters())

    def step():
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(forward(), wanted).backward()
        optimizer.step()

    return step


def best_times(shape, clock):
    """The shortest step of torch's and of ours, taken in turns."""
    torch.manual_seed(0)
    our_class, stock_class = NETWORKS[shape.cell]
    ours = our_class(INPUTS, shape.layers, shape.units, shape.bidirectional)
    stock = stock_class(
        INPUTS, shape.units, shape.layers, batch_first=True, bidirectional=shape.bidirectional
    )
    stock.load_state_dict(ours.state_dict())
    x = torch.randn(shape.batch, shape.frames, INPUTS)
    wanted = torch.randn(shape.batch, shape.frames, shape.units * (1 + shape.bidirectional))
    shortest = shape.frames // 2 if shape.ragged else shape.frames
    lengths = torch.linspace(shortest, shape.frames, shape.batch).round().long()
    steps = [
        training_step(stock, lambda: stock(x)[0], wanted),
        training_step(ours, lambda: ours(x, lengths), wanted),
    ]
    rounds, deadline = [], time.perf_counter() + SECONDS_PER_SHAPE
    while len(rounds) < 3 or time.perf_counter() < deadline:
        rounds.append([seconds(step, clock) for step in steps])
    return map(min, zip(*rounds, strict=True))


def seconds(step, clock):
    start = clock()
    step()
    return clock() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument(
        "--cpu-time", action="store_true", help="for one thread on a machine that is busy"
    )
    parser.add_argument("--cell", choices=NETWORKS, default="GRU")
    options = parser.parse_args()
    clock = time.process_time if options.cpu_time else time.perf_counter
    print("| Batch x frames | Layers x units | Threads | torch ms | emolife ms | Ratio | Target |")
    print("|---|---|--:|--:|--:|--:|--:|")
    missed = 0
    for shape in (shape for shape in SHAPES if shape.cell == options.cell):
        for threads in options.threads:
            torch.set_num_threads(threads)
            stock, ours = best_times(shape, clock)
            short = stock / ours < shape.target
            missed += short
            print(
                f"| {shape.batch} x {shape.frames:,} | {shape} | {threads} | {stock * 1e3:,.2f} "
                f"| {ours * 1e3:,.2f} | {stock / ours:.2f} | {shape.target:g}{' MISSED' * short} |",
                flush=True,
            )
    return f"{missed} targets missed" if missed else 0


if __name__ == "__main__":
    sys.exit(main())
