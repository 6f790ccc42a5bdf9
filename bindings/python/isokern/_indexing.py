"""Reading and writing at indices. A negative index counts from the end."""

from collections.abc import Callable
from typing import cast

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from . import _native
from ._arguments import along, as_dtype, choose, is_narrow, lacks_flat_view
from ._context import Ctx
from ._elementwise import maximum, minimum, remainder
from ._layout import copy
from ._scalars import as_axis
from ._types import Array, Operand, Out

__all__ = [
    "gather", "index_add", "index_select", "put_along_axis", "scatter", "scatter_add", "take",
    "take_along_axis",
]  # fmt: skip

WRAP = _native.INDEX_WRAP_NEGATIVES


def _wrapped(index: Array, extent: int, ctx: Ctx) -> Array:
    return remainder(index, extent, dtype=f"{index.dtype.kind}8", ctx=ctx)


def _is_sparse(x: Array, index: Array, axis: int | None) -> bool:
    """Whether flattening x would take more memory than the indices' coordinates do."""
    return (
        lacks_flat_view(x, axis)
        and index.dtype.kind in "iu"
        and 8 * (x.ndim + 1) * index.size < x.nbytes
    )


def _picked(x: Array, index: Array, flags: int, ctx: Ctx) -> Array:
    """The elements at row-major positions, read where they lie."""
    flat = index.reshape(-1)
    if flags == _native.INDEX_CLAMP:
        ends = f"{flat.dtype.kind}8"
        flat = minimum(maximum(flat, 0, dtype=ends, ctx=ctx), x.size - 1, ctx=ctx)
    elif flags == WRAP:  # the library checks them, against an axis that takes no memory
        _native.index_select(ctx, None, np.broadcast_to(False, x.size), flat, 0, WRAP)
    x = x.squeeze()
    return x[np.unravel_index(_wrapped(flat, x.size, ctx), x.shape)].reshape(index.shape)


def take(
    x: Operand,
    /,
    indices: Operand,
    axis: int | None = None,
    out: Out = None,
    mode: str = "raise",
    *,
    ctx: Ctx = None,
) -> Array:
    """The slices of x at the indices. mode is "raise", "wrap" or "clip"."""
    array, index = _native.asarray(x), _native.asarray(indices)
    if index.size == 0 or index.dtype == bool:
        index = as_dtype(index, np.int64, ctx)
    flags = choose("mode", mode, {"raise": WRAP, "wrap": 0, "clip": _native.INDEX_CLAMP})
    if _is_sparse(array, index, axis):
        return copy(_picked(array, index, flags, ctx), out=out, ctx=ctx)
    array, axis = along(array, axis, ctx)
    axis = normalize_axis_index(axis, array.ndim)
    if not flags and index.dtype.kind in "iu":
        index = _wrapped(index, array.shape[axis], ctx)
    if index.ndim == 1:
        return _native.index_select(ctx, out, array, index, axis, flags)
    taken = _native.index_select(ctx, None, array, index.reshape(-1), axis, flags)
    taken = taken.reshape(array.shape[:axis] + index.shape + array.shape[axis + 1 :])
    return taken if out is None else copy(taken, out=out, ctx=ctx)


def _broadcast_off_axis(x: Array, index: Array, axis: int) -> list[Array]:
    if index.ndim != x.ndim:
        raise ValueError(f"indices have {index.ndim} axes, but the array has {x.ndim}")
    axis = normalize_axis_index(axis, x.ndim)
    rest = np.broadcast_shapes(*(a.shape[:axis] + a.shape[axis + 1 :] for a in (x, index)))
    return [np.broadcast_to(a, (*rest[:axis], a.shape[axis], *rest[axis:])) for a in (x, index)]


def take_along_axis(
    x: Operand, /, indices: Operand, axis: int | None = -1, *, out: Out = None, ctx: Ctx = None
) -> Array:
    """An element of x for each index. Off the axis, x and the indices broadcast."""
    array, index = _native.asarray(x), _native.asarray(indices)
    if index.ndim == 1 and _is_sparse(array, index, axis):
        return take(array, index, out=out, ctx=ctx)
    array, axis = along(array, axis, ctx)
    array, index = _broadcast_off_axis(array, index, axis)
    return _native.gather(ctx, out, array, index, axis, WRAP)


def put_along_axis(
    x: Out, /, indices: Operand, values: Operand, axis: int, *, ctx: Ctx = None
) -> None:
    """The reverse of take_along_axis, in place. Among equal indices the last wins."""
    target, axis = _native.asoutput(x), as_axis(axis)
    _, index = _broadcast_off_axis(target, _native.asarray(indices), axis)
    _native.scatter(ctx, x, values, index, axis, WRAP)


def gather(x: Operand, /, axis: int, index: Operand, *, out: Out = None, ctx: Ctx = None) -> Array:
    """With axis 1 of three: result[i, j, k] = x[i, index[i, j, k], k]."""
    return _native.gather(ctx, out, x, index, as_axis(axis), WRAP)


def index_select(
    x: Operand, /, axis: int, index: Operand, *, out: Out = None, ctx: Ctx = None
) -> Array:
    """With axis 1 of three: result[i, j, k] = x[i, index[j], k]."""
    return _native.index_select(ctx, out, x, index, as_axis(axis), WRAP)


def _updated(
    update: Callable[..., None],
    x: Operand,
    axis: int,
    index: Operand,
    source: Operand,
    out: Out,
    ctx: Ctx,
) -> Array:
    """Works on a copy unless out is x, so that a bad index leaves `out` as it was."""
    array = _native.asarray(x)
    dtype = wide = array.dtype
    if update is not _native.scatter:
        dtype = wide = _native.widened(dtype, out)
        if is_narrow(dtype) and not _native.can_convert(_native.result_type(source), dtype):
            wide = np.dtype(np.float32)  # or each term would be rounded before the sum
    if out is x and wide == dtype:
        update(ctx, out, source, index, as_axis(axis), WRAP)
        return cast(Array, out)
    target = _native.copy(ctx, None, array, array.shape, wide)
    update(ctx, target, source, index, as_axis(axis), WRAP)
    target = as_dtype(target, dtype, ctx)
    return target if out is None else copy(target, out=out, ctx=ctx)


def _trimmed(source: Operand, index: Operand) -> Operand:
    """PyTorch lets the source be larger than the index."""
    array, shape = _native.asarray(source), _native.asarray(index).shape
    return array[tuple(map(slice, shape))] if array.ndim == len(shape) else source


def scatter(
    x: Operand, /, axis: int, index: Operand, src: Operand, *, out: Out = None, ctx: Ctx = None
) -> Array:
    """x with, for axis 1 of three, [i, index[i, j, k], k] = src[i, j, k]. The last write wins."""
    return _updated(_native.scatter, x, axis, index, _trimmed(src, index), out, ctx)


def scatter_add(
    x: Operand, /, axis: int, index: Operand, src: Operand, *, out: Out = None, ctx: Ctx = None
) -> Array:
    """As scatter, but it adds, in row-major order."""
    return _updated(_native.scatter_add, x, axis, index, _trimmed(src, index), out, ctx)


def index_add(
    x: Operand, /, axis: int, index: Operand, source: Operand, *, out: Out = None, ctx: Ctx = None
) -> Array:
    """x with, for axis 1 of three, [i, index[j], k] += source[i, j, k]."""
    return _updated(_native.index_add, x, axis, index, source, out, ctx)
