"""What must hold for each of them, whatever it is made of."""

import numpy as np
import pytest
import torch

from emolife.models.batches import collate
from emolife.models.targets import Target
from emolife.strategies.fisher import fisher_diagonal
from support.lessons import GRU, build, course, example, generated, grown, learn, outputs

BOTH_WAYS = GRU | {"bidirectional": True}
MODELS = {
    "svr": "svr",
    "S-B": {"name": "strength", "second": BOTH_WAYS},
    "B-S": {"name": "strength", "first": BOTH_WAYS, "second": "svr"},
    "ddat": {"name": "ddat", "network": BOTH_WAYS, "tuning": True},
    "ddat-vector": {"name": "ddat", "network": BOTH_WAYS, "difficulty": "error-vector"},
    "cgan": {"name": "cgan", "predictor": BOTH_WAYS, "critic": BOTH_WAYS},
    "emobed": {"name": "emobed", "encoder": BOTH_WAYS, "shared": GRU},
    "fusion": {"name": "fusion", "encoder": BOTH_WAYS, "shared": GRU},
    "late-fusion": {
        "name": "late-fusion",
        "members": [{"name": "strength", "second": GRU}, {"name": "ddat", "network": GRU}],
    },
}
TRACES = (Target("arousal"), Target("valence"))
CLIPS = (Target("mood", ("calm", "sad")), Target("arousal"))
every_model = pytest.mark.parametrize("description", MODELS.values(), ids=MODELS)


def trace():
    audio, face = torch.randn(2, int(torch.randint(5, 15, ())), 3)
    return example(audio[:, :2] + face[:, :2], audio=audio, face=face)


def clip(moods=2, experience="A", streams=("audio", "face")):
    mood, x = torch.randint(moods, ()), torch.randn(int(torch.randint(1, 9, ())), 3)
    own = {name: x[:, index:] + mood for index, name in enumerate(streams)}
    return example(torch.tensor([[mood, x.mean()]]), experience, per_clip=True, **own)


def padded(examples):
    """As one batch, with rubbish in place of its padding, and three more steps of it."""
    x, labels, _ = collate(examples)
    longer = x.mapped(lambda one: torch.nn.functional.pad(one, (0, 0, 0, 3)))
    dirty = longer.mapped(lambda one: torch.where(longer.within[..., None], one, 7.0))
    more = 0 if x.per_clip else 3
    return dirty, torch.nn.functional.pad(labels, (0, 0, 0, more), value=torch.nan)


@every_model
@pytest.mark.parametrize(("make", "targets"), [(trace, TRACES), (clip, CLIPS)])
def test_padding_changes_no_prediction_and_no_loss(description, make, targets):
    train, dev = generated(make, 8, 8)
    model = learn(build(description, train, targets), train, dev, epochs=1).eval()
    together = model(padded(dev)[0]).detach()
    for own, (x, labels) in zip(together, dev, strict=True):
        torch.testing.assert_close(own[: len(labels)], model(x)[0], atol=1e-4, rtol=1e-4)

    def losses(x, labels):
        attempts = (one.attempt(x) for one in model.phases(course(model, train, dev)))
        return [loss(predictions, labels).item() for predictions, loss in attempts]

    assert losses(*padded(train)) == pytest.approx(losses(*collate(train)[:2]), rel=1e-4)


@every_model
def test_importances_cover_every_part_that_the_predictions_depend_on(description):
    train, dev = generated(trace, 4, 4)
    model = learn(build(description, train, TRACES), train, dev, epochs=1)
    fisher, before = fisher_diagonal(model, train[:1]), outputs(model, train[:1])
    for name, weight in model.named_parameters():
        saved = weight.data.clone()
        weight.data += 0.5
        matters = not np.array_equal(outputs(model, train[:1]), before)
        weight.data.copy_(saved)
        assert bool(fisher[name].any()) == matters, name


@every_model
def test_inputs_and_classes_can_come_later_and_change_nothing_until_they_are_learned(description):
    (first,) = generated(lambda: clip(streams=["audio"]), 8)
    (second,) = generated(lambda: clip(3, "B", ["face"]), 8)
    (third,) = generated(lambda: clip(3, "C", ["audio", "eyes"]), 8)
    model = learn(build(description, first, CLIPS, entry_layers=True), first, first, epochs=1)
    before = outputs(model, first)
    grown(model, second + third, (Target("mood", ("calm", "sad", "angry")), Target("arousal")))
    after = outputs(model, first)[:, [0, 1, 3]]
    if "strength" not in str(description):  # there, a new class takes its share of the probability
        np.testing.assert_allclose(after, before, atol=1e-5)
    untrained = [outputs(model, own) for own in (second, third)]
    learn(model, second + third, second + third, epochs=1)
    for own, start in zip((second, third), untrained, strict=True):
        assert (outputs(model, own) != start).any(0).all()
