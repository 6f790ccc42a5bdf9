"""The layers of networks, some composed of several calls."""

from collections.abc import Callable, Sequence
from functools import partial
from math import inf, prod
from typing import Any

import numpy as np
import torch
from torch import Tensor

import isokern as ik

from .. import _native
from .._context import Ctx
from .._types import Array
from ._routes import ROUTES, as_array, numpy_dtype, require, route

Pair = Sequence[int]


def _arrays(*tensors: Tensor | None) -> list[Any]:
    """PyTorch's products do not promote, so mixed dtypes are left for it to refuse."""
    require(len({x.dtype for x in tensors if x is not None}) == 1, "one dtype")
    return [as_array(x) for x in tensors]


@route("mm", "bmm", "mv", "dot", "matmul")
def matmul(ctx: Ctx, a: Tensor, b: Tensor) -> Array:
    return ik.matmul(*_arrays(a, b), ctx=ctx)


@route("addmm", "baddbmm", "addmv")
def addmm(
    ctx: Ctx, c: Tensor, a: Tensor, b: Tensor, beta: complex = 1, alpha: complex = 1
) -> Array:
    return ik.addmm(*_arrays(c, a, b), beta=beta, alpha=alpha, ctx=ctx)


@route("linear")
def linear(ctx: Ctx, x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Array:
    c, a, b = _arrays(bias, x, weight)
    return ik.matmul(a, b.T, ctx=ctx) if c is None else ik.addmm(c, a, b.T, ctx=ctx)


@route("convolution")
def convolution(
    ctx: Ctx,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Pair,
    padding: Pair,
    dilation: Pair,
    transposed: bool,
    output_padding: Pair,
    groups: int,
) -> Array:
    require(x.ndim in (3, 4), "one or two spatial axes")
    steps = [(*values, *values)[:2] for values in (stride, padding, dilation, output_padding)]
    images, filters, offsets = _arrays(x, weight, bias)
    flags = _native.CONV_TRANSPOSED if transposed else 0
    return _native.conv(
        ctx, None, images, filters, steps, groups, flags, (offsets, None, 0, 0, None)
    )


def _softmax(
    function: Callable[..., Array], ctx: Ctx, x: Tensor, dim: int, half_to_float: bool
) -> Array:
    require(x.ndim and not half_to_float, "an axis, and one dtype")
    return function(as_array(x), dim, ctx=ctx)


ROUTES["_softmax"] = partial(_softmax, ik.softmax)
ROUTES["_log_softmax"] = partial(_softmax, ik.log_softmax)


def _normalize(
    function: Callable[..., Array],
    ctx: Ctx,
    x: Tensor,
    shape: Pair,
    weight: Tensor | None,
    bias: Tensor | None,
    eps: float,
) -> Array:
    leading = x.ndim - len(shape)
    require(list(x.shape[leading:]) == list(shape), "a shape that ends x's")
    rows = as_array(x).reshape(*x.shape[:leading], prod(shape))
    gain, offset = (None if t is None else as_array(t).reshape(-1) for t in (weight, bias))
    normal = function(rows, weight=gain, bias=offset, eps=eps, ctx=ctx)
    return ik.astype(normal, rows.dtype, copy=False, ctx=ctx).reshape(x.shape)


@route("layer_norm")
def layer_norm(
    ctx: Ctx,
    x: Tensor,
    shape: Pair,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
    cudnn: bool = True,
) -> Array:
    return _normalize(ik.layer_norm, ctx, x, shape, weight, bias, eps)


@route("rms_norm")
def rms_norm(
    ctx: Ctx, x: Tensor, shape: Pair, weight: Tensor | None = None, eps: float | None = None
) -> Array:
    eps = torch.finfo(torch.promote_types(x.dtype, torch.float32)).eps if eps is None else eps
    return _normalize(ik.rms_norm, ctx, x, shape, weight, None, eps)


def _scale_channels(ctx: Ctx, x: Array, scale: Any, shift: Any, dtype: Any) -> Array:
    """Either factor may be None."""
    column = (-1,) + (1,) * (x.ndim - 2)
    result = ik.multiply(x, 1 if scale is None else scale.reshape(column), ctx=ctx)
    if shift is not None:
        ik.add(result, shift.reshape(column), result, ctx=ctx)
    return ik.astype(result, dtype, copy=False, ctx=ctx)


@route("group_norm")
def group_norm(
    ctx: Ctx,
    x: Tensor,
    groups: int,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
    cudnn: bool = True,
) -> Array:
    require(x.numel() and x.shape[1] % groups == 0, "groups that divide the channels")
    normal = ik.layer_norm(as_array(x).reshape(len(x), groups, -1), eps=eps, ctx=ctx)
    return _scale_channels(
        ctx, normal.reshape(x.shape), as_array(weight), as_array(bias), normal.dtype
    )


@route("batch_norm")
def batch_norm(
    ctx: Ctx,
    x: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    mean: Tensor | None,
    variance: Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
    cudnn: bool,
) -> Array:
    require(not training, "a model in eval mode")
    wide = numpy_dtype(torch.promote_types(x.dtype, torch.float32))
    scale = ik.rsqrt(ik.add(as_array(variance), eps, dtype=wide, ctx=ctx), ctx=ctx)
    if weight is not None:
        ik.multiply(scale, as_array(weight), scale, ctx=ctx)
    centre = ik.multiply(as_array(mean), scale, ctx=ctx)
    shift = ik.subtract(0 if bias is None else as_array(bias), centre, ctx=ctx)
    return _scale_channels(ctx, as_array(x), scale, shift, numpy_dtype(x.dtype))


@route("max_pool2d")
def max_pool2d(
    ctx: Ctx,
    x: Tensor,
    kernel: Pair,
    stride: Pair = (),
    padding: Pair = (0,),
    dilation: Pair = (1,),
    ceil_mode: bool = False,
) -> Array:
    require(set(dilation) == {1} and not ceil_mode, "no dilation or ceil_mode")
    return ik.max_pool2d(as_array(x), kernel, stride, padding, ctx=ctx)


@route("avg_pool2d")
def avg_pool2d(
    ctx: Ctx,
    x: Tensor,
    kernel: Pair,
    stride: Pair = (),
    padding: Pair = (0,),
    ceil_mode: bool = False,
    count_padding: bool = True,
) -> Array:
    require(
        not ceil_mode and (count_padding or not any(padding)),
        "padding that counts, and no ceil_mode",
    )
    return ik.avg_pool2d(as_array(x), kernel, stride, padding, ctx=ctx)


@route("_adaptive_avg_pool2d")
def adaptive_avg_pool2d(ctx: Ctx, x: Tensor, size: Pair) -> Array:
    extents = list(zip(x.shape[-2:], size, strict=True))
    require(all(m and n % m == 0 for n, m in extents), "a size that divides the input's")
    return ik.avg_pool2d(as_array(x), [n // m for n, m in extents], ctx=ctx)


@route("upsample_nearest1d", "upsample_nearest2d")
def upsample_nearest(ctx: Ctx, x: Tensor, size: Pair | None, *scales: Any) -> Array:
    require(size and all(s is None or s % 1 == 0 for s in scales), "a size, or whole scales")
    return ik.interpolate(as_array(x), size, ctx=ctx)


@route("upsample_bilinear2d")
def upsample_bilinear(
    ctx: Ctx, x: Tensor, size: Pair | None, align_corners: bool, *scales: float | None
) -> Array:
    require(size, "a size")
    shape, factors = (*x.shape[:2], *(size or ())), [s or 0.0 for s in (*scales, None, None)[:2]]
    flags = _native.UPSAMPLE_ALIGN_CORNERS if align_corners else 0
    return _native.upsample_bilinear(ctx, None, as_array(x), shape, factors, flags)


def _attention_bias(ctx: Ctx, mask: Any, causal: bool, shape: Pair, dtype: Any) -> Any:
    if causal:
        require(mask is None, "a mask or is_causal, not both")
        return ik.triu(np.broadcast_to(np.array(-inf, dtype), shape), 1, ctx=ctx)
    if mask is not None and mask.dtype == bool:
        return ik.where(mask, np.zeros((), dtype), -inf, ctx=ctx)
    return None if mask is None else ik.astype(mask, dtype, copy=False, ctx=ctx)


@route("scaled_dot_product_attention")
def attention(
    ctx: Ctx,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None = None,
    dropout: float = 0,
    causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor | Array:
    require(dropout == 0, "no dropout")
    wide = numpy_dtype(torch.promote_types(query.dtype, torch.float32))
    q, k, v = (ik.astype(x, wide, copy=False, ctx=ctx) for x in _arrays(query, key, value))
    if enable_gqa:
        k, v = (
            ik.take(x, np.arange(q.shape[-3]) * x.shape[-3] // q.shape[-3], -3, ctx=ctx)
            for x in (k, v)
        )
    bias = _attention_bias(ctx, as_array(mask), causal, (q.shape[-2], k.shape[-2]), wide)
    alpha = q.shape[-1] ** -0.5 if scale is None else scale
    scores = ik.addmm(
        0 if bias is None else bias, q, k.mT, beta=int(bias is not None), alpha=alpha, ctx=ctx
    )
    ik.softmax(scores, out=scores, ctx=ctx)
    if mask is not None:  # a row that is masked whole gives zeros
        hidden = ik.all(ik.equal(bias, -inf, ctx=ctx), -1, keepdims=True, ctx=ctx)
        if hidden.any():
            ik.where(hidden, 0, scores, out=scores, ctx=ctx)
    # As in PyTorch, the result is laid out like the query, so that joining the heads is a view.
    shape = (*scores.shape[:-1], v.shape[-1])
    result = torch.empty_like(query) if shape == query.shape else query.new_empty(shape)
    ik.matmul(scores, v, as_array(result), ctx=ctx)
    return result
