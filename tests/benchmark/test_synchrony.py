import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

import emolife.benchmark as verbs
from emolife.benchmark import DataError, ResultsError, synchrony
from emolife.benchmark.presets import SYNCHRONY_PRESETS
from emolife.benchmark.study_file import read_study
from emolife.benchmark.synchronising import _descriptors, _settings
from emolife.reports.folder import ResultsFolder
from emolife.scenarios.descriptors.catalogue import Compare
from emolife.scenarios.descriptors.extraction import serially
from emolife.scenarios.talks import read_talks
from support.conversations import SMALL, generated, write_manifest, write_turns
from support.media import voice


def analyse(manifest, **options):
    options = {"preset": SMALL, "jobs": 1, "with_report": False} | options
    return synchrony(manifest, manifest.parent / "out", **options)


def edited(manifest, change):
    rows = pd.read_csv(manifest)
    change(rows).to_csv(manifest, index=False)
    return manifest


def edit_table(path, change):
    change(pd.read_parquet(path)).to_parquet(path)


def emolife(*arguments):
    command = [Path(sys.executable).with_name("emolife"), "synchrony", *arguments]
    return subprocess.run(list(map(str, command)), capture_output=True, text=True)


@pytest.mark.parametrize(("drift", "sign"), [("approach", -1), ("recede", 1)])
def test_a_planted_drift_is_found(tmp_path, drift, sign):
    found = analyse(generated(tmp_path, drift, dyads=20))
    assert (np.sign(found.slopes["slope"]) == sign).mean() > 0.9
    assert found.verdict == drift
    assert np.sign(found.control.loc[0, ["low", "high"]]).tolist() == [sign, sign]


def test_one_speaker_who_follows_is_found_though_that_makes_partners_alike(tmp_path):
    found = analyse(generated(tmp_path, "follow", dyads=20))
    assert (found.verdict, found.evened) == ("approach", True)


@pytest.mark.parametrize("drift", ["converge", "settle"])
@pytest.mark.parametrize("rooms", [0, 1])
def test_a_drift_that_everyone_shares_is_no_synchrony(tmp_path, drift, rooms):
    found = analyse(generated(tmp_path, drift, dyads=20, rooms=rooms))
    assert (found.slopes["slope"] < 0).mean() > 0.9
    assert (found.verdict, found.evened) == ("none", bool(rooms))


def test_shared_rooms_would_pass_for_synchrony_if_not_evened_out(tmp_path, monkeypatch):
    monkeypatch.setattr("emolife.benchmark.synchronising.evened_conditions", lambda *_: {})
    assert analyse(generated(tmp_path, "settle", dyads=20, rooms=1)).verdict == "approach"


def test_slopes_are_per_minute_and_ignore_a_conversations_scale(tmp_path):
    manifest = generated(tmp_path, "approach", dyads=1)
    before = analyse(manifest).slopes["slope"]
    edit_table(tmp_path / "talk0-0.parquet", lambda t: (t * 4).assign(time=t["time"] * 2))
    for path in tmp_path.glob("talk*.csv"):
        (pd.read_csv(path) * 2).to_csv(path, index=False)
    assert analyse(manifest).slopes["slope"].tolist() == pytest.approx((before / 2).tolist())


def test_a_slope_is_of_the_speaker_who_moves(tmp_path):
    manifest = generated(tmp_path, dyads=1)

    def second_strays(table):
        return table.assign(f0=table["f0"] + table["time"] // 3 % 2 * table["time"] / 5)

    edit_table(tmp_path / "talk0-0.parquet", second_strays)
    slopes = analyse(manifest).slopes.set_index("speaker")["slope"]
    assert slopes["q0"] > 3 * abs(slopes["p0"])


def test_a_conversation_does_not_depend_on_the_others_nor_on_jobs(tmp_path):
    manifest = generated(tmp_path, dyads=5)
    alone, shared = analyse(manifest), analyse(manifest, jobs=2)
    assert alone.slopes.equals(shared.slopes)
    assert alone.control.equals(shared.control)
    last = analyse(edited(manifest, lambda rows: rows[-2:]))
    assert last.slopes["slope"].tolist() == alone.slopes["slope"].tolist()[-2:]
    assert (last.verdict, len(last.stand_ins)) == ("untested", 0)
    assert analyse(manifest, seed=1).slopes["slope"].tolist() != last.slopes["slope"].tolist()


def test_a_table_for_each_voice_gives_the_same(tmp_path):
    manifest = generated(tmp_path, dyads=1)
    both = analyse(manifest).slopes
    table = pd.read_parquet(tmp_path / "talk0-0.parquet")
    table.to_parquet(tmp_path / "p.parquet")
    table.iloc[:, ::-1].to_parquet(tmp_path / "q.parquet")
    edited(manifest, lambda rows: rows.assign(**{"features:voice": ["p.parquet", "q.parquet"]}))
    assert analyse(manifest).slopes.equals(both)


def test_overlap_and_missing_values_are_left_out(tmp_path):
    manifest = generated(tmp_path, dyads=1)
    with (tmp_path / "talk0-0-0.csv").open("a") as file:
        file.write("3,5\n")
    path = tmp_path / "talk0-0.parquet"
    edit_table(path, lambda t: t.assign(f1=t["f1"].where(t.index % 7 > 0), f2=0.1, f3=np.nan))
    before = analyse(manifest).slopes
    edit_table(path, lambda t: t.assign(f0=t["f0"].mask(t["time"].between(3, 4.9), 1e6)))
    assert analyse(manifest).slopes.equals(before)
    assert np.isfinite(before["slope"]).all()
    assert before[["speech_seconds", "overlap_seconds"]].values.tolist() == [[30, 2], [28, 2]]


def test_a_dyads_many_conversations_count_once(tmp_path):
    found = analyse(generated(tmp_path, "approach", dyads=2, meetings=6))
    assert (found.verdict, found.control["dyads"][0]) == ("untested", 2)
    assert "too few conversations to tell" in found.finding


def test_stand_ins_are_other_people_of_the_same_culture(tmp_path):
    def rearranged(rows):
        speakers = rows["speaker"].replace({"p1": "P0", "q2": "q0"})
        return rows.assign(speaker=speakers, culture=["DE"] * 8 + ["EN"] * 4)

    found = analyse(edited(generated(tmp_path), rearranged))
    people = found.slopes.groupby("conversation")["speaker"].agg(set)
    culture = found.slopes.groupby("conversation")["culture"].first()
    assert people["talk1-0"] == {"p0", "q1"}
    assert {culture[name] for name in found.stand_ins["conversation"]} == {"DE", "EN"}
    for row in found.stand_ins.itertuples():
        assert not people[row.conversation] & people[row.stand_in_conversation]
        assert culture[row.conversation] == culture[row.stand_in_conversation]


def test_compares_pitch_deltas_do_not_fade(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.tile(voice(1.0), 8), 16_000)
    turns = np.array([[1, 2], [7, 8]])
    manifest = write_manifest(tmp_path, write_turns(tmp_path, "a", "xy", turns, audio="a.wav"))
    ((early, late),), _ = read_talks(manifest, lambda _: Compare(deltas=True), 0.5, serially)
    spreads = [one.speech().values[10:80].std(axis=0) for one in (early, late)]
    assert len(spreads[0]) == 130
    np.testing.assert_allclose(*spreads, rtol=0.3, atol=1e-9)


def test_the_command_writes_the_report(tmp_path):
    def renamed(rows):
        names = rows["conversation"].replace("talk0-0", "=<b>$x_$")
        return rows.assign(conversation=names, culture=["DE"] * 6 + ["Māori"] * 6)

    manifest = edited(generated(tmp_path, "approach"), renamed)
    published = read_study(SYNCHRONY_PRESETS["han2020-synchrony"])[0]["published"]
    (tmp_path / "own.yaml").write_text(json.dumps(SMALL | {"published": published}))
    out = tmp_path / "out"
    done = emolife(manifest, "--out", out, "--preset", tmp_path / "own.yaml", "--jobs", 1)
    assert done.returncode == 0, done.stderr
    assert "too few conversations" in done.stdout
    slopes = pd.read_csv(out / "slopes.csv")
    assert slopes.columns[:3].tolist() == ["conversation", "speaker", "slope"]
    assert slopes["conversation"][0] == "'=<b>$x_$"
    table = pd.read_csv(out / "report/tables/cultures.csv", index_col="culture")
    german = slopes["slope"][:6].to_numpy()
    assert table.loc["DE", ["slope", "correlation", "published_slope"]].tolist() == pytest.approx(
        [german.mean(), np.corrcoef(german[::2], german[1::2])[0, 1], -0.10]
    )
    assert np.isnan([table["published_slope"]["Māori"], table["slope"]["Greek"]]).all()
    page = (out / "report/index.html").read_text()
    assert "[-0.10]" in page
    for name in ("slopes", "slopes_2", "control", "curves_1"):
        assert f"figures/{name}.png" in page
        assert len(list(out.glob(f"report/figures/{name}.*"))) == 3


def test_every_fault_is_listed_at_once(tmp_path):
    manifest = generated(tmp_path, dyads=8)
    (tmp_path / "talk0-0-0.csv").write_text("start,end\n9,6\n")
    (tmp_path / "talk1-0-1.csv").write_text("start,end\n3,4\n")
    (tmp_path / "talk2-0-0.csv").write_text("start,end\n0,75\n")
    (tmp_path / "talk3-0-0.csv").unlink()
    (tmp_path / "talk4-0.parquet").unlink()
    edit_table(tmp_path / "talk5-0.parquet", lambda table: table.drop(columns="f3"))
    edited(manifest, lambda rows: pd.concat([rows[:-1], rows[12:13]]))
    done = emolife(manifest, "--out", tmp_path / "out", "--jobs", 1)
    assert done.returncode == 2
    for fault in (
        "talk0-0-0.csv, row 2: the turn from 9 s to 6 s ends before",
        "'q1' speaks alone for 1.0 s",
        "talk2-0-0.csv, row 2: the turn from 0 s to 75 s lies outside",
        "talk3-0-0.csv does not exist",
        "talk4-0.parquet",
        "such as 'f3'",
        "'p6' already has a row",
        "conversation 'talk7-0' has one speaker",
    ):
        assert fault in done.stderr
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("change", "options", "fault"),
    [
        (lambda rows: rows.drop(columns="turns"), {}, "has no 'turns'"),
        (lambda rows: rows.assign(turns=[None, *rows["turns"][1:]]), {}, "row 2: its 'turns' is"),
        (lambda rows: rows.assign(turns=rows["turns"][0]), {}, "besides 30.0 s of overlap"),
        (lambda rows: rows.assign(**{"features:b": "b.csv"}), {"preset": None}, "b or voice"),
        (lambda rows: rows, {"descriptors": "vioce"}, "Did you mean 'voice'"),
        (lambda rows: rows, {"preset": "han2020-synchorny"}, "Did you mean 'han2020-synchrony'"),
        (lambda rows: rows, {"preset": {"autoencodr": {}}}, "Did you mean 'autoencoder'"),
    ],
)
def test_bad_input_is_named(tmp_path, change, options, fault):
    with pytest.raises(DataError, match=fault):
        analyse(edited(generated(tmp_path, dyads=1), change), **options)


def test_a_copied_conversation_is_named(tmp_path):
    manifest = generated(tmp_path, dyads=2)
    shutil.copy(tmp_path / "talk0-0.parquet", tmp_path / "talk1-0.parquet")
    with pytest.raises(DataError, match="row 4: 'p1' has the same recording and turns as"):
        analyse(manifest)


def test_a_recording_without_variation_is_named(tmp_path):
    manifest = generated(tmp_path, dyads=1)
    edit_table(tmp_path / "talk0-0.parquet", lambda t: (t * 0 + 0.1).assign(time=t["time"]))
    with pytest.raises(DataError, match="at least 20 that vary"):
        analyse(manifest)


def test_folders_are_never_mistaken_for_each_other(tmp_path):
    manifest, out = generated(tmp_path, dyads=1), tmp_path / "out"
    analyse(manifest)
    for use in (ResultsFolder.check_usable, verbs.report):
        with pytest.raises(ResultsError):
            use(out)
    (out / "synchrony.json").write_text('{"kind": "emolife synchrony", "format": 99}')
    with pytest.raises(ResultsError, match="Upgrade"):
        analyse(manifest)
    shutil.rmtree(out)
    with ResultsFolder.claim(out):
        before = sorted(out.iterdir())
        with pytest.raises(ResultsError, match="left as it is"):
            analyse(manifest)
        assert sorted(out.iterdir()) == before


def test_the_preset_is_the_default_and_no_study():
    for preset in (None, "han2020-synchrony"):
        settings, place = _settings(preset)
        assert settings.autoencoder.hidden == (64, 32, 12, 32, 64)
        assert _descriptors(None, settings, place, []) == Compare(deltas=True)
    assert "han2020-synchrony" in verbs.list()["presets"]
    with pytest.raises(DataError, match="emolife synchrony MANIFEST"):
        read_study({"extends": "han2020-synchrony"})
