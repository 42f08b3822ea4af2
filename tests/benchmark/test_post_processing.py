import numpy as np
import pandas as pd
import pytest

from emolife.models.catalogue import PostProcessing
from emolife.models.post_processing import Chain, fit_chain
from emolife.reports.metrics import ccc
from support.studies import run, stages, study, value, write_traces

TIMES = np.arange(3000) / 10
GOLD = np.sin(TIMES) + 0.5 * np.sin(0.31 * TIMES) + 0.2


def fitted(outputs):
    def predict(chain):
        return np.interp(TIMES - chain.shift, TIMES, chain(outputs, 10))

    chain = fit_chain(PostProcessing(), GOLD, predict, lambda found: ccc(GOLD, found))
    return chain, ccc(GOLD, predict(chain))


def test_the_chain_against_a_hand_calculation():
    chain = Chain(window=0.3, scale=2, offset=1)
    assert chain(np.array([0.0, 9, 1, 2, -7]), rate=10).tolist() == [1, 3, 5, 3, -13]


def test_each_step_undoes_its_own_fault():
    chain, score = fitted(0.25 * np.interp(TIMES + 0.4, TIMES, GOLD) - 1)
    assert (chain.shift, chain.scale) == (0.4, pytest.approx(4, rel=0.01)) and score > 0.99
    chain, score = fitted(GOLD + 3 * (np.arange(3000) % 17 == 0))
    assert chain.window > 0 and score > 0.99


def test_a_step_that_does_not_help_is_left_out():
    assert fitted(GOLD) == (Chain(), 1)


def test_raw_and_processed_scores_are_both_given_and_nothing_is_retrained(traces, tmp_path):
    plain, fits = run(study(traces), tmp_path), stages(tmp_path, "fit")
    results = run(study(traces, post_processing=True), tmp_path)
    assert stages(tmp_path, "fit") == fits
    assert value(results, "ccc_raw") == value(plain, "ccc")
    for step, name in enumerate("AB", 1):
        own = {"partition": "dev", "step": step, "experience": name}
        assert value(results, "ccc", **own) > value(results, "ccc_raw", **own)


def test_it_is_never_refitted_on_an_old_experience(tmp_path):
    manifest, out = write_traces(tmp_path / "data"), tmp_path / "out"
    results = run(study(manifest, post_processing={"windows": [], "shifts": []}), out)
    (fit,) = set(results.scores.query("step == 2").fit)
    records = {key: results.folder.record(key) for key in stages(out)}
    after = {key: record for key, record in records.items() if record["needs"][:1] == [fit]}
    (chains,) = (record["chains"] for record in after.values() if record["kind"] == "calibrate")
    tables = [
        pd.read_parquet(results.folder.stage(key) / "predictions.parquet")
        for key, record in after.items()
        if record["kind"] == "predict"
    ]
    table, chain = pd.concat(tables).query("target == 'arousal'"), chains["arousal"]
    assert chain["scale"] != 1 and len(tables) == 4
    expected = table.prediction_raw * chain["scale"] + chain["offset"]
    np.testing.assert_allclose(table.prediction, expected, atol=1e-9)
    learned = table[table.recording.isin(["1_4", "1_5"])]
    assert learned.prediction.std() == pytest.approx(learned.gold.std())
