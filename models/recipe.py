"""A model as the study describes it, ready to be built inside another or alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from torch import nn

from emolife.models.model import Model
from emolife.models.network import Network


class Setup(NamedTuple):
    """The first argument of a `Model` class, where a backbone gets its number of inputs."""

    seed: int
    entry_layers: bool = False  # whether it will meet more than one input


@dataclass(frozen=True)
class Recipe:
    implementation: Callable[..., Any]  # a backbone or a `Model`
    options: Mapping[str, Any] = field(default_factory=dict)

    def backbone(self, n_inputs: int) -> nn.Module:
        return self.implementation(n_inputs, **self.options)

    def model(self, setup: Setup) -> Model:
        """A backbone gets heads."""
        if is_model(self.implementation):
            return self.implementation(setup, **self.options)
        return Network(self.backbone, *setup)


def is_model(implementation: object) -> bool:
    return isinstance(implementation, type) and issubclass(implementation, Model)
