"""Elastic weight consolidation (Kirkpatrick et al. 2017; thesis 3.3.2)."""

from typing import Any

from avalanche.benchmarks.utils import AvalancheDataset
from torch import Tensor

from emolife.models.model import Model
from emolife.strategies.fisher import fisher_diagonal
from emolife.strategies.strategy import Strategy


class EWC(Strategy):
    """Adds strength / 2 * sum(F * (weight - anchor)^2) for each past experience (eq. 3.55).

    Avalanche's EWCPlugin squares the gradient of each batch's loss, which is not the Fisher and
    changes with the batch size and the loss. It also leaves out the 1/2.
    """

    def __init__(self, strength: float, draws: int = 32) -> None:
        super().__init__()
        self.strength = strength
        self.draws = draws
        self.anchors: list[dict[str, Tensor]] = []
        self.fishers: list[dict[str, Tensor]] = []

    def consolidate(self, model: Model, train: AvalancheDataset) -> None:
        fisher = fisher_diagonal(model, [train[index] for index in range(len(train))], self.draws)
        self.fishers.append(fisher)
        self.anchors.append({name: model.get_parameter(name).detach().clone() for name in fisher})

    def before_backward(self, trainer: Any, *args: Any, **kwargs: Any) -> None:
        trainer.loss = trainer.loss + self.penalty(trainer.model)

    def penalty(self, model: Model) -> Tensor | float:
        weights = dict(model.named_parameters())
        terms = (
            (fisher[name] * (weights[name] - anchor[name]).square()).sum()
            for anchor, fisher in zip(self.anchors, self.fishers, strict=True)
            for name in fisher
        )
        return self.strength / 2 * sum(terms)

    def importances(self) -> dict[str, Tensor]:
        """Each parameter's importance to the latest experience."""
        return self.fishers[-1]

    def state_dict(self) -> dict[str, Tensor]:
        return {
            f"{kind}/{step}/{name}": tensor
            for kind, history in (("anchor", self.anchors), ("fisher", self.fishers))
            for step, tensors in enumerate(history)
            for name, tensor in tensors.items()
        }

    def load_state_dict(self, state: dict[str, Tensor]) -> None:
        found: dict[str, dict[int, dict[str, Tensor]]] = {"anchor": {}, "fisher": {}}
        for key, tensor in state.items():
            kind, step, name = key.split("/", 2)
            found[kind].setdefault(int(step), {})[name] = tensor
        self.anchors, self.fishers = (
            [steps[step] for step in sorted(steps)] for steps in found.values()
        )
