"""What the products share: packed weights, epilogues and queries."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import ParamSpec

from . import _catalogue, _native
from ._arguments import choose, promote
from ._context import Ctx
from ._native import Packed
from ._scalars import as_int
from ._types import Array, Op, Operand, Terms

__all__ = ["Packed", "pack", "pack_filters", "pack_quantized", "scratch_bytes"]

P = ParamSpec("P")

NO_TERMS: Terms = (None, None, 0, 0, None)
ACTIVATIONS = {
    op.name: op.number
    for op in vars(_catalogue).values()
    if isinstance(op, Op) and op.kind == "unary"
}
QUERIES = ("matmul", "quantized_matmul", "conv1d", "conv2d", "conv_transpose1d", "conv_transpose2d")
_answers: ContextVar[list[int] | None] = ContextVar("answers", default=None)


def terms_of(
    bias: Operand | None, activation: str | None, residual: Operand | None, residual_first: bool
) -> Terms:
    """NO_TERMS itself if there are none."""
    answers = _answers.get()
    if bias is None and activation is None and residual is None and answers is None:
        return NO_TERMS
    number = 0 if activation is None else choose("activation", activation, ACTIVATIONS)
    return bias, residual, number, _native.LAYER_RESIDUAL_FIRST if residual_first else 0, answers


def format_of(group_size: int, bits: int) -> tuple[int, int]:
    return as_int("group_size", group_size, 32), as_int("bits", bits, 32)


def groups_of(groups: int) -> int:
    if as_int("groups", groups) < 1:
        raise ValueError(f"groups is {groups}, but must be at least 1")
    return as_int("groups", groups)


def pack(b: Operand, /, *, ctx: Ctx = None) -> Packed:
    """A [k, n] matrix, packed for matmul(a, packed) on contexts of this ISA. The bits stay."""
    return _native.pack_matrix(ctx, b)


def pack_quantized(
    w: Operand,
    /,
    scales: Operand,
    biases: Operand,
    transpose: bool = True,
    group_size: int = 64,
    bits: int = 4,
    *,
    ctx: Ctx = None,
) -> Packed:
    """The weights of quantized_matmul, packed for matmul(x, packed)."""
    flags = _native.QUANTIZE_TRANSPOSED if transpose else 0
    scales, biases = promote(ctx, scales, biases)
    return _native.pack_quantized(ctx, w, scales, biases, *format_of(group_size, bits), flags)


def pack_filters(
    weight: Operand, /, groups: int = 1, *, transposed: bool = False, ctx: Ctx = None
) -> Packed:
    """The weight of a convolution, or of a transposed one, packed to be passed in its place."""
    flags = _native.CONV_TRANSPOSED if transposed else 0
    return _native.pack_filters(ctx, weight, groups_of(groups), flags)


def scratch_bytes(op: Callable[P, Array], /, *args: P.args, **kwargs: P.kwargs) -> int:
    """The scratch memory that a matmul, quantized matmul or convolution would take, with no
    arithmetic done. It raises what the call would: TypeError for dtypes that are not served.
    """
    if (
        op.__name__ not in QUERIES
        or kwargs.get("out") is not None
        or (op.__name__ == "matmul" and len(args) > 2 and op.__module__ != "isokern.ggml")
    ):
        raise TypeError(f"scratch_bytes takes one of {', '.join(QUERIES)}, and no out")
    answers: list[int] = []
    token = _answers.set(answers)
    try:
        op(*args, **kwargs)
    finally:
        _answers.reset(token)
    return answers[0]
