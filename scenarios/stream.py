"""Examples as an Avalanche benchmark."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from avalanche.benchmarks import CLScenario, benchmark_from_datasets, with_task_labels
from avalanche.benchmarks.utils import AvalancheDataset
from avalanche.benchmarks.utils.data_attribute import TaskLabels

Collate = Callable[[Sequence[Any]], Any]


def as_dataset(examples: Sequence[Any], collate: Collate) -> AvalancheDataset:
    # Distinct task labels would make Avalanche oversample the smaller experiences.
    labels = TaskLabels([0] * len(examples))
    return AvalancheDataset([list(examples)], data_attributes=[labels], collate_fn=collate)


def as_benchmark(streams: Mapping[str, Sequence[Sequence[Any]]], collate: Collate) -> CLScenario:
    """A `NAME_stream` for each name, with an experience for each list of examples."""
    datasets = {
        name: [as_dataset(examples, collate) for examples in experiences]
        for name, experiences in streams.items()
    }
    # Without task labels, Avalanche's training ignores a dataset's collate function.
    return with_task_labels(benchmark_from_datasets(**datasets))
