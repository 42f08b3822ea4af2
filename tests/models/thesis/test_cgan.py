import math

import numpy as np
import pytest
import torch
from avalanche.core import SupervisedPlugin
from torch.nn.utils import parameters_to_vector
from torch.optim.optimizer import register_optimizer_step_pre_hook

from emolife.models.batches import collate
from emolife.models.targets import Target
from support.lessons import (
    GRU,
    MLP,
    build,
    example,
    first_loss,
    generated,
    learn,
    outputs,
    score,
    trained,
)  # fmt: skip


def slipped(share=0.0):
    """A rater's hand slips upwards in `share` of the steps, which drags the mean along."""
    x = torch.randn(50, 2)
    return example(0.5 * x[:, 0] + 3 * (torch.rand(50) < share), x=x)


def cgan(**options):
    return {"name": "cgan", "predictor": MLP, "critic": MLP, **options}


@pytest.mark.parametrize("form", [{}, {"wasserstein": True, "clip": 0.5}])
def test_the_critic_draws_predictions_towards_what_labels_look_like(form):
    (train,), (dev, test) = generated(lambda: slipped(0.3), 8), generated(slipped, 2, 4)
    without, with_it = (
        score(trained(cgan(weight=weight, critic_steps=3, **form), train, dev, epochs=40), test)
        for weight in (0, 10)
    )
    assert with_it > without + 0.15


@pytest.mark.parametrize("wasserstein", [False, True])
def test_at_weight_zero_it_is_the_plain_network(wasserstein):
    train, dev = generated(slipped, 6, 2)
    noisy = GRU | {"dropout": 0.2, "noise": 0.1}
    adversarial = cgan(predictor=noisy, critic=noisy, weight=0, wasserstein=wasserstein)
    plain, same = (outputs(trained(one, train, dev, epochs=3), dev) for one in (noisy, adversarial))
    np.testing.assert_array_equal(plain, same)


def test_turns_alternate_and_no_penalty_acts_in_the_critics():
    class Pull(SupervisedPlugin):
        def before_backward(self, trainer, **kwargs):
            trainer.loss = trainer.loss + parameters_to_vector(trainer.model.parameters()).sum()

    train, dev = generated(slipped, 12, 2)
    model = build(cgan(predictor_steps=2, critic_steps=3, wasserstein=True), train)
    parts, moved = {"P": model.predictor, "C": model.critic}, []

    def note(*_):
        moved.extend(
            name
            for name, part in parts.items()
            if any(w.grad is not None for w in part.parameters())
        )

    with register_optimizer_step_pre_hook(note):
        learn(model, train, dev, Pull(), epochs=2)
    assert "".join(moved) == "PPCCC" * 3  # an epoch is three of the predictor's batches
    assert parameters_to_vector(model.critic.parameters()).abs().max().item() == pytest.approx(0.01)


class Sum(torch.nn.Module):
    def forward(self, x):
        return x.pooled(x.frames).sum(-1, keepdim=True)


def rigged(examples, targets, **options):
    """The predictor's outputs are all 1, and the critic's logit is the sum of what it reads."""
    model = build(cgan(weight=0.5, **options), examples, targets)
    for head in model.predictor.heads.values():
        torch.nn.init.zeros_(head.weight), torch.nn.init.ones_(head.bias)
    model.critic.network = Sum()
    return model


def log_d(logit):
    return math.log(1 / (1 + math.exp(-logit)))


@pytest.mark.parametrize(
    ("wasserstein", "fooling", "critic"),
    [
        (False, -(log_d(2) + log_d(4)) / 2, -(log_d(1) + log_d(6) + log_d(-2) + log_d(-4)) / 2),
        (True, -(2 + 4) / 2, (2 + 4) / 2 - (1 + 6) / 2),
    ],
)
def test_the_losses_against_a_hand_calculation(wasserstein, fooling, critic):
    train = [
        example(torch.tensor([0.0, torch.nan]), x=torch.tensor([[1.0], [2.0]])),
        example(torch.tensor([3.0]), x=torch.tensor([[3.0]])),
    ]
    model = rigged(train, (Target("arousal"),), wasserstein=wasserstein)
    assert first_loss(model, train) == pytest.approx((1 + 4) / 2 + 0.5 * fooling)
    assert model.critic_loss(*collate(train)[:2]).item() == pytest.approx(critic)


def test_the_critic_sees_classes_as_probabilities_and_no_missing_label():
    train = [example(torch.tensor([[1.0, torch.nan]]), per_clip=True, x=torch.zeros(3, 1))]
    model = rigged(train, (Target("mood", ("calm", "sad")), Target("arousal")), wasserstein=True)
    read = []
    model.critic.network.register_forward_pre_hook(lambda _, given: read.append(given[0].frames))
    model.critic_loss(*collate(train)[:2])
    assert [frames[0, 2].tolist() for frames in read] == [[0, 0, 1, 0], [0, 0.5, 0.5, 0]]
