"""Handing work to the workers: a list of files, or a tree of stages."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Sequence
from graphlib import TopologicalSorter
from typing import Any

from emolife.benchmark.progress import progress_bar
from emolife.benchmark.stages import CURVE, Fit, Stage
from emolife.benchmark.workbench import perform
from emolife.benchmark.workers import WorkerDied, Workers
from emolife.reports.folder import ResultsFolder
from emolife.reports.record import FailureRecord

_BUNDLES = 200  # thousands of short clips travel in bundles, and long recordings alone


def spread(
    workers: Workers, function: Callable[[Any], Any], items: Sequence[Any], label: str
) -> list[Any]:
    """`function` of each item, in order."""
    size = -(-len(items) // _BUNDLES)
    waiting = list(range(0, len(items), size))[::-1]
    results: list[Any] = [None] * len(items)
    done = 0
    with progress_bar(len(items), lambda: (f"{label} ({done}/{len(items)})", done)):
        while waiting or workers.busy:
            while waiting and workers.free:
                first = waiting.pop()
                workers.start(first, _each, function, items[first : first + size])
            first, bundle = workers.finished()
            if isinstance(bundle, WorkerDied):
                raise ChildProcessError(f"{label} stopped: {bundle}. Try fewer --jobs.")
            results[first : first + size] = bundle
            done += len(bundle)
    return results


def _each(function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
    return [function(item) for item in items]


def run_stages(
    stages: dict[str, Stage], folder: ResultsFolder, workers: Workers, device: str
) -> list[FailureRecord]:
    """Do the stages, each after those that it needs. One that fails takes only its descendants."""
    needs = {key: stages.keys() & stage.needs for key, stage in stages.items()}
    tree = TopologicalSorter(needs)
    tree.prepare()
    urgency = _work_ahead(stages, needs)
    tally = _Tally(stages, folder)
    ready: list[tuple[float, str]] = []
    failures: dict[str, FailureRecord] = {}
    blame: dict[str, str] = {}  # the failure behind each stage that was not finished
    with progress_bar(tally.total, tally.look):
        while tree.is_active():
            for key in tree.get_ready():
                if cause := next((blame[need] for need in sorted(needs[key] & blame.keys())), None):
                    blame[key] = cause
                    failures[cause].skipped += 1
                    tally.finish(key)
                    tree.done(key)
                else:
                    heapq.heappush(ready, (-urgency[key], key))
            while ready and workers.free:
                _, key = heapq.heappop(ready)
                tally.running.add(key)
                workers.start(key, perform, stages[key], folder, device)
            if workers.busy:
                key, error = workers.finished()
                if error is not None:
                    blame[key] = key
                    failures[key] = FailureRecord(
                        stage=key, description=stages[key].title, error=str(error), skipped=0
                    )
                tally.finish(key)
                tree.done(key)
    return [failures[key] for key in stages if key in failures]


def _work_ahead(stages: dict[str, Stage], needs: dict[str, set[str]]) -> dict[str, float]:
    """The longest chain that starts at each stage. Starting those first keeps every core busy."""
    after: dict[str, float] = defaultdict(float)
    for key in reversed(stages):
        after[key] += stages[key].seconds
        for need in needs[key]:
            after[need] = max(after[need], after[key])
    return after


class _Tally:
    """The estimated work done, counting the epochs of the fits that are under way."""

    def __init__(self, stages: dict[str, Stage], folder: ResultsFolder) -> None:
        self._stages = stages
        self._folder = folder
        self.total = sum(stage.seconds for stage in stages.values())
        self.running: set[str] = set()
        self._count, self._done = 0, 0.0

    def finish(self, key: str) -> None:
        self.running.discard(key)
        self._count += 1
        self._done += self._stages[key].seconds

    def look(self) -> tuple[str, float]:
        under_way = sum(self._epochs_worth(self._stages[key]) for key in self.running.copy())
        return f"Stages ({self._count}/{len(self._stages)})", self._done + under_way

    def _epochs_worth(self, stage: Stage) -> float:
        if not isinstance(stage, Fit):
            return 0
        epochs = self._folder.peek(stage.key, CURVE).count(b"\n")
        return stage.seconds * min(epochs / stage.training.epochs / len(stage.lessons), 1)
