"""Elementwise ops, under PyTorch's rules of promotion."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

import isokern as ik

from .._context import Ctx
from .._types import Array, Out
from ._routes import ROUTES, as_array, as_tensor, numpy_dtype, require, route

Value = Tensor | complex


def _float_dtype(dtype: torch.dtype) -> np.dtype[Any]:
    inexact = dtype.is_floating_point or dtype.is_complex
    return numpy_dtype(dtype if inexact else torch.get_default_dtype())


def _common(a: Any, b: Any) -> np.dtype[Any]:
    return numpy_dtype(torch.result_type(a, b))


def _floating(function: Callable[..., Array], ctx: Ctx, x: Tensor, out: Out = None) -> Array:
    return function(
        ik.astype(as_array(x), _float_dtype(x.dtype), copy=False, ctx=ctx), out=out, ctx=ctx
    )


def _exact(function: Callable[..., Array], ctx: Ctx, x: Tensor, out: Out = None) -> Array:
    return function(as_array(x), out=out, ctx=ctx)


def _apply(
    function: Callable[..., Array],
    ctx: Ctx,
    a: Value,
    b: Value,
    out: Out = None,
    dtype: np.dtype[Any] | None = None,
) -> Array:
    dtype = _common(a, b) if dtype is None else dtype
    if (
        dtype.itemsize > 2
        or dtype.kind in "biu"
        or (isinstance(a, Tensor) and isinstance(b, Tensor))
    ):
        return function(as_array(a), as_array(b), out, dtype=dtype, ctx=ctx)
    # PyTorch does not round a Python number to a narrow float.
    wide = function(as_array(a), as_array(b), dtype=np.float32, ctx=ctx)
    return ik.astype(wide, dtype, out=out, ctx=ctx)


def _in_common(ctx: Ctx, a: Any, b: Any) -> tuple[Any, Any]:
    dtype = _common(a, b)
    a, b = (
        ik.astype(as_array(x), dtype, copy=False, ctx=ctx) if isinstance(x, Tensor) else x
        for x in (a, b)
    )
    return a, b


def _compare(
    function: Callable[..., Array], ctx: Ctx, a: Tensor, b: Value, out: Out = None
) -> Array:
    return function(*_in_common(ctx, a, b), out, ctx=ctx)


def _logical(
    function: Callable[..., Array], ctx: Ctx, a: Tensor, b: Value, out: Out = None
) -> Array:
    truths = (ik.astype(as_array(x), bool, copy=False, ctx=ctx) for x in (a, b))
    return function(*truths, out, ctx=ctx)


def _bitwise(
    function: Callable[..., Array], ctx: Ctx, a: Tensor, b: Value, out: Out = None
) -> Array:
    dtype = _common(a, b)
    if function is ik.multiply and any(
        as_array(x).dtype.kind == "b" for x in (a, b) if isinstance(x, Tensor)
    ):
        # Against a bool, only an integer's lowest bit counts.
        product = ik.multiply(as_array(a), as_array(b), dtype=dtype, ctx=ctx)
        return ik.astype(ik.remainder(product, 2, ctx=ctx), dtype, out=out, ctx=ctx)
    require(dtype.kind == "b", "bools")
    return _logical(function, ctx, a, b, out)


_FLOATING = "exp expm1 log log1p sin cos tanh sqrt rsqrt erf erfinv sigmoid silu reciprocal"
for name in _FLOATING.split():
    ROUTES[name] = partial(_floating, getattr(ik, name))
for name in ("abs", "ceil", "floor", "relu", "round", "sign", "trunc"):
    ROUTES[name] = partial(_exact, getattr(ik, name))
ROUTES["neg"] = partial(_exact, ik.negative)
ROUTES["mul"] = partial(_apply, ik.multiply)
for name in ("maximum", "minimum", "remainder", "logaddexp"):
    ROUTES[name] = partial(_apply, getattr(ik, name))
for name, comparison in {
    "eq": ik.equal,
    "ne": ik.not_equal,
    "lt": ik.less,
    "le": ik.less_equal,
    "gt": ik.greater,
    "ge": ik.greater_equal,
}.items():
    ROUTES[name] = partial(_compare, comparison)
for name, connective in {"and": ik.multiply, "or": ik.add, "xor": ik.not_equal}.items():
    ROUTES[f"logical_{name}"] = partial(_logical, connective)
    ROUTES[f"bitwise_{name}"] = partial(_bitwise, connective)


@route("logical_not")
def logical_not(ctx: Ctx, x: Tensor, out: Out = None) -> Array:
    return ik.equal(as_array(x), False, out, ctx=ctx)


@route("bitwise_not")
def bitwise_not(ctx: Ctx, x: Tensor, out: Out = None) -> Array:
    return _bitwise(ik.equal, ctx, x, False, out)


@route("isnan")
def isnan(ctx: Ctx, x: Tensor) -> Array:
    return ik.not_equal(as_array(x), as_array(x), ctx=ctx)


def _scaled(ctx: Ctx, x: Value, alpha: complex) -> Any:
    if alpha == 1:
        return x
    return as_tensor(_apply(ik.multiply, ctx, x, alpha)) if isinstance(x, Tensor) else x * alpha


@route("add")
def add(ctx: Ctx, a: Value, b: Value, alpha: complex = 1, out: Out = None) -> Array:
    return _apply(ik.add, ctx, a, _scaled(ctx, b, alpha), out)


@route("sub")
def sub(ctx: Ctx, a: Value, b: Value, alpha: complex = 1, out: Out = None) -> Array:
    return _apply(ik.subtract, ctx, a, _scaled(ctx, b, alpha), out)


@route("rsub")
def rsub(ctx: Ctx, a: Value, b: Value, alpha: complex = 1) -> Array:
    return sub(ctx, b, a, alpha)


@route("div")
def div(ctx: Ctx, a: Any, b: Any, rounding_mode: str | None = None, out: Out = None) -> Array:
    require(rounding_mode is None, "true division")
    return _apply(ik.divide, ctx, a, b, out, _float_dtype(torch.result_type(a, b)))


@route("pow")
def power(ctx: Ctx, x: Any, exponent: Any, out: Out = None) -> Array:
    if isinstance(x, Tensor) and x.is_floating_point() and isinstance(exponent, int | float):
        base = as_array(x)
        if exponent == 2:
            return ik.square(base, out, ctx=ctx)
        if exponent == 3:
            square = ik.square(base, ctx=ctx)
            return ik.multiply(square, base, square if out is None else out, ctx=ctx)
    return _apply(ik.power, ctx, x, exponent, out)


@route("gelu")
def gelu(ctx: Ctx, x: Tensor, approximate: str = "none", out: Out = None) -> Array:
    return ik.gelu(as_array(x), approximate, out=out, ctx=ctx)


@route("elu")
def elu(ctx: Ctx, x: Tensor, alpha: float = 1, out: Out = None) -> Array:
    return ik.elu(as_array(x), alpha, out=out, ctx=ctx)


@route("leaky_relu")
def leaky_relu(ctx: Ctx, x: Tensor, slope: float = 0.01, out: Out = None) -> Array:
    array, leak = as_array(x), _apply(ik.multiply, ctx, x, slope)
    return ik.where(ik.greater(array, 0, ctx=ctx), array, leak, out=out, ctx=ctx)


@route("clamp", "clamp_min")
def clamp(
    ctx: Ctx, x: Tensor, low: Value | None = None, high: Value | None = None, out: Out = None
) -> Array:
    if high is None:
        require(low is not None, "a bound")
        return ik.maximum(*_in_common(ctx, x, low), out, ctx=ctx)
    if low is not None and all(_common(x, bound) == numpy_dtype(x.dtype) for bound in (low, high)):
        least, most = (_in_common(ctx, x, bound)[1] for bound in (low, high))
        return ik.clip(as_array(x), least, most, out, ctx=ctx)
    raised = x if low is None else as_tensor(clamp(ctx, x, low))
    return ik.minimum(*_in_common(ctx, raised, high), out, ctx=ctx)


@route("clamp_max")
def clamp_max(ctx: Ctx, x: Tensor, high: Value, out: Out = None) -> Array:
    return clamp(ctx, x, None, high, out)


@route("hardtanh")
def hardtanh(ctx: Ctx, x: Tensor, low: float = -1, high: float = 1, out: Out = None) -> Array:
    return clamp(ctx, x, low, high, out)


@route("where")
def where(ctx: Ctx, condition: Tensor, a: Tensor, b: Tensor) -> Array:
    require(isinstance(a, Tensor) and isinstance(b, Tensor), "tensors")
    return ik.where(as_array(condition), *_in_common(ctx, a, b), ctx=ctx)


@route("masked_fill")
def masked_fill(ctx: Ctx, x: Tensor, mask: Tensor, value: Value, out: Out = None) -> Array:
    array = as_array(x)
    filler = ik.astype(as_array(value), array.dtype, ctx=ctx)
    if out is None:  # PyTorch's is row-major whatever the input
        out = np.empty(np.broadcast_shapes(array.shape, mask.shape), array.dtype)
    return ik.where(as_array(mask), filler, array, out=out, ctx=ctx)
