"""Small copies of the corpora's layouts, traps included. Every value is made up."""

from pathlib import Path

import numpy as np
import soundfile

from emolife.scenarios.assembly import load_experiences
from emolife.scenarios.catalogue import TargetOptions
from emolife.scenarios.corpora.catalogue import CORPORA
from emolife.scenarios.loading import resolve

FRAMES = 110  # long enough for the usual delays
RATERS = "time;FM1 ;FM2 ;FM3 ;FF1 ;FF2 ;FF3"


def listing(corpus, path, **options):
    options = CORPORA[corpus](path=path, **options)
    return resolve(options.implementation)(options)


def experience(corpus, path, targets, **options):
    targets = targets if isinstance(targets, dict) else dict.fromkeys(targets, TargetOptions())
    return load_experiences({"E": CORPORA[corpus](path=path, **options)}, targets)[0]["E"]


def by_name(loaded):
    return {recording.name: recording for recording in loaded.recordings}


def write(path: Path, *lines, newline="\n"):
    """A text file, with the companion that macOS leaves beside each file in an archive."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(line + newline for line in lines).encode())
    path.with_name(f"._{path.name}").write_bytes(b"\0\5\26\7")
    return path


def clip(path: Path):
    """Noise that no other clip has. A video is only a stand-in, as readers never open one."""
    write(path, *path.parts[-3:])
    if path.suffix == ".wav":
        noise = np.random.default_rng(list(path.read_bytes())).normal(0, 0.1, 1600)
        soundfile.write(path, noise, 16000)
    return path


def ramp(start):
    return start + np.arange(FRAMES) / 1000


def arff(path, name, columns, values, hop=0.04):
    head = ["@relation x", "@attribute Instance_name string", "@attribute frameTime numeric"]
    head += [f"@attribute {column} numeric" for column in columns]
    rows = [f"{name},{i * hop:g}" + f",{v:g}" * len(columns) for i, v in enumerate(values)]
    write(path, *head, "", "@data", "", *rows, newline="\r\n")


def sewa(root, year=2019):
    """Recording n has arousal ramp(n / 10), valence ramp(-n / 10) and liking 0."""
    package = root / "AVEC_CES" / "AVEC_CES"
    for culture in {2017: [""], 2018: ["DE_"], 2019: ["DE_", "HU_"]}[year]:
        for split, count in (("Train", 5), ("Devel", 2), ("Test", 1)):
            for n in range(1, count + 1):
                name = f"{split}_{culture}{n:02d}"
                clip(package / "audio" / f"{name}.wav")
                frames = [f"'{name}';{i / 10:.6f}" for i in range(FRAMES)]
                write(
                    package / "visual_features" / f"{name}.csv",
                    "name;frameTime;confidence;AU01_r",
                    *(f"{frame};0.9;{n}" for frame in frames),
                )
                bags = package / "audio_features_xbow" / "audio_features_xbow"
                write(bags / f"{name}.csv", *(f"{frame};0.3;{n}" for frame in frames))
                if split != "Test":
                    values = zip(frames, ramp(n / 10), ramp(-n / 10), strict=True)
                    write(
                        package / "labels" / f"{name}.csv",
                        *(["name;timestamp;arousal;valence;liking"] if year == 2019 else []),
                        *(f"{frame};{a:.6f};{v:.6f};0.000000" for frame, a, v in values),
                    )
    return root


def _ratings(path, start):
    """Six raters who differ by an offset alone, around ramp(start)."""
    offsets = np.linspace(-0.05, 0.05, 6)
    rows = [[i * 0.04, *(value + offsets)] for i, value in enumerate(ramp(start))]
    write(path, RATERS, *(";".join(f"{cell:.4f}" for cell in row) for row in rows))


def recola_original(root):
    """Subject Pn has arousal ramp(n / 100) and valence ramp(-n / 100)."""
    ratings = root / "RECOLA-Annotation" / "RECOLA-Annotation"
    for n in (16, 17, 19, 21, 23, 25, 26, 28):
        _ratings(ratings / "emotional_behaviour" / "arousal" / f"P{n}.csv", n / 100)
        _ratings(ratings / "emotional_behaviour" / "valence" / f"P{n}.csv", -n / 100)
        write(ratings / "social_behaviour" / "dominance" / f"P{n}.csv", "FM1;FM2", "3;4")
        clip(root / "RECOLA-Audio-recordings" / f"P{n}.wav")
        write(root / "RECOLA-Audio_timings" / f"P{n}.csv", "start;stop", "0.0;0.1")
        arff(root / "RECOLA-Biosignals-features" / "ECG" / f"P{n}.arff", n, ["ecg"], ramp(n))
    return root


def recola_avec(root, year=2016):
    """Recording n has gold arousal ramp(n / 10), valence ramp(-n / 10), and raters around 0."""
    gold, raters = {
        2015: ("ratings_gold_standard", "ratings_individual"),
        2016: ("ratings_gold_standard", "ratings_individual"),
        2018: ("labels/gs_1", "labels/individual"),
    }[year]
    for split, count in (("train", 5), ("dev", 2), ("test", 1)):
        for n in range(1, count + 1):
            name = f"{split}_{n}"
            clip(root / "recordings_audio" / f"{name}.wav")
            for path in {
                2015: [f"features_audio/{name}"],
                2016: [f"features_audio/{target}/{name}" for target in ("arousal", "valence")],
                2018: [f"features/audio/eGeMAPSfunct/{name}_{size}.0_0.4" for size in (3, 4)],
            }[year]:
                arff(root / f"{path}.arff", name, ["loudness"], ramp(n))
            for target, sign in (("arousal", 1), ("valence", -1)) if split != "test" else ():
                values = ramp(sign * n / 10)
                arff(root / gold / target / f"{name}.arff", name, ["GoldStandard"], values)
                _ratings(root / raters / target / f"{name}.csv", 0)
    if year == 2018:
        write(root / "labels/gs_1/Conc/dev_arousal.arff", "@relation x")
        write(root / "features/audio/eGeMAPSfunct/Norm/dev_1_3.0_0.4.arff", "@relation x")
    return root


def muse(root, year=2021):
    """Subject n has valence ramp(-n / 10), every 500 ms. Returns the task's folder."""
    task = root / "c3_muse_task"
    splits = {**dict.fromkeys("12345", "train"), "6": "devel", "7": "devel"}
    splits |= {f"8_{s}": s for s in ("train", "devel", "test")} if year == 2023 else {"8": "test"}
    metadata = (root if year == 2020 else task) / "metadata"
    write(metadata / "partition.csv", "Id,Proposal", *(f"{n},{s}" for n, s in splits.items()))
    features = task / "feature_segments" / ("label_aligned/vggish" if year == 2020 else "vggish")
    for name, split in splits.items():
        frames = [f"{500 * (i + 1)},{1 + i // 5}" for i in range(FRAMES)]
        values = [""] * FRAMES if split == "test" else ramp(-int(name[0]) / 10).round(3)
        rows = [f"{frame},{value}" for frame, value in zip(frames, values, strict=True)]
        write(task / "label_segments/valence" / f"{name}.csv", "timestamp,segment_id,value", *rows)
        rows = [f"{frame},0.5,{name[0]}" for frame in frames]
        write(features / f"{name}.csv", "timestamp,segment_id,v0,v1", *rows)
    return task


def omg(root, test_labels=True):
    """Utterance n has arousal n / 10, valence -n / 10 and emotion n - 1. `dead` has no clips."""
    videos = {
        "TrainVideos": ["12e345678", "0a1b_1", "0a1b_2", "b2", "c3", "d4", "dead"],
        "ValidationVideos": ["e5"],
        "TestVideos_WithoutLabels": ["f6"],
        **({"TestVideos_WithLabels": ["f6"]} if test_labels else {}),
    }
    for table, names in videos.items():
        labelled = "Without" not in table
        rows = ["link,start,end,video,utterance" + ",arousal,valence,EmotionMaxVote" * labelled]
        for video in names:
            link = f"https://www.youtube.com/watch?v={video.partition('_')[0]}"
            for n in range(1, 8):
                labels = f",{n / 10},{-n / 10},{n - 1}" * labelled
                rows.append(f"{link},{10 * n},{10 * n + 9},{video},utterance_{n}.mp4{labels}")
                if video != "dead":
                    clip(root / "clips" / video / f"utterance_{n}.mp4")
        write(root / f"omg_{table}.csv", *rows)
    clip(root / "clips" / "youtube_videos_temp" / "b2.mp4")
    return root


def iemocap(root):
    """In each dialogue F says `ang` and `xxx`, M says `exc` and `ang`. All have 1, 3 and 5."""
    for number in range(1, 6):
        session = root / "IEMOCAP_full_release" / f"Session{number}"
        for dialogue in (f"Ses0{number}F_impro01", f"Ses0{number}M_script01_1"):
            lines = ["% [START_TIME - END_TIME] TURN_NAME EMOTION [V, A, D]", ""]
            for turn, code in {"F000": "ang", "F001": "xxx", "M000": "exc", "M001": "ang"}.items():
                name = f"{dialogue}_{turn}"
                lines += [f"[6.2901 - 8.2357]\t{name}\t{code}\t[1.0000, 3.0000, 5.0000]"]
                lines += ["C-E2:\tNeutral;\t()", "A-E3:\tval 3; act 2; dom  2;\t()", ""]
                clip(session / "sentences" / "wav" / dialogue / f"{name}.wav")
            write(session / "dialog" / "EmoEvaluation" / f"{dialogue}.txt", *lines)
            write(session / "dialog/EmoEvaluation/Categorical" / f"{dialogue}_e2_cat.txt", "[")
            clip(session / "dialog" / "wav" / f"{dialogue}.wav")
    return root


def msp_podcast(root):
    """Each podcast has the classes A, U and X, with arousal 7, valence 1 and dominance 4."""
    speakers = {"Train": ["1", "Unknown"], "Development": ["2"], "Test1": ["3"], "Test2": ["4"]}
    rows = ["FileName,EmoClass,EmoAct,EmoVal,EmoDom,SpkrID,Gender,Split_Set"]
    podcasts = [(split, speaker) for split in speakers for speaker in speakers[split]]
    for podcast, (split, speaker) in enumerate(podcasts, 1):
        for turn, code in enumerate("AUX", 1):
            name = f"MSP-PODCAST_{podcast:04d}_{turn:04d}.wav"
            rows.append(f"{name},{code},7.0,1.0,4.0,{speaker},Female,{split}")
            clip(root / "Audios" / name)
    write(root / "Labels" / "labels_consensus.csv", *rows)
    return root


def emodb(root):
    for speaker in ("03", "08", "09", "10", "11"):
        for letter in "WLEAFTN":
            clip(root / "wav" / f"{speaker}a01{letter}a.wav")
    write(root / "erkennung.txt", "Nr.\tSatz")
    return root


def ravdess(root):
    """Five actors speak each emotion. The first is also on video, and sings once."""
    for actor in range(1, 6):
        for emotion in range(1, 9):
            name = f"01-0{emotion}-01-01-01-0{actor}"
            clip(root / "Audio_Speech_Actors_01-24" / f"Actor_0{actor}" / f"03-{name}.wav")
            for modality in ("01", "02") if actor == 1 else ():
                clip(root / "Video_Speech_Actor_01" / "Actor_01" / f"{modality}-{name}.mp4")
    clip(root / "Audio_Song_Actors_01-24" / "Actor_01" / "03-02-01-01-01-01-01.wav")
    return root


def nemo(root):
    rows = ["file_id\temotion\traw_text\tnormalized_text\tspeaker_id\tgender\tage"]
    for speaker in ("AA0", "BB0", "CC0", "DD0", "EE0"):
        for emotion in ("anger", "surprised"):
            name = f"{speaker}_{emotion}_1.wav"
            rows.append(f"{name}\t{emotion}\tŻółw śpi.\tżółw śpi\t        {speaker}\tmale\t23")
            clip(root / "samples" / name)
    write(root / "data.tsv", *rows)
    return root


def audformat_database(root, storage="parquet", traces=False):
    """Speakers 1-3 train, 4 tunes and 5 tests. Each file's halves have arousal 1 and 4 of 1..5,
    and are `anger` and `sadness`; as traces, speaker n's file has arousal ramp(1 + n / 2)."""
    import audformat
    import pandas as pd

    database = audformat.Database("generated")
    database["people"] = audformat.MiscTable(pd.Index(range(1, 6), name="speaker", dtype="Int64"))
    database.schemes["speaker"] = audformat.Scheme("int", labels="people")
    database.schemes["emotion"] = audformat.Scheme(labels=["anger", "sadness"])
    database.schemes["arousal"] = audformat.Scheme("float", minimum=1, maximum=5)

    def table(name, index, split=None, **columns):
        database[name] = audformat.Table(index, split_id=split)
        for column, values in columns.items():
            database[name][column] = audformat.Column(scheme_id=column)
            database[name][column].set(values)

    files = {n: f"wav/{n}.wav" for n in range(1, 6)}
    table("files", audformat.filewise_index(list(files.values())), speaker=list(files))
    for split, speakers in {"train": [1, 2, 3], "dev": [4], "test": [5]}.items():
        database.splits[split] = audformat.Split(type=split)
        count, hop = (FRAMES, 0.04) if traces else (2, 0.05)
        starts = pd.to_timedelta(np.tile(np.arange(count) * hop, len(speakers)), unit="s")
        index = audformat.segmented_index(
            [files[n] for n in speakers for _ in range(count)],
            starts,
            starts + pd.Timedelta(seconds=hop),
        )
        if traces:
            columns = {"arousal": np.concatenate([ramp(1 + n / 2) for n in speakers])}
        else:
            columns = {"arousal": [1.0, 4.0], "emotion": ["anger", "sadness"]}
            columns = {column: values * len(speakers) for column, values in columns.items()}
        table(f"emotion.{split}", index, split, **columns)
    for file in files.values():
        clip(root / file)
    database.save(str(root), storage_format=storage)
    return root
