"""MLX's counter-based random streams. There is no global state: each draw takes a key.

A key is two uint32. Keys of shape [..., 2] are a batch, whose axes lead the result's.
"""

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._arguments import as_floats
from ._context import Ctx
from ._scalars import as_axis, as_float, as_int, as_tuple
from ._types import Array, Ints, Operand, Out

__all__ = ["bits", "categorical", "key", "normal", "split", "uniform"]


def _batched(key: Operand, shape: Ints) -> tuple[int, ...]:
    return _native.asarray(key).shape[:-1] + as_tuple("shape", shape)


def key(seed: int) -> Array:
    """The key of a seed from 0 to 2^64 - 1."""
    seed = as_int("seed", seed, None)
    if not 0 <= seed < 2**64:
        raise ValueError(f"seed is {seed}, but must be from 0 to 2^64 - 1")
    return np.array(_native.random_key(seed), np.uint32)


def split(key: Operand, num: int = 2, *, out: Out = None, ctx: Ctx = None) -> Array:
    """New keys, of shape [num, 2]."""
    return _native.random_split(ctx, out, key, _batched(key, (as_int("num", num), 2)), np.uint32)


def bits(
    shape: Ints = (),
    dtype: DTypeLike = np.uint32,
    *,
    key: Operand,
    out: Out = None,
    ctx: Ctx = None,
) -> Array:
    """Random bits in an unsigned dtype."""
    return _native.random_bits(ctx, out, key, _batched(key, shape), dtype)


def uniform(
    low: float = 0,
    high: float = 1,
    shape: Ints = (),
    dtype: DTypeLike = np.float32,
    key: Operand | None = None,
    *,
    out: Out = None,
    ctx: Ctx = None,
) -> Array:
    """Uniform values in [low, high); never high, even after rounding."""
    key, low, high = _required(key), as_float("low", low), as_float("high", high)
    return _native.random_uniform(ctx, out, key, _batched(key, shape), dtype, low, high)


def normal(
    shape: Ints = (),
    dtype: DTypeLike = np.float32,
    loc: float = 0,
    scale: float = 1,
    key: Operand | None = None,
    *,
    out: Out = None,
    ctx: Ctx = None,
) -> Array:
    """Normal values of mean loc and standard deviation scale. All are finite."""
    key, loc, scale = _required(key), as_float("loc", loc), as_float("scale", scale)
    return _native.random_normal(ctx, out, key, _batched(key, shape), dtype, loc, scale)


def categorical(
    logits: Operand, axis: int = -1, *, key: Operand, out: Out = None, ctx: Ctx = None
) -> Array:
    """An index from each row, with the probabilities softmax(row). Each row needs its own key.

    A row with a NaN, or with nothing above -inf, gives its length, which is no index.
    """
    rows = np.moveaxis(as_floats(logits, None, ctx), as_axis(axis), -1)
    return _native.random_categorical(ctx, out, key, rows, rows.shape[:-1])


def _required(key: Operand | None) -> Operand:
    if key is None:
        raise TypeError("there is no global generator: pass key=isokern.random.key(seed)")
    return key
