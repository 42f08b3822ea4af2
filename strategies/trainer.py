"""The one training loop: Avalanche's supervised template, running a model's phases."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from avalanche.training.templates import SupervisedTemplate
from torch import Tensor
from torch.utils.data import DataLoader

from emolife.models.model import Criterion, Diverged, Model, Phase
from emolife.strategies.catalogue import Training
from emolife.strategies.early_stopping import EarlyStopping
from emolife.strategies.sampler import PairedBatches


class Trainer(SupervisedTemplate):
    """Trains a model, which has already grown, on one experience."""

    phase: Phase

    def __init__(
        self,
        *,
        model: Model,
        criterion: Criterion,
        training: Training,
        judge: Callable[[Model], float],
        seed: int,
        plugins: Sequence[Any] = (),
        device: str = "cpu",
    ) -> None:
        self.stopping = EarlyStopping(judge, training.patience)
        self._batch_size = training.batch_size
        self._seed = seed
        sgd = partial(torch.optim.SGD, momentum=training.momentum)
        optimizer = (sgd if training.optimizer == "sgd" else torch.optim.Adam)(
            model.to(device).parameters(),
            lr=training.learning_rate,
            weight_decay=training.weight_decay,
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "No loggers specified")
            super().__init__(
                model=model,
                optimizer=optimizer,
                criterion=criterion,
                train_epochs=training.epochs,
                device=device,
                plugins=[self.stopping, *plugins],
                evaluator=None,  # the default one reports an accuracy for regression
            )

    def make_train_dataloader(self, **kwargs: Any) -> None:
        dataset = self.adapted_dataset
        sequences = [dataset[index][0] for index in range(len(dataset))]
        batches = PairedBatches(sequences, self._batch_size, self._seed)
        self.train_mb_size = self.eval_mb_size = batches.largest  # plugins read these
        self.dataloader = DataLoader(dataset, batch_sampler=batches, collate_fn=dataset.collate_fn)

    def _train_exp(self, experience: Any, eval_streams: Any = None, **kwargs: Any) -> None:
        # Avalanche puts every parameter back into the optimizer, so only this freezes one.
        trainable = [weight for weight in self.model.parameters() if weight.requires_grad]
        for phase in self.model.phases(self._criterion):
            self.phase = phase
            trained = set(phase.trains.parameters())
            for weight in trainable:
                weight.requires_grad_(weight in trained)
            self._stop_training = False
            super()._train_exp(experience, eval_streams, **kwargs)
            self.stopping.finish(self.model)
        for weight in trainable:
            weight.requires_grad_(True)

    def criterion(self) -> Tensor:
        return self.phase.loss(self.mb_x, self.mb_output, self.mb_y)

    def backward(self) -> None:
        if not self.loss.isfinite():
            epoch = self.clock.train_exp_epochs + 1
            raise Diverged(f"training diverged: the loss is {self.loss.item()} in epoch {epoch}")
        super().backward()

    def optimizer_step(self) -> None:
        # Weight decay would wear down the heads and entry layers that this batch does not use.
        for weight in self.model.parameters():
            if weight.grad is not None and not weight.grad.any():
                weight.grad = None
        super().optimizer_step()
