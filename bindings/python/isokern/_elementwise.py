"""Elementwise ops and casts."""

from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from . import _catalogue as ops
from . import _native
from ._arguments import as_dtype, choose
from ._context import Ctx
from ._scalars import as_float
from ._types import Array, Op, Operand, Out

__all__ = [
    "abs", "absolute", "add", "affine", "astype", "can_convert", "ceil", "clamp", "clip", "conj",
    "conjugate", "cos", "divide", "elu", "equal", "erf", "erfinv", "exp", "exp2", "expm1", "floor",
    "geglu", "gelu", "gelu_backward", "greater", "greater_equal", "hardswish", "hardswish_backward",
    "less", "less_equal", "log", "log1p", "log2", "log10", "logaddexp", "maximum", "minimum",
    "multiply", "negative", "not_equal", "power", "reciprocal", "relu", "relu_backward",
    "rem_floor", "remainder", "rint", "round", "round_away", "rsqrt", "sigmoid", "sigmoid_backward",
    "sign", "silu", "silu_backward", "sin", "sqrt", "square", "subtract", "swiglu", "tanh",
    "tanh_backward", "trunc", "where",
]  # fmt: skip

DType = DTypeLike | None
F = TypeVar("F")


class Unary(Protocol):
    def __call__(
        self, x: Operand, /, out: Out = None, *, dtype: DType = None, ctx: Ctx = None
    ) -> Array: ...


class Binary(Protocol):
    def __call__(
        self, a: Operand, b: Operand, /, out: Out = None, *, dtype: DType = None, ctx: Ctx = None
    ) -> Array: ...


class Comparison(Protocol):
    def __call__(self, a: Operand, b: Operand, /, out: Out = None, *, ctx: Ctx = None) -> Array: ...


def _named(function: F, name: str, doc: str) -> F:
    for attribute, value in (("__name__", name), ("__qualname__", name), ("__doc__", doc)):
        setattr(function, attribute, value)
    return function


def _prepare(op: Op, bool_error: str = "") -> _native.ElementwiseOp:
    """With `bool_error`, operands that are all bool raise a TypeError of that text."""
    return _native.ElementwiseOp(op.number, op.result, op.promotion, bool_error)


def _unary(name: str, op: Op, doc: str) -> Unary:
    prepared = _prepare(op)

    def function(x: Operand, /, out: Out = None, *, dtype: DType = None, ctx: Ctx = None) -> Array:
        return _native.unary(ctx, prepared, out, x, dtype)

    return _named(function, name, doc)


def _binary(name: str, op: Op, doc: str, bool_error: str = "") -> Binary:
    prepared = _prepare(op, bool_error)

    def function(
        a: Operand, b: Operand, /, out: Out = None, *, dtype: DType = None, ctx: Ctx = None
    ) -> Array:
        return _native.binary(ctx, prepared, out, a, b, dtype)

    return _named(function, name, doc)


def _comparison(name: str, op: Op, doc: str) -> Comparison:
    prepared = _prepare(op)

    def function(a: Operand, b: Operand, /, out: Out = None, *, ctx: Ctx = None) -> Array:
        return _native.compare(ctx, prepared, out, a, b)

    return _named(function, name, doc)


exp = _unary("exp", ops.EXP, "e^x, within 1 ULP.")
exp2 = _unary("exp2", ops.EXP2, "2^x, within 1 ULP.")
expm1 = _unary("expm1", ops.EXPM1, "e^x - 1, within 1 ULP.")
log = _unary("log", ops.LOG, "The natural logarithm, within 1 ULP.")
log2 = _unary("log2", ops.LOG2, "The logarithm to base 2, within 1 ULP.")
log10 = _unary("log10", ops.LOG10, "The logarithm to base 10, within 1 ULP.")
log1p = _unary("log1p", ops.LOG1P, "log(1 + x), within 1 ULP.")
sin = _unary("sin", ops.SIN, "The sine, within 1 ULP.")
cos = _unary("cos", ops.COS, "The cosine, within 1 ULP.")
tanh = _unary("tanh", ops.TANH, "The hyperbolic tangent, within 2 ULP.")
sqrt = _unary("sqrt", ops.SQRT, "The square root, correctly rounded.")
rsqrt = _unary("rsqrt", ops.RSQRT, "1 / sqrt(x), within 2 ULP.")
erf = _unary("erf", ops.ERF, "The error function, within 2 ULP.")
erfinv = _unary("erfinv", ops.ERFINV, "The inverse of erf, within 4 ULP.")
sigmoid = _unary("sigmoid", ops.SIGMOID, "1 / (1 + e^-x), within 4 ULP.")
silu = _unary("silu", ops.SILU, "x * sigmoid(x), within 4 ULP.")
hardswish = _unary("hardswish", ops.HARDSWISH, "x * min(max(x + 3, 0), 6) / 6, within 2 ULP.")
relu = _unary("relu", ops.RELU, "0 where x < 0, and x elsewhere.")
floor = _unary("floor", ops.FLOOR, "Rounds down.")
ceil = _unary("ceil", ops.CEIL, "Rounds up.")
trunc = _unary("trunc", ops.TRUNC, "Rounds towards zero.")
rint = _unary("rint", ops.ROUND_EVEN, "Rounds to the nearest integer, ties to even.")
round_away = _unary("round_away", ops.ROUND, "Rounds to nearest, ties away from zero.")
negative = _unary("negative", ops.NEG, "-x.")
absolute = _unary("absolute", ops.ABS, "|x|, which is real for a complex x.")
square = _unary("square", ops.SQUARE, "x * x.")
sign = _unary("sign", ops.SIGN, "-1, 0 or 1, and 0 for NaN; x / |x| if complex.")
conjugate = _unary("conjugate", ops.CONJ, "The complex conjugate.")
abs, conj = absolute, conjugate

add = _binary("add", ops.ADD, "a + b.")
subtract = _binary(
    "subtract", ops.SUB, "a - b.", bool_error="subtract does not take two bools: use not_equal"
)
multiply = _binary("multiply", ops.MUL, "a * b.")
divide = _binary("divide", ops.DIV, "a / b. With an integer `dtype`, it truncates.")
maximum = _binary("maximum", ops.MAXIMUM, "The greater of a and b. A NaN wins.")
minimum = _binary("minimum", ops.MINIMUM, "The lesser of a and b. A NaN wins.")
logaddexp = _binary("logaddexp", ops.LOGADDEXP, "log(e^a + e^b).")
remainder = _binary("remainder", ops.REMAINDER, "a % b, with the sign of b.")
rem_floor = _binary("rem_floor", ops.REM_FLOOR, "a - floor(a / b) * b, each step rounded.")
swiglu = _binary("swiglu", ops.SWIGLU, "silu(a) * b in one pass.")

_BACKWARD = "The gradient a, times the derivative of {} at its input b."
relu_backward = _binary("relu_backward", ops.RELU_BACKWARD, _BACKWARD.format("relu"))
sigmoid_backward = _binary("sigmoid_backward", ops.SIGMOID_BACKWARD, _BACKWARD.format("sigmoid"))
silu_backward = _binary("silu_backward", ops.SILU_BACKWARD, _BACKWARD.format("silu"))
hardswish_backward = _binary(
    "hardswish_backward", ops.HARDSWISH_BACKWARD, _BACKWARD.format("hardswish")
)
tanh_backward = _binary("tanh_backward", ops.TANH_BACKWARD, _BACKWARD.format("tanh"))

equal = _comparison("equal", ops.EQ, "a == b.")
not_equal = _comparison("not_equal", ops.NE, "a != b.")
less = _comparison("less", ops.LT, "a < b.")
less_equal = _comparison("less_equal", ops.LE, "a <= b.")
greater = _comparison("greater", ops.GT, "a > b.")
greater_equal = _comparison("greater_equal", ops.GE, "a >= b.")

_POW, _ELU, _AFFINE = map(_prepare, (ops.POW, ops.ELU, ops.AFFINE))
_GELU = {"none": _prepare(ops.GELU), "tanh": _prepare(ops.GELU_TANH)}
_GEGLU = {"none": _prepare(ops.GEGLU), "tanh": _prepare(ops.GEGLU_TANH)}
_GELU_BACKWARD = {"none": _prepare(ops.GELU_BACKWARD), "tanh": _prepare(ops.GELU_TANH_BACKWARD)}


def round(x: Operand, /, *, out: Out = None, ctx: Ctx = None) -> Array:
    """Rounds to the nearest integer, ties to even. Unlike rint, it keeps an integer dtype."""
    dtype = _native.result_type(x)
    return rint(x, out, dtype=dtype if dtype.kind in "iu" else None, ctx=ctx)


def reciprocal(x: Operand, /, out: Out = None, *, ctx: Ctx = None) -> Array:
    """1 / x, in x's dtype, so integers truncate."""
    return divide(1, x, out, dtype=_native.result_type(x), ctx=ctx)


def power(
    a: Operand, b: Operand, /, out: Out = None, *, dtype: DType = None, ctx: Ctx = None
) -> Array:
    """a ** b: within 1 ULP for floats, and exact, with wrapping, for integers."""
    common = _native.result_type(a, b) if dtype is None else np.dtype(dtype)
    if common.kind not in "biu":
        return _native.binary(ctx, _POW, out, a, b, dtype)
    common = np.dtype(np.int8) if common.kind == "b" else common
    base, exponent = (add(x, 0, dtype=common, ctx=ctx) for x in (a, b))
    if less(exponent, 0, ctx=ctx).any():
        raise ValueError("integers cannot be raised to negative integer powers")
    result = np.ones(np.broadcast_shapes(base.shape, exponent.shape), common)
    while exponent.any():
        multiply(result, where(remainder(exponent, 2, ctx=ctx), base, 1, ctx=ctx), result, ctx=ctx)
        square(base, base, ctx=ctx)
        divide(exponent, 2, exponent, dtype=common, ctx=ctx)
    return result if out is None else add(result, 0, out, ctx=ctx)


def gelu(x: Operand, /, approximate: str = "none", *, out: Out = None, ctx: Ctx = None) -> Array:
    """x times the normal distribution at x, or its "tanh" approximation; within 8 ULP."""
    op = choose("approximate", approximate, _GELU)
    return _native.unary(ctx, op, out, x, None)


def gelu_backward(
    gradient: Operand, x: Operand, /, approximate: str = "none", *, out: Out = None, ctx: Ctx = None
) -> Array:
    """The gradient, times the derivative of gelu at x."""
    op = choose("approximate", approximate, _GELU_BACKWARD)
    return _native.binary(ctx, op, out, gradient, x, None)


def geglu(
    gate: Operand, up: Operand, /, approximate: str = "none", *, out: Out = None, ctx: Ctx = None
) -> Array:
    """gelu(gate) * up in one pass."""
    op = choose("approximate", approximate, _GEGLU)
    return _native.binary(ctx, op, out, gate, up, None)


def elu(x: Operand, /, alpha: float = 1.0, *, out: Out = None, ctx: Ctx = None) -> Array:
    """x where x > 0, and alpha * expm1(x) elsewhere."""
    return _native.elu(ctx, _ELU, out, x, as_float("alpha", alpha))


def affine(x: Operand, mul: Operand, add: Operand, /, *, out: Out = None, ctx: Ctx = None) -> Array:
    """x * mul + add in one pass, for scalars mul and add. Each step is rounded."""
    return _native.affine(ctx, _AFFINE, out, x, mul, add)


def clip(
    x: Operand,
    /,
    min: Operand | None = None,
    max: Operand | None = None,
    out: Out = None,
    *,
    ctx: Ctx = None,
) -> Array:
    """minimum(maximum(x, min), max) in one pass. A NaN wins, and either bound may be None."""
    return _native.clamp(ctx, out, x, min, max)


clamp = clip


def where(
    condition: Operand, a: Operand, b: Operand, /, *, out: Out = None, ctx: Ctx = None
) -> Array:
    """a where the condition is non-zero, and b elsewhere."""
    return _native.where(ctx, out, condition, a, b)


def astype(
    x: Operand,
    dtype: DTypeLike,
    /,
    *,
    copy: bool = True,
    saturate: bool = False,
    checked: bool = False,
    out: Out = None,
    ctx: Ctx = None,
) -> Array:
    """Casts with one rounding. Floats become integers by truncating and saturating; NaN gives 0.

    saturate: integers clamp where they would wrap, and floats where they would be infinite.
    checked: raise ValueError for a value that is not finite, or is outside an integer's range.
    """
    if not (copy or saturate or checked) and out is None:
        return as_dtype(x, dtype, ctx)
    flags = _native.CAST_SATURATE_INTEGERS | _native.CAST_SATURATE_FLOATS if saturate else 0
    return _native.cast(ctx, out, x, dtype, flags | (_native.CAST_CHECKED if checked else 0))


def can_convert(source: DTypeLike, target: DTypeLike, /) -> bool:
    """NumPy's safe casting, extended to bfloat16 and the float8 types."""
    return _native.can_convert(source, target)
