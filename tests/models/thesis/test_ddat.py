from dataclasses import replace

import numpy as np
import pytest
import torch

from support.lessons import GRU, MLP, build, example, first_loss, generated, outputs, score, trained

SMALL = MLP | {"units": 4}
MIXING = torch.randn(2, 24, generator=torch.Generator().manual_seed(0))


def disturbed():
    """Clean steps lie in a plane. The label is how far noise has thrown a step off it."""
    level = torch.rand(60, 1)
    x = 0.5 * torch.randn(60, 2) @ MIXING + level * torch.randn(60, 24)
    return example(2 * level - 1, x=x)


def rated(noise=0.0):
    """The raters disagree where the label is high, and its gold standard is `noise`-ridden."""
    x = torch.randn(40, 10)
    truth = x[:, :1].abs()
    labels = truth + noise * torch.randn(40, 1)
    return example(labels, extras={"disagreement": 3 * truth}, x=x)


def ddat(network=SMALL, **options):
    return {"name": "ddat", "network": network, **options}


def silenced(model):
    """Its first stage predicts 1 for the label and for everything auxiliary."""
    for layer in (*model.first.heads.values(), *model.first.auxiliary.values()):
        torch.nn.init.zeros_(layer.weight), torch.nn.init.ones_(layer.bias)
    return model


@pytest.mark.parametrize("options", [{}, {"stages": 1, "tuning": True}])
def test_the_reconstruction_error_tells_what_the_multi_task_network_cannot(options):
    train, dev, test = generated(disturbed, 8, 4, 4)
    multi_task = score(trained(ddat(stages=1), train, dev, epochs=30), test)
    assert score(trained(ddat(**options), train, dev, epochs=30), test) > multi_task + 0.25


@pytest.mark.parametrize("stages", [1, 2])
def test_the_raters_disagreement_helps_where_labels_are_noisy(stages):
    (train,), (dev, test) = generated(lambda: rated(noise=2), 8), generated(rated, 12, 4)
    without, with_it = (
        trained(ddat(MLP, difficulty="uncertainty", stages=stages, weight=weight), train, dev[8:])
        for weight in (0, 1)
    )
    assert score(with_it, test) > score(without, test) + 0.1


def test_no_prediction_reads_the_raters_disagreement():
    (train,) = generated(rated, 4)
    model = trained(ddat(difficulty="uncertainty", tuning=True), train, train, epochs=2)
    bare = [(replace(x, extras={}), labels) for x, labels in train]
    np.testing.assert_array_equal(outputs(model, train), outputs(model, bare))


@pytest.mark.parametrize("difficulty", ["error", "error-vector", "uncertainty"])
def test_multi_task_learning_at_weight_zero_is_the_plain_network(difficulty):
    train, dev = generated(rated, 6, 2)
    network = GRU | {"dropout": 0.2, "noise": 0.1}
    plain, multi_task = (
        outputs(trained(one, train, dev, epochs=3), dev)
        for one in (network, ddat(network, difficulty=difficulty, stages=1, weight=0))
    )
    np.testing.assert_array_equal(plain, multi_task)


def by_hand():
    nan = torch.nan
    return [
        example(
            torch.tensor([0.0, nan]),
            extras={"disagreement": torch.tensor([[0.5], [9.0]])},
            x=torch.tensor([[4.0, 5.0], [1.0, 1.0]]),
        ),
        example(
            torch.tensor([3.0]),
            extras={"disagreement": torch.tensor([[nan]])},
            x=torch.tensor([[0.0, 2.0]]),
        ),
    ]


@pytest.mark.parametrize(
    ("options", "auxiliary"),
    [
        ({"weight": 1}, (25 + 0 + 2) / 3),
        ({}, (25 + 0 + 2) / 3 / 2),
        ({"difficulty": "uncertainty", "weight": 3}, 3 * 0.5**2),
    ],
)
def test_the_losses_against_a_hand_calculation(options, auxiliary):
    model = silenced(build(ddat(**options), by_hand()))
    assert first_loss(model, by_hand()) == pytest.approx((1 + 4) / 2 + auxiliary)


@pytest.mark.parametrize(
    ("difficulty", "appended", "shown"),
    [("error", [5 / 2**0.5], 5), ("error-vector", [3, 4], 5), ("uncertainty", [1], 1)],
)
def test_the_second_stage_reads_the_features_and_the_difficulty(difficulty, appended, shown):
    model, read = silenced(build(ddat(difficulty=difficulty), by_hand())), []
    model.second.backbone.register_forward_pre_hook(lambda _, given: read.append(given[0]))
    model(x := by_hand()[0][0])
    assert read[0][0, 0].tolist() == pytest.approx([4, 5, *appended])
    assert model.details(x)["difficulty"][0, 0].tolist() == [shown]
