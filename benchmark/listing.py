"""`list`: everything that a study can name."""

import inspect
from collections.abc import Mapping

from pydantic import BaseModel

from emolife.benchmark.presets import ALL_PRESETS
from emolife.models.catalogue import MODELS
from emolife.models.representations.catalogue import REPRESENTATIONS
from emolife.scenarios.corpora.catalogue import CORPORA
from emolife.scenarios.descriptors.catalogue import DESCRIPTORS
from emolife.strategies.catalogue import STRATEGIES

CATALOGUES: dict[str, Mapping[str, type[BaseModel]]] = {
    "corpora": CORPORA,
    "descriptors": DESCRIPTORS,
    "representations": REPRESENTATIONS,
    "models": MODELS,
    "strategies": STRATEGIES,
}


def available() -> dict[str, dict[str, str]]:
    """By kind, each name with its summary."""
    methods = {
        kind: {name: summary(options) for name, options in catalogue.items()}
        for kind, catalogue in CATALOGUES.items()
    }
    comments = {name: file.read_text(encoding="utf-8") for name, file in ALL_PRESETS.items()}
    presets = {name: text.splitlines()[0].lstrip("# ") for name, text in comments.items()}
    return methods | {"presets": presets}


def summary(options: type[BaseModel]) -> str:
    return " ".join((inspect.getdoc(options) or "").split("\n\n")[0].split())
