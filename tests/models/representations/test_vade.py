import numpy as np
import pytest
import torch
from sklearn.metrics import adjusted_rand_score
from torch import distributions

from emolife.models.representations import catalogue
from emolife.models.representations.fisher_vectors import Mixture, fisher_vectors, improved
from emolife.models.representations.vade_network import VadeNetwork
from emolife.scenarios.loading import resolve
from support.streams import fitted, noise, stream

STEPS = np.arange(30) / 10
SMALL = {"clusters": 3, "latent": 2, "units": 16, "epochs": 2, "window": None}


def built(method=catalogue.Vade, **options):
    return resolve(method.implementation)(**method(**options).model_dump())


def as_distribution(weights, means, deviations):
    parts = distributions.Independent(distributions.Normal(means, deviations), 1)
    return distributions.MixtureSameFamily(distributions.Categorical(weights), parts)


def test_the_fisher_vector_is_the_normalised_gradient_of_the_log_likelihood():
    random = np.random.default_rng(0)
    weights, means = np.array([0.2, 0.5, 0.3]), random.normal(size=(3, 4))
    variances, points = random.uniform(0.3, 2, (3, 4)), random.normal(size=(90, 4))
    start, stop = np.array([0, 10, 40, 7]), np.array([90, 55, 41, 7])
    vectors = fisher_vectors(Mixture(weights, means, variances), points, start, stop)
    for vector, first, last in zip(vectors[:3], start, stop, strict=False):
        leaves = [torch.tensor(one, requires_grad=True) for one in (means, np.sqrt(variances))]
        mixture = as_distribution(torch.tensor(weights), *leaves)
        mixture.log_prob(torch.tensor(points[first:last])).mean().backward()
        information = weights[:, None] / variances
        expected = [one.grad.numpy() / np.sqrt(n * information) for n, one in enumerate(leaves, 1)]
        np.testing.assert_allclose(vector, np.ravel(expected), atol=1e-6)
    assert not vectors[3].any()


def test_improved_vectors_are_signed_roots_of_unit_length():
    np.testing.assert_allclose(improved(np.array([[9.0, -16], [0, 0]])), [[0.6, -0.8], [0, 0]])


def test_the_loss_is_the_evidence_lower_bound():
    torch.manual_seed(0)
    network, x = VadeNetwork(5, 1, 8, 2), torch.randn(7, 5)
    weights, means, variances = torch.tensor([0.3, 0.7]), torch.randn(2, 2), torch.rand(2, 2) + 0.5
    network.set_mixture(Mixture(weights.numpy(), means.numpy(), variances.numpy()))
    network.log_noise.data.fill_(-1)
    hidden = network.encoder(x)
    mean, deviation = network.mean(hidden), (network.log_variance(hidden) / 2).exp()
    torch.manual_seed(1)
    z = mean + deviation * torch.randn(7, 2)
    clusters = distributions.Normal(means, variances.sqrt())
    posterior = (weights.log() + clusters.log_prob(z[:, None]).sum(2)).softmax(1)
    from_z = distributions.kl_divergence(
        distributions.Normal(mean[:, None], deviation[:, None]), clusters
    )
    bound = (
        distributions.Normal(network.decoder(z), np.exp(-0.5)).log_prob(x).sum(1)
        - (posterior * from_z.sum(2)).sum(1)
        - (posterior * (posterior / weights).log()).sum(1)
    )
    torch.manual_seed(1)
    assert network.negative_elbo(x).item() == pytest.approx(-bound.mean().item(), rel=1e-5)


def test_vade_recovers_a_known_mixture_behind_a_curved_map():
    random = np.random.default_rng(0)
    truth = random.choice(3, 3000, p=[0.2, 0.3, 0.5])
    latent = np.array([[-2, 0], [2, 0], [0, 3]])[truth] + random.normal(0, 0.5, (3000, 2))
    frames = stream(np.tanh(latent @ random.normal(0, 0.4, (2, 12))) + noise(3000, 12) / 20)
    options = {"clusters": 3, "latent": 2, "units": 32, "batch_size": 128}
    vade = fitted(built(**options), frames)
    ((mixture, points),) = vade.spaces(vade.standardised(frames.values))
    assert adjusted_rand_score(truth, mixture.posteriors(points).argmax(1)) > 0.95
    np.testing.assert_allclose(sorted(mixture.weights), [0.2, 0.3, 0.5], atol=0.04)
    # Pretraining alone may find the clusters too, but explains the frames less well.
    barely = fitted(built(**options, epochs=1), frames)
    scaled = torch.from_numpy(vade.standardised(frames.values))
    torch.manual_seed(0)
    trained, started = (one.network("general").negative_elbo(scaled) for one in (vade, barely))
    assert trained < started - 0.3


@pytest.mark.parametrize(
    ("adaptation", "trained"),
    [
        ("frozen", {"mean", "log_variance", "prior"}),
        ("adapt", {"mean", "log_variance", "prior", "added"}),
        ("fine-tune", {"mean", "log_variance", "prior", "encoder", "decoder", "log_noise"}),
    ],
)
def test_adapting_leaves_every_other_weight_bit_for_bit(adaptation, trained):
    vade = fitted(built(**SMALL, adaptation=adaptation), stream(noise(600)))
    before = {name: one.tobytes() for name, one in vade.state_dict().items()}
    vade.adapt([stream(noise(300, seed=1) + 1)], np.random.default_rng(0))
    after = {name: one.tobytes() for name, one in vade.state_dict().items()}
    expected = {name for name in after if name[:5] == "dyad." and name.split(".")[1] in trained}
    assert {name.split(".")[1] for name in expected} == trained
    assert {name for name in after if after[name] != before.get(name)} == expected


def test_a_dyads_copy_fits_its_speech_better_than_the_general_network():
    vade = fitted(built(**SMALL, dyad_learning_rate=0.01), stream(noise(600)))
    speech = stream(noise(600, seed=1) / 3 + [6, 2, 4])
    vade.adapt([speech], np.random.default_rng(0))
    frames = torch.from_numpy(vade.standardised(speech.values))
    torch.manual_seed(0)
    general, own = (vade.network(name).negative_elbo(frames) for name in ("general", "dyad"))
    assert own < general - 0.2


def test_augmented_vectors_are_the_general_beside_the_dyads_with_fewer_clusters():
    frames, vectors = stream(noise(600)), {}
    for kind in ("general", "dyad", "augmented"):
        vade = fitted(built(**SMALL, vectors=kind, dyad_clusters=2), frames)
        vade.adapt([frames], np.random.default_rng(0))
        vectors[kind] = vade.transform(frames, STEPS, 10)
    assert [one.shape for one in vectors.values()] == [(1, 12), (1, 8), (1, 20)]
    assert (vectors["augmented"] == np.hstack([vectors["general"], vectors["dyad"]])).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "method", [catalogue.FisherVectors, catalogue.AutoencoderMixture, catalogue.Vade]
)
def test_collapsed_clusters_and_missing_frames_give_no_nan(method):
    two_values = np.tile([[0, 0, 0], [1, 1, 0]], (150, 1))
    representation = fitted(built(method, clusters=8, window=0.5), stream(two_values))
    values = noise(300) * 1000
    values[100:200] = np.nan
    vectors = representation.transform(stream(values), STEPS, 10)
    np.testing.assert_allclose(np.linalg.norm(vectors[:12], axis=1), 1, 1e-5)
    assert not vectors[13:18].any()
    assert not representation.transform(stream(values * np.nan), STEPS, 10).any()


def test_too_few_frames_and_a_wild_learning_rate_are_named():
    with pytest.raises(ValueError, match="20 training frames are too few for 16 `clusters`"):
        fitted(built(catalogue.FisherVectors), stream(noise(20)))
    with pytest.raises(FloatingPointError, match="Lower its learning rate"):
        fitted(built(**SMALL, learning_rate=1e12), stream(noise(600)))
