"""Random streams named by their purpose, so that one use never shifts another's numbers."""

import hashlib
import json

import numpy as np


def seed_for(*purpose: int | str) -> int:
    """A 63-bit seed, such as `seed_for(seed, "batches", experience)`."""
    return int.from_bytes(hashlib.sha256(json.dumps(purpose).encode()).digest()[:8]) >> 1


def generator_for(*purpose: int | str) -> np.random.Generator:
    return np.random.default_rng(seed_for(*purpose))
