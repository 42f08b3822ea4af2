"""The base of our strategies: an Avalanche plugin that can take stock of an experience."""

from typing import Any

from avalanche.benchmarks.utils import AvalancheDataset
from avalanche.core import SupervisedPlugin

from emolife.models.model import Model


class Strategy(SupervisedPlugin):
    """Avalanche's hooks, and `consolidate`.

    With `state_dict` and `load_state_dict`, a study can save the strategy between experiences;
    without them its whole order runs in one worker. With `importances()`, it gets Venn diagrams.
    """

    # A study clears this, and consolidates in a stage that several settings can share.
    consolidates_after_training = True

    def consolidate(self, model: Model, train: AvalancheDataset) -> None:
        """Take what is needed from an experience that the model has just learned."""

    def after_training_exp(self, trainer: Any, *args: Any, **kwargs: Any) -> None:
        if self.consolidates_after_training:
            self.consolidate(trainer.model, trainer.experience.dataset)


def saves_state(plugin: object) -> bool:
    return hasattr(plugin, "state_dict") and hasattr(plugin, "load_state_dict")
