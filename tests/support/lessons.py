"""Any model of the catalogue, trained on generated tensors without files."""

from pathlib import Path

import numpy as np
import torch

from emolife.benchmark.checkpoints import recipe
from emolife.benchmark.entries import model_entries
from emolife.benchmark.study_file import Place
from emolife.models.batches import Inputs, collate
from emolife.models.course import Course, Exam
from emolife.models.losses import MaskedLoss
from emolife.models.model import seeded
from emolife.models.recipe import Setup
from emolife.models.targets import output_columns
from emolife.reports.metrics import METRICS, ccc
from emolife.scenarios.stream import as_benchmark
from emolife.strategies.catalogue import Training
from emolife.strategies.trainer import Trainer
from support.networks import AROUSAL

GRU = {"name": "gru", "layers": 1, "units": 8}
MLP = {"name": "mlp", "layers": 1, "units": 16}
TRAINING = {"epochs": 20, "patience": 1000, "learning_rate": 0.02, "optimizer": "adam"}


def example(labels, experience="A", per_clip=False, extras=None, **streams):
    """From each stream's `[time, width]`, and labels `[time]` or `[time, target]`."""
    lengths = torch.tensor([len(next(iter(streams.values())))])
    streams, extras = ({k: one[None] for k, one in own.items()} for own in (streams, extras or {}))
    labels = labels if labels.dim() == 2 else labels[:, None]
    return Inputs(streams, lengths, experience, per_clip, extras), labels.float()


def generated(make, *counts):
    """A list of `make()`'s examples for each count."""
    with seeded(0):
        return [[make() for _ in range(count)] for count in counts]


def build(description, examples, targets=AROUSAL, seed=0, entry_layers=False):
    ((choice,),) = model_entries(description, Place("test", Path(), {})).values()
    return grown(recipe(choice.value).model(Setup(seed, entry_layers)), examples, targets)


def grown(model, examples, targets):
    for x in {x.experience: x for x, _ in examples}.values():
        model.grow({name: stream.shape[-1] for name, stream in x.streams.items()}, targets)
    return model


def exam(examples, targets):
    gold = torch.cat([labels for _, labels in examples]).numpy()

    def scores(outputs):
        outputs, values = np.concatenate(outputs), {}
        for position, target, columns in output_columns(targets):
            if (rows := ~np.isnan(gold[:, position])).any():
                truth, own = gold[rows, position], outputs[rows, columns]
                if target.classes:
                    values[target.name] = METRICS["uar"].function(truth.astype(int), own.argmax(1))
                else:
                    values[target.name] = ccc(truth, own[:, 0])
        return values

    return Exam(examples, scores)


def course(model, train, dev=(), unaided=True, class_weights=None, batch_size=4):
    names = dict.fromkeys(x.experience for x, _ in dev)
    exams = [exam([e for e in dev if e[0].experience == name], model.targets) for name in names]
    criterion = MaskedLoss(model.targets, "mse", class_weights)
    return Course(train, exams, criterion, 0, batch_size, unaided=unaided)


def learn(model, train, dev, *plugins, class_weights=None, batch_size=4, **training):
    trainer = Trainer(
        model=model,
        course=course(model, train, dev, not plugins, class_weights, batch_size),
        training=Training(**TRAINING | training),
        plugins=plugins,
    )
    with seeded(0):
        trainer.train(as_benchmark({"train": [train]}, collate).train_stream[0])
    return model


def trained(description, train, dev, targets=AROUSAL, seed=0, **training):
    return learn(build(description, train, targets, seed), train, dev, **training)


def outputs(model, examples):
    return np.concatenate(model.predict([x for x, _ in examples]))


def score(model, examples):
    """The mean over targets of the CCC, or of the UAR for classes."""
    scores = exam(examples, model.targets).scores(model.predict([x for x, _ in examples]))
    return np.mean(list(scores.values()))


def first_loss(model, train, dev=()):
    """The loss of the model's first phase, on all of `train` as one batch."""
    phase = next(model.phases(course(model, train, dev, unaided=False, batch_size=len(train))))
    x, labels, _ = collate(train)
    predictions, loss = phase.attempt(x)
    return loss(predictions, labels).item()


def only(examples, stream):
    return [(x.only(stream), labels) for x, labels in examples]
