from dataclasses import replace

import numpy as np
import pytest
import torch

from emolife.models.batches import collate
from emolife.models.losses import MaskedLoss
from emolife.models.targets import Target
from emolife.models.thesis.triplets import exponential_loss, hardest_loss
from support.lessons import (
    GRU,
    MLP,
    build,
    course,
    example,
    first_loss,
    generated,
    only,
    outputs,
    score,
    trained,
)  # fmt: skip

MOODS = (Target("mood", ("calm", "angry", "sad")),)


def emobed(**options):
    return {"name": "emobed", "encoder": GRU, "shared": GRU, **options}


def paired(steps=30):
    truth = torch.randn(steps, 1)
    audio, face = (truth + 0.3 * torch.randn(steps, width) for width in (2, 3))
    return example(truth, audio=audio, face=-face)


def clip():
    mood = torch.randint(3, (1,))
    audio, face = (0.2 * torch.randn(2, 3) + torch.eye(3)[mood] for _ in range(2))
    return example(mood, per_clip=True, audio=audio, face=face.roll(1, 1))


def test_a_clear_face_teaches_the_shared_layers_what_cluttered_audio_cannot():
    def echo():
        x = torch.randn(60, 1)
        return example(x.roll(1) - x.roll(3), audio=torch.cat([x, torch.randn(60, 30)], 1), face=x)

    train, dev, test = generated(echo, 3, 4, 4)
    without, with_it = (
        trained(emobed(encoder=MLP | {"units": 4}, alpha=alpha, beta=0), train, dev, epochs=80)
        for alpha in (0, 3)
    )
    assert score(with_it, only(test, "audio")) > score(without, only(test, "audio")) + 0.25


def test_audio_only_and_video_only_experiences_lend_each_other_batches():
    train, other = generated(paired, 4, 4)
    audio, face = only(train, "audio"), [(replace(x, experience="B"), y) for x, y in other]
    face = only(face, "face")
    model = build(emobed(alpha=1, beta=0), audio + face)
    (phase,) = model.phases(course(model, audio + face))
    both = sum(MaskedLoss(model.targets)(model(x), y) for x, y, _ in map(collate, (audio, face)))
    for x, labels, _ in map(collate, (audio, face)):
        predictions, loss = phase.attempt(x)
        assert loss(predictions, labels).item() == pytest.approx(both.item())


@pytest.mark.parametrize("weights", [{"alpha": 1, "beta": 0}, {"alpha": 0, "beta": 1}])
@pytest.mark.parametrize(("make", "targets"), [(paired, (Target("arousal"),)), (clip, MOODS)])
def test_either_loss_puts_the_face_where_the_shared_layers_can_read_it(weights, make, targets):
    train, dev, test = generated(make, 24, 24, 24)
    without, with_it = (
        trained(emobed(**own), train, only(dev, "face"), targets, epochs=12, batch_size=12)
        for own in ({"alpha": 0, "beta": 0}, weights)
    )
    assert score(with_it, only(test, "face")) > max(score(without, only(test, "face")) + 0.3, 0.6)


def test_monomodal_triplets_clear_the_embedding_of_what_is_no_emotion():
    def spoken():
        mood = torch.randint(3, (1,))
        x = torch.cat([torch.eye(3)[mood], torch.randn(1, 3)], 1)
        return example(mood, per_clip=True, audio=x)

    train, dev = generated(spoken, 64, 64)
    x, labels, _ = collate(dev)

    def spread_within_classes(beta):
        description = emobed(triplets="monomodal", beta=beta)
        model = trained(description, train, dev, MOODS, epochs=12, batch_size=32)
        embeddings, moods = model.details(x)["embedding:audio"][:, 0], labels[:, 0, 0]
        within = sum(embeddings[moods == mood].var(0).sum() for mood in range(3)) / 3
        return (within / embeddings.var(0).sum()).item()

    assert spread_within_classes(3) < 0.7 * spread_within_classes(0)


@pytest.mark.parametrize("main", ["audio", "face"])
def test_at_zero_weights_it_is_the_plain_network_on_the_main_stream(main):
    train, dev = generated(paired, 6, 2)
    half = GRU | {"dropout": 0.2}
    plain = trained(half | {"layers": 2}, only(train, main), only(dev, main), epochs=3)
    description = emobed(encoder=half, shared=half, main=main, alpha=0, beta=0)
    model = trained(description, train, dev, epochs=3)
    np.testing.assert_array_equal(outputs(model, dev), outputs(plain, only(dev, main)))
    assert set(model.details(dev[0][0])) == {"embedding:audio", "embedding:face"}


def test_the_triplet_losses_against_a_hand_calculation():
    points = torch.tensor([[0.0], [1.0], [3.0], [7.0], [4.5]])
    # The last two have no positive, so are no anchors.
    classes = torch.tensor([0, 0, 0, 1, 2])
    assert hardest_loss(points, classes).item() == pytest.approx((-1.5 - 1.5 + 1.5) / 3)
    random = np.random.default_rng(0)
    loss = exponential_loss(points[:3], torch.tensor([0, 0, 1]), 2, random)
    assert loss.item() == pytest.approx((2 ** (1 - 3) + 2 ** (1 - 2)) / 2)
    assert hardest_loss(points, torch.zeros(5)) == exponential_loss(points, classes * 0, 2, random)


class Same(torch.nn.Module):
    def forward(self, x, lengths):
        return x


def test_the_whole_loss_against_a_hand_calculation():
    column = torch.tensor([[0.0, 1.0, 4.0], [2.0, 5.0, 99.0], [0.0, 2.0, 3.0]])[..., None]
    audio, face, labels = column
    seen = {"observed:face": torch.tensor([True, True, False])}
    train = [example(labels, extras=seen, audio=audio, face=face)]
    one = MLP | {"units": 1}
    model = build(emobed(encoder=one, shared=one, alpha=0.5, beta=0.1), train)
    model.encoders["[audio]"] = model.encoders["[face]"] = model.backbone = Same()
    torch.nn.init.ones_(model.heads["[arousal]"].weight)
    torch.nn.init.zeros_(model.heads["[arousal]"].bias)
    # The median is 2, so only the audio's 4 lies above it, and the anchors are 0, 1, 2 and 5.
    triplets = ((5 - 4) + (4 - 3) + (3 - 2) + (5 - 1)) / 4
    expected = (0 + 1 + 1) / 3 + 0.5 * (4 + 9) / 2 + 0.1 * triplets
    assert first_loss(model, train) == pytest.approx(expected)


def test_mining_compares_a_bounded_number_of_steps(monkeypatch):
    sizes, cdist = [], torch.cdist
    monkeypatch.setattr(torch, "cdist", lambda a, b: sizes.append(len(a)) or cdist(a, b))
    (train,) = generated(lambda: paired(2000), 2)
    first_loss(build(emobed(anchors=100), train), train)
    assert sizes == [200]
