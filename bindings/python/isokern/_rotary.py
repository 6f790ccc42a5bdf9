"""Rotary position embedding."""

import numpy as np

from . import _native
from ._arguments import as_dtype, as_floats, is_narrow, promote
from ._context import Ctx
from ._types import Array, Operand, Out

__all__ = ["rotary"]


def rotary(
    x: Operand,
    cos: Operand,
    sin: Operand,
    /,
    interleaved: bool = False,
    *,
    out: Out = None,
    ctx: Ctx = None,
) -> Array:
    """Rotates P pairs among the first 2P elements of each row of x, and copies the rest.

    cos and sin are [..., P], and broadcast against x's leading axes. Pair j is elements j and
    P + j, or if interleaved 2j and 2j + 1. The result has x's float dtype, whatever the tables'.
    """
    array = as_floats(x, None, ctx)
    tables = promote(ctx, cos, sin)
    if tables[0].dtype.kind == "c":
        raise TypeError(f"cos and sin must be real, not {tables[0].dtype}")
    if tables[0].dtype != array.dtype:
        dtype = np.float32 if is_narrow(array.dtype) else array.dtype
        tables = [as_dtype(table, dtype, ctx) for table in tables]
    flags = _native.ROTARY_INTERLEAVED if interleaved else 0
    return _native.rotary(ctx, out, array, tables[0], tables[1], flags)
