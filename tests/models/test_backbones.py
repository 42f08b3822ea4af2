"""What holds for every built-in backbone, on the kernels (float32) and off them (float64)."""

import subprocess
import sys
from functools import partial

import pytest
import torch

from emolife.models.gru import GRU
from emolife.models.lstm import LSTM
from emolife.models.mlp import MLP

pytestmark = pytest.mark.filterwarnings("error")

LENGTHS = torch.tensor([4, 12, 9])
PADDING = (torch.arange(15) >= LENGTHS[:, None])[..., None]
BACKBONES = {
    "gru": GRU,
    "bidirectional gru": partial(GRU, bidirectional=True),
    "lstm": LSTM,
    "blstm": partial(LSTM, bidirectional=True),
    "mlp": MLP,
}


@pytest.fixture(params=[torch.float32, torch.float64], ids=str)
def x(request):
    torch.manual_seed(1)
    return torch.randn(3, 15, 5, dtype=request.param, requires_grad=True)


@pytest.fixture(params=BACKBONES)
def build(request, x):
    """Builds with the same weights every time, unless an option changes them."""

    def built(layers=2, **options):
        torch.manual_seed(0)
        return BACKBONES[request.param](5, layers, 40, **options).to(x.dtype)

    return built


def test_padding_changes_nothing(build, x):
    def results(x, filler):
        states = model(x.masked_fill(PADDING, filler), LENGTHS)
        probe = torch.ones_like(states).masked_fill(PADDING, filler)
        return states, *torch.autograd.grad(states, [x, *model.parameters()], probe)

    model = build()
    clean = results(x, 0)
    assert all(map(torch.equal, results(x, torch.nan), clean))
    assert not clean[0].masked_select(PADDING).any()
    torch.testing.assert_close(model(x[:1, :4], LENGTHS[:1]), clean[0][:1, :4])


def test_noise_of_that_deviation_is_added_to_the_inputs(build, x):
    noisy = build(noise=0.3)(x, LENGTHS)
    assert torch.equal(noisy, build()(x + 0.3 * torch.randn_like(x), LENGTHS))
    assert not torch.equal(noisy, build()(x, LENGTHS))


def test_dropout_acts_on_a_lone_layer(build, x):
    whole, dropped = (build(1, dropout=rate)(x, LENGTHS) for rate in (0, 0.25))
    kept = dropped != 0
    assert kept.sum() / whole.count_nonzero() == pytest.approx(0.75, abs=0.06)
    torch.testing.assert_close(dropped[kept], whole[kept] / 0.75)


def test_dropout_acts_between_layers_and_after_the_last(build, x):
    whole, dropped = (build(dropout=rate)(x, LENGTHS) for rate in (0, 0.25))
    kept = dropped != 0
    assert kept.sum() / whole.count_nonzero() == pytest.approx(0.75, abs=0.1)
    assert not torch.allclose(dropped[kept], whole[kept] / 0.75, atol=1e-3)


@pytest.mark.parametrize(
    ("options", "training"), [({"noise": 1, "dropout": 0.5}, False), ({}, True)]
)
def test_nothing_is_drawn_in_eval_mode_or_without_options(build, x, options, training):
    model = build(**options).train(training)
    before = torch.get_rng_state()
    states = model(x, LENGTHS)
    assert torch.equal(torch.get_rng_state(), before)
    assert torch.equal(states, build()(x, LENGTHS))


@pytest.mark.parametrize("limit", [0.01, 2.0])
def test_every_weight_starts_across_the_initial_range(build, limit):
    for weight in build(initial_range=limit).parameters():
        assert -limit <= weight.min() < -0.7 * limit and 0.7 * limit < weight.max() <= limit


def test_recurrent_says_whether_steps_depend_on_each_other(build, x):
    model = build()
    (gradient,) = torch.autograd.grad(model(x, LENGTHS)[:, 2].sum(), x)
    assert type(model).recurrent == gradient[:, :2].any()


@pytest.mark.parametrize(
    ("shape", "lengths", "message"),
    [
        ((2, 6, 4), [6, 6], r"x must be \[batch, time, 5\], not \[2, 6, 4\]"),
        ((6, 5), [6], "x must be"),
        ((2, 6, 5), [6, 7], r"lengths must be 2 numbers from 1 to 6, not \[6, 7\]"),
        ((2, 6, 5), [6, 0], "lengths must be"),
        ((2, 6, 5), [6], "lengths must be"),
    ],
)
@pytest.mark.parametrize("backbone", [GRU, LSTM, MLP])
def test_wrong_shapes_are_refused(backbone, shape, lengths, message):
    with pytest.raises(ValueError, match=message):
        backbone(5)(torch.zeros(shape), torch.tensor(lengths))


def test_the_mlp_is_dense_layers_with_relus():
    model = MLP(2, layers=2, units=1)
    for parameter, value in zip(model.parameters(), [[[1, -2]], [1], [[3]], [-4]], strict=True):
        parameter.data = torch.tensor(value).float()
    steps = torch.tensor([[[4.0, 1], [0, 0], [0, 5]]])
    assert model(steps, torch.tensor([3])).flatten().tolist() == [5, 0, 0]


def test_a_gru_does_not_compile_the_lstm():
    script = "import sys, emolife.models.gru; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "gru_cell" in modules and "lstm_cell" not in modules
