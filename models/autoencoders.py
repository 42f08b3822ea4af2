"""Many small autoencoders, each with its own frames, trained as one batch.

At this size a framework's step costs several times its arithmetic, so the gradient is written out.
NumPy multiplies each network's matrices apart, so none's numbers depend on its neighbours.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from pydantic import Field, PositiveInt

from emolife.models.kernels.compiling import MATRIX, ROW, kernel
from emolife.models.options import Options

_HELD_OUT = 1024  # frames at most, and at most a tenth
_BETAS = 0.9, 0.999

Layers = list[tuple[np.ndarray, np.ndarray]]  # weights [..., in, out] and biases [..., 1, out]


class AutoencoderOptions(Options):
    hidden: tuple[PositiveInt, ...] = Field(
        (64, 32, 12, 32, 64), min_length=1, description="The units of each hidden layer."
    )
    learning_rate: float = Field(6e-3, gt=0, le=0.1, description="Adam's, at the start.")
    batch_size: PositiveInt = Field(128, description="Frames in a step.")
    steps: PositiveInt = Field(64, description="Steps in a round, after which it is judged.")
    tolerance: float = Field(
        0.005, gt=0, lt=1, description="The share by which the held-out RMSE must fall to count."
    )
    stalls: PositiveInt = Field(
        4, description="Each round without such a fall halves the rate, and this many end training."
    )


@dataclass(frozen=True)
class Autoencoder:
    layers: Layers
    curve: list[float]  # the held-out RMSE after each round

    def reconstruct(self, frames: np.ndarray) -> np.ndarray:
        return forward(self.layers, frames)[-1]


def train(
    frames: Sequence[np.ndarray], seeds: Sequence[int], options: AutoencoderOptions
) -> list[Autoencoder]:
    """An autoencoder for each [frame, column] array, trained until its own error stops falling."""
    sizes = [frames[0].shape[1], *options.hidden, frames[0].shape[1]]
    pool = np.concatenate(frames, dtype=np.float32)
    firsts = np.cumsum([0, *map(len, frames)])
    learners = [
        _Learner(np.arange(*rows), np.random.default_rng(seed), sizes, options)
        for rows, seed in zip(pairwise(firsts), seeds, strict=True)
    ]
    active, step = learners, 0
    while active:
        state = np.stack([learner.state for learner in active], axis=1)
        weights, gradient = state[0], np.empty_like(state[0])
        layers, gradients = _layers(weights, sizes), _layers(gradient, sizes)
        rates = np.array([learner.rate for learner in active], np.float32)
        for rows in np.stack([next(learner.rounds) for learner in active], axis=1):
            step += 1
            backward(layers, forward(layers, pool[rows]), gradients)
            unbiased = math.sqrt(1 - _BETAS[1] ** step) / (1 - _BETAS[0] ** step)
            _adam(*state, gradient, rates * unbiased)
        for index, learner in enumerate(active):
            learner.judge(state[:, index], pool[learner.held_out])
        active = [learner for learner in active if learner.stalls < options.stalls]
    return [learner.network for learner in learners]


def forward(layers: Layers, frames: np.ndarray) -> list[np.ndarray]:
    """The frames, then each layer's output."""
    activations = [frames]
    for depth, (weight, bias) in enumerate(layers, 1):
        output = activations[-1] @ weight
        output += bias
        if _rectifies(depth, layers):
            np.maximum(output, 0, out=output)
        activations.append(output)
    return activations


def _rectifies(depth: int, layers: Layers) -> bool:
    """The code in the middle stays linear, since a dead unit there would narrow it for good."""
    return depth not in (len(layers) // 2, len(layers))


def backward(layers: Layers, activations: list[np.ndarray], gradients: Layers) -> None:
    """Fill in the gradients of half the squared error, summed over the batch."""
    error = activations[-1] - activations[0]
    ones = np.ones((1, error.shape[-2]), error.dtype)
    for depth in reversed(range(len(layers))):
        inputs = activations[depth]
        np.matmul(inputs.mT, error, out=gradients[depth][0])
        np.matmul(ones, error, out=gradients[depth][1])
        if depth:
            error = error @ layers[depth][0].mT
            if _rectifies(depth, layers):
                error *= inputs > 0


class _Learner:
    """One network's share of the batch: its weights, its frames' order and its progress."""

    def __init__(
        self,
        rows: np.ndarray,
        random: np.random.Generator,
        sizes: list[int],
        options: AutoencoderOptions,
    ) -> None:
        count = sum((inputs + 1) * outputs for inputs, outputs in pairwise(sizes))
        self.state = np.zeros((3, count), np.float32)  # the weights, and Adam's two moments
        self.network = Autoencoder(_layers(self.state[0], sizes), [])
        for weight, _ in self.network.layers:
            weight[:] = random.normal(0, math.sqrt(2 / sum(weight.shape)), weight.shape)
        held_out = min(_HELD_OUT, math.ceil(len(rows) / 10))
        self.held_out, rows = np.split(random.permutation(rows), [held_out])
        self.rounds = _rounds(rows, random, options.steps, options.batch_size)
        self.rate, self.stalls, self._tolerance = options.learning_rate, 0, options.tolerance

    def judge(self, state: np.ndarray, held_out: np.ndarray) -> None:
        self.state[:] = state
        error = float(np.sqrt(np.square(self.network.reconstruct(held_out) - held_out).mean()))
        if not error < min(self.network.curve, default=math.inf) * (1 - self._tolerance):
            self.stalls += 1
            self.rate /= 2
        self.network.curve.append(error)


def _rounds(
    rows: np.ndarray, random: np.random.Generator, steps: int, batch_size: int
) -> Iterator[np.ndarray]:
    """[step, frame]: one shuffled pass over the rows after another, cut into rounds."""
    waiting, size = rows[:0], steps * batch_size
    while True:
        passes = math.ceil((size - len(waiting)) / len(rows))
        if passes > 0:
            waiting = np.concatenate([waiting, *(random.permutation(rows) for _ in range(passes))])
        yield waiting[:size].reshape(steps, batch_size)
        waiting = waiting[size:]


def _layers(flat: np.ndarray, sizes: list[int]) -> Layers:
    """Views of [..., parameter], so that one Adam step covers every layer."""
    layers, first = [], 0
    for inputs, outputs in pairwise(sizes):
        last = first + (inputs + 1) * outputs
        block = flat[..., first:last].reshape(*flat.shape[:-1], inputs + 1, outputs)
        layers.append((block[..., :-1, :], block[..., -1:, :]))
        first = last
    return layers


@kernel(MATRIX, MATRIX, MATRIX, MATRIX, ROW)
def _adam(
    weights: np.ndarray,
    means: np.ndarray,
    squares: np.ndarray,
    gradients: np.ndarray,
    rates: np.ndarray,
) -> None:
    first, second = np.float32(1 - _BETAS[0]), np.float32(1 - _BETAS[1])
    for network, rate in enumerate(rates):
        weight, mean, square = weights[network], means[network], squares[network]
        for index in range(len(weight)):
            gradient = gradients[network, index] + np.float32(1e-15)  # or denormals would stall
            mean[index] += first * (gradient - mean[index])
            square[index] += second * (gradient * gradient - square[index])
            weight[index] -= rate * mean[index] / (np.sqrt(square[index]) + np.float32(1e-8))
