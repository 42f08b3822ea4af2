"""Compiling kernels, and keeping the compiled code between runs."""

import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numba
from numba import types

from emolife.models.kernels.vectors import CPU_FEATURES, CPU_NAME

ROW = types.float32[::1]
MATRIX = types.float32[:, ::1]
STRIDED = types.float32[:, :]
STACK = types.float32[:, :, ::1]
INTEGER = types.int64
INTEGERS = types.int64[::1]


def _fingerprint() -> str:
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    build = f"{numba.__version__} {CPU_NAME} {CPU_FEATURES}".encode()
    return hashlib.sha256(b"".join([build, *sources])).hexdigest()[:12]


def kernel(*arguments: types.Type) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Compile a function for these argument types, or load it from Numba's cache."""

    def compile_(function: Any) -> Any:
        # The name decides the cache's file. Numba alone misses a change to code that a kernel
        # calls, and lets different machines that share an install race for one file.
        function.__qualname__ += f"_{_fingerprint()}"
        jit = partial(numba.njit, arguments, nogil=True, error_model="numpy")
        try:
            return jit(cache=True)(function)
        except (RuntimeError, OSError):  # Neither the install nor the home folder can be written.
            return jit()(function)

    return compile_
