"""Matrix products, dense and quantized."""

from collections.abc import Callable
from ctypes import c_int32
from functools import partial
from typing import Any

import numpy as np

from ..arrays import Array, Shape, empty, integers, shape_name, uniform
from ..blas import onednn, openblas
from ..contest import Contest, Engine, Peer, Row, Timed, within
from ..library import options
from ..mode import Mode
from ..peers import mlx, numpy, pytorch

TOLERANCES = {"f64": 1e-13, "f32": 1e-5, "f16": 4e-3, "bf16": 2e-2}

# [batch,] m, k, n, and which of the operands are transposed.
CUBES = [((n, n, n), "nn") for n in (64, 128, 257, 512, 1024, 2048)]
TRANSPOSES = [((512, 512, 512), order) for order in ("nt", "tn", "tt")]
TRANSFORMER = [
    ((256, 768, 3072), "nt"),  # a feed-forward layer, up
    ((256, 3072, 768), "nt"),  # and down
    ((16, 2048, 2048), "nt"),  # decoding a small batch
    ((12, 256, 64, 256), "nt"),  # attention scores
]


def matrix(shape: Shape, dtype: str, order: str) -> Array:
    if order == "n":
        return uniform(shape, dtype)
    return uniform((*shape[:-2], shape[-1], shape[-2]), dtype).swapaxes(-1, -2)


def through_f32(out: Any, a: Any, b: Any) -> object:
    return out.copy_(a.float() @ b.float())


def pytorch_bf16(out: Array, a: Array, b: Array) -> Peer:
    """Where oneDNN has no bf16, PyTorch falls back to loops that take seconds. It then sits out."""

    def bind(mode: Mode) -> Timed:
        onednn(out, a, b).bind(mode)
        return pytorch("matmul", a, b, out=out).bind(mode)

    return Peer("PyTorch", bind)


def product(out: Array, a: Array, b: Array, dtype: str, engine: Engine) -> Contest:
    peers = [onednn(out, a, b), openblas(out, a, b)]
    if dtype == "bf16":
        peers += [pytorch_bf16(out, a, b), pytorch(through_f32, out, a, b)]
    else:
        peers += [pytorch("matmul", a, b, out=out), numpy(np.matmul, a, b, out)]
    agree = within(TOLERANCES[dtype]) if dtype in TOLERANCES else np.array_equal
    return Contest(("ik_matmul", out, a, b), out, peers, agree, engine)


def matmul(sizes: Shape, order: str, dtype: str, engine: Engine = Engine.DEFAULT) -> Contest:
    *batch, m, k, n = sizes
    a, b = matrix((*batch, m, k), dtype, order[0]), matrix((*batch, k, n), dtype, order[1])
    return product(empty((*batch, m, n), dtype), a, b, dtype, engine)


def matmul_i8_to_i32(n: int) -> Contest:
    a, b, out = uniform((n, n), "i8"), uniform((n, n), "i8"), empty((n, n), "i32")
    peers = [numpy(np.matmul, a, b, out, dtype=out.dtype), pytorch("_int_mm", a, b, out=out)]
    return Contest(("ik_matmul", out, a, b), out, peers)


def matvec(n: int, order: str, engine: Engine) -> Contest:
    return product(empty((n,)), matrix((n, n), "f32", order), uniform((n,)), "f32", engine)


def quantized_matvec(bits: int, transposed: bool) -> Contest:
    n, group = 4096, 64
    x, out = uniform((1, n)), empty((1, n))
    codes = integers((n, n * bits // 32), "u32", 0, 1 << 32)
    weights = (codes, uniform((n, n // group)), uniform((n, n // group)))
    peer = mlx("quantized_matmul", x, *weights, transpose=transposed, group_size=group, bits=bits)
    flags = "IK_QUANTIZE_TRANSPOSED" if transposed else 0
    call = ("ik_quantized_matmul", out, x, *weights, options(c_int32(bits), c_int32(group)), flags)
    return Contest(call, out, [peer], within(1e-4))


def matmuls(**engines: Engine) -> dict[str, Callable[[], Contest]]:
    return {
        f"{dtype}/{shape_name(sizes)}/{order}": partial(matmul, sizes, order, dtype, engine)
        for dtype, engine in engines.items()
        for sizes, order in CUBES + TRANSPOSES + TRANSFORMER
    }


def matvecs(engine: Engine, *sizes: int) -> dict[str, Callable[[], Contest]]:
    return {f"{n}x{n}/{order}": partial(matvec, n, order, engine) for n in sizes for order in "nt"}


ROWS = [
    Row(
        "matmul",
        "matmul: f32, f64, bf16",
        0.97,
        matmuls(f32=Engine.DEFAULT_WITH_ONEDNN, f64=Engine.DEFAULT, bf16=Engine.DEFAULT),
    ),
    Row(
        "matmul-reproducible",
        "matmul, reproducible: f32, f64",
        0.95,
        matmuls(f32=Engine.REPRODUCIBLE, f64=Engine.REPRODUCIBLE),
    ),
    Row("matvec", "matrix-vector", 0.95, matvecs(Engine.DEFAULT, 4096, 384), weight=1 / 3),
    Row(
        "matvec-reproducible",
        "matrix-vector, reproducible: 4096 x 4096",
        0.9,
        matvecs(Engine.REPRODUCIBLE, 4096),
        weight=1 / 3,
    ),
    Row(
        "matvec-reproducible-cached",
        "matrix-vector, reproducible: in cache",
        0.7,
        matvecs(Engine.REPRODUCIBLE, 384),
        weight=1 / 3,
    ),
    Row(
        "matmul-other",
        "many tiny matmuls; f16 and integer matmul",
        3,
        {
            **{
                f"f32/1024x{n}x{n}x{n}": partial(matmul, (1024, n, n, n), "nn", "f32")
                for n in (8, 16)
            },
            **{
                f"{t}/256x256x256": partial(matmul, (256,) * 3, "nn", t)
                for t in ("f16", "i32", "i64")
            },
            "i8_to_i32/256x256x256": partial(matmul_i8_to_i32, 256),
        },
    ),
    *(
        Row(
            f"quantized-{order}",
            f"4-bit and 8-bit quantized matrix-vector, weights [{order[0]}, {order[1]}]",
            10,
            {
                f"{bits}_bits/4096x4096": partial(quantized_matvec, bits, order == "nk")
                for bits in (4, 8)
            },
            weight=1 / 2,
        )
        for order in ("nk", "kn")
    ),
]
