import numpy as np
import pytest
import torch
from avalanche.core import SupervisedPlugin
from sklearn.svm import LinearSVC, LinearSVR

from emolife.models.targets import Target
from emolife.models.thesis.svr import grid
from support.lessons import build, course, example, generated, learn, outputs, score, trained

MOODS = (Target("mood", ("calm", "angry", "sad")),)


def rows(examples):
    features = torch.cat([x.pooled(x.frames)[0] for x, _ in examples])
    return features.double().numpy(), torch.cat([y for _, y in examples])[:, 0].numpy()


def trace(width=5, noise=0.3):
    x = torch.randn(30, width)
    return example(0.5 * x[:, 0] + 0.2 + noise * torch.randn(30), x=x)


def clip(width=5):
    mood = torch.multinomial(torch.tensor([6.0, 3.0, 1.0]), 1)
    x = torch.randn(int(torch.randint(1, 5, ())), width) + 1.5 * torch.eye(width)[mood]
    return example(mood, per_clip=True, x=x)


@pytest.mark.parametrize("width", [5, 200])
@pytest.mark.parametrize("c", [1e-3, 1.0])
def test_regression_finds_liblinears_solution(width, c):
    train, dev = generated(lambda: trace(width), 4, 2)
    theirs = LinearSVR(
        C=c, epsilon=0.1, loss="squared_epsilon_insensitive", dual=False, tol=1e-10
    ).fit(*rows(train))
    ours = trained({"name": "svr", "c": c}, train, dev)
    np.testing.assert_allclose(outputs(ours, dev)[:, 0], theirs.predict(rows(dev)[0]), atol=1e-3)


@pytest.mark.parametrize("width", [5, 200])
def test_the_classifier_finds_liblinears_solution_with_class_weights(width):
    train, dev = generated(lambda: clip(width), 60, 20)
    features, moods = rows(train)
    weights = [0.5, 1.0, 4.0]
    theirs = LinearSVC(C=0.1, dual=False, tol=1e-10)
    theirs.fit(features, moods, sample_weight=np.take(weights, moods.astype(int)))
    ours = trained({"name": "svr", "c": 0.1}, train, dev, MOODS, class_weights={"mood": weights})
    np.testing.assert_allclose(
        outputs(ours, dev), theirs.decision_function(rows(dev)[0]), atol=1e-3
    )


def test_each_target_chooses_its_own_c_on_dev():
    def two_targets():
        x = torch.randn(30, 100)
        x[:, 1:20] = x[:, :1] + 0.3 * x[:, 1:20]
        return example(torch.stack([x[:, 0] + torch.randn(30), x[:, 50]], 1), x=x)

    train, dev, test = generated(two_targets, 4, 8, 8)
    targets = (Target("noisy"), Target("clean"))
    chosen = trained("svr", train, dev, targets)
    assert chosen.facts()["c:noisy"] <= 0.01 < chosen.facts()["c:clean"]
    for c in chosen.facts().values():
        fixed = trained({"name": "svr", "c": c}, train, dev, targets)
        assert score(chosen, test) > score(fixed, test) + 0.03


@pytest.mark.parametrize("c", [1e-5, 1.0])
@pytest.mark.parametrize(("make", "targets"), [(trace, (Target("arousal"),)), (clip, MOODS)])
def test_under_a_plugin_the_gradient_reaches_the_same_solution(make, targets, c):
    class Last(SupervisedPlugin):
        def after_training_epoch(self, trainer, **kwargs):
            self.outputs = outputs(trainer.model, dev) if trainer.clock.train_exp_epochs > 98 else 0

    train, dev = generated(make, 12, 12)
    exact = outputs(trained({"name": "svr", "c": c}, train, dev, targets), dev)
    model = build({"name": "svr", "c": c}, train, targets)
    learn(model, train, dev[:6], last := Last(), epochs=100, batch_size=12, learning_rate=0.006)
    assert 0 < np.abs(last.outputs - exact).mean() < 0.05 * np.abs(exact).mean()


def test_a_later_experience_starts_from_the_weights_and_the_c_that_it_has():
    train, dev = generated(trace, 4, 2)
    model = trained("svr", train, dev)
    before, facts = outputs(model, dev), model.facts()
    opposite = [(x, -y) for x, y in train]
    learn(model, opposite, opposite, epochs=1, learning_rate=2e-4)
    assert 0 < np.abs(outputs(model, dev) - before).max() < 0.05
    assert model.facts() == facts


def test_the_loss_against_a_hand_calculation():
    x = torch.tensor([[1.0], [2.0], [3.0], [4.0]])
    train = [example(torch.tensor([2.05, 3.0, 3.0, torch.nan]), x=x)]
    model = trained({"name": "svr", "c": 0.5}, train, train)
    (machine,) = model.machines.values()
    machine.take(0.5, np.array([[1.0, 1.0]]))  # predicts 2, 3, 4, 5
    predictions, loss = next(model.phases(course(model, train, train))).attempt(train[0][0])
    expected = (0 + 0 + 0.9**2) / 3 + (1 + 1) / (2 * 0.5 * 3)
    assert loss(predictions, train[0][1][None]).item() == pytest.approx(expected)


def test_the_grids_of_the_thesis():
    assert grid(1e-5, 1, 1) == [1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1]
    assert grid(0.01, 1, 3) == [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1]
    assert grid(0.03, 0.03, 3) == [0.03]
