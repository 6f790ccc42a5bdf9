"""Reductions, scans and sorting."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor

import isokern as ik

from .._context import Ctx
from .._types import Array
from ._routes import ROUTES, as_array, numpy_dtype, require, route

Dims = int | Sequence[int] | None


def _axes(x: Tensor, dim: Dims) -> Dims:
    """PyTorch takes an empty list for all axes."""
    return None if dim == [] or x.ndim == 0 else dim


def _sum_dtype(x: Tensor, dtype: torch.dtype | None) -> Any:
    return numpy_dtype(
        dtype or (x.dtype if x.is_floating_point() or x.is_complex() else torch.int64)
    )


def _accumulate(
    function: Callable[..., Array],
    ctx: Ctx,
    x: Tensor,
    dim: Dims = None,
    keepdim: bool = False,
    dtype: torch.dtype | None = None,
) -> Array:
    return function(as_array(x), _axes(x, dim), _sum_dtype(x, dtype), keepdims=keepdim, ctx=ctx)


def _fold(
    function: Callable[..., Array], ctx: Ctx, x: Tensor, dim: Dims = None, keepdim: bool = False
) -> Array:
    return function(as_array(x), _axes(x, dim), keepdims=keepdim, ctx=ctx)


def _test(
    function: Callable[..., Array], ctx: Ctx, x: Tensor, dim: Dims = None, keepdim: bool = False
) -> Array:
    truths = function(as_array(x), dim if x.ndim else None, keepdims=keepdim, ctx=ctx)
    return truths.view("u1") if x.dtype == torch.uint8 else truths


def _extreme(
    value: Callable[..., Array],
    position: Callable[..., Array],
    ctx: Ctx,
    x: Tensor,
    dim: int | None = None,
    keepdim: bool = False,
) -> Array | tuple[Array, Array]:
    require(not isinstance(dim, Tensor), "an axis")
    best = _fold(value, ctx, x, dim, keepdim)
    return best if dim is None else (best, _fold(position, ctx, x, dim, keepdim))


def _scan(
    function: Callable[..., Array], ctx: Ctx, x: Tensor, dim: int, dtype: torch.dtype | None = None
) -> Array:
    return function(as_array(x), dim, _sum_dtype(x, dtype), ctx=ctx).reshape(x.shape)


ROUTES.update(
    {name: partial(_accumulate, getattr(ik, name)) for name in ("sum", "prod", "mean")}
    | {name: partial(_fold, getattr(ik, name)) for name in ("argmax", "argmin", "logsumexp")}
    | {name: partial(_test, getattr(ik, name)) for name in ("any", "all")}
    | {name: partial(_scan, getattr(ik, name)) for name in ("cumsum", "cumprod")},
    amax=partial(_fold, ik.max),
    amin=partial(_fold, ik.min),
    max=partial(_extreme, ik.max, ik.argmax),
    min=partial(_extreme, ik.min, ik.argmin),
)


@route("isin")
def isin(
    ctx: Ctx, x: Tensor, candidates: Tensor, assume_unique: bool = False, invert: bool = False
) -> Array:
    require(isinstance(x, Tensor) and isinstance(candidates, Tensor), "tensors")
    require(candidates.numel() <= 64, "few candidates")
    matches = ik.equal(as_array(x)[..., None], as_array(candidates).reshape(-1), ctx=ctx)
    return ik.not_equal(ik.any(matches, -1, ctx=ctx), invert, ctx=ctx)


@route("sort")
def sort(
    ctx: Ctx, x: Tensor, dim: int = -1, descending: bool = False, stable: bool = False
) -> tuple[Array, Array]:
    require(x.ndim, "an axis")
    return ik.topk(as_array(x), x.shape[dim], dim, descending, ctx=ctx)


@route("topk")
def topk(
    ctx: Ctx, x: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True
) -> tuple[Array, ...]:
    require(x.ndim, "an axis")
    return ik.topk(as_array(x), k, dim, largest, ctx=ctx)
