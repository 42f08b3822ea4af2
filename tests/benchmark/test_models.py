"""The thesis's models in studies: their options, their needs, and every strategy."""

import json

import numpy as np
import pandas as pd
import pytest

from emolife.benchmark import check
from emolife.benchmark.study import load_study
from emolife.models.catalogue import MODELS
from emolife.scenarios.faults import DataError
from support.studies import run, study, value, write_clips, write_traces

STRATEGIES = ["isolated", "sequential", "joint", {"name": "ewc", "strength": 100}]
BOTH = {"x": "x", "face": "face", "both": ["x", "face"]}
SMALL = {"name": "gru", "layers": 1, "units": 8}
OWN = """
from torch import nn
from emolife.models.network import Network

class Dense(nn.Linear):
    recurrent = False
    def __init__(self, n_inputs, units=4):
        super().__init__(n_inputs, units)
    def forward(self, x, lengths):
        return super().forward(x)

class Whole(Network):
    def __init__(self, setup):
        super().__init__(Dense, *setup)
"""


@pytest.fixture(scope="module")
def rated(tmp_path_factory):
    """Traces with two raters, who differ by half of the gold standard's size."""
    manifest = write_traces(tmp_path_factory.mktemp("rated"), seconds=4)
    for file in manifest.parent.glob("*.y.csv"):
        table = pd.read_csv(file)
        spread = table.pop("arousal")
        table.assign(A1=spread + spread.abs() / 4, A2=spread - spread.abs() / 4).to_csv(
            file, index=False
        )
    return manifest


def with_raters(manifest, **keys):
    each = {"raters": {"arousal": ["A1", "A2"]}} | keys.pop("each", {})
    return study(manifest, each=each, **{"targets": ["arousal"]} | keys)


def records(out, kind="fit"):
    found = {file.parent: json.loads(file.read_text()) for file in out.glob("stages/*/stage.json")}
    return {folder: record for folder, record in found.items() if record["kind"] == kind}


@pytest.mark.parametrize("name", [*MODELS, "uncertainty"])
def test_each_name_runs_with_its_defaults_under_each_strategy(name, rated, tmp_path):
    model = {"name": "ddat", "difficulty": name} if name == "uncertainty" else name
    keys = {"inputs": BOTH} if name == "emobed" else {}
    training = {"epochs": 6, "learning_rate": 0.01, "batch_size": 1}
    results = run(
        with_raters(rated, model=model, strategies=STRATEGIES, training=training, **keys), tmp_path
    )
    latest = {
        strategy: value(results, strategy=strategy, step=2, experience="B")
        for strategy in ("isolated", "sequential", "joint", "ewc")
    }
    assert latest["isolated"] > 0.5
    assert np.isfinite(list(latest.values())).all() and len(set(latest.values())) == 4


def test_classes_that_come_later_survive_saving_and_loading(tmp_path):
    plan = study(
        write_clips(tmp_path / "data"),
        model=["svr", {"name": "strength", "second": SMALL}],
        targets=["emotion"],
        training={"epochs": 8, "batch_size": 8},
    )
    plan["experiences"]["A"]["where"]["emotion"] = ["anger", "neutral"]
    results = run(plan, tmp_path / "out")
    for model in ("svr", "strength"):
        assert value(results, "uar", model=model, step=1, experience="B") <= 0.5
        assert value(results, "uar", model=model, step=2, experience="B") > 0.9


def test_modalities_in_turn_and_together(rated, tmp_path):
    models = [
        {"name": "emobed", "encoder": SMALL, "shared": SMALL},
        {"name": "late-fusion", "members": ["svr", SMALL]},
    ]
    plan = with_raters(rated, model=models, inputs=BOTH, strategies=STRATEGIES[2:])
    plan["experiences"]["A"]["input"], plan["experiences"]["B"]["input"] = "x", "face"
    results = run(plan, tmp_path)
    for strategy in ("joint", "ewc"):
        assert value(results, model="late-fusion", strategy=strategy, step=2) > 0.95
        assert value(results, model="emobed", strategy=strategy, step=2) > 0.3


def test_facts_and_details_are_written(rated, tmp_path):
    models = [
        {"name": "late-fusion", "members": ["svr", SMALL | {"label": "net"}]},
        {"name": "emobed", "encoder": SMALL, "shared": SMALL, "alpha": 0, "beta": 0},
        {"name": "ddat", "network": SMALL},
        "svr",
    ]
    run(
        with_raters(rated, cultures="A", model=models, inputs=BOTH, each={"input": "both"}),
        tmp_path,
    )
    facts = {k: v for one in records(tmp_path).values() for k, v in one["facts"][0].items()}
    members = [f"{stream}/{label}" for stream in ("x", "face") for label in ("svr", "net")]
    assert sum(facts[f"share:arousal:{member}"] for member in members) == pytest.approx(1)
    assert facts["c:arousal"] in (0.01, 0.1, 1)
    details = {tuple(pd.read_parquet(file).columns[3:]) for file in tmp_path.rglob("details.*")}
    assert details == {("embedding:x", "embedding:face"), ("difficulty",)}


def test_parts_are_swept_and_keyed_like_any_option(rated):
    def sweep(model):
        return next(iter(load_study(study(rated, model=model)).models.values()))

    second = {"name": "blstm", "units": [40, 80]}
    choices = sweep({"name": "strength", "first": ["svr", "mlp"], "second": second})
    assert [one.setting for one in choices] == [
        {"model.first": first, "model.second.units": units}
        for first in ("svr", "mlp")
        for units in (40, 80)
    ]
    assert len({one.value.key for one in choices}) == 4
    assert (
        sweep("strength")[0].value.key == sweep({"name": "strength", "first": "svr"})[0].value.key
    )
    fusion = sweep({"name": "late-fusion", "members": ["svr", second]})
    assert [one.setting for one in fusion] == [{"model.members.blstm.units": n} for n in (40, 80)]


def test_a_users_backbone_or_model_can_be_a_part(rated, tmp_path):
    (file := tmp_path / "own.py").write_text(OWN)
    model = {"name": "strength", "first": f"{file}:Whole", "second": f"{file}:Dense"}
    plan = with_raters(rated, cultures="A", model=model, training={"epochs": 30})
    assert value(run(plan, tmp_path / "out")) > 0.9
    before = load_study(plan).models["strength"][0].value.key
    file.write_text(OWN + "\n")
    assert load_study(plan).models["strength"][0].value.key != before
    with pytest.raises(DataError, match="Whole, in `network` of ddat, must be a backbone"):
        check(plan | {"model": {"name": "ddat", "network": f"{file}:Whole"}}, jobs=1)
    check(plan | {"model": f"{file}:Dense", "training": {"rate": 2}}, jobs=1)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"model": "emobed"}, "emobed needs 2 streams.*monomodal"),
        ({"model": {"name": "emobed", "main": "fase"}, "inputs": BOTH}, "'fase'.*'face'"),
        (
            {"model": {"name": "late-fusion", "members": ["emobed"]}, "inputs": BOTH},
            "emobed, in `members` of late-fusion, needs 2 streams.*by_stream",
        ),
        ({"model": {"name": "ddat", "difficulty": "uncertainty"}}, "A has no traces of arousal"),
        ({"training": {"rate": 2}}, "gru reads its steps in sequence"),
        ({"model": "strength", "training": {"rate": 2}}, "gru, in `second` of strength, reads"),
        ({"model": {"name": "cgan", "critic": "svr"}}, "svr, in `critic` of cgan, must be a back"),
        ({"model": {"name": "strength", "first": "svn"}}, "model.first: there is no model 'svn'"),
        ({"model": {"name": "strength", "second": {"name": "gru", "unit": 3}}}, "second.unit: unk"),
        ({"model": {"name": "late-fusion", "members": []}}, "members: needs at least one"),
        ({"model": {"name": "late-fusion", "members": ["svr", "svr"]}}, "needs a `label`"),
        ({"model": {"name": "svr", "lowest_c": 2}}, "`lowest_c` is above"),
    ],
)
def test_what_cannot_work_is_refused_before_training(keys, cause, tmp_path):
    plan = study(write_traces(tmp_path / "data", "A", seconds=2), "A", **keys)
    with pytest.raises(DataError, match=cause):
        check(plan, jobs=1)
    with pytest.raises(DataError, match=cause):
        run(plan, tmp_path / "out")
    assert not records(tmp_path / "out")


def test_classes_cannot_be_tuned(tmp_path):
    plan = study(write_clips(tmp_path, "A"), "A", model={"name": "ddat", "tuning": True})
    with pytest.raises(DataError, match="the targets are classes"):
        check(plan | {"targets": ["emotion"]}, jobs=1)


def test_a_model_is_left_out_only_on_the_inputs_that_it_cannot_read(rated, tmp_path):
    plan = with_raters(rated, cultures="A", model=["svr", "emobed"], inputs=BOTH)
    scores = run(plan, tmp_path).scores
    expected = {("svr", "x"), ("svr", "face"), ("svr", "both"), ("emobed", "both")}
    assert set(zip(scores["model"], scores["input"], strict=True)) == expected
