"""Convolution, pooling and resizing."""

from collections.abc import Callable
from ctypes import c_int64, c_void_p, pointer
from functools import partial
from typing import NamedTuple

from ..arrays import Array, Shape, empty, uniform
from ..contest import Contest, Engine, Row, within
from ..library import options, pair
from ..peers import pytorch


class Layer(NamedTuple):
    inputs: int
    outputs: int
    side: int
    kernel: int
    stride: int
    padding: int
    groups: int = 1
    transposed: bool = False


LAYERS = {
    "resnet18_stem": Layer(3, 64, 224, 7, 2, 3),
    "resnet18_64x56": Layer(64, 64, 56, 3, 1, 1),
    "resnet18_64x56_stride_2": Layer(64, 128, 56, 3, 2, 1),
    "resnet18_64x56_shortcut": Layer(64, 128, 56, 1, 2, 0),
    "resnet18_128x28": Layer(128, 128, 28, 3, 1, 1),
    "resnet18_256x14": Layer(256, 256, 14, 3, 1, 1),
    "resnet18_512x7": Layer(512, 512, 7, 3, 1, 1),
    "depthwise_144x56": Layer(144, 144, 56, 3, 1, 1, groups=144),
    "depthwise_192x28_stride_2": Layer(192, 192, 28, 3, 2, 1, groups=192),
    "transposed_128x32": Layer(128, 64, 32, 4, 2, 1, transposed=True),
}


def image(shape: Shape, layout: str) -> Array:
    n, c, h, w = shape
    return uniform(shape) if layout == "nchw" else uniform((n, h, w, c)).transpose(0, 3, 1, 2)


def conv(layer: Layer, layout: str, engine: Engine) -> Contest:
    inputs, outputs, side, kernel, stride, padding, groups, transposed = layer
    if transposed:
        op, channels = "conv_transpose2d", (inputs, outputs // groups)
        out_side = (side - 1) * stride + kernel - 2 * padding
    else:
        op, channels = "conv2d", (outputs, inputs // groups)
        out_side = (side + 2 * padding - kernel) // stride + 1
    x, weight = image((1, inputs, side, side), layout), image((*channels, kernel, kernel), layout)
    bias, out = uniform((outputs,)), image((1, outputs, out_side, out_side), layout)
    lists = (pointer(pair(stride)), pointer(pair(padding)), c_void_p(), c_void_p())
    call = (f"ik_{op}", out, x, weight, bias, options(*lists, c_int64(groups)))
    peer = pytorch(op, x, weight, bias, stride, padding, groups=groups)
    return Contest(call, out, [peer], within(1e-5), engine)


def pool(op: str, channels: int, side: int, window: tuple[int, int, int]) -> Contest:
    kernel, stride, padding = window
    out_side = (side + 2 * padding - kernel) // stride + 1
    x, out = uniform((1, channels, side, side)), empty((1, channels, out_side, out_side))
    call = (f"ik_{op}_pool2d", out, x, options(*map(pair, window)))
    if op == "max":
        return Contest(call, out, [pytorch("max_pool2d", x, *window)])
    return Contest(call, out, [pytorch("_C._nn.avg_pool2d", x, *window, out=out)], within(1e-6))


def upsample(op: str, channels: int, side: int, out_side: int) -> Contest:
    x, out = uniform((1, channels, side, side)), empty((1, channels, out_side, out_side))
    name, size = f"upsample_{op}2d", out.shape[2:]
    if op == "nearest":
        peer = pytorch(f"_C._nn.{name}", x, size, out=out)
        return Contest((f"ik_{name}", out, x), out, [peer])
    peer = pytorch(f"_C._nn.{name}", x, size, False, out=out)
    return Contest((f"ik_{name}", out, x, None), out, [peer], within(1e-4))


def convs(engine: Engine) -> dict[str, Callable[[], Contest]]:
    return {
        f"{name}/{layout}": partial(conv, layer, layout, engine)
        for name, layer in LAYERS.items()
        for layout in ("nchw", "nhwc")
    }


ROWS = [
    Row(
        "conv",
        "conv: ResNet-18, depthwise, transposed",
        1,
        convs(Engine.DEFAULT_WITH_ONEDNN),
        weight=1 / 2,
    ),
    Row("conv-reproducible", "conv, reproducible", 0.8, convs(Engine.REPRODUCIBLE), weight=1 / 2),
    Row(
        "pool",
        "pooling and upsampling in NCHW",
        2,
        {
            "max_3x3_stride_2/64x112": partial(pool, "max", 64, 112, (3, 2, 1)),
            "max_2x2/64x112": partial(pool, "max", 64, 112, (2, 2, 0)),
            "avg_2x2/64x112": partial(pool, "avg", 64, 112, (2, 2, 0)),
            "avg_3x3_stride_1/64x56": partial(pool, "avg", 64, 56, (3, 1, 1)),
            **{
                f"{op}/{channels}x{side}_to_{to}": partial(upsample, op, channels, side, to)
                for op in ("nearest", "bilinear")
                for channels, side, to in ((64, 56, 112), (3, 301, 512))
            },
        },
    ),
]
