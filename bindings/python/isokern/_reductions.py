"""Reductions, scans, sorting and normalisation."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import DTypeLike

from . import _native
from ._arguments import along, as_dtype, as_floats, flattened, is_integral, lacks_flat_view, promote
from ._context import Ctx
from ._layout import copy
from ._scalars import as_axes, as_axis, as_float, as_int
from ._types import Array, Operand, Out

__all__ = [
    "all", "any", "argmax", "argmin", "argsort", "cummax", "cummin", "cumprod", "cumsum",
    "layer_norm", "log_softmax", "logcumsumexp", "logsumexp", "max", "mean", "min", "nanmax",
    "nanmin", "prod", "rms_norm", "softmax", "sort", "sum", "topk",
]  # fmt: skip

Axes = int | Sequence[int] | None
DType = DTypeLike | None

SEARCHED_AT_ONCE = 1 << 16  # the most elements that argmax and argmin copy


def _accumulated(x: Operand, dtype: DType, out: Out, ctx: Ctx) -> tuple[Array, DTypeLike]:
    """x in a form that the library can accumulate in `dtype`. NumPy's default follows `out`."""
    array = _native.asarray(x)
    if dtype is None:
        default = {"b": np.int64, "i": np.int64, "u": np.uint64}.get(array.dtype.kind, array.dtype)
        return array, _native.widened(default, out)
    return array if _native.can_convert(array.dtype, dtype) else as_dtype(array, dtype, ctx), dtype


def _reduce(
    op: int,
    x: Operand,
    dtype: DType,
    axis: Axes,
    out: Out,
    keepdims: bool,
    ctx: Ctx,
    flags: int = 0,
) -> Array:
    array = _native.asarray(x)
    axes = range(array.ndim) if axis is None else as_axes("axis", axis)
    if array.ndim == 0 and axis in (0, -1):
        axes = ()
    flags |= _native.REDUCE_KEEP_DIMS if keepdims else 0
    return _native.reduce(ctx, op, out, array, axes, flags, array.dtype if dtype is None else dtype)


def sum(
    x: Operand,
    /,
    axis: Axes = None,
    dtype: DType = None,
    out: Out = None,
    keepdims: bool = False,
    *,
    ctx: Ctx = None,
) -> Array:
    """The sum. Floats accumulate in float64, in an order that only the shape decides."""
    return _reduce(_native.SUM, *_accumulated(x, dtype, out, ctx), axis, out, keepdims, ctx)


def prod(
    x: Operand,
    /,
    axis: Axes = None,
    dtype: DType = None,
    out: Out = None,
    keepdims: bool = False,
    *,
    ctx: Ctx = None,
) -> Array:
    """The product. Floats accumulate in float64, in index order."""
    return _reduce(_native.PROD, *_accumulated(x, dtype, out, ctx), axis, out, keepdims, ctx)


def mean(
    x: Operand,
    /,
    axis: Axes = None,
    dtype: DType = None,
    out: Out = None,
    keepdims: bool = False,
    *,
    ctx: Ctx = None,
) -> Array:
    """The mean, which for integers is a float64."""
    array = _native.asarray(x)
    dtype = np.float64 if dtype is None and is_integral(array) else dtype
    return _reduce(_native.MEAN, *_accumulated(array, dtype, out, ctx), axis, out, keepdims, ctx)


def max(
    x: Operand, /, axis: Axes = None, out: Out = None, keepdims: bool = False, *, ctx: Ctx = None
) -> Array:
    """The greatest element, or NaN if there is one."""
    return _reduce(_native.MAX, x, None, axis, out, keepdims, ctx)


def min(
    x: Operand, /, axis: Axes = None, out: Out = None, keepdims: bool = False, *, ctx: Ctx = None
) -> Array:
    """The least element, or NaN if there is one."""
    return _reduce(_native.MIN, x, None, axis, out, keepdims, ctx)


def nanmax(
    x: Operand, /, axis: Axes = None, out: Out = None, keepdims: bool = False, *, ctx: Ctx = None
) -> Array:
    """The greatest element that is not NaN."""
    return _reduce(_native.MAX, x, None, axis, out, keepdims, ctx, _native.REDUCE_IGNORE_NAN)


def nanmin(
    x: Operand, /, axis: Axes = None, out: Out = None, keepdims: bool = False, *, ctx: Ctx = None
) -> Array:
    """The least element that is not NaN."""
    return _reduce(_native.MIN, x, None, axis, out, keepdims, ctx, _native.REDUCE_IGNORE_NAN)


def any(
    x: Operand, /, axis: Axes = None, out: Out = None, keepdims: bool = False, *, ctx: Ctx = None
) -> Array:
    """Whether some element is non-zero."""
    return _reduce(_native.ANY, x, bool, axis, out, keepdims, ctx)


def all(
    x: Operand, /, axis: Axes = None, out: Out = None, keepdims: bool = False, *, ctx: Ctx = None
) -> Array:
    """Whether every element is non-zero."""
    return _reduce(_native.ALL, x, bool, axis, out, keepdims, ctx)


def logsumexp(
    x: Operand,
    /,
    axis: Axes = None,
    keepdim: bool = False,
    *,
    keepdims: bool = False,
    out: Out = None,
    ctx: Ctx = None,
) -> Array:
    """log(sum(exp(x))), without overflow. keepdim is PyTorch's spelling of keepdims."""
    return _reduce(
        _native.LOGSUMEXP, as_floats(x, out, ctx), None, axis, out, keepdim or keepdims, ctx
    )


def _search_in_parts(op: int, x: Array, ctx: Ctx) -> int:
    """Finds the first part of axis 0 that holds the best element, and then searches that part."""
    extreme = max if op == _native.ARGMAX else min
    if len(x) > SEARCHED_AT_ONCE:
        rows = SEARCHED_AT_ONCE
        bests = np.stack([extreme(x[i : i + rows], ctx=ctx) for i in range(0, len(x), rows)])
    else:
        rows, bests = 1, extreme(x, range(1, x.ndim), ctx=ctx)
    start = rows * int(_search(op, bests, 0, None, False, ctx))
    part = x[start] if rows == 1 else x[start : start + rows]
    return start * (x.size // len(x)) + int(_search(op, part, None, None, False, ctx))


def _search(op: int, x: Operand, axis: int | None, out: Out, keepdims: bool, ctx: Ctx) -> Array:
    array = _native.asarray(x)
    if keepdims and (axis is None or array.ndim == 0):
        found = _search(op, array, axis, None, False, ctx).reshape((1,) * array.ndim)
        return copy(found, out=out, ctx=ctx)
    if lacks_flat_view(array, axis) and array.size > SEARCHED_AT_ONCE:
        return copy(np.int64(_search_in_parts(op, array, ctx)), out=out, ctx=ctx)
    flags = _native.REDUCE_KEEP_DIMS if keepdims else 0
    return _native.arg_reduce(ctx, op, out, *along(array, axis, ctx), flags)


def argmax(
    x: Operand,
    /,
    axis: int | None = None,
    out: Out = None,
    *,
    keepdims: bool = False,
    ctx: Ctx = None,
) -> Array:
    """The index of the first NaN, or else of the first greatest element."""
    return _search(_native.ARGMAX, x, axis, out, keepdims, ctx)


def argmin(
    x: Operand,
    /,
    axis: int | None = None,
    out: Out = None,
    *,
    keepdims: bool = False,
    ctx: Ctx = None,
) -> Array:
    """The index of the first NaN, or else of the first least element."""
    return _search(_native.ARGMIN, x, axis, out, keepdims, ctx)


def _scan(
    op: int,
    x: Operand,
    dtype: DType,
    axis: int | None,
    out: Out,
    reverse: bool,
    inclusive: bool,
    ctx: Ctx,
) -> Array:
    array = _native.asarray(x)
    dtype = array.dtype if dtype is None else dtype
    flags = (_native.SCAN_REVERSE if reverse else 0) | (0 if inclusive else _native.SCAN_EXCLUSIVE)
    if not lacks_flat_view(array, axis):
        return _native.scan(ctx, op, out, *along(array, axis, ctx), flags, dtype)
    # A scan of nothing refuses a bad dtype before out is written.
    _native.scan(ctx, op, None, np.empty(0, array.dtype), 0, flags, dtype)
    flat = flattened([array], dtype, out, ctx)
    return _native.scan(ctx, op, flat if out is None else out, flat, 0, flags, dtype)


def cumsum(
    x: Operand,
    /,
    axis: int | None = None,
    dtype: DType = None,
    out: Out = None,
    *,
    reverse: bool = False,
    inclusive: bool = True,
    ctx: Ctx = None,
) -> Array:
    """Running sums. Floats accumulate in float64, and each output is rounded."""
    return _scan(
        _native.SCAN_SUM, *_accumulated(x, dtype, out, ctx), axis, out, reverse, inclusive, ctx
    )


def cumprod(
    x: Operand,
    /,
    axis: int | None = None,
    dtype: DType = None,
    out: Out = None,
    *,
    reverse: bool = False,
    inclusive: bool = True,
    ctx: Ctx = None,
) -> Array:
    """Running products. Floats accumulate in float64, and each output is rounded."""
    return _scan(
        _native.SCAN_PROD, *_accumulated(x, dtype, out, ctx), axis, out, reverse, inclusive, ctx
    )


def cummax(
    x: Operand,
    /,
    axis: int | None = None,
    *,
    reverse: bool = False,
    inclusive: bool = True,
    out: Out = None,
    ctx: Ctx = None,
) -> Array:
    """Running maxima. A NaN persists."""
    return _scan(_native.SCAN_MAX, x, None, axis, out, reverse, inclusive, ctx)


def cummin(
    x: Operand,
    /,
    axis: int | None = None,
    *,
    reverse: bool = False,
    inclusive: bool = True,
    out: Out = None,
    ctx: Ctx = None,
) -> Array:
    """Running minima. A NaN persists."""
    return _scan(_native.SCAN_MIN, x, None, axis, out, reverse, inclusive, ctx)


def logcumsumexp(
    x: Operand,
    /,
    axis: int | None = None,
    *,
    reverse: bool = False,
    inclusive: bool = True,
    out: Out = None,
    ctx: Ctx = None,
) -> Array:
    """log(cumsum(exp(x))), without overflow."""
    return _scan(
        _native.SCAN_LOGADDEXP, as_floats(x, out, ctx), None, axis, out, reverse, inclusive, ctx
    )


def sort(
    x: Operand,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
    out: Out = None,
    ctx: Ctx = None,
) -> Array:
    """Sorts with NaNs above all numbers. It is stable, whatever kind and stable say."""
    array = _native.asarray(x)
    is_copied = lacks_flat_view(array, axis)
    array, axis = along(array, axis, ctx)
    function = _native.sort_descending if descending else _native.sort
    return function(ctx, array if is_copied and out is None else out, array, axis)


def argsort(
    x: Operand,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
    out: Out = None,
    ctx: Ctx = None,
) -> Array:
    """The indices from which sort takes its elements."""
    function = _native.argsort_descending if descending else _native.argsort
    return function(ctx, out, *along(x, axis, ctx))


def topk(
    x: Operand,
    k: int,
    /,
    axis: int = -1,
    largest: bool = True,
    *,
    out: tuple[Out, Out] | None = None,
    ctx: Ctx = None,
) -> tuple[Array, Array]:
    """The k largest or smallest values in order, and their indices. Ties go to the lowest index."""
    if out is not None and not (isinstance(out, Sequence) and len(out) == 2):
        raise TypeError("out must be two arrays: the values and the indices")
    array, axis = along(x, as_axis(axis), ctx)
    axis, k = normalize_axis_index(axis, array.ndim), as_int("k", k)
    if not 0 <= k <= array.shape[axis]:
        raise ValueError(f"k is {k}, but axis {axis} has {array.shape[axis]} elements")
    shape = (*array.shape[:axis], k, *array.shape[axis + 1 :])
    flags = 0 if largest else _native.TOP_K_SMALLEST
    return _native.top_k(ctx, tuple(out or (None, None)), array, shape, axis, flags)


def softmax(x: Operand, /, axis: int = -1, *, out: Out = None, ctx: Ctx = None) -> Array:
    """exp(x) / sum(exp(x)) along an axis, without overflow."""
    return _native.softmax(ctx, out, as_floats(x, out, ctx), as_axis(axis))


def log_softmax(x: Operand, /, axis: int = -1, *, out: Out = None, ctx: Ctx = None) -> Array:
    """x - logsumexp(x) along an axis."""
    return _native.log_softmax(ctx, out, as_floats(x, out, ctx), as_axis(axis))


def layer_norm(
    x: Operand,
    /,
    weight: Operand | None = None,
    bias: Operand | None = None,
    eps: float = 1e-5,
    *,
    out: Out = None,
    ctx: Ctx = None,
) -> Array:
    """(x - mean) / sqrt(variance + eps) * weight + bias, over the last axis."""
    x, weight, bias = promote(ctx, as_floats(x, out, ctx), weight, bias)
    return _native.layer_norm(ctx, out, x, weight, bias, as_float("eps", eps))


def rms_norm(
    x: Operand,
    /,
    weight: Operand | None = None,
    eps: float = 1e-5,
    *,
    bias: Operand | None = None,
    out: Out = None,
    ctx: Ctx = None,
) -> Array:
    """x / sqrt(mean(x^2) + eps) * weight + bias, over the last axis."""
    x, weight, bias = promote(ctx, as_floats(x, out, ctx), weight, bias)
    return _native.rms_norm(ctx, out, x, weight, bias, as_float("eps", eps))
