"""Matrix products, dense and quantized."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._arguments import as_dtype, is_narrow, promote
from ._context import Ctx
from ._scalars import as_int
from ._types import Array, Operand, Out

__all__ = ["addmm", "dequantize", "matmul", "quantize", "quantized_matmul"]


def matmul(
    a: Operand, b: Operand, /, out: Out = None, *, dtype: DTypeLike | None = None, ctx: Ctx = None
) -> Array:
    """a @ b. A wider dtype, such as int32 for int8, keeps the sums without casting the inputs."""
    if dtype is not None:
        a, b = promote(ctx, a, b)
        have, wanted = _native.result_type(a), np.dtype(dtype)
        widens = wanted.itemsize > have.itemsize and _kind(have.kind) == _kind(wanted.kind)
        if not widens:
            a, b = as_dtype(a, dtype, ctx), as_dtype(b, dtype, ctx)
    return _native.matmul(ctx, out, a, b, dtype)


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


def _format(group_size: int, bits: int) -> tuple[int, int]:
    return as_int("group_size", group_size, 32), as_int("bits", bits, 32)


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
    return _native.quantize(ctx, tuple(out or (None,) * 3), w, *_format(group_size, bits))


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
    return _native.dequantize(ctx, out, w, scales, biases, *_format(group_size, bits))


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
    ctx: Ctx = None,
) -> Array:
    """x @ dequantize(w).T, or without the transpose; the weights are never unpacked whole."""
    x, scales, biases = promote(ctx, x, scales, biases)
    dtype = _native.result_type(x)
    if is_narrow(dtype) and _native.widened(dtype, out) != dtype:
        x, scales, biases = (as_dtype(a, np.float32, ctx) for a in (x, scales, biases))
    flags = _native.QUANTIZE_TRANSPOSED if transpose else 0
    return _native.quantized_matmul(
        ctx, out, x, w, scales, biases, *_format(group_size, bits), flags
    )
