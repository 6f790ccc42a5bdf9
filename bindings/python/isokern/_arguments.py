"""Turns arguments as NumPy and PyTorch take them into what the C API takes."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._context import Ctx
from ._scalars import as_axis, as_tuple
from ._types import Array, Ints, Operand, Out

T = TypeVar("T")


def as_dtype(x: Operand, dtype: DTypeLike, ctx: Ctx) -> Array:
    """x as an array of this dtype, copied only if it has another."""
    array = _native.asarray(x)
    return array if array.dtype == dtype else _native.cast(ctx, None, array, dtype, 0)


def is_integral(x: Array) -> bool:
    return x.dtype.kind in "biu"


def is_narrow(dtype: np.dtype[Any]) -> bool:
    """Whether it is a float below float32."""
    return dtype.kind not in "biu" and dtype.itemsize < 4


def as_wide_as(out: Out, x: Array, ctx: Ctx) -> Array:
    """Floats, for an op that sums in their dtype, as wide as `out`. Integers stay."""
    if out is None or is_integral(x):
        return x
    return as_dtype(x, _native.widened(x.dtype, out), ctx)


def as_floats(x: Operand, out: Out, ctx: Ctx) -> Array:
    """PyTorch's rule: integers become float32. A wider `out` has its way."""
    array = _native.asarray(x)
    if is_integral(array):
        return as_dtype(array, _native.widened(np.float32, out), ctx)
    return as_wide_as(out, array, ctx)


def promote(ctx: Ctx, *operands: Operand | None) -> list[Any]:
    """Arrays of their common dtype. None stays None."""
    arrays = [None if x is None else _native.asarray(x) for x in operands]
    dtype = _native.result_type(*(x for x in arrays if x is not None))
    return [None if x is None else as_dtype(x, dtype, ctx) for x in arrays]


def per_axis(name: str, values: Ints, axes: int) -> tuple[int, ...]:
    """One number for each spatial axis, padded to the pair that the C options hold."""
    given = as_tuple(name, values)
    if len(given) not in (1, axes):
        raise ValueError(f"{name} is {values}, but there are {axes} spatial axes")
    return (given * 2)[:2]


def along(x: Operand, axis: int | None, ctx: Ctx) -> tuple[Array, int]:
    """NumPy's rule: no axis means the flattened array, and a scalar has one axis."""
    array = _native.asarray(x)
    if array.ndim == 0 or (axis is None and _native.is_flat(array)):
        array = array.reshape(-1)
    elif axis is None:
        array = _native.reshape(ctx, None, array, (array.size,), False)
    return array, 0 if axis is None else as_axis(axis)


def lacks_flat_view(x: Array, axis: int | None) -> bool:
    """Whether `along` would copy x."""
    return axis is None and not _native.is_flat(x)


def flattened(arrays: Sequence[Array], dtype: DTypeLike, out: Out, ctx: Ctx) -> Array:
    """The arrays' elements in row-major order: in out's memory if that suits, or else in new."""
    shape = (sum(x.size for x in arrays),)
    flat = None if out is None else _native.asoutput(out)
    if (
        flat is None
        or (flat.shape, flat.dtype) != (shape, dtype)
        or flat.strides == (0,)
        or any(np.may_share_memory(flat, x) for x in arrays)
    ):
        flat = _native.empty(shape, dtype)
    start = 0
    for x in arrays:
        _native.cast(ctx, flat[start : start + x.size].reshape(x.shape), x, dtype, 0)
        start += x.size
    return flat


def choose(name: str, value: str, choices: Mapping[str, T]) -> T:
    """Looks a word up, whatever its case and surrounding spaces."""
    key = str(value).strip().lower()
    if key not in choices:
        raise ValueError(f"{name} is {value!r}, but must be one of {', '.join(choices)}")
    return choices[key]
