from functools import partial

import numpy as np
import pytest
import torch

from emolife.models.batches import Inputs, chunks, collate, joined, packed
from emolife.models.gru import GRU
from emolife.models.losses import MaskedLoss, ccc_loss
from emolife.models.network import Network
from emolife.models.targets import Target, extended
from emolife.reports.metrics import ccc
from support.networks import AROUSAL, network, sequence, traces

NAN = torch.nan


def test_the_thesis_network_has_its_number_of_parameters():
    model = network(backbone=partial(GRU, layers=4, units=100), width=200)
    assert sum(weight.numel() for weight in model.parameters()) == 272_501


def test_initial_weights_depend_on_the_seed_and_the_name_alone():
    both = (Target("a.b"), Target("train"))
    at_once = network(both).state_dict()
    torch.rand(5)
    in_turn = network(both[1:])
    in_turn.grow({"x": 3}, both[::-1])
    assert all(torch.equal(at_once[name], one) for name, one in in_turn.state_dict().items())
    assert not any(torch.equal(at_once[n], one) for n, one in network(both, 1).state_dict().items())


def test_new_classes_leave_the_old_logits_as_they_were():
    model = network((Target("emotion", ("a", "b")),))
    clip = sequence(torch.randn(5, 3), per_clip=True)
    before = model(clip)
    model.grow({"x": 3}, extended(model.targets, {"emotion": ("c", "a"), "arousal": ()}))
    assert model(clip).shape == (1, 1, 4)
    torch.testing.assert_close(model(clip)[..., :2], before)


def test_each_input_gets_an_entry_layer_and_shares_the_rest():
    model = Network(partial(GRU, layers=1, units=4), 0, entry_layers=True)
    for name, width in (("voice", 3), ("face", 7)):
        model.grow({name: width}, AROUSAL)
    model(Inputs({"face": torch.randn(1, 5, 7)}, torch.tensor([5]), "A")).sum().backward()
    unused = {name for name, weight in model.named_parameters() if weight.grad is None}
    assert unused == {"entries.[voice].weight", "entries.[voice].bias"}


@pytest.mark.parametrize("per_clip", [False, True])
def test_padding_changes_no_prediction(per_clip):
    model = network(backbone=partial(GRU, layers=2, units=4, bidirectional=True))
    inputs = [sequence(torch.randn(length, 3), per_clip=per_clip) for length in (9, 2, 5)]
    for one, together in zip(inputs, model.predict(inputs), strict=True):
        np.testing.assert_allclose(together, model(joined([one]))[0].detach(), atol=1e-6)


def test_chunks_cover_a_recording_once():
    (example,) = traces([23])
    pieces = list(chunks(example, 10))
    assert [int(inputs.lengths) for inputs, _ in pieces] == [7, 8, 8]
    assert torch.equal(torch.cat([labels for _, labels in pieces]), example[1])
    assert all(torch.equal(inputs.frames[0, :, :1], labels) for inputs, labels in pieces)


def test_packed_batches_hold_one_experience_within_the_budget():
    inputs = [x for x, _ in traces([5, 30, 4, 6]) + traces([2], experience="B")]
    assert list(packed(inputs, frames=12)) == [[2, 0], [3], [1], [4]]


def test_the_ccc_loss_is_one_minus_the_metric():
    gold, prediction = torch.tensor([3, -0.5, 2, 7]), torch.tensor([2.5, 0, 2, 8])
    assert float(ccc_loss(prediction, gold)) == pytest.approx(1 - 0.976789, abs=1e-6)
    assert float(ccc_loss(prediction[:1], gold[:1])) == 0.25  # a gradient, where the CCC has none
    assert float(ccc_loss(-prediction, gold)) == pytest.approx(1 - ccc(gold, -prediction))


@pytest.mark.parametrize("kind", ["mse", "ccc"])
def test_losses_ignore_padding_and_missing_labels(kind):
    _, labels, _ = collate(traces([6, 2]))
    labels[0, 3] = NAN
    outputs = torch.randn(2, 6, 1, requires_grad=True)
    there = ~labels.isnan()
    loss = MaskedLoss(AROUSAL, kind)(outputs, labels)
    assert loss == MaskedLoss(AROUSAL, kind)(outputs[there][:, None], labels[there][:, None])
    loss.backward()
    assert torch.equal(outputs.grad != 0, there)


def test_mixed_targets_against_a_hand_calculation():
    targets = (Target("emotion", ("a", "b")), Target("absent"), Target("arousal"))
    outputs = torch.tensor([[[0.0, 0.0, 9.0, 0.5]], [[np.log(3), 0.0, 9.0, 0.0]]]).float()
    labels = torch.tensor([[[0, NAN, 1.0]], [[1, NAN, NAN]]])
    loss = MaskedLoss(targets, "mse", {"emotion": [0.5, 2.0]})(outputs, labels)
    cross_entropy = (0.5 * np.log(2) + 2 * np.log(4)) / 2
    assert float(loss) == pytest.approx((cross_entropy + 0.25) / 2)
