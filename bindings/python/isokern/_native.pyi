"""The C API on Python objects. Arguments keep C's order: context, output, inputs, parameters."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from ._types import Array, Operand, Out, Terms

_Ctx: TypeAlias = Context | None
_Op: TypeAlias = ElementwiseOp
_Ints: TypeAlias = Sequence[int]
_Settings: TypeAlias = tuple[Array | None, float | None, float, int, int]
_DType: TypeAlias = DTypeLike | None

SUM: int
PROD: int
MEAN: int
MAX: int
MIN: int
ANY: int
ALL: int
LOGSUMEXP: int
ARGMAX: int
ARGMIN: int
SCAN_SUM: int
SCAN_PROD: int
SCAN_MAX: int
SCAN_MIN: int
SCAN_LOGADDEXP: int

REDUCE_KEEP_DIMS: int
REDUCE_IGNORE_NAN: int
SCAN_REVERSE: int
SCAN_EXCLUSIVE: int
CAST_SATURATE_INTEGERS: int
CAST_SATURATE_FLOATS: int
CAST_CHECKED: int
INDEX_WRAP_NEGATIVES: int
INDEX_CLAMP: int
MATMUL_CONJUGATE_A: int
MATMUL_CONJUGATE_B: int
UPSAMPLE_ALIGN_CORNERS: int
QUANTIZE_TRANSPOSED: int
CONV_TRANSPOSED: int
LAYER_RESIDUAL_FIRST: int
TOP_K_SMALLEST: int
ROTARY_INTERLEAVED: int
ATTENTION_CAUSAL: int
ATTENTION_BOTTOM_RIGHT: int

class ScalarOverflowError(OverflowError, ValueError): ...

class Packed:
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    @property
    def nbytes(self) -> int: ...

class Context:
    def __init__(
        self, isa: str | None, threads: int | None, reproducible: bool | None, /
    ) -> None: ...
    @property
    def isa(self) -> str: ...
    @property
    def threads(self) -> int: ...
    @property
    def reproducible(self) -> bool: ...

class ElementwiseOp:
    def __init__(self, number: int, result: str, promotion: str, bool_error: str, /) -> None: ...
    @property
    def number(self) -> int: ...

def supported_isas() -> list[str]: ...
def version() -> str: ...
def numerics_version() -> int: ...
def result_type(*operands: Operand) -> np.dtype[Any]: ...
def widened(dtype: DTypeLike, out: Out, /) -> np.dtype[Any]: ...
def can_convert(source: DTypeLike, target: DTypeLike, /) -> bool: ...
def asarray(x: Operand, /) -> Array: ...
def asoutput(x: Out, /) -> Array: ...
def random_key(seed: int, /) -> list[int]: ...
def quantize(
    ctx: _Ctx, out: Sequence[Out], x: Operand, group_size: int, bits: int, /
) -> tuple[Array, Array, Array]: ...
def unary(ctx: _Ctx, op: _Op, out: Out, x: Operand, dtype: _DType, /) -> Array: ...
def binary(ctx: _Ctx, op: _Op, out: Out, a: Operand, b: Operand, dtype: _DType, /) -> Array: ...
def compare(ctx: _Ctx, op: _Op, out: Out, a: Operand, b: Operand, /) -> Array: ...
def where(ctx: _Ctx, out: Out, condition: Operand, a: Operand, b: Operand, /) -> Array: ...
def affine(ctx: _Ctx, op: _Op, out: Out, x: Operand, mul: Operand, add: Operand, /) -> Array: ...
def elu(ctx: _Ctx, op: _Op, out: Out, x: Operand, alpha: float, /) -> Array: ...
def clamp(
    ctx: _Ctx, out: Out, x: Operand, low: Operand | None, high: Operand | None, /
) -> Array: ...
def cast(ctx: _Ctx, out: Out, x: Operand, dtype: _DType, flags: int, /) -> Array: ...
def is_flat(x: Operand, /) -> bool: ...
def empty(shape: _Ints, dtype: DTypeLike, /) -> Array: ...
def reshape(ctx: _Ctx, out: Out, x: Operand, shape: _Ints, column_major: bool, /) -> Array: ...
def transpose(ctx: _Ctx, out: Out, x: Operand, axes: _Ints, /) -> Array: ...
def broadcast_in_dim(ctx: _Ctx, out: Out, x: Operand, shape: _Ints, axes: _Ints, /) -> Array: ...
def copy(ctx: _Ctx, out: Out, x: Operand, shape: _Ints, dtype: _DType, /) -> Array: ...
def concatenate(ctx: _Ctx, out: Out, inputs: list[Array], axis: int, dtype: _DType, /) -> Array: ...
def extract_diagonal(ctx: _Ctx, out: Out, x: Operand, first: int, second: int, /) -> Array: ...
def tril(ctx: _Ctx, out: Out, x: Operand, row: int, column: int, k: int, /) -> Array: ...
def gather(ctx: _Ctx, out: Out, x: Operand, index: Operand, axis: int, flags: int, /) -> Array: ...
def scatter(
    ctx: _Ctx, out: Out, updates: Operand, index: Operand, axis: int, flags: int, /
) -> None: ...
def reduce(
    ctx: _Ctx, op: int, out: Out, x: Operand, axes: _Ints, flags: int, dtype: _DType, /
) -> Array: ...
def arg_reduce(ctx: _Ctx, op: int, out: Out, x: Operand, axis: int, flags: int, /) -> Array: ...
def scan(
    ctx: _Ctx, op: int, out: Out, x: Operand, axis: int, flags: int, dtype: _DType, /
) -> Array: ...
def sort(ctx: _Ctx, out: Out, x: Operand, axis: int, /) -> Array: ...
def top_k(
    ctx: _Ctx, out: Sequence[Out], x: Operand, shape: _Ints, axis: int, flags: int, /
) -> tuple[Array, Array]: ...
def rotary(ctx: _Ctx, out: Out, x: Operand, cos: Operand, sin: Operand, flags: int, /) -> Array: ...
def layer_norm(
    ctx: _Ctx, out: Out, x: Operand, weight: Operand | None, bias: Operand | None, eps: float, /
) -> Array: ...
def attention(
    ctx: _Ctx, out: Out, q: Operand, k: Operand, v: Operand, settings: _Settings, logsumexp: bool, /
) -> Any: ...
def attention_backward(
    ctx: _Ctx, grad: Operand, q: Operand, k: Operand, v: Operand, settings: _Settings, /
) -> tuple[Array, Array, Array]: ...
def pack_matrix(ctx: _Ctx, b: Operand, /) -> Packed: ...
def pack_filters(ctx: _Ctx, weight: Operand, groups: int, flags: int, /) -> Packed: ...
def pack_quantized(
    ctx: _Ctx,
    codes: Operand,
    scales: Operand,
    biases: Operand,
    group_size: int,
    bits: int,
    flags: int,
    /,
) -> Packed: ...
def matmul(
    ctx: _Ctx, out: Out, a: Operand, b: Operand, dtype: _DType, terms: Terms | None, /
) -> Array: ...
def packed_matmul(
    ctx: _Ctx, out: Out, a: Operand, b: Packed, dtype: _DType, terms: Terms, /
) -> Array: ...
def addmm(
    ctx: _Ctx,
    out: Out,
    a: Operand,
    b: Operand,
    c: Operand,
    alpha: Operand,
    beta: Operand,
    flags: int,
    /,
) -> Array: ...
def conv(
    ctx: _Ctx,
    out: Out,
    x: Operand,
    weight: Operand | Packed,
    steps: Sequence[_Ints],
    groups: int,
    flags: int,
    terms: Terms,
    /,
) -> Array: ...
def avg_pool2d(
    ctx: _Ctx, out: Out, x: Operand, kernel: _Ints, stride: _Ints, padding: _Ints, /
) -> Array: ...
def upsample_nearest(ctx: _Ctx, out: Out, x: Operand, shape: _Ints, /) -> Array: ...
def upsample_bilinear(
    ctx: _Ctx, out: Out, x: Operand, shape: _Ints, scale: Sequence[float], flags: int, /
) -> Array: ...
def dequantize(
    ctx: _Ctx,
    out: Out,
    codes: Operand,
    scales: Operand,
    biases: Operand,
    group_size: int,
    bits: int,
    /,
) -> Array: ...
def quantized_matmul(
    ctx: _Ctx,
    out: Out,
    x: Operand,
    codes: Operand,
    scales: Operand,
    biases: Operand,
    group_size: int,
    bits: int,
    flags: int,
    terms: Terms,
    /,
) -> Array: ...
def ggml_formats() -> list[tuple[str, int, int, int]]: ...
def ggml_quantize(
    ctx: _Ctx, out: Out, x: Operand, number: int, importance: Operand | None, /
) -> Array: ...
def ggml_dequantize(
    ctx: _Ctx, out: Out, blocks: Operand, number: int, rows: Operand | None, dtype: _DType, /
) -> Array: ...
def ggml_matmul(
    ctx: _Ctx, out: Out, x: Operand, blocks: Operand, number: int, terms: Terms, /
) -> Array: ...
def pack_ggml(ctx: _Ctx, blocks: Operand, number: int, /) -> Packed: ...
def ggml_unpack(ctx: _Ctx, out: Out, packed: Packed, rows: Operand | None, /) -> Array: ...
def random_split(ctx: _Ctx, out: Out, keys: Operand, shape: _Ints, dtype: _DType, /) -> Array: ...
def random_categorical(
    ctx: _Ctx, out: Out, keys: Operand, logits: Operand, shape: _Ints, /
) -> Array: ...
def random_uniform(
    ctx: _Ctx, out: Out, keys: Operand, shape: _Ints, dtype: _DType, low: float, high: float, /
) -> Array: ...
def random_normal(
    ctx: _Ctx,
    out: Out,
    keys: Operand,
    shape: _Ints,
    dtype: _DType,
    mean: float,
    deviation: float,
    /,
) -> Array: ...

# These share a signature with one of the above.
embed_diagonal = extract_diagonal
triu = tril
index_select = gather
scatter_add = scatter
index_add = scatter
argsort = sort
sort_descending = sort
argsort_descending = sort
softmax = sort
log_softmax = sort
rms_norm = layer_norm
packed_conv = conv
max_pool2d = avg_pool2d
random_bits = random_split
