"""Matrix products, dense and quantized."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._arguments import as_dtype, is_narrow, promote
from ._context import Ctx
from ._layers import NO_TERMS, Packed, format_of, terms_of
from ._types import Array, Operand, Out

__all__ = ["addmm", "dequantize", "matmul", "quantize", "quantized_matmul"]


def matmul(
    a: Operand,
    b: Operand | Packed,
    /,
    out: Out = None,
    *,
    dtype: DTypeLike | None = None,
    bias: Operand | None = None,
    activation: str | None = None,
    residual: Operand | None = None,
    residual_first: bool = False,
    ctx: Ctx = None,
) -> Array:
    """activation(a @ b + bias) + residual, rounded once. The activation names a unary op.

    A wider dtype, such as int32 for int8, keeps the sums without casting the inputs.
    """
    terms = terms_of(bias, activation, residual, residual_first)
    if isinstance(b, Packed):
        return _native.packed_matmul(ctx, out, a, b, dtype, terms)
    if dtype is not None:
        a, b = _native.asarray(a), _native.asarray(b)
        have, wanted = _native.result_type(a, b), np.dtype(dtype)
        widens = wanted.itemsize > have.itemsize and _kind(have.kind) == _kind(wanted.kind)
        if not widens and wanted != have:
            a, b = (as_dtype(x, dtype, ctx) for x in promote(ctx, a, b))
    return _native.matmul(ctx, out, a, b, dtype, None if terms is NO_TERMS else terms)


def _kind(letter: str) -> str:
    return {"u": "i", "V": "f"}.get(letter, letter)  # ml_dtypes' floats are of kind V


def addmm(
    c: Operand,
    a: Operand,
    b: Operand,
    /,
    *,
    beta: Operand = 1,
    alpha: Operand = 1,
    out: Out = None,
    ctx: Ctx = None,
) -> Array:
    """beta * c + alpha * (a @ b), rounded once. If beta is 0, c is not read."""
    return _native.addmm(ctx, out, a, b, c, alpha, beta, 0)


def quantize(
    w: Operand,
    /,
    group_size: int = 64,
    bits: int = 4,
    *,
    out: tuple[Out, Out, Out] | None = None,
    ctx: Ctx = None,
) -> tuple[Array, Array, Array]:
    """The packed codes, scales and biases of MLX's affine format, in groups along the last axis."""
    if out is not None and not (isinstance(out, Sequence) and len(out) == 3):
        raise TypeError("out must be three arrays: the codes, the scales and the biases")
    return _native.quantize(ctx, tuple(out or (None,) * 3), w, *format_of(group_size, bits))


def dequantize(
    w: Operand,
    /,
    scales: Operand,
    biases: Operand,
    group_size: int = 64,
    bits: int = 4,
    *,
    out: Out = None,
    ctx: Ctx = None,
) -> Array:
    """The weights that packed codes stand for."""
    return _native.dequantize(ctx, out, w, scales, biases, *format_of(group_size, bits))


def quantized_matmul(
    x: Operand,
    w: Operand,
    /,
    scales: Operand,
    biases: Operand,
    transpose: bool = True,
    group_size: int = 64,
    bits: int = 4,
    *,
    out: Out = None,
    bias: Operand | None = None,
    activation: str | None = None,
    residual: Operand | None = None,
    residual_first: bool = False,
    ctx: Ctx = None,
) -> Array:
    """x @ dequantize(w).T, or without the transpose; the weights are never unpacked whole.

    It takes the epilogue of matmul.
    """
    x = _native.asarray(x)
    steps, anchors = promote(ctx, scales, biases)
    dtype = _native.result_type(x, steps)
    if is_narrow(dtype) and _native.widened(dtype, out) != dtype:
        dtype = np.dtype(np.float32)
    if dtype != np.float32 or steps.dtype.itemsize != 2 or not is_narrow(steps.dtype):
        steps, anchors = as_dtype(steps, dtype, ctx), as_dtype(anchors, dtype, ctx)
    flags = _native.QUANTIZE_TRANSPOSED if transpose else 0
    terms = terms_of(bias, activation, residual, residual_first)
    weights = (w, steps, anchors, *format_of(group_size, bits))
    return _native.quantized_matmul(ctx, out, as_dtype(x, dtype, ctx), *weights, flags, terms)
