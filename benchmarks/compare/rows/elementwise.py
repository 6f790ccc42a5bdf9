"""Arithmetic, casts, transcendental functions and normalisation."""

from functools import partial

import numpy as np

from ..arrays import Shape, empty, integers, shape_name, uniform
from ..contest import Contest, Row, within
from ..peers import bare_sleef, numpy, pytorch
from .reductions import argmax, reduce
from .sizes import LARGE, ODD, SMALL

UFUNCS = {"add": np.add, "mul": np.multiply, "lt": np.less, "maximum": np.maximum, "pow": np.power}
TORCH_NAMES = {"silu": "_C._nn.silu", "gelu": "_C._nn.gelu", "gelu_tanh": "_C._nn.gelu"}
SLEEF_OPS = ("log", "log1p", "expm1", "sin", "cos")
REPEATS = 1000


def binary(op: str, a_shape: Shape, dtype: str = "f32", b_shape: Shape | None = None) -> Contest:
    a = uniform(a_shape, dtype, low=0.1 if op == "pow" else -4)
    b = uniform(b_shape or a_shape, dtype)
    out = empty(a_shape, "bool" if op == "lt" else dtype)
    peers = [numpy(UFUNCS[op], a, b, out=out), pytorch(op, a, b, out=out)]
    agree = within(1e-6) if op == "pow" else np.array_equal
    return Contest(("ik_binary", f"IK_{op.upper()}", out, a, b), out, peers, agree)


def tiny_add() -> Contest:
    a, b, out = uniform((8,)), uniform((8,)), empty((8,))
    peers = [numpy(np.add, a, b, out), pytorch("add", a, b, out=out)]
    return Contest(("add_repeatedly", out, a, b, REPEATS), out, peers, repeats=REPEATS)


def where(n: int) -> Contest:
    mask, a, b, out = integers((n,), "bool", 0, 2), uniform((n,)), uniform((n,)), empty((n,))
    peers = [numpy(np.where, mask, a, b), pytorch("where", mask, a, b, out=out)]
    return Contest(("ik_where", out, mask, a, b), out, peers)


def cast(dtype: str, n: int) -> Contest:
    x, out = uniform((n,)), empty((n,), dtype)
    peers = [numpy(np.copyto, out, x, "unsafe"), pytorch("Tensor.copy_", out, x)]
    return Contest(("ik_cast", out, x, 0), out, peers)


def unary(op: str, n: int, dtype: str = "f32") -> Contest:
    x, out = uniform((n,), dtype, low=0.01 if op.startswith("log") else -4), empty((n,), dtype)
    form = {"approximate": "tanh"} if op == "gelu_tanh" else {}
    peers = [pytorch(TORCH_NAMES.get(op, op), x, out=out, **form)]
    if op == "gelu":
        peers.append(pytorch("_C._nn.gelu", x))  # may take another path, through oneDNN
    if hasattr(np, op):
        peers.append(numpy(getattr(np, op), x, out))
    if op in SLEEF_OPS:
        peers.append(bare_sleef(op, out, x))
    agree = within(1e-14 if dtype == "f64" else 1e-6)
    return Contest(("ik_unary", f"IK_{op.upper()}", out, x), out, peers, agree)


def softmax(shape: Shape) -> Contest:
    x, out = uniform(shape), empty(shape)
    peers = [pytorch("_softmax", x, -1, False, out=out)]
    return Contest(("ik_softmax", out, x, -1), out, peers, within(1e-5))


def layer_norm(shape: Shape) -> Contest:
    x, weight, bias, out = uniform(shape), uniform(shape[1:]), uniform(shape[1:]), empty(shape)
    peers = [pytorch("layer_norm", x, shape[1:], weight, bias, 1e-5)]
    return Contest(("ik_layer_norm", out, x, weight, bias, 1e-5), out, peers, within(1e-5))


def unaries(*ops: str, dtype: str = "f32") -> dict[str, partial[Contest]]:
    return {f"{op}/{dtype}/{n}": partial(unary, op, n, dtype) for op in ops for n in (SMALL, ODD)}


ROWS = [
    Row(
        "arithmetic",
        "add, mul, compare, max, argmax",
        1,
        {
            **{
                f"{op}/{n}": partial(binary, op, (n,))
                for op in ("add", "mul", "lt", "maximum")
                for n in (SMALL, LARGE)
            },
            **{f"max/{n}": partial(reduce, "max", (n,), 0) for n in (SMALL, LARGE)},
            **{f"argmax/{n}": partial(argmax, n) for n in (SMALL, LARGE)},
        },
    ),
    Row("call", "add of 8 elements, called from C", 10, {"add/8": tiny_add}, weight=0),
    Row(
        "broadcast",
        "broadcast over short rows",
        3,
        {f"{n // 3}x3": partial(binary, "add", (n // 3, 3), "f32", (3,)) for n in (SMALL, ODD)},
    ),
    Row("where", "where, random mask", 4, {str(n): partial(where, n) for n in (SMALL, ODD)}),
    Row(
        "narrow",
        "bf16 and f16 arithmetic; casts to bf16, f16, f8",
        1.2,
        {
            **{
                f"{op}/{dtype}/{n}": partial(binary, op, (n,), dtype)
                for dtype in ("bf16", "f16")
                for op, n in (("add", SMALL), ("mul", ODD))
            },
            **{
                f"cast/{dtype}/{n}": partial(cast, dtype, n)
                for dtype in ("bf16", "f16", "f8e4m3", "f8e5m2")
                for n in (SMALL, ODD)
            },
        },
    ),
    Row("exp", "exp", 1.5, {**unaries("exp")}),
    Row(
        "sigmoid",
        "sigmoid, silu, softmax, layer_norm",
        1.2,
        {
            **unaries("sigmoid", "silu"),
            **{
                f"{op.__name__}/{shape_name(shape)}": partial(op, shape)
                for op in (softmax, layer_norm)
                for shape in ((64, 1024), (512, 768), (4096, 100))
            },
        },
    ),
    Row(
        "tanh",
        "tanh, gelu, pow; f64 tanh and erf",
        1,
        {
            **unaries("tanh", "gelu"),
            **{f"pow/f32/{n}": partial(binary, "pow", (n,)) for n in (SMALL, ODD)},
            **unaries("tanh", "erf", dtype="f64"),
        },
    ),
    Row("erf", "erf, gelu_tanh", 3, {**unaries("erf", "gelu_tanh")}),
    Row(
        "sleef",
        "log, log1p, expm1, sin, cos (against bare SLEEF)",
        0.9,
        {f"{op}/{SMALL}": partial(unary, op, SMALL) for op in SLEEF_OPS},
        yardstick="SLEEF",
    ),
]
