"""One direction of one recurrent layer on the CPU, as a differentiable function.

Frames are visited step by step, longest recording first, so those still running are always the
first few. A run of steps is projected and passed through the cell while it is still in the cache.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.autograd.function import once_differentiable

from emolife.models.kernels.compiling import INTEGER, INTEGERS, MATRIX, STACK
from emolife.models.kernels.products import (
    Floats,
    add_product,
    add_rows,
    add_transposed_product,
    pack,
)
from emolife.models.kernels.threads import spread

Integers = NDArray[np.int64]

# This decides the order of the gradients' sums, so it must not vary with the machine.
_RUN_FRAMES = 768

# The argument types of a cell's kernels.
_RUN, _RANGE = (INTEGERS, INTEGER), (INTEGER, INTEGER)
FORWARD = *_RUN, STACK, STACK, MATRIX, STACK, STACK, MATRIX, STACK, MATRIX, *_RANGE
BACKWARD = *_RUN, MATRIX, STACK, MATRIX, STACK, STACK, STACK, STACK, *_RANGE


class Cell(NamedTuple):
    """A recurrence's kernels, and how many numbers they need per unit.

    Each kernel's last two arguments are a range of recordings, the only ones that it touches.
    """

    forward: Callable[..., None]
    backward: Callable[..., None]
    carried: int  # from each step to the next, the state first
    kept: int  # by each frame, for the backward pass


class Run(NamedTuple):
    """Consecutive steps."""

    sizes: Integers  # how many recordings each step has
    fresh: int  # how many of the frames, the first ones, start from the zero state
    rows: Integers  # each frame's row in the padded [batch * time, ...] arrays
    frames: slice  # the frames' place in the order of visit


def schedule(lengths: Integers, time: int, reverse: bool) -> list[Run]:
    """The order in which to visit a padded batch's frames. No padded frame is in it."""
    order = np.argsort(-lengths, kind="stable")
    steps, ranks = np.nonzero(np.arange(lengths[order[0]])[:, None] < lengths[order])
    recordings = order[ranks]
    rows = recordings * time + (lengths[recordings] - 1 - steps if reverse else steps)
    sizes = np.bincount(steps)
    runs, step, frame = [], 0, 0
    while step < len(sizes):
        run = sizes[step : step + max(1, _RUN_FRAMES // sizes[step])]
        frames = slice(frame, frame + run.sum())
        runs.append(Run(run, 0 if step else len(lengths), rows[frames], frames))
        step, frame = step + len(run), frames.stop
    return runs


def _matrix(tensor: Tensor) -> Floats:
    return np.ascontiguousarray(tensor.detach().numpy()).reshape(-1, tensor.shape[-1])


def _empty(*shape: int) -> Floats:
    return np.empty(shape, np.float32)


def _zeros(*shape: int) -> Floats:
    return np.zeros(shape, np.float32)


def _multiply(start: Floats, left: Floats, right: Floats, out: Floats) -> None:
    spread(add_product, len(left), len(left) * right.size, start, left, right, out)


def _add_weight_gradient(d_out: Floats, x: Floats, total: Floats) -> None:
    spread(add_transposed_product, len(total), len(x) * total.size, d_out, pack(x), total)


def _recurrent(weights: Floats, time: int) -> Floats:
    """A lone step, such as a clip's, meets only the zero state: it needs none of these weights."""
    return weights if time > 1 else _empty(0, weights.shape[1])


class _Layer(torch.autograd.Function):
    # Large arrays come from NumPy, which asks for huge pages and so takes far fewer page faults.

    @staticmethod
    def forward(ctx: Any, cell: Cell, runs: list[Run], keep: bool, *tensors: Tensor) -> Tensor:
        x, w_input, w_state, b_input, b_state = map(_matrix, tensors)
        batch, time, _ = tensors[0].shape
        width, units = w_state.shape
        w_input, w_state = pack(w_input.T), pack(_recurrent(w_state.T, time))
        room = runs[-1].frames.stop if keep else max(len(run.rows) for run in runs)
        previous, kept = _empty(room, units), _empty(room, cell.kept, units)
        carried = _zeros(cell.carried, batch, units)
        from_state = b_state.repeat(batch, axis=0).reshape(batch, -1, units)
        out = _zeros(batch * time, units)
        for sizes, fresh, rows, frames in runs:
            from_input, states = _empty(len(rows), width), _empty(len(rows), units)
            _multiply(b_input, x.take(rows, axis=0), w_input, from_input)
            place = frames if keep else slice(None)
            spread(
                cell.forward,
                sizes[0],
                len(rows) * w_state.size,
                sizes,
                fresh,
                from_input.reshape(len(rows), -1, units),
                w_state,
                b_state,
                carried,
                from_state,
                previous[place],
                kept[place],
                states,
            )
            out[rows] = states
        ctx.cell, ctx.runs = cell, runs
        ctx.save_for_backward(*tensors[:3], torch.from_numpy(previous), torch.from_numpy(kept))
        return torch.from_numpy(out.reshape(batch, time, units))

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        *tensors, kept = ctx.saved_tensors
        d_out, x, w_input, w_state, previous = map(_matrix, (gradient, *tensors))
        kept = kept.numpy()
        width, units = w_state.shape
        shapes = x.shape, w_input.shape, w_state.shape, (width,), (width,)
        d_x, d_w_input, d_w_state, d_b_input, d_b_state = results = [
            _zeros(*shape) if needed else None
            for shape, needed in zip(shapes, ctx.needs_input_grad[3:], strict=True)
        ]
        batch, time, _ = gradient.shape
        w_state = pack(_recurrent(w_state, time))
        if d_x is not None:
            w_input = pack(w_input)
        d_carried = _zeros(ctx.cell.carried, batch, units)
        for sizes, fresh, rows, frames in reversed(ctx.runs):
            d_gates = _empty(2, len(rows), width // units, units)
            spread(
                ctx.cell.backward,
                sizes[0],
                len(rows) * w_state.size,
                sizes,
                fresh,
                d_out.take(rows, axis=0),
                w_state,
                previous[frames],
                kept[frames],
                d_carried,
                *d_gates,
            )
            d_from_input, d_from_state = d_gates.reshape(2, len(rows), width)
            if d_x is not None:
                d_frames = _empty(len(rows), x.shape[1])
                _multiply(_zeros(1, x.shape[1]), d_from_input, w_input, d_frames)
                d_x[rows] = d_frames
            if d_w_input is not None:
                _add_weight_gradient(d_from_input, x.take(rows, axis=0), d_w_input)
            if d_w_state is not None and fresh < len(rows):
                _add_weight_gradient(d_from_state[fresh:], previous[frames][fresh:], d_w_state)
            if d_b_input is not None:
                add_rows(d_from_input, d_b_input)
            if d_b_state is not None:
                add_rows(d_from_state, d_b_state)
        if d_x is not None:
            results[0] = d_x.reshape(tensors[0].shape)
        return None, None, None, *(d if d is None else torch.from_numpy(d) for d in results)


def recur(cell: Cell, runs: list[Run], x: Tensor, weights: Sequence[Tensor]) -> Tensor:
    """The states [batch, time, units], zero in the padding, for torch's four weights of a layer."""
    width, units = weights[1].shape
    shapes = [weight.shape for weight in weights]
    if shapes != [(width, x.shape[2]), (width, units), (width,), (width,)]:
        raise ValueError(f"weights of shapes {shapes} do not fit {x.shape[2]} inputs")
    keep = torch.is_grad_enabled() and any(tensor.requires_grad for tensor in (x, *weights))
    return _Layer.apply(cell, runs, keep, x, *weights)
