"""A partition as torch examples."""

from collections.abc import Sequence

import numpy as np
import torch

from emolife.benchmark.alignment import labels_at
from emolife.benchmark.encoding import encode
from emolife.benchmark.parts import Part
from emolife.benchmark.stages import Encoder
from emolife.benchmark.workbench import Workbench
from emolife.models.batches import Example, Inputs, chunks
from emolife.models.targets import Target
from emolife.scenarios.frames import Trace


def sequences(part: Part, encoders: dict[str, Encoder], bench: Workbench) -> list[Inputs]:
    return [
        Inputs(
            # Copies: the arrays are cached, and a plugin may change its inputs in place.
            {name: torch.tensor(array[None]) for name, array in streams.items()},
            torch.tensor([len(next(iter(streams.values())))]),
            part.experience,
            part.per_clip,
        )
        for streams in encode(part, encoders, bench)
    ]


def examples(
    part: Part, inputs: Sequence[Inputs], targets: Sequence[Target], chunk: float | None = None
) -> list[Example]:
    """The sequences that have any label, with traces cut into chunks of `chunk` seconds."""
    whole = [(one, _labels(part, index, one, targets)) for index, one in enumerate(inputs)]
    if chunk and not part.per_clip:
        steps = max(round(chunk * part.rate), 1)
        whole = [piece for example in whole for piece in chunks(example, steps)]
    return [example for example in whole if not example[1].isnan().all()]


def _labels(part: Part, index: int, inputs: Inputs, targets: Sequence[Target]) -> torch.Tensor:
    steps = np.arange(1 if part.per_clip else int(inputs.lengths)) / part.rate
    labels = np.full((len(steps), len(targets)), np.nan, np.float32)
    for position, target in enumerate(targets):
        label = part.labels[target.name][index] if target.name in part.labels else None
        if isinstance(label, Trace):
            labels[:, position] = labels_at(steps, label, part.delay[target.name])
        elif isinstance(label, str):
            labels[:, position] = target.classes.index(label) if label in target.classes else np.nan
        elif label is not None:
            labels[:, position] = label
    return torch.from_numpy(labels)
