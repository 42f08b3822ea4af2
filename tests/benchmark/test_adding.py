import csv

import pytest

from emolife.benchmark.adding import add
from emolife.benchmark.study import load_study
from emolife.scenarios.faults import DataError
from support import layouts
from support.layouts import clip, write

EMODB = "E: {corpus: emodb, path: emodb}"


@pytest.fixture
def study(tmp_path):
    return tmp_path / "study.yaml"


@pytest.fixture
def emodb(tmp_path):
    return layouts.emodb(tmp_path / "emodb")


def said(added):
    return "\n".join(added.lines())


def test_two_cultures_become_a_study(tmp_path):
    study, sewa = tmp_path / "new" / "study.yaml", layouts.sewa(tmp_path / "sewa")
    add(study, sewa, "DE")
    added = add(study, sewa, "hu")
    assert study.read_text() == (
        "experiences:\n"
        "  DE: {corpus: sewa, path: ../sewa, where: {culture: DE}, delay: 2.0}\n"
        "  hu: {corpus: sewa, path: ../sewa, where: {culture: HU}, delay: 2.0}\n"
        "targets: [arousal, valence]\n"
    )
    assert added.written == (study.read_text().splitlines()[2],)
    assert added.contents.splits == {"train": 5, "dev": 2, "test": 1}
    assert added.contents.targets == ("arousal", "valence", "liking")
    assert "audio_features_xbow, visual_features" in said(added)
    assert load_study(study).orders == [("DE", "hu")]


@pytest.mark.parametrize(
    ("make", "corpus", "targets"),
    [
        (layouts.recola_original, "recola", ["arousal", "valence"]),
        (layouts.recola_avec, "recola", ["arousal", "valence"]),
        (layouts.muse, "muse", ["valence"]),
        (layouts.omg, "omg", ["arousal", "valence"]),
        (layouts.iemocap, "iemocap", ["arousal", "valence"]),
        (layouts.msp_podcast, "msp-podcast", ["arousal", "valence"]),
        (layouts.audformat_database, "audformat", ["arousal"]),
        (layouts.emodb, "emodb", ["emotion"]),
        (layouts.ravdess, "ravdess", ["emotion"]),
        (layouts.nemo, "nemo", ["emotion"]),
    ],
)
def test_each_corpus_gives_a_study_that_loads(tmp_path, study, make, corpus, targets):
    added = add(study, make(tmp_path / "data"))
    assert (added.corpus, added.problems) == (corpus, ())
    assert list(load_study(study).targets) == targets
    assert ("inputs:" in study.read_text()) == (corpus == "muse")
    assert ("delay: 4.0" in study.read_text()) == (corpus == "recola")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "# mine\nexperiences:\n    A:   # first\n        path: a.csv\n\n# next\n"
            "orders: [[ A ], [A,]]  # two\nrate:    1e1\n",
            f"# mine\nexperiences:\n    A:   # first\n        path: a.csv\n    {EMODB}\n\n# next\n"
            "orders: [[ A, E ], [A, E,]]  # two\nrate:    1e1\n",
        ),
        (
            "orders:\n- - A\n  - B  # b\n- [B]\nexperiences:\n  A: &a {path: a}\n  B: *a",
            "orders:\n- - A\n  - B  # b\n  - E\n- [B, E]\n"
            f"experiences:\n  A: &a {{path: a}}\n  B: *a\n  {EMODB}\n",
        ),
        (
            "experiences: {A: {path: a}}\norders: [A]\n",
            f"experiences: {{A: {{path: a}}, {EMODB}}}\norders: [A, E]\n",
        ),
        ("experiences: {}\norders: all\n", f"experiences: {{{EMODB}}}\norders: all\n"),
        ("experiences:  # soon\nseeds: 1\n", f"experiences:  # soon\n  {EMODB}\nseeds: 1\n"),
        ("title: Größe\n", f"title: Größe\nexperiences:\n  {EMODB}\n"),
    ],
)
def test_all_else_in_the_study_stays(study, emodb, before, after, newline):
    def saved(text):
        return f"targets: [emotion]\n{text}".replace("\n", newline).encode()

    study.write_bytes(saved(before))
    add(study, emodb, "E")
    assert study.read_bytes() == saved(after)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_study_in_another_encoding_keeps_its_words(study, emodb, encoding):
    study.write_bytes("# Größe der Stichprobe\ntargets: [emotion]\n".encode(encoding))
    add(study, emodb, "E")
    assert study.read_text("utf-8").startswith("# Größe der Stichprobe\ntargets:")


@pytest.mark.parametrize(
    "name", ["NO", "03", "1e4", "null", "a: b, #c", "[x]", "한국어", "x " * 50]
)
def test_any_name_stays_text(tmp_path, study, name):
    emodb = layouts.emodb(tmp_path / "my {data}, #1")
    study.write_text("orders: [[]]\n")
    assert add(study, emodb, name).problems == ()
    assert load_study(study).orders == [(name.strip(),)]
    with pytest.raises(DataError, match="already has an experience"):
        add(study, emodb, name)


def test_a_split_column_puts_each_value_in_the_orders(tmp_path, study):
    sewa = layouts.sewa(tmp_path / "sewa")
    study.write_text("orders: [[]]\n")
    assert add(study, sewa, split_by="culture").problems == ()
    assert load_study(study).orders == [("DE", "HU")]
    assert "`split_by: culture`" in said(add(tmp_path / "pooled.yaml", sewa))


def test_a_manifest_wins_over_a_layout(study, emodb):
    write(emodb / "manifest.csv", "audio,speaker,emotion", "wav/03a01Wa.wav,03,anger")
    added = add(study, emodb)
    assert added.written[1] == "  emodb: {corpus: manifest, path: emodb/manifest.csv}"
    assert "--corpus emodb" in said(added)
    assert add(study, emodb, "E", corpus="emodb").contents.recordings == 35


def test_a_presets_targets_are_not_overridden(tmp_path, study):
    study.write_text("extends: han2020-lifelong\n")
    add(study, layouts.sewa(tmp_path / "sewa"), "DE")
    assert "targets" not in study.read_text()


def test_lacking_targets_come_with_what_to_write(tmp_path, study, emodb):
    add(study, layouts.sewa(tmp_path / "sewa"), "DE")
    (problem,) = add(study, emodb, "E").problems
    assert "arousal and valence, which E lacks" in problem
    assert "`targets: [emotion]`" in problem


def test_lacking_and_extra_classes_are_named(study, emodb):
    study.write_text("targets: {emotion: {classes: [angry, calm]}}\n")
    text = said(add(study, emodb))
    assert "no clips of the study's emotion classes calm." in text
    assert "others: drop" in text


def test_a_lacking_signal_is_named(tmp_path, study):
    study.write_text("targets: [valence]\n")
    add(study, layouts.sewa(tmp_path / "sewa"), "DE")
    (problem,) = add(study, layouts.muse(tmp_path), "M").problems
    assert "needs audio, which M lacks: it has features:vggish" in problem


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("a: [\n", {}, "line 2: is not valid YAML"),
        ("targets: a\ntargets: b\n", {}, "line 2: is not valid YAML"),
        ("audio,speaker\n", {}, "is not a study"),
        ("name: other\n", {}, "is not a study"),
        ("experiences: [A]\n", {}, "is not a study"),
        ("\0\1\2", {}, "is not text"),
        ("{targets: [emotion]}\n", {}, "Put this under `experiences` yourself"),
        ("experiences: {emodb: {path: a}}\n", {}, "already has an experience 'emodb'"),
        ("seeds: 1\n", {"name": " "}, "needs a name"),
        ("seeds: 1\n", {"corpus": "emod"}, "Did you mean 'emodb'"),
        ("seeds: 1\n", {"corpus": "sewa"}, "is not SEWA"),
        ("seeds: 1\n", {"where": {"speaker": "99"}}, "which no row has"),
        ("seeds: 1\n", {"split_by": "speakr"}, "Did you mean 'speaker'"),
    ],
)
def test_a_refusal_leaves_the_study_as_it_was(study, emodb, text, arguments, message):
    study.write_text(text)
    with pytest.raises(DataError, match=message):
        add(study, emodb, **arguments)
    assert study.read_text() == text


def test_a_path_that_is_no_corpus_creates_nothing(tmp_path, study, emodb):
    (tmp_path / "empty").mkdir()
    layouts.nemo(tmp_path / "nemo")
    layouts.ravdess(tmp_path / "ravdess")
    for path, message in {
        "absent": "no such file or folder",
        "empty": "neither a manifest",
        "emodb/wav/03a01Wa.wav": "neither a manifest",
        "nemo/data.tsv": "give its folder",
        ".": "Add each by itself",
    }.items():
        with pytest.raises(DataError, match=message):
            add(study, tmp_path / path)
    assert not study.exists()


def test_a_linked_study_stays_linked_and_private(tmp_path, study, emodb):
    real = write(tmp_path / "real.yaml", "seeds: 1")
    real.chmod(0o600)
    study.symlink_to(real)
    add(study, emodb, "E")
    assert study.is_symlink()
    assert EMODB in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o600


def rows_of(manifest):
    with manifest.open() as file:
        return list(csv.DictReader(file))


def test_a_plain_folder_gets_a_manifest_to_fill_in(tmp_path, study):
    names = ["=1+1", "-a", "b", "c", "d"]
    for name in names:
        clip(tmp_path / "mine" / f"{name}.wav")
    added = add(study, tmp_path / "mine")
    assert (added.corpus, study.exists()) == (None, False)
    rows = rows_of(added.path)
    assert {row["audio"] for row in rows} == {f"./{name}.wav" for name in names}
    with pytest.raises(DataError, match="Fill them in"):
        add(study, tmp_path / "mine")
    assert rows_of(added.path) == rows

    filled = [f"{row['audio']},S{n},,,0.{n}," for n, row in enumerate(rows)]
    write(added.path, ",".join(rows[0]), *filled)
    assert add(study, tmp_path / "mine").problems == ()
    assert list(load_study(study).targets) == ["arousal"]


def test_a_draft_pairs_files_that_share_a_stem(tmp_path, study):
    folder = tmp_path / "mine"
    for person in ("anna", "ben"):
        clip(folder / "audio" / person / "1.wav")
        write(folder / "labels" / person / "1.csv", "time,arousal")
    clip(folder / "video" / "ben" / "1.mp4")
    write(folder / "labels" / "stray.csv", "time,arousal")
    added = add(study, folder)
    assert [list(row.values())[:3] for row in rows_of(added.path)] == [
        ["./audio/anna/1.wav", "./labels/anna/1.csv", ""],
        ["./audio/ben/1.wav", "./labels/ben/1.csv", "./video/ben/1.mp4"],
    ]
    assert "labels/stray.csv" in said(added)
