"""Ops that move elements. Each returns a new array where NumPy would return a view."""

from collections.abc import Iterable, Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._arguments import choose, flattened
from ._context import Ctx
from ._scalars import as_axes, as_axis, as_int, as_tuple
from ._types import Array, Ints, Operand, Out

__all__ = [
    "broadcast_in_dim", "broadcast_to", "concatenate", "copy", "copyto", "embed_diagonal",
    "extract_diagonal", "full", "reshape", "transpose", "tril", "triu",
]  # fmt: skip


def copy(x: Operand, /, *, out: Out = None, ctx: Ctx = None) -> Array:
    """A row-major copy."""
    array = _native.asarray(x)
    return _native.copy(ctx, out, array, array.shape, array.dtype)


def copyto(destination: Out, x: Operand, /, *, ctx: Ctx = None) -> None:
    """destination[...] = x. To update a slice, pass that slice."""
    target = _native.asoutput(destination)
    _native.copy(ctx, destination, x, target.shape, _native.result_type(target, x))


def full(
    shape: Ints,
    fill_value: Operand,
    dtype: DTypeLike | None = None,
    *,
    out: Out = None,
    ctx: Ctx = None,
) -> Array:
    """An array that holds one value throughout."""
    dtype = _native.result_type(fill_value) if dtype is None else dtype
    return _native.copy(ctx, out, fill_value, as_tuple("shape", shape), dtype)


def broadcast_to(x: Operand, /, shape: Ints, *, out: Out = None, ctx: Ctx = None) -> Array:
    """x, repeated by NumPy's rules to fill the shape."""
    return full(shape, x, out=out, ctx=ctx)


def broadcast_in_dim(
    x: Operand, /, shape: Ints, axes: Ints, *, out: Out = None, ctx: Ctx = None
) -> Array:
    """Axis i of x becomes axis axes[i] of the result, which repeats along its other axes."""
    return _native.broadcast_in_dim(ctx, out, x, as_tuple("shape", shape), as_axes("axes", axes))


def reshape(
    x: Operand, /, shape: Ints, order: str = "C", *, out: Out = None, ctx: Ctx = None
) -> Array:
    """The same elements in another shape, counted in "C" or "F" order. One extent may be -1."""
    array, extents = _native.asarray(x), list(as_tuple("shape", shape))
    known: int = prod(extents, start=-1)
    if extents.count(-1) == 1 and known:
        extents[extents.index(-1)] = array.size // known
    return _native.reshape(
        ctx, out, array, extents, choose("order", order, {"c": False, "f": True})
    )


def transpose(
    x: Operand, /, axes: Sequence[int] | None = None, *, out: Out = None, ctx: Ctx = None
) -> Array:
    """A row-major array whose axis i is axes[i] of x. By default the axes are reversed."""
    array = _native.asarray(x)
    order = range(array.ndim)[::-1] if axes is None else axes
    return _native.transpose(ctx, out, array, as_axes("axes", order))


def concatenate(
    arrays: Iterable[Operand],
    /,
    axis: int | None = 0,
    out: Out = None,
    *,
    dtype: DTypeLike | None = None,
    ctx: Ctx = None,
) -> Array:
    """Joins arrays along an axis, or flattened if that is None."""
    inputs: list[Any] = list(arrays)
    if set(map(type, inputs)) != {np.ndarray}:  # a call for each costs more than a tiny copy
        inputs = [_native.asarray(x) for x in inputs]
    if not inputs:
        raise ValueError("there are no arrays to concatenate")
    dtype = _native.result_type(*inputs) if dtype is None else dtype
    if axis is not None:
        return _native.concatenate(ctx, out, inputs, as_axis(axis), dtype)
    flat = flattened(inputs, dtype, out, ctx)
    return flat if out is None else copy(flat, out=out, ctx=ctx)


def extract_diagonal(
    x: Operand, /, axis1: int = 0, axis2: int = 1, *, out: Out = None, ctx: Ctx = None
) -> Array:
    """The elements whose indices on two axes are equal, in the place of the earlier axis."""
    return _native.extract_diagonal(ctx, out, x, as_axis(axis1, "axis1"), as_axis(axis2, "axis2"))


def embed_diagonal(
    x: Operand, /, axis: int, new_axis: int, *, out: Out = None, ctx: Ctx = None
) -> Array:
    """Inserts a twin of `axis`. The result is x where the two indices agree, and 0 elsewhere."""
    return _native.embed_diagonal(ctx, out, x, as_axis(axis), as_axis(new_axis, "new_axis"))


def _as_matrices(x: Operand) -> Array:
    array = _native.asarray(x)
    return np.broadcast_to(array, array.shape * 2) if array.ndim == 1 else array


def tril(x: Operand, /, k: int = 0, *, out: Out = None, ctx: Ctx = None) -> Array:
    """Zeros what lies above the k-th diagonal of the last two axes."""
    return _native.tril(ctx, out, _as_matrices(x), -2, -1, as_int("k", k))


def triu(x: Operand, /, k: int = 0, *, out: Out = None, ctx: Ctx = None) -> Array:
    """Zeros what lies below the k-th diagonal of the last two axes."""
    return _native.triu(ctx, out, _as_matrices(x), -2, -1, as_int("k", k))
