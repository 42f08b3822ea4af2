"""How fast data gets in: python tests/speed/data.py SPEECH

SPEECH holds one folder per corpus, each with a manifest.csv of `audio,speaker,split,emotion`.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
import soundfile

EMOLIFE = str(Path(sys.executable).with_name("emolife"))
SECONDS = 120
DESCRIPTORS = {
    "mfcc": {},
    "egemaps": {},
    "compare": {},
    "egemaps-functionals": {"window": 8.0, "hop": 0.04},
    "compare-functionals": {"window": 4.0, "hop": 0.1},
}


def timed(function, *arguments):
    started = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - started, result


def study_of(manifests, folder):
    experiences = {path.parent.name: {"path": str(path)} for path in manifests}
    study = {"experiences": experiences, "targets": ["emotion"]}
    (folder / "study.yaml").write_text(json.dumps(study))
    return folder / "study.yaml"


def checking(manifests, scratch):
    command = [EMOLIFE, "check", study_of(manifests, scratch)]
    for turn in ("first", "second"):
        seconds, _ = timed(lambda: subprocess.run(command, check=True, capture_output=True))
        print(f"check, {turn} time: {seconds:.1f} s")


def describing(manifests):
    from threadpoolctl import threadpool_limits

    from emolife.models.representations.bag_of_words import BagOfWords
    from emolife.scenarios.descriptors.catalogue import DESCRIPTORS as CATALOGUE
    from emolife.scenarios.loading import resolve

    clips = sorted(manifests[0].parent.rglob("*.opus"))[:100]
    audio = np.concatenate([soundfile.read(clip, dtype="float32")[0] for clip in clips])
    audio, steps = audio[: SECONDS * 16_000], np.arange(SECONDS * 25) / 25
    for name, options in DESCRIPTORS.items():
        method = CATALOGUE[name](**options)
        extractor = resolve(method.implementation)(**method.arguments("audio"))
        seconds, frames = min(
            (timed(extractor.from_audio, audio) for _ in "ab"), key=lambda x: x[0]
        )
        print(f"{name} {options or ''}: {1000 * seconds / SECONDS:.1f} ms per second of audio")
        for words, assignments in () if options else ((100, 1), (1000, 20)):
            bags = BagOfWords(words, assignments)
            with threadpool_limits(1):
                fitting, _ = timed(bags.fit, [frames], np.random.default_rng(0))
                counting, _ = timed(bags.transform, frames, steps, 25)
            ratio = seconds / (fitting + counting)
            print(f"  {words} words, {assignments} each, at 25 Hz: {ratio:.0f} times as fast")


def extracting(manifests, scratch):
    """In a process of its own, so that its children are the workers."""
    code = (
        "import sys, functools\n"
        "from emolife.benchmark import data, scheduler, study, workers\n"
        "from emolife.scenarios.descriptors.extraction import extract\n"
        "with workers.workers_for(None) as pool:\n"
        "    spread = functools.partial(scheduler.spread, pool)\n"
        "    (fold,) = data.load_data(study.load_study(sys.argv[1]), spread)\n"
        "    extract(fold.descriptions.values(), spread)\n"
    )
    for manifest in sorted(manifests, key=lambda path: path.stat().st_size)[1:3]:
        before, started, peak = cpu_of_children(), time.perf_counter(), 0
        command = [sys.executable, "-c", code, study_of([manifest], scratch)]
        with psutil.Popen(command, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                peak = max([peak, *(memory_of(one) for one in [process, *process.children()])])
                time.sleep(0.3)
        cores = (cpu_of_children() - before) / (time.perf_counter() - started)
        clips = len(manifest.read_text().splitlines()) - 1
        print(f"eGeMAPS of {clips} clips: {cores:.1f} cores busy, {peak / 1e6:.0f} MB a process")


def cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def memory_of(process):
    try:
        return process.memory_info().rss
    except psutil.NoSuchProcess:
        return 0


if __name__ == "__main__":
    found = sorted(Path(sys.argv[1]).resolve().glob("*/manifest.csv"))
    with tempfile.TemporaryDirectory() as folder:
        os.environ["EMOLIFE_CACHE"] = str(Path(folder) / "cache")
        checking(found, Path(folder))
        describing(found)
        extracting(found, Path(folder))
