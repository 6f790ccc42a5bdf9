"""The block formats of GGML and GGUF, with the names and array shapes of the gguf package.

Blocks are uint8 arrays [..., row bytes]. A format is a name in any case, such as "Q4_K", or GGML's
number for it, such as a gguf.GGMLQuantizationType.
"""

from operator import index
from typing import SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._arguments import as_dtype, choose
from ._context import Ctx
from ._layers import Packed, terms_of
from ._types import Array, Operand, Out

__all__ = ["FORMATS", "dequantize", "matmul", "pack", "quantize", "unpack"]

Format = str | SupportsIndex

_KNOWN = _native.ggml_formats()
_NAMES = {number: name for name, number, _, _ in _KNOWN}
_NUMBERS = {name.lower(): number for number, name in _NAMES.items()}

#: The weights and the bytes in a block of each format.
FORMATS = {name: (length, size) for name, _, length, size in _KNOWN}


def _number_of(qtype: Format) -> int:
    name = qtype if isinstance(qtype, str) else _NAMES.get(index(qtype), str(index(qtype)))
    return choose("the format", name, _NUMBERS)


def quantize(
    w: Operand,
    /,
    qtype: Format,
    importance: Operand | None = None,
    *,
    out: Out = None,
    ctx: Ctx = None,
) -> Array:
    """The blocks of finite weights [..., k], as ggml's reference functions make them.

    Q2_K to Q6_K and the IQ4 formats take an importance: how much an error in each column counts.
    """
    weights = None if importance is None else as_dtype(importance, np.float32, ctx)
    return _native.ggml_quantize(ctx, out, w, _number_of(qtype), weights)


def dequantize(
    blocks: Operand,
    /,
    qtype: Format,
    rows: Operand | None = None,
    *,
    dtype: DTypeLike = np.float32,
    out: Out = None,
    ctx: Ctx = None,
) -> Array:
    """The weights that blocks stand for: all of them, or the rows of a matrix that `rows` picks."""
    return _native.ggml_dequantize(ctx, out, blocks, _number_of(qtype), rows, dtype)


def matmul(
    x: Operand,
    blocks: Operand,
    /,
    qtype: Format,
    *,
    out: Out = None,
    bias: Operand | None = None,
    activation: str | None = None,
    residual: Operand | None = None,
    residual_first: bool = False,
    ctx: Ctx = None,
) -> Array:
    """x @ dequantize(blocks).T, with x quantized to 8 bits and the epilogue of isokern.matmul."""
    terms = terms_of(bias, activation, residual, residual_first)
    return _native.ggml_matmul(ctx, out, x, blocks, _number_of(qtype), terms)


def pack(blocks: Operand, /, qtype: Format, *, ctx: Ctx = None) -> Packed:
    """The weights of matmul, packed for isokern.matmul(x, packed). The bits stay."""
    return _native.pack_ggml(ctx, blocks, _number_of(qtype))


def unpack(
    packed: Packed, /, rows: Operand | None = None, *, out: Out = None, ctx: Ctx = None
) -> Array:
    """The blocks that were packed: all of them, or the rows that `rows` picks."""
    return _native.ggml_unpack(ctx, out, packed, rows)
