"""Keys: hashes of everything that decides a result."""

import hashlib
import json
from dataclasses import asdict, fields, is_dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from pydantic import BaseModel


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, default=_plain).encode()).hexdigest()[:24]


class Keyed:
    """A dataclass whose key hashes its fields, but for those with `compare=False`."""

    revision: ClassVar[int] = 1  # raised whenever the same fields would give other numbers

    @cached_property
    def key(self) -> str:
        decisive = [one.name for one in fields(self) if one.compare]  # type: ignore[arg-type]
        return digest(type(self).__name__, self.revision, [getattr(self, one) for one in decisive])


def _plain(value: Any) -> Any:
    if hasattr(value, "key"):
        return value.key
    if isinstance(value, np.ndarray):
        return hashlib.sha256(value.tobytes()).hexdigest()
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    raise TypeError(f"a {type(value).__name__} cannot be part of a key")
