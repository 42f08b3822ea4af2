"""What every model offers, so that any strategy can train it without knowing it by name."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from emolife.models.batches import Inputs, joined, packed
from emolife.models.targets import Target

# From outputs and labels to a loss.
Criterion = Callable[[Tensor, Tensor], Tensor]


class Diverged(FloatingPointError):
    """Training has led to values that are not finite."""


@dataclass(frozen=True)
class Phase:
    """One stretch of training, with early stopping of its own."""

    name: str
    trains: nn.Module  # the rest of the model is frozen meanwhile
    loss: Callable[[Inputs, Tensor, Tensor], Tensor]  # from inputs, outputs and labels


class Model(nn.Module):
    """`forward(x: Inputs)` gives `[batch, time, output]`, laid out by `output_columns`."""

    targets: tuple[Target, ...] = ()

    def grow(self, widths: Mapping[str, int], targets: Sequence[Target]) -> None:
        """Add, by name, whatever an input of these streams and these targets need."""
        raise NotImplementedError

    def phases(self, criterion: Criterion) -> list[Phase]:
        return [Phase("main", self, lambda _, outputs, labels: criterion(outputs, labels))]

    def details(self, x: Inputs) -> dict[str, Tensor]:
        """By-products for the report, `[batch, time, width]` each, such as `embedding:audio`."""
        return {}

    def facts(self) -> dict[str, float]:
        """What training has settled, for the report: a member's share in a fusion, say."""
        return {}

    def predict(self, sequences: Sequence[Inputs]) -> list[np.ndarray]:
        """Each sequence's outputs `[time, output]`, without padding."""
        device = next(self.parameters()).device
        results: dict[int, np.ndarray] = {}
        with evaluating(self), torch.no_grad():
            for batch in packed(sequences):
                inputs = joined([sequences[index] for index in batch])
                outputs = self(inputs.to(device)).cpu().numpy()
                for index, output, length in zip(batch, outputs, inputs.lengths, strict=True):
                    results[index] = output[: int(length)]
        if not all(np.isfinite(output).all() for output in results.values()):
            raise Diverged("training diverged: the predictions are not finite")
        return [results[index] for index in range(len(sequences))]


@contextmanager
def evaluating(model: nn.Module) -> Iterator[None]:
    """Switch off dropout and running statistics, and put every layer's mode back afterwards."""
    modes = {module: module.training for module in model.modules()}
    model.eval()
    try:
        yield
    finally:
        for module, training in modes.items():
            module.training = training


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Torch's global generator, on a stream of its own for the block."""
    with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        yield
