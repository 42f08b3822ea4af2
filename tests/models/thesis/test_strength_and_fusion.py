from dataclasses import replace

import numpy as np
import pytest
import torch

from emolife.models.targets import Target
from support.lessons import (
    GRU,
    MLP,
    build,
    example,
    generated,
    grown,
    learn,
    only,
    outputs,
    score,
    trained,
)  # fmt: skip

NOISY = GRU | {"dropout": 0.2, "noise": 0.1}


def echo():
    """The label is the step before's first feature, which no linear model of one step can see."""
    x = torch.randn(40, 3)
    return example(x[:, 0].roll(1), x=x)


def two_views(seen=None):
    truth = torch.randn(40, 1)
    audio, face = (truth + 0.7 * torch.randn(40, width) for width in (1, 1))
    extras = None if seen is None else {"observed:face": seen}
    return example(truth, extras=extras, audio=audio, face=face)


def test_the_second_model_gains_the_strength_of_the_first():
    train, dev, test = generated(echo, 8, 2, 2)
    assert score(trained("svr", train, dev), test) < 0.1
    assert (
        score(trained({"name": "strength", "first": GRU, "second": "svr"}, train, dev), test) > 0.8
    )


def test_the_second_model_reads_each_stream_and_its_first_model_trained_alone():
    train, dev = generated(two_views, 6, 2)
    model = trained({"name": "strength", "first": NOISY, "second": NOISY}, train, dev, epochs=3)
    informed = model.eval().informed(x := dev[0][0])
    for name, frames in x.streams.items():
        alone = trained(NOISY, only(train, name), only(dev, name), epochs=3).eval()
        assert torch.equal(informed.streams[name], torch.cat([frames, alone(x.only(name))], -1))


def test_a_target_that_comes_later_reaches_the_second_model_too():
    train, dev, test = generated(echo, 8, 2, 2)
    easy = [(x, x.frames[0, :, 1:2]) for x, _ in train]
    model = trained({"name": "strength", "first": GRU, "second": MLP}, easy, easy, epochs=2)
    before = outputs(model, dev)
    train, dev, test = (
        [(x, torch.cat([y * torch.nan, y], 1)) for x, y in own] for own in (train, dev, test)
    )
    grown(model, train, (*model.targets, Target("echo")))
    np.testing.assert_allclose(outputs(model, dev)[:, :1], before, atol=1e-6)
    assert score(learn(model, train, dev, epochs=30), test) > 0.7


def test_late_fusion_is_the_dev_regression_on_members_trained_alone():
    train, dev, test = generated(two_views, 6, 4, 4)
    members = {"svr": "svr", "gru": NOISY}
    fusion = trained({"name": "late-fusion", "members": [*members.values()]}, train, dev, epochs=5)
    alone = {
        (stream, name): trained(member, only(train, stream), only(dev, stream), epochs=5)
        for name, member in members.items()
        for stream in ("audio", "face")
    }

    def terms(examples):
        own = [outputs(model, only(examples, stream)) for (stream, _), model in alone.items()]
        return np.hstack([*own, np.ones_like(own[0])]).astype(float)

    weights = np.linalg.lstsq(terms(dev), torch.cat([y for _, y in dev]).numpy())[0]
    np.testing.assert_allclose(outputs(fusion, test), terms(test) @ weights, atol=1e-4)
    standard = np.abs(weights[:-1, 0]) * terms(dev)[:, :-1].std(0)
    shares = [fusion.facts()[f"share:arousal:{stream}/{name}"] for stream, name in alone]
    assert shares == pytest.approx(standard / standard.sum(), abs=1e-4)
    best = max(score(model, only(test, stream)) for (stream, _), model in alone.items())
    assert score(fusion, test) > best + 0.05


def test_late_fusion_of_classes_beats_each_member_and_ignores_noise():
    def clip():
        mood = torch.randint(3, (1,))
        audio, face = (0.6 * torch.randn(1, 3) + torch.eye(3)[mood] for _ in range(2))
        return example(mood, per_clip=True, audio=audio, face=face, noise=torch.randn(1, 3))

    train, dev, test = generated(clip, 100, 100, 300)
    moods = (Target("mood", ("calm", "angry", "sad")),)
    fusion = trained({"name": "late-fusion", "members": ["svr"]}, train, dev, moods)
    for stream in ("audio", "face"):
        alone = trained("svr", only(train, stream), only(dev, stream), moods)
        assert score(fusion, test) > score(alone, only(test, stream)) + 0.05
    assert fusion.facts()["share:mood:noise/svr"] < 0.15


def test_a_missing_face_falls_back_to_the_audios_prediction():
    seen = torch.arange(40) % 4 > 0
    train, dev = generated(lambda: two_views(seen), 4, 2)
    x = dev[0][0]
    strength = trained({"name": "strength", "second": "svr"}, train, dev)
    audio, face = (stream[0, :, -1] for stream in strength.informed(x).streams.values())
    assert torch.equal(audio == face, ~seen)
    fusion = trained({"name": "late-fusion", "members": ["svr"]}, train, dev)
    other = replace(x, streams=x.streams | {"face": x.streams["face"] + 1})
    assert torch.equal((fusion(x) == fusion(other))[0, :, 0], ~seen)


def test_members_can_read_all_the_streams_together():
    train, dev = generated(two_views, 4, 2)
    fusion = trained({"name": "late-fusion", "members": ["svr"], "by_stream": False}, train, dev)
    assert fusion.facts()["share:arousal:audio+face/svr"] == 1
    early = outputs(trained("svr", train, dev), dev)
    assert np.corrcoef(outputs(fusion, dev).T, early.T)[0, 1] == pytest.approx(1)


def test_model_level_fusion_learns_what_takes_both_streams_at_once():
    def product():
        audio, face = torch.randn(2, 50, 1)
        return example(audio * face, audio=audio, face=face)

    train, dev, test = generated(product, 8, 2, 2)
    late = trained({"name": "late-fusion", "members": [MLP]}, train, dev)
    fusion = trained({"name": "fusion", "encoder": MLP, "shared": MLP}, train, dev)
    assert score(late, test) < 0.3 < 0.85 < score(fusion, test)


def test_a_model_that_is_only_grown_has_its_members_mean():
    (examples,) = generated(two_views, 1)
    fusion = build({"name": "late-fusion", "members": [MLP]}, examples)
    own = [outputs(build(MLP, one), one) for one in (only(examples, s) for s in ("audio", "face"))]
    np.testing.assert_allclose(outputs(fusion, examples), np.mean(own, 0), atol=1e-6)
