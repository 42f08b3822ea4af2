import numpy as np
import torch

from emolife.models.autoencoders import AutoencoderOptions, backward, forward, train

OPTIONS = AutoencoderOptions(hidden=(16, 3, 16), batch_size=32)


def flat_frames(count, seed):
    """Ten columns that vary in three directions, with a little noise."""
    random = np.random.default_rng(seed)
    frames = random.normal(size=(count, 3)) @ random.normal(size=(3, 10))
    return (frames + 0.1 * random.normal(size=frames.shape)).astype(np.float32)


def test_the_gradient_is_autograds():
    random = np.random.default_rng(0)
    shapes = [(7, 5), (5, 2), (2, 5), (5, 7)]
    layers = [(random.normal(size=(3, *s)), random.normal(size=(3, 1, s[1]))) for s in shapes]
    gradients = [tuple(map(np.empty_like, layer)) for layer in layers]
    frames = random.normal(size=(3, 11, 7))
    backward(layers, forward(layers, frames), gradients)

    tensors = [[torch.tensor(part, requires_grad=True) for part in layer] for layer in layers]
    output = torch.tensor(frames)
    for (weight, bias), rectified in zip(tensors, (True, False, True, False), strict=True):
        output = output @ weight + bias
        output = output.relu() if rectified else output
    ((output - torch.tensor(frames)).square().sum() / 2).backward()
    for ours, theirs in zip(gradients, tensors, strict=True):
        for gradient, tensor in zip(ours, theirs, strict=True):
            np.testing.assert_allclose(gradient, tensor.grad, rtol=1e-9)


def test_each_learns_its_own_frames_down_to_their_noise():
    frames = [flat_frames(2000, 0), flat_frames(600, 1)]
    networks = train(frames, [0, 1], OPTIONS)
    errors = [[(n.reconstruct(one) - one).std() for one in frames] for n in networks]
    assert max(errors[0][0], errors[1][1]) < 0.11
    assert min(errors[0][1], errors[1][0]) > 0.5
    for network in networks:
        assert network.curve[-1] > min(network.curve[:-1]) * (1 - OPTIONS.tolerance)


def test_a_network_does_not_depend_on_its_batch():
    frames = [flat_frames(count, count) for count in (900, 40, 3000)]
    together = train(frames, [5, 6, 7], OPTIONS)
    assert len({len(network.curve) for network in together}) > 1
    for one, seed, network in zip(frames, [5, 6, 7], together, strict=True):
        (alone,) = train([one], [seed], OPTIONS)
        assert alone.curve == network.curve
        assert np.array_equal(alone.reconstruct(one), network.reconstruct(one))
