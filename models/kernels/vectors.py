"""A short vector of float32 for Numba kernels, with arithmetic, tanh and the sigmoid.

Numba's own vectoriser gives up on loops that touch many arrays, and calls libm for tanh. These
vectors are LLVM's, which become AVX on x86 and NEON on Arm. A function that takes a `builder`
runs at compile time and writes instructions.
"""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, models, register_model, type_callable

_, CPU_NAME, CPU_FEATURES = cpu_target.target_context.codegen().magic_tuple()
LANES = 16 if "+avx512f" in CPU_FEATURES else 8
FLOATS = ir.VectorType(ir.FloatType(), LANES)
_ZEROS = FLOATS([0.0] * LANES)
_INTEGERS = ir.VectorType(cgutils.int32_t, LANES)
_ALIGNMENT = cgutils.int32_t(4)

# tanh(x) = x P(x²) / Q(x²): a minimax fit on [0, 9], highest power first. Past 9 it exceeds 1.
_TANH_P = (1.3384239e-08, 2.0635785e-05, 0.0034974555, 0.13382685, 1.0)
_TANH_Q = (7.790228e-07, 0.00032885137, 0.025884353, 0.46716008, 1.0)
_NEGLIGIBLE = 1e-25

# Numba's stubs would check a kernel's arguments against the types that describe them.
intrinsic: Any = extending.intrinsic


class Vector(types.Type):
    """Numba's name for FLOATS."""


VECTOR = Vector("Vector")
register_model(Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, FLOATS))


def _constant(value: float) -> ir.Value:
    return FLOATS([value] * LANES)


def _call(builder: ir.IRBuilder, name: str, returns: ir.Type, *arguments: ir.Value) -> ir.Value:
    kind = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def broadcast(builder: ir.IRBuilder, scalar: ir.Value) -> ir.Value:
    """The same number in every lane."""
    blank = ir.VectorType(scalar.type, LANES)(ir.Undefined)
    first = builder.insert_element(blank, scalar, cgutils.int32_t(0))
    return builder.shuffle_vector(first, blank, _INTEGERS(None))


def multiply_add(builder: ir.IRBuilder, a: ir.Value, b: ir.Value, c: ir.Value) -> ir.Value:
    """a * b + c, in one instruction where the processor has it."""
    return _call(builder, f"llvm.fmuladd.v{LANES}f32", FLOATS, a, b, c)


def transpose(builder: ir.IRBuilder, rows: Sequence[ir.Value]) -> Sequence[ir.Value]:
    """The columns of a square: each round swaps the off-diagonal blocks of one size."""
    rows = list(rows)
    for block in (2**power for power in range(LANES.bit_length() - 1)):
        upper = [LANES + lane - block if lane & block else lane for lane in range(LANES)]
        lower = [lane + block for lane in upper]
        for top in (row for row in range(LANES) if not row & block):
            rows[top], rows[top + block] = [
                builder.shuffle_vector(rows[top], rows[top + block], _INTEGERS(lanes))
                for lanes in (upper, lower)
            ]
    return rows


class Operand:
    """Writes the instructions that read and write one array."""

    def __init__(self, context: Any, builder: ir.IRBuilder, kind: types.Array, value: Any) -> None:
        array = context.make_array(kind)(context, builder, value)
        self.builder = builder
        self.shape = cgutils.unpack_tuple(builder, array.shape)
        self.at = partial(cgutils.get_item_pointer, context, builder, kind, array)

    def load(self, index: Sequence[ir.Value], whole: bool = False) -> ir.Value:
        """The vector from `index` on. Unless known to be `whole`, it stops at the row's end."""
        builder, place = self.builder, self._vector_at(index)
        value = cgutils.alloca_once(builder, FLOATS)
        with builder.if_else(self._fits(index, whole), likely=True) as (plain, masked):
            with plain:
                builder.store(builder.load(place, align=4), value)
            with masked:
                name, mask = f"llvm.masked.load.v{LANES}f32.p0", self._mask(index)
                builder.store(_call(builder, name, FLOATS, place, _ALIGNMENT, mask, _ZEROS), value)
        return builder.load(value)

    def store(self, index: Sequence[ir.Value], value: ir.Value, whole: bool = False) -> None:
        """The counterpart of `load`."""
        builder, place = self.builder, self._vector_at(index)
        with builder.if_else(self._fits(index, whole), likely=True) as (plain, masked):
            with plain:
                builder.store(value, place, align=4)
            with masked:
                name, mask = f"llvm.masked.store.v{LANES}f32.p0", self._mask(index)
                _call(builder, name, ir.VoidType(), value, place, _ALIGNMENT, mask)

    def _vector_at(self, index: Sequence[ir.Value]) -> ir.Value:
        return self.builder.bitcast(self.at(index), FLOATS.as_pointer())

    def _room(self, index: Sequence[ir.Value]) -> ir.Value:
        return self.builder.trunc(self.builder.sub(self.shape[-1], index[-1]), _INTEGERS.element)

    def _fits(self, index: Sequence[ir.Value], whole: bool) -> ir.Value:
        if whole:
            return cgutils.true_bit
        return self.builder.icmp_signed(">=", self._room(index), _INTEGERS.element(LANES))

    def _mask(self, index: Sequence[ir.Value]) -> ir.Value:
        room = broadcast(self.builder, self._room(index))
        return self.builder.icmp_signed("<", _INTEGERS(list(range(LANES))), room)


@intrinsic
def load(_: Any, array: types.Array, index: types.BaseTuple) -> Any:
    """The vector that starts at array[index]; lanes past the end of the row are zero."""

    def write(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        source = Operand(context, builder, array, arguments[0])
        return source.load(cgutils.unpack_tuple(builder, arguments[1]))

    return VECTOR(array, types.UniTuple(types.intp, array.ndim)), write


@intrinsic
def store(_: Any, array: types.Array, index: types.BaseTuple, value: Vector) -> Any:
    """Write a vector from array[index] on, dropping lanes past the end of the row."""

    def write(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        target = Operand(context, builder, array, arguments[0])
        target.store(cgutils.unpack_tuple(builder, arguments[1]), arguments[2])

    return types.void(array, types.UniTuple(types.intp, array.ndim), value), write


@intrinsic
def add_multiple(_: Any, total: Vector, factor: Any, vector: Vector) -> Any:
    """total + factor * vector, for a scalar factor."""

    def write(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        total, factor, vector = arguments
        return multiply_add(builder, broadcast(builder, factor), vector, total)

    return VECTOR(total, types.float32, vector), write


def _define(operation: Callable[..., Any], emit: Callable[..., ir.Value], arity: int) -> None:
    @type_callable(operation)
    def typing(_: Any) -> Any:
        def typer(a: types.Type, b: types.Type = VECTOR) -> Vector | None:
            return VECTOR if a == b == VECTOR else None

        return typer

    @lower_builtin(operation, *[VECTOR] * arity)
    def lowering(_: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        return emit(builder, *arguments)


_define(operator.add, ir.IRBuilder.fadd, 2)
_define(operator.sub, ir.IRBuilder.fsub, 2)
_define(operator.mul, ir.IRBuilder.fmul, 2)


def _unary(emit: Callable[[ir.IRBuilder, ir.Value], ir.Value]) -> Any:
    """Make a writer of instructions callable from kernels, on one vector."""
    _define(emit, emit, 1)
    return emit


def _clip(builder: ir.IRBuilder, x: ir.Value, limit: float) -> ir.Value:
    # Ordered comparisons are false for NaN, which so passes through.
    for comparison, bound in (">", _constant(limit)), ("<", _constant(-limit)):
        x = builder.select(builder.fcmp_ordered(comparison, x, bound), bound, x)
    return x


def _polynomial(builder: ir.IRBuilder, coefficients: Sequence[float], x: ir.Value) -> ir.Value:
    total, *rest = map(_constant, coefficients)
    for coefficient in rest:
        total = multiply_add(builder, total, x, coefficient)
    return total


@_unary
def tanh(builder: ir.IRBuilder, x: ir.Value) -> ir.Value:
    """Within 4e-7 of tanh, and exactly ±1 when saturated."""
    x = _clip(builder, x, 10.0)
    square = builder.fmul(x, x)
    above = builder.fmul(x, _polynomial(builder, _TANH_P, square))
    return _clip(builder, builder.fdiv(above, _polynomial(builder, _TANH_Q, square)), 1.0)


@_unary
def sigmoid(builder: ir.IRBuilder, x: ir.Value) -> ir.Value:
    """(1 + tanh(x / 2)) / 2."""
    half = _constant(0.5)
    return multiply_add(builder, tanh(builder, builder.fmul(x, half)), half, half)


@_unary
def complement(builder: ir.IRBuilder, x: ir.Value) -> ir.Value:
    """1 - x."""
    return builder.fsub(_constant(1.0), x)


@_unary
def flush(builder: ir.IRBuilder, x: ir.Value) -> ir.Value:
    """Zero for a gradient that has all but vanished: denormal numbers stall many processors."""
    size = _call(builder, f"llvm.fabs.v{LANES}f32", FLOATS, x)
    return builder.select(builder.fcmp_ordered("<", size, _constant(_NEGLIGIBLE)), _ZEROS, x)
