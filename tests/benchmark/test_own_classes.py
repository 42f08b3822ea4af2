"""Users' backbones, plugins, representations, extractors and readers, by `file.py:Class`."""

import re
from pathlib import Path

import pandas as pd
import pytest

from emolife.benchmark import DataError
from support.studies import run, stages, study, value

CODE = """
import pathlib
import numpy as np
import torch
from avalanche.core import SupervisedPlugin
from emolife.scenarios.frames import Frames
from emolife.scenarios.corpora.manifest import read

class Dense(torch.nn.Module):
    def __init__(self, n_inputs, width=4):
        super().__init__()
        self.layer = torch.nn.Linear(n_inputs, width)
    def forward(self, x, lengths):
        return self.layer(x)

class Diary(SupervisedPlugin):
    def __init__(self, log):
        super().__init__()
        self.log, self.seen = pathlib.Path(log), []
    def after_training_exp(self, strategy, **kwargs):
        self.seen.append((strategy.clock.train_exp_counter, strategy.clock.train_iterations))
        self.log.write_text(str(self.seen))

class Noisy(SupervisedPlugin):
    def before_forward(self, strategy, **kwargs):
        torch.rand(3)

class Broken(SupervisedPlugin):
    def before_forward(self, strategy, **kwargs):
        {}["oops"]

class FirstColumn:
    def from_table(self, frames):
        return Frames(frames.times, frames.values[:, :1], ("first",))

class Raw:
    def fit(self, train, random): pass
    def state_dict(self): return {}
    def load_state_dict(self, state): pass
    def transform(self, stream, steps, rate):
        return np.interp(steps, stream.times, stream.values[:, 0])[:, None]
"""


@pytest.fixture
def own(tmp_path):
    (tmp_path / "models.py").write_text(CODE)
    return f"{tmp_path / 'models.py'}:"


def test_a_backbone_is_swept_and_retrained_when_its_file_changes(traces, tmp_path, own):
    keys = study(traces, model=["gru", {"name": own + "Dense", "width": [2, 8]}])
    scores = run(keys, tmp_path / "out").scores
    assert set(scores.query("model == 'Dense'").setting) == {"model.width=2", "model.width=8"}
    (tmp_path / "models.py").write_text(CODE.replace("self.layer(x)", "self.layer(x).tanh()"))
    edited = run(keys, tmp_path / "out").scores
    assert (edited.fit == scores.fit).equals(scores.model == "gru")
    assert (edited.value == scores.value).equals(scores.model == "gru")


def test_a_plugin_without_saved_state_keeps_it_and_the_clock(traces, tmp_path, own):
    diary = {"name": own + "Diary", "log": str(tmp_path / "log")}
    strategies = ["sequential", diary, own + "Noisy"]
    results = run(study(traces, ("A", "B", "C"), strategies=strategies), tmp_path / "out")
    assert (tmp_path / "log").read_text() == "[(0, 3), (1, 6), (2, 9)]"
    plain, *others = (
        rows.value.tolist() for _, rows in results.scores.groupby("strategy", sort=False)
    )
    assert others == [plain, plain]


def test_avalanches_own_plugins_drop_in(traces, tmp_path):
    stock = {"name": "avalanche.training.plugins:EWCPlugin", "ewc_lambda": 1e4}
    results = run(study(traces, strategies=["sequential", stock]), tmp_path)
    assert not results.study.failures
    assert value(results, strategy="EWCPlugin", step=2) != value(
        results, strategy="sequential", step=2
    )


def test_a_plugins_error_names_its_line(traces, tmp_path, own):
    (failure,) = run(study(traces, strategies=[own + "Broken"]), tmp_path / "out").study.failures
    assert re.search(r"KeyError: 'oops' \(.*models.py, line \d+\)", failure.error)


def test_a_reader_an_extractor_and_a_representation(traces, tmp_path, own):
    descriptors = {"name": own + "FirstColumn", "features": "x"}
    inputs = {"x": {"descriptors": descriptors, "representation": own + "Raw"}}
    keys = study(traces, ("A",), {"corpus": own + "read"}, inputs=inputs, training={"epochs": 30})
    results = run(keys, tmp_path / "out")
    assert value(results, target="arousal") > 0.8 > value(results, target="valence") + 0.3


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"model": "Dens"}, "has no 'Dens'. Did you mean 'Dense'"),
        ({"model": {"name": "Dense", "widht": 3}}, "Did you mean 'width'"),
        ({"strategies": "Diary"}, "missing a required argument: 'log'"),
        ({"strategies": "Raw"}, "Raw is not an Avalanche plugin"),
    ],
)
def test_faults_are_found_before_training(traces, tmp_path, own, keys, message):
    ((key, entry),) = keys.items()
    entry = own + entry if isinstance(entry, str) else entry | {"name": own + entry["name"]}
    with pytest.raises(DataError, match=message):
        run(study(traces, **{key: entry}), tmp_path / "out")


def test_the_strategy_in_the_architecture_page_works(traces, tmp_path):
    page = (Path(__file__).parents[2] / "docs/architecture.md").read_text()
    (tmp_path / "anchor.py").write_text(re.search(r"```python\n(# anchor.py.*?)```", page, re.S)[1])
    anchor = {"name": f"{tmp_path / 'anchor.py'}:Anchor", "strength": [0, 100]}
    keys = study(traces, strategies=["sequential", anchor], training={"epochs": 20})
    results = run(keys, tmp_path / "out")
    kept = pd.Series(
        value(results, step=2, experience="A", setting=one)
        for one in ("", "strength=0", "strength=100")
    )
    assert kept[0] == kept[1] < kept[2] - 0.3
    assert len(stages(tmp_path / "out", "fit")) == 1 + 3
    assert len(stages(tmp_path / "out", "consolidate")) == 1


def test_an_edit_during_a_run_is_not_stored_under_the_old_key(traces, tmp_path):
    code = CODE.replace(
        "    def forward(", "        open(__file__, 'a').write('#')\n    def forward("
    )
    (tmp_path / "edited.py").write_text(code)
    results = run(study(traces, model=f"{tmp_path / 'edited.py'}:Dense"), tmp_path / "out")
    assert all("was edited during the run" in one.error for one in results.study.failures)
    assert results.study.failures and results.scores.empty
