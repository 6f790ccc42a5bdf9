"""The layers of networks, some composed of several calls."""

from collections.abc import Callable, Sequence
from functools import partial
from math import prod
from typing import Any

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
    require(mask is None or not causal, "a mask or is_causal, not both")
    q, k, v = _arrays(query, key, value)
    # As in PyTorch, the result is laid out like the query, so that joining the heads is a view.
    is_alike = q.shape[:-3] == k.shape[:-3] == v.shape[:-3] and q.shape[-1] == v.shape[-1]
    result = torch.empty_like(query) if is_alike and q.shape[:-2] >= k.shape[:-2] else None
    options: dict[str, Any] = {
        "scale": scale,
        "enable_gqa": enable_gqa,
        "out": as_array(result),
        "ctx": ctx,
    }
    array: Array = ik.scaled_dot_product_attention(q, k, v, as_array(mask), 0, causal, **options)
    return array if result is None else result
