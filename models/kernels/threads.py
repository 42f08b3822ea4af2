"""Sharing a kernel's rows among as many threads as torch has been given.

No sum is ever split, so results are the same to the bit on any number of threads.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import torch

from emolife.models.kernels.products import TILE_ROWS

# Below this many multiplications, waking a thread takes about as long as it saves.
_WORTH_A_THREAD = 6_000_000


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    # One per process, since a fork inherits a pool but not its threads.
    return ThreadPoolExecutor()


def spread(kernel: Callable[..., None], rows: int, multiplications: int, *arguments: Any) -> None:
    """Call kernel(*arguments, low, high) on ranges that together make up range(rows)."""
    threads = min(torch.get_num_threads(), multiplications // _WORTH_A_THREAD)
    if threads <= 1:
        kernel(*arguments, 0, rows)
        return
    share = -(-rows // (threads * TILE_ROWS)) * TILE_ROWS
    others = [
        _pool(os.getpid()).submit(kernel, *arguments, low, min(low + share, rows))
        for low in range(share, rows, share)
    ]
    kernel(*arguments, 0, min(share, rows))
    for other in others:
        other.result()
