"""Fisher vectors of an autoencoder's embedding, and its copies for dyads (Li and Lee 2018)."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from emolife.models.representations.base import Sample, Stream, present
from emolife.models.representations.fisher_vectors import FisherVectors, Mixture
from emolife.models.representations.vade_network import Schedule, VadeNetwork, train

_HEADS_AND_MIXTURE = ("mean.", "log_variance.", "prior.")
# How the names of the parameters that each kind of adaptation trains begin.
_ADAPTED = {
    "fine-tune": ("",),
    "adapt": ("added.", *_HEADS_AND_MIXTURE),
    "frozen": _HEADS_AND_MIXTURE,
}
_NETWORKS = {"general": ["general"], "dyad": ["dyad"], "augmented": ["general", "dyad"]}


class AutoencoderMixture(FisherVectors):
    """A plain autoencoder, and then a mixture fitted on its embedding."""

    _read = _NETWORKS["general"]

    def __init__(
        self,
        *,
        layers: int,
        units: int,
        latent: int,
        epochs: int,
        learning_rate: float,
        batch_size: int,
        **others: Any,
    ) -> None:
        super().__init__(**others)
        self._shape = layers, units, latent
        self._schedule = Schedule(epochs, learning_rate, batch_size)

    def learn(self, sample: np.ndarray, random: np.random.Generator) -> None:
        with _seeded(random):
            network = self._autoencoder(sample, self._schedule)
        network.set_mixture(Mixture.fitted(network.embedded(sample), self._clusters, random))
        self._keep("general", network)

    def spaces(self, frames: np.ndarray) -> list[tuple[Mixture, np.ndarray]]:
        networks = map(self.network, self._read)
        return [(network.mixture, network.embedded(frames)) for network in networks]

    def network(self, name: str) -> VadeNetwork:
        """A copy of the `general` network, or of the `dyad`'s."""
        weights = {
            key.removeprefix(f"{name}."): torch.tensor(value)
            for key, value in self._state.items()
            if key.startswith(f"{name}.")
        }
        with torch.device("meta"):  # so that no random number is drawn
            network = VadeNetwork(weights["encoder.0.weight"].shape[1], *self._shape)
            if "added.0.weight" in weights:
                network.add_layer()
            ones = np.ones(weights["prior.means"].shape)
            network.set_mixture(Mixture(ones[:, 0], ones, ones))
        network.load_state_dict(weights, assign=True)
        return network

    def _autoencoder(self, sample: np.ndarray, schedule: Schedule) -> VadeNetwork:
        network = VadeNetwork(sample.shape[1], *self._shape)
        train(network.reconstruction_error, network.parameters(), sample, schedule)
        return network

    def _keep(self, name: str, network: VadeNetwork) -> None:
        self._state |= {f"{name}.{key}": one.numpy() for key, one in network.state_dict().items()}


class Vade(AutoencoderMixture):
    """The autoencoder and its mixture are then trained together, on the evidence lower bound."""

    def __init__(
        self,
        *,
        pretraining_epochs: int,
        vectors: str,
        adaptation: str,
        dyad_clusters: int | None,
        dyad_epochs: int,
        dyad_learning_rate: float,
        dyad_frames: int,
        **others: Any,
    ) -> None:
        super().__init__(**others)
        self._pretraining = self._schedule._replace(epochs=pretraining_epochs)
        self._read = _NETWORKS[vectors]
        self._adaptation = adaptation
        self._dyad_clusters = dyad_clusters or self._clusters
        self._dyad_schedule = Schedule(dyad_epochs, dyad_learning_rate, self._schedule.batch_size)
        self._dyad_frames = dyad_frames

    def learn(self, sample: np.ndarray, random: np.random.Generator) -> None:
        with _seeded(random):
            network = self._autoencoder(sample, self._pretraining)
            mixture = Mixture.fitted(network.embedded(sample), self._clusters, random)
            network.become_variational(sample, mixture)
            train(network.negative_elbo, network.parameters(), sample, self._schedule)
        self._keep("general", network)
        # Every dyad starts from one mixture, so that the columns of their vectors line up.
        if self._dyad_clusters != self._clusters:
            smaller = Mixture.fitted(network.embedded(sample), self._dyad_clusters, random)
            network = self.network("general")
            network.set_mixture(smaller)
        self._keep("dyad", network)

    def adapt(self, speech: Iterable[Stream], random: np.random.Generator) -> None:
        network, sample = self.network("dyad"), Sample(random)
        with _seeded(random):
            if self._adaptation == "adapt":
                network.add_layer()
            for stream in speech:
                sample.add(stream.values[present(stream.values)], self._dyad_frames)
            trained = (
                one
                for name, one in network.named_parameters()
                if name.startswith(_ADAPTED[self._adaptation])
            )
            frames = self.standardised(sample.frames())
            train(network.negative_elbo, trained, frames, self._dyad_schedule)
        self._keep("dyad", network)


@contextmanager
def _seeded(random: np.random.Generator) -> Iterator[None]:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(random.integers(2**63)))
        yield
