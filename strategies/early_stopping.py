"""Early stopping that always ends on the best weights."""

import math
from typing import Any

from avalanche.core import SupervisedPlugin
from torch import Tensor

from emolife.models.model import Model, evaluating


class EarlyStopping(SupervisedPlugin):
    """Scores the phase under way after each epoch; higher is better.

    Avalanche's EarlyStoppingPlugin keeps the last weights unless patience runs out, lets the
    untrained model compete, and can watch a stale score of another experience.
    """

    def __init__(self, patience: int) -> None:
        super().__init__()
        self._patience = patience
        self.scores: list[float] = []
        self._best_weights: dict[str, Tensor] | None = None
        self._best_score, self._best_epoch = -math.inf, 0

    def after_training_epoch(self, trainer: Any, *args: Any, **kwargs: Any) -> None:
        with evaluating(trainer.model):
            self.scores.append(score := trainer.phase.score())
        if score > self._best_score:
            self._best_score, self._best_epoch = score, len(self.scores)
            weights = trainer.model.state_dict()
            self._best_weights = {name: tensor.clone() for name, tensor in weights.items()}
        elif len(self.scores) - self._best_epoch >= self._patience:
            trainer.stop_training()

    def finish(self, model: Model) -> None:
        """Put the best weights back, and start afresh."""
        if self._best_weights is None:
            raise ValueError("no epoch had a dev score: are the dev labels constant or too few?")
        model.load_state_dict(self._best_weights)
        self.scores, self._best_weights = [], None
        self._best_score, self._best_epoch = -math.inf, 0
