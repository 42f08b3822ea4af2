"""Tiny networks and examples, for testing training without files."""

from functools import partial

import torch

from emolife.models.batches import Inputs
from emolife.models.gru import GRU
from emolife.models.network import Network
from emolife.models.targets import Target

AROUSAL = (Target("arousal"),)


def network(targets=AROUSAL, seed=0, backbone=None, width=3):
    model = Network(backbone or partial(GRU, layers=1, units=4), seed)
    model.grow({"x": width}, targets)
    return model


def sequence(frames, experience="A", per_clip=False):
    return Inputs({"x": frames[None]}, torch.tensor([len(frames)]), experience, per_clip)


def traces(lengths, column=0, experience="A", seed=0):
    """Examples whose label is one of their three inputs."""
    random = torch.Generator().manual_seed(seed)
    frames = [torch.randn(length, 3, generator=random) for length in lengths]
    return [(sequence(x, experience), x[:, [column]].clone()) for x in frames]
