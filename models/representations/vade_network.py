"""Variational deep embedding (Jiang et al. 2017): an autoencoder whose prior is a mixture."""

import math
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from emolife.models.representations.fisher_vectors import LEAST_VARIANCE, Mixture

_LEAST_NOISE = 0.01  # of a standardised frame's variance, or an easy frame would outweigh the prior
_LOG_VARIANCES = (-12.0, 8.0)


class VadeNetwork(nn.Module):
    """The decoder is Gaussian, with one learned variance for all its outputs."""

    def __init__(self, inputs: int, layers: int, units: int, latent: int) -> None:
        super().__init__()
        self.encoder = _hidden(inputs, *[units] * layers)
        self.added = nn.Sequential()  # room for the layer that `adapt` adds
        self.mean = nn.Linear(units, latent)
        self.log_variance = nn.Linear(units, latent)
        self.decoder = _hidden(latent, *[units] * layers).append(nn.Linear(units, inputs))
        self.log_noise = nn.Parameter(torch.zeros(()))
        self.prior = nn.ParameterDict()

    def add_layer(self) -> None:
        self.added = _hidden(self.mean.in_features, self.mean.in_features)

    @property
    def mixture(self) -> Mixture:
        weights = self.prior["logits"].softmax(0)
        parts = (weights, self.prior["means"], self._prior_log_variances().exp())
        return Mixture(*(part.detach().numpy().copy() for part in parts))

    def set_mixture(self, mixture: Mixture) -> None:
        weights, means, variances = mixture.floored()
        values = {"logits": np.log(weights), "means": means, "log_variances": np.log(variances)}
        for name, value in values.items():
            self.prior[name] = nn.Parameter(torch.tensor(value, dtype=torch.float32))

    @torch.no_grad()
    def embedded(self, frames: np.ndarray) -> np.ndarray:
        """The means of q(z|x)."""
        return self.mean(self.added(self.encoder(torch.from_numpy(frames)))).numpy()

    def reconstruction_error(self, x: Tensor) -> Tensor:
        """As a plain autoencoder."""
        return (self.decoder(self.mean(self.added(self.encoder(x)))) - x).square().mean()

    @torch.no_grad()
    def become_variational(self, frames: np.ndarray, mixture: Mixture) -> None:
        """Start from noise that leaves a pretrained autoencoder's clusters as they are."""
        self.set_mixture(mixture)
        self.log_variance.weight.zero_()
        self.log_variance.bias.copy_(torch.tensor(mixture.weights @ mixture.variances / 10).log())
        error = self.reconstruction_error(torch.from_numpy(frames))
        self.log_noise.copy_(error.clamp(min=2 * _LEAST_NOISE).log())

    def negative_elbo(self, x: Tensor) -> Tensor:
        """Li and Lee's eq. 1, per frame, from one draw of z and with q(c|x) = p(c|z) (eq. 4)."""
        hidden = self.added(self.encoder(x))
        mean, log_variance = self.mean(hidden), self.log_variance(hidden).clamp(*_LOG_VARIANCES)
        z = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        log_noise = self.log_noise.clamp(min=math.log(_LEAST_NOISE))
        misfit = (self.decoder(z) - x).square() / log_noise.exp() + log_noise + math.log(math.tau)

        log_weights = self.prior["logits"].log_softmax(0)
        means, log_variances = self.prior["means"], self._prior_log_variances()
        precisions, log_volumes = (-log_variances).exp(), log_variances.sum(1)
        distances = ((z[:, None] - means).square() * precisions).sum(2)
        log_posteriors = (log_weights - (distances + log_volumes) / 2).log_softmax(1)
        spreads = ((mean[:, None] - means).square() + log_variance.exp()[:, None]) * precisions
        divergences = (spreads.sum(2) + log_volumes - (log_variance + 1).sum(1, keepdim=True)) / 2
        regret = log_posteriors.exp() * (divergences + log_posteriors - log_weights)
        return (misfit.sum(1) / 2 + regret.sum(1)).mean()

    def _prior_log_variances(self) -> Tensor:
        return self.prior["log_variances"].clamp(min=math.log(LEAST_VARIANCE))


class Schedule(NamedTuple):
    epochs: int
    learning_rate: float
    batch_size: int


def train(
    loss: Callable[[Tensor], Tensor],
    parameters: Iterable[nn.Parameter],
    frames: np.ndarray,
    schedule: Schedule,
) -> None:
    """Adam on these parameters alone, in an order that torch's generator draws."""
    parameters, data = list(parameters), torch.from_numpy(frames)
    optimizer = torch.optim.Adam(parameters, schedule.learning_rate, fused=True)
    for _ in range(schedule.epochs):
        for batch in data[torch.randperm(len(data))].split(schedule.batch_size):
            optimizer.zero_grad()
            loss(batch).backward(inputs=parameters)
            optimizer.step()
        if not all(one.isfinite().all() for one in parameters):
            raise FloatingPointError(
                "The representation's network diverged. Lower its learning rate, "
                f"which is {schedule.learning_rate:g}."
            )


def _hidden(*widths: int) -> nn.Sequential:
    return nn.Sequential(*(m for pair in pairwise(widths) for m in (nn.Linear(*pair), nn.ReLU())))
