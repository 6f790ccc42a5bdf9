"""Creating, copying and indexing tensors."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from math import ceil, prod
from typing import Any

import numpy as np
import torch
from torch import Tensor

import isokern as ik

from .. import _native
from .._context import Ctx
from .._types import Array, Out
from ._routes import ROUTES, as_array, as_output, numpy_dtype, require, route


@route("copy_", "fill_")
def assign(ctx: Ctx, target: Tensor, source: Any, non_blocking: bool = False) -> Tensor:
    array = as_output(target)
    _native.cast(ctx, array, as_array(source), array.dtype, 0)
    return target


@route("zero_")
def zero(ctx: Ctx, target: Tensor) -> Tensor:
    return assign(ctx, target, 0)


@route("clone", "_to_copy")
def clone(ctx: Ctx, x: Tensor, non_blocking: bool = False, **options: Any) -> Tensor:
    return assign(ctx, torch.empty_like(x, **options), x)


def _default_dtype(value: complex) -> torch.dtype:
    return torch.result_type(value, value)


@route("full")
def full(
    ctx: Ctx, size: Sequence[int], value: complex, dtype: torch.dtype | None = None, **options: Any
) -> Tensor:
    return assign(ctx, torch.empty(size, dtype=dtype or _default_dtype(value), **options), value)


@route("full_like")
def full_like(ctx: Ctx, x: Tensor, value: complex, **options: Any) -> Tensor:
    return assign(ctx, torch.empty_like(x, **options), value)


@route("new_full")
def new_full(ctx: Ctx, x: Tensor, size: Sequence[int], value: complex, **options: Any) -> Tensor:
    return assign(ctx, x.new_empty(size, **options), value)


@route("scalar_tensor")
def scalar_tensor(ctx: Ctx, value: complex, **options: Any) -> Tensor:
    return assign(ctx, torch.empty((), **options), value)


for name, constant in (("zeros", 0.0), ("ones", 1.0)):
    ROUTES[name] = partial(full, value=constant)
    ROUTES[f"{name}_like"] = partial(full_like, value=constant)
    ROUTES[f"new_{name}"] = partial(new_full, value=constant)


@route("arange")
def arange(ctx: Ctx, *bounds: float, dtype: torch.dtype | None = None, **options: Any) -> Tensor:
    start, stop, step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    require(step and (stop - start) * step >= 0, "a step towards the end")
    count = ceil((stop - start) / step)
    positions = ik.cumsum(ik.full(count, 1, ctx=ctx), inclusive=False, ctx=ctx)
    target = torch.empty(count, dtype=dtype or _default_dtype(sum(bounds)), **options)
    return assign(ctx, target, ik.affine(positions, step, start, ctx=ctx))


@route("cat")
def cat(ctx: Ctx, tensors: Sequence[Tensor], dim: int = 0) -> Array:
    dtype = numpy_dtype(reduce(torch.promote_types, (x.dtype for x in tensors)))
    kept = [x for x in tensors if x.shape != (0,)] or tensors  # PyTorch skips these at any rank
    return ik.concatenate(
        map(as_array, kept), dim if kept[0].numel() or kept[0].ndim > 1 else 0, dtype=dtype, ctx=ctx
    )


@route("stack")
def stack(ctx: Ctx, tensors: Sequence[Tensor], dim: int = 0) -> Array:
    return cat(ctx, [x.unsqueeze(dim) for x in tensors], dim)


@route("repeat")
def repeat(ctx: Ctx, x: Tensor, counts: Sequence[int]) -> Array:
    extents = (1,) * (len(counts) - x.ndim) + x.shape
    pairs = list(zip(counts, extents, strict=True))
    axes = range(2 * len(counts) - 2 * x.ndim + 1, 2 * len(counts), 2)
    tiled = ik.broadcast_in_dim(as_array(x), [n for pair in pairs for n in pair], axes, ctx=ctx)
    return tiled.reshape([prod(pair) for pair in pairs])


@route("flip")
def flip(ctx: Ctx, x: Tensor, dims: Sequence[int]) -> Array:
    return ik.copy(np.flip(as_array(x), tuple(dims)), ctx=ctx)


@route("constant_pad_nd")
def constant_pad(ctx: Ctx, x: Tensor, pad: Sequence[int], value: complex = 0) -> Array:
    require(min(pad, default=0) >= 0, "padding that is not negative")
    margins = [(0, 0)] * (x.ndim - len(pad) // 2) + list(zip(pad[-2::-2], pad[::-2], strict=True))
    axes = list(zip(x.shape, margins, strict=True))
    padded = ik.full([n + sum(both) for n, both in axes], value, numpy_dtype(x.dtype), ctx=ctx)
    ik.copyto(padded[tuple(slice(low, low + n) for n, (low, _) in axes)], as_array(x), ctx=ctx)
    return padded


@route("tril")
def tril(ctx: Ctx, x: Tensor, diagonal: int = 0, out: Out = None) -> Array:
    return ik.tril(as_array(x), diagonal, out=out, ctx=ctx)


@route("triu")
def triu(ctx: Ctx, x: Tensor, diagonal: int = 0, out: Out = None) -> Array:
    return ik.triu(as_array(x), diagonal, out=out, ctx=ctx)


# Unlike the package's own functions, these ops of PyTorch refuse a negative index.
@route("index_select")
def index_select(ctx: Ctx, x: Tensor, dim: int, index: Tensor) -> Array:
    return _native.index_select(ctx, None, as_array(x), as_array(index).reshape(-1), dim, 0)


@route("embedding")
def embedding(ctx: Ctx, weight: Tensor, indices: Tensor, *training_options: object) -> Array:
    return index_select(ctx, weight, 0, indices).reshape(*indices.shape, weight.shape[1])


@route("gather")
def gather(ctx: Ctx, x: Tensor, dim: int, index: Tensor, sparse_grad: bool = False) -> Array:
    return _native.gather(ctx, None, as_array(x), as_array(index), dim, 0)


def _update(
    function: Callable[..., Array],
    ctx: Ctx,
    x: Tensor,
    dim: int,
    index: Tensor,
    source: Any,
    out: Out = None,
) -> Array:
    return function(
        as_array(x) if out is None else out,
        dim,
        as_array(index),
        as_array(source),
        out=out,
        ctx=ctx,
    )


for name in ("scatter", "scatter_add", "index_add"):
    ROUTES[name] = partial(_update, getattr(ik, name))


@route("index")
def index(ctx: Ctx, x: Tensor, indices: Sequence[Tensor | None]) -> Array:
    """Indices on adjacent axes become one index into those axes, flattened."""
    axes = [axis for axis, entry in enumerate(indices) if entry is not None]
    first, end = axes[0], axes[-1] + 1
    require(len(axes) == end - first, "indices on adjacent axes")
    flat: Any = 0
    for extent, entry in zip(x.shape[first:end], indices[first:end], strict=True):
        require(as_array(entry).dtype.kind == "i", "integer indices")
        checked = ik.take(as_array(arange(ctx, extent)), as_array(entry), ctx=ctx)
        flat = ik.add(ik.multiply(flat, extent, ctx=ctx), checked, ctx=ctx)
    merged = as_array(x).reshape(*x.shape[:first], prod(x.shape[first:end]), *x.shape[end:])
    return ik.take(merged, flat, first, ctx=ctx)
