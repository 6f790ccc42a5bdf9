"""Fused attention, with the arguments of PyTorch's."""

from typing import Any

import numpy as np

from . import _native
from ._arguments import as_dtype, as_floats, choose, is_integral
from ._context import Ctx
from ._hosts import after_write
from ._scalars import as_float, as_int
from ._types import Array, Operand, Out

__all__ = ["scaled_dot_product_attention", "scaled_dot_product_attention_backward"]

ALIGNMENTS = {"top_left": 0, "bottom_right": _native.ATTENTION_BOTTOM_RIGHT}


def _operands(given: tuple[Operand, ...], enable_gqa: bool, out: Out, ctx: Ctx) -> list[Array]:
    """q, k and v as [..., heads, length, size]. k and v stay narrow."""
    arrays = [as_floats(x, None, ctx) for x in given]
    dtype = _native.widened(_native.result_type(*arrays), out)
    if min(x.ndim for x in arrays) < 2:
        raise ValueError(f"the shapes are {[x.shape for x in arrays]}, but each needs two axes")
    q, k, v = (
        x if i and x.itemsize < dtype.itemsize else as_dtype(x, dtype, ctx)
        for i, x in enumerate(x[None] if x.ndim == 2 else x for x in arrays)
    )
    batch = np.broadcast_shapes(q.shape[:-3], k.shape[:-3], v.shape[:-3])
    (kv_heads,) = np.broadcast_shapes(k.shape[-3:-2], v.shape[-3:-2])
    heads = kv_heads if q.shape[-3] == 1 else q.shape[-3]
    if kv_heads not in (1, heads) and not enable_gqa:
        raise ValueError(f"query has {heads} heads and key {kv_heads}, which needs enable_gqa=True")
    return [
        x if x.shape[:-2] == (*batch, n) else np.broadcast_to(x, (*batch, n, *x.shape[-2:]))
        for x, n in ((q, heads), (k, kv_heads), (v, kv_heads))
    ]


def _settings(
    q: Array,
    attn_mask: Operand | None,
    dropout_p: float,
    is_causal: bool,
    scale: float | None,
    align: str,
    window: int | None,
    soft_cap: float | None,
    ctx: Ctx,
) -> tuple[Array | None, float | None, float, int, int]:
    if as_float("dropout_p", dropout_p) != 0:
        raise ValueError(f"dropout_p is {dropout_p}, but there is no dropout")
    if window is not None and as_int("window", window) < 1:
        raise ValueError(f"window is {window}, but must be at least 1")
    mask = None if attn_mask is None else _native.asarray(attn_mask)
    if mask is not None and not is_integral(mask) and mask.itemsize > max(q.itemsize, 4):
        mask = as_dtype(mask, np.float32, ctx)
    return (
        mask,
        None if scale is None else as_float("scale", scale),
        as_float("soft_cap", soft_cap or 0),
        window or 0,
        choose("align", align, ALIGNMENTS) | (_native.ATTENTION_CAUSAL if is_causal else 0),
    )


def scaled_dot_product_attention(
    query: Operand,
    key: Operand,
    value: Operand,
    attn_mask: Operand | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
    align: str = "top_left",
    window: int | None = None,
    soft_cap: float | None = None,
    return_logsumexp: bool = False,
    out: Out = None,
    ctx: Ctx = None,
) -> Any:
    """softmax(scale * query @ key' + attn_mask) @ value, or that and each row's logsumexp.

    A row's bits depend only on the keys and values that it sees. With align="bottom_right" the
    queries are the last tokens of a cache. A window hides keys that far from the query, or further.
    """
    given = tuple(map(_native.asarray, (query, key, value)))
    q, k, v = _operands(given, enable_gqa, out, ctx)
    settings = _settings(q, attn_mask, dropout_p, is_causal, scale, align, window, soft_cap, ctx)
    if any(x.ndim > 2 for x in given):
        return _native.attention(ctx, out, q, k, v, settings, return_logsumexp)
    to = None if out is None else _native.asoutput(out)[None]
    results = _native.attention(ctx, to, q, k, v, settings, True)
    if out is not None:
        after_write(out)
    result = results[0][0] if out is None else out
    return (result, results[1][0]) if return_logsumexp else result


def scaled_dot_product_attention_backward(
    grad: Operand,
    query: Operand,
    key: Operand,
    value: Operand,
    attn_mask: Operand | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
    align: str = "top_left",
    window: int | None = None,
    soft_cap: float | None = None,
    ctx: Ctx = None,
) -> tuple[Array, ...]:
    """The gradients of the query, the key and the value, given that of the result."""
    given = tuple(map(_native.asarray, (query, key, value)))
    q, k, v = _operands(given, enable_gqa, None, ctx)
    settings = _settings(q, attn_mask, dropout_p, is_causal, scale, align, window, soft_cap, ctx)
    out_grad = _native.asarray(grad)
    grads = _native.attention_backward(
        ctx, out_grad[None] if out_grad.ndim == 2 else out_grad, q, k, v, settings
    )
    return tuple(_summed_to(x.shape, full, ctx) for x, full in zip(given, grads, strict=True))


def _summed_to(shape: tuple[int, ...], grad: Array, ctx: Ctx) -> Array:
    """The gradient of an operand that was broadcast."""
    padded = (1,) * (grad.ndim - len(shape)) + shape
    axes = [axis for axis, extent in enumerate(padded) if extent != grad.shape[axis]]
    total = _native.reduce(ctx, _native.SUM, None, grad, axes, 0, grad.dtype) if axes else grad
    return total.reshape(shape)
