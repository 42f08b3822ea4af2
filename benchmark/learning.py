"""The fit and consolidate stages: the only ones that need Avalanche."""

import json
from pathlib import Path
from typing import Any

from avalanche.core import SupervisedPlugin

from emolife.benchmark.checkpoints import Checkpoint, load_state, save_state, save_tensors
from emolife.benchmark.components import Component
from emolife.benchmark.examples import training_examples
from emolife.benchmark.judging import exam
from emolife.benchmark.stages import CURVE, Consolidate, Fit, Lesson, Weights
from emolife.benchmark.workbench import Workbench
from emolife.models.batches import Example, collate
from emolife.models.course import Course
from emolife.models.losses import MaskedLoss
from emolife.models.model import seeded
from emolife.models.seeding import seed_for
from emolife.scenarios.stream import as_benchmark, as_dataset
from emolife.strategies.catalogue import Training
from emolife.strategies.strategy import saves_state
from emolife.strategies.trainer import Trainer


def fit(stage: Fit, bench: Workbench) -> None:
    seed = stage.blueprint.seed
    checkpoint = Checkpoint.load(stage.blueprint, stage.parent, bench)
    plugins = [_plugin(stage.plugin, stage.memory, seed, bench)] if stage.plugin else []
    for index, lesson in enumerate(stage.lessons):
        train = _training_examples(lesson, stage.training, bench)
        for inputs in {inputs.experience: inputs for inputs, _ in train}.values():
            widths = {name: stream.shape[-1] for name, stream in inputs.streams.items()}
            checkpoint.grow(widths, lesson.targets)
        course = Course(
            train=train,
            dev=[exam(part, lesson, stage.training.stop_on, bench) for part in lesson.dev],
            criterion=MaskedLoss(lesson.targets, stage.training.loss, lesson.class_weights),
            seed=seed,
            batch_size=stage.training.batch_size,
            device=bench.device,
            unaided=not plugins,
        )
        trainer = Trainer(
            model=checkpoint.model,
            course=course,
            training=stage.training,
            plugins=[*plugins, _Curve(bench.scratch / CURVE, index)],
        )
        for counter, count in checkpoint.clock.items():
            setattr(trainer.clock, counter, count)
        experience = as_benchmark({"train": [train]}, collate).train_stream[0]
        experience.current_experience = trainer.clock.train_exp_counter
        with seeded(seed_for(seed, "fit", *(part.experience for part in lesson.train))):
            trainer.train(experience)
        checkpoint.clock = dict(vars(trainer.clock))
        checkpoint.save(bench.scratch / Weights(stage.key, index).file_name)
        bench.record.setdefault("facts", []).append(checkpoint.model.facts())
    for plugin in filter(saves_state, plugins):
        save_state(plugin.state_dict(), stage.memory, bench)


def consolidate(stage: Consolidate, bench: Workbench) -> None:
    seed, lesson = stage.blueprint.seed, stage.lesson
    model = Checkpoint.load(stage.blueprint, stage.weights, bench).model
    plugin = _plugin(stage.plugin, stage.memory, seed, bench)
    train = as_dataset(_training_examples(lesson, stage.training, bench), collate)
    with seeded(seed_for(seed, "consolidate", *(part.experience for part in lesson.train))):
        plugin.consolidate(model, train)
    save_state(plugin.state_dict(), stage.memory, bench)
    if hasattr(plugin, "importances"):
        save_tensors(plugin.importances(), bench.scratch / "importances.safetensors")


def _plugin(component: Component, memory: tuple[str, ...], seed: int, bench: Workbench) -> Any:
    with seeded(seed_for(seed, "plugin")):
        plugin = component.build()
    if saves_state(plugin):
        plugin.consolidates_after_training = False
    if memory:
        plugin.load_state_dict(load_state(memory, bench))
    return plugin


def _training_examples(lesson: Lesson, training: Training, bench: Workbench) -> list[Example]:
    return [
        example
        for part in lesson.train
        for example in training_examples(part, lesson.encoders, lesson.targets, training, bench)
    ]


class _Curve(SupervisedPlugin):
    """Appends a line per epoch: the learning curve, which the progress bar also counts."""

    def __init__(self, path: Path, lesson: int) -> None:
        super().__init__()
        path.touch()  # a closed form has no epochs
        self._path = path
        self._lesson = lesson
        self._losses: list[float] = []

    def after_training_iteration(self, trainer: Any, *args: Any, **kwargs: Any) -> None:
        self._losses.append(trainer.loss.item())

    def after_training_epoch(self, trainer: Any, *args: Any, **kwargs: Any) -> None:
        line = {
            "lesson": self._lesson,
            "phase": trainer.phase.name,
            "updates": len(self._losses),
            "loss": sum(self._losses) / max(len(self._losses), 1),
            "dev": trainer.stopping.scores[-1],
        }
        with self._path.open("a") as file:
            print(json.dumps(line), file=file)
        self._losses = []
