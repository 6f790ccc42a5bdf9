"""Convolution, pooling and resizing of [N, C, H, W] or [N, C, W] arrays, at any strides."""

from collections.abc import Callable, Sequence
from math import floor, isfinite
from typing import cast

from . import _native
from ._arguments import as_dtype, as_wide_as, choose, per_axis
from ._context import Ctx
from ._hosts import after_write
from ._layers import Packed, groups_of, terms_of
from ._layout import copyto, full
from ._scalars import as_float, as_items, as_tuple
from ._types import Array, Ints, Operand, Out, Terms

__all__ = [
    "avg_pool2d", "conv1d", "conv2d", "conv_transpose1d", "conv_transpose2d", "interpolate",
    "max_pool2d",
]  # fmt: skip


def _batched(compute: Callable[[Array, Out], Array], x: Operand, out: Out, axes: int) -> Array:
    """As in PyTorch, a single image may lack the batch axis."""
    array = _native.asarray(x)
    if array.ndim == axes + 2:
        return compute(array, out)
    if array.ndim != axes + 1:
        raise ValueError(
            f"x has the shape {array.shape}, but must have {axes + 1} or {axes + 2} axes"
        )
    if out is None:
        return cast(Array, compute(array[None], None)[0])
    compute(array[None], _native.asoutput(out)[None])
    after_write(out)
    return cast(Array, out)


def _pad_to_same(
    x: Array, weight: Array | Packed, dilation: Sequence[int], ctx: Ctx
) -> tuple[Array, list[int]]:
    """An even kernel needs one more zero at the far end, which only a copy can give."""
    totals = [step * (taps - 1) for step, taps in zip(dilation, weight.shape[2:], strict=False)]
    if any(total % 2 for total in totals):
        extents = [n + total % 2 for n, total in zip(x.shape[2:], totals, strict=True)]
        padded = full((*x.shape[:2], *extents), 0, x.dtype, ctx=ctx)
        copyto(padded[tuple(map(slice, x.shape))], x, ctx=ctx)
        x = padded
    return x, [total // 2 for total in totals]


def _convolve(
    flags: int,
    axes: int,
    operands: tuple[Operand, Operand | Packed, Terms],
    stride: Ints,
    padding: Ints | str,
    dilation: Ints,
    output_padding: Ints,
    groups: int,
    out: Out,
    ctx: Ctx,
) -> Array:
    groups, x, terms = groups_of(groups), _native.asarray(operands[0]), operands[2]
    weight = operands[1] if isinstance(operands[1], Packed) else _native.asarray(operands[1])
    if not isinstance(weight, Packed) and terms[0] is not None:
        dtype = _native.result_type(x, weight, _native.asarray(terms[0]))
        x = x if dtype == _native.result_type(x, weight) else as_dtype(x, dtype, ctx)
    function = _native.packed_conv if isinstance(weight, Packed) else _native.conv
    strides, dilations = per_axis("stride", stride, axes), per_axis("dilation", dilation, axes)

    def compute(images: Array, to: Out) -> Array:
        margins = 0 if isinstance(padding, str) else padding
        if isinstance(padding, str) and choose("padding", padding, {"valid": False, "same": True}):
            if strides != (1, 1):
                raise ValueError(f'padding="same" needs a stride of 1, not {stride}')
            images, margins = _pad_to_same(images, weight, dilations, ctx)
        extra = per_axis("output_padding", output_padding, axes)
        steps = (strides, per_axis("padding", margins, axes), dilations, extra)
        return function(ctx, to, images, weight, steps, groups, flags, terms)

    return _batched(compute, x, out, axes)


def conv1d(
    x: Operand,
    /,
    weight: Operand | Packed,
    bias: Operand | None = None,
    stride: Ints = 1,
    padding: Ints | str = 0,
    dilation: Ints = 1,
    groups: int = 1,
    *,
    out: Out = None,
    activation: str | None = None,
    residual: Operand | None = None,
    residual_first: bool = False,
    ctx: Ctx = None,
) -> Array:
    """Cross-correlation with weights [Cout, Cin / groups, K]."""
    operands = (x, weight, terms_of(bias, activation, residual, residual_first))
    return _convolve(0, 1, operands, stride, padding, dilation, 0, groups, out, ctx)


def conv2d(
    x: Operand,
    /,
    weight: Operand | Packed,
    bias: Operand | None = None,
    stride: Ints = 1,
    padding: Ints | str = 0,
    dilation: Ints = 1,
    groups: int = 1,
    *,
    out: Out = None,
    activation: str | None = None,
    residual: Operand | None = None,
    residual_first: bool = False,
    ctx: Ctx = None,
) -> Array:
    """Cross-correlation with weights [Cout, Cin / groups, Kh, Kw]."""
    operands = (x, weight, terms_of(bias, activation, residual, residual_first))
    return _convolve(0, 2, operands, stride, padding, dilation, 0, groups, out, ctx)


def conv_transpose1d(
    x: Operand,
    /,
    weight: Operand | Packed,
    bias: Operand | None = None,
    stride: Ints = 1,
    padding: Ints = 0,
    output_padding: Ints = 0,
    groups: int = 1,
    dilation: Ints = 1,
    *,
    out: Out = None,
    activation: str | None = None,
    residual: Operand | None = None,
    residual_first: bool = False,
    ctx: Ctx = None,
) -> Array:
    """The transpose of conv1d, with weights [Cin, Cout / groups, K]."""
    steps = (stride, padding, dilation, output_padding)
    operands = (x, weight, terms_of(bias, activation, residual, residual_first))
    return _convolve(_native.CONV_TRANSPOSED, 1, operands, *steps, groups, out, ctx)


def conv_transpose2d(
    x: Operand,
    /,
    weight: Operand | Packed,
    bias: Operand | None = None,
    stride: Ints = 1,
    padding: Ints = 0,
    output_padding: Ints = 0,
    groups: int = 1,
    dilation: Ints = 1,
    *,
    out: Out = None,
    activation: str | None = None,
    residual: Operand | None = None,
    residual_first: bool = False,
    ctx: Ctx = None,
) -> Array:
    """The transpose of conv2d, with weights [Cin, Cout / groups, Kh, Kw]."""
    steps = (stride, padding, dilation, output_padding)
    operands = (x, weight, terms_of(bias, activation, residual, residual_first))
    return _convolve(_native.CONV_TRANSPOSED, 2, operands, *steps, groups, out, ctx)


def _pool(
    function: Callable[..., Array],
    x: Operand,
    kernel_size: Ints,
    stride: Ints | None,
    padding: Ints,
    out: Out,
    ctx: Ctx,
) -> Array:
    kernel, margins = per_axis("kernel_size", kernel_size, 2), per_axis("padding", padding, 2)
    steps = () if stride is None else as_tuple("stride", stride)
    strides = per_axis("stride", steps, 2) if steps else kernel
    if 0 in strides and 0 not in kernel:  # C would take 0 for the default
        raise ValueError(f"stride is {stride}, but must be at least 1")
    return _batched(
        lambda images, to: function(ctx, to, images, kernel, strides, margins), x, out, 2
    )


def avg_pool2d(
    x: Operand,
    /,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    *,
    out: Out = None,
    ctx: Ctx = None,
) -> Array:
    """The mean of each window. Padding counts as zeros."""
    x = as_wide_as(out, _native.asarray(x), ctx)
    return _pool(_native.avg_pool2d, x, kernel_size, stride, padding, out, ctx)


def max_pool2d(
    x: Operand,
    /,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    *,
    out: Out = None,
    ctx: Ctx = None,
) -> Array:
    """The greatest element of each window, or NaN if it holds one."""
    return _pool(_native.max_pool2d, x, kernel_size, stride, padding, out, ctx)


def _scales(factor: float | Sequence[float], axes: int) -> list[float]:
    scales = [as_float("scale_factor", scale) for scale in as_items(factor)]
    if len(scales) not in (1, axes):
        raise ValueError(f"scale_factor is {factor}, but there are {axes} spatial axes")
    if not all(isfinite(scale) and scale > 0 for scale in scales):
        raise ValueError(f"scale_factor is {factor}, but must be positive and finite")
    return (scales * 2)[:axes]


def interpolate(
    x: Operand,
    /,
    size: Ints | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    *,
    out: Out = None,
    ctx: Ctx = None,
) -> Array:
    """Resizes to a size or by a factor. mode is "nearest", or "bilinear" for [N, C, H, W]."""
    array = _native.asarray(x)
    axes, blends = array.ndim - 2, choose("mode", mode, {"nearest": False, "bilinear": True})
    if axes != 2 and (blends or axes != 1):
        raise ValueError(f"{mode} interpolation does not take the shape {array.shape}")
    if size is not None and scale_factor is None:
        scales, extents = [0.0, 0.0], per_axis("size", size, axes)[:axes]
    elif size is None and scale_factor is not None:
        scales = _scales(scale_factor, axes)
        sizes = [n * scale for n, scale in zip(array.shape[2:], scales, strict=True)]
        if max(sizes) >= 2**63:
            raise ValueError(f"scale_factor is {scale_factor}, which makes the result too large")
        extents = tuple(map(floor, sizes))
    else:
        raise ValueError("give either size or scale_factor")
    shape = (*array.shape[:2], *extents)
    if blends:
        flags = _native.UPSAMPLE_ALIGN_CORNERS if align_corners else 0
        return _native.upsample_bilinear(
            ctx, out, as_wide_as(out, array, ctx), shape, scales, flags
        )
    if align_corners is not None:
        raise ValueError("align_corners has no meaning for nearest interpolation")
    return _native.upsample_nearest(ctx, out, array, shape)
