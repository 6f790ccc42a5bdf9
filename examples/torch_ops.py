"""Times single PyTorch ops on isokern against stock, to find any that are much slower.

    torch_ops.py [FILTER]   a regular expression, which is matched against NAME/DTYPE/ELEMENTS

It prints each op's speed over stock's at each size, and lists those under half.
"""

import re
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

import torch
from isokern.torch import backend
from torch import Tensor
from torch.nn import functional

Op = Callable[[], object]
Ops = Iterator[tuple[str, Op]]

SIDES = (8, 256, 2048)  # of square operands: tiny, in cache and in memory
DTYPES = {"f32": torch.float32, "bf16": torch.bfloat16}
TURNS, TURN_SECONDS = 9, 0.004
CLIFF = 0.5


def with_gradient(name: str, forward: Callable[..., Tensor], *inputs: Tensor) -> Ops:
    yield name, lambda: forward(*inputs)
    leaves = [x.detach().requires_grad_() for x in inputs]
    with torch.enable_grad():
        y = forward(*leaves)
    g = torch.rand_like(y)
    yield f"{name} gradient", lambda: torch.autograd.grad(y, leaves, g, retain_graph=True)


def elementwise(x: Tensor) -> Ops:
    y, unit = torch.randn_like(x), torch.rand_like(x)
    yield "add", lambda: x + y
    yield "add with alpha", lambda: x.add(y, alpha=0.3)
    yield "addcmul", lambda: x.addcmul(y, unit)
    yield "addcmul with value", lambda: x.addcmul(y, unit, value=0.3)
    yield "addcdiv", lambda: x.addcdiv(y, unit, value=0.3)
    yield "lerp", lambda: x.lerp(y, 0.3)
    yield "lerp by a tensor", lambda: x.lerp(y, unit)
    yield "clamp", lambda: x.clamp(-1, 1)
    yield "clamp by tensors", lambda: x.clamp(y, unit)
    yield "cube", lambda: x**3
    for name in ("maximum", "floor_divide", "fmod", "remainder", "logaddexp", "xlogy"):
        yield name, partial(getattr(torch, name), x, unit)
    for name in ("exp", "exp2", "erf", "sqrt", "rsqrt"):
        yield name, getattr(unit, name)
    activations = "relu relu6 elu gelu glu hardsigmoid hardswish logsigmoid mish silu softplus"
    for name in activations.split():
        yield from with_gradient(name, getattr(functional, name), x)
    yield from with_gradient("sigmoid", torch.sigmoid, x)
    yield from with_gradient("tanh", torch.tanh, x)


def losses(x: Tensor) -> Ops:
    target = torch.rand_like(x)
    for name in ("mse_loss", "huber_loss", "smooth_l1_loss", "binary_cross_entropy"):
        yield from with_gradient(
            name, partial(getattr(functional, name), target=target), x.sigmoid()
        )
    labels = torch.randint(len(x), (len(x),))
    yield from with_gradient("cross_entropy", partial(functional.cross_entropy, target=labels), x)


def along_rows(x: Tensor) -> Ops:
    yield "sum", x.sum
    if len(x) <= 256:
        yield "matmul", lambda: x @ x
    for where, rows in (("", x), (" of 16", x.view(-1, 16))):
        for name in ("sum", "amax", "var", "norm"):
            yield f"{name} of rows{where}", partial(getattr(rows, name), dim=1)
        where = where and f" of rows{where}"
        for name in ("softmax", "log_softmax"):
            yield from with_gradient(name + where, partial(getattr(torch, name), dim=1), rows)
        weight, bias = torch.randn(2, rows.shape[1], dtype=x.dtype)
        yield from with_gradient(
            f"layer_norm{where}",
            lambda x, w, b: torch.layer_norm(x, w.shape, w, b),
            rows,
            weight,
            bias,
        )


def on_images(x: Tensor) -> Ops:
    if len(x) < 256:
        return
    channels = len(x) // 4
    weight, bias, mean, variance = torch.rand(4, channels, dtype=x.dtype)
    norms: dict[str, Callable[..., Tensor]] = {
        "group_norm": lambda x, w, b: functional.group_norm(x, 32, w, b),
        "batch_norm": lambda x, w, b: functional.batch_norm(x, None, None, w, b, training=True),
        "frozen batch_norm": lambda x, w, b: functional.batch_norm(x, mean, variance, w, b),
    }
    pools: dict[str, Callable[..., Tensor]] = {
        "max_pool2d": lambda x: functional.max_pool2d(x, 3, 2, 1),
        "avg_pool2d": lambda x: functional.avg_pool2d(x, 2),
        "bilinear": lambda x: functional.interpolate(x, scale_factor=2, mode="bilinear"),
    }
    first = x.view(-1, channels, 32, 32)
    last = first.contiguous(memory_format=torch.channels_last)
    for layout, images in (("", first), (" channels-last", last)):
        for name, norm in norms.items():
            yield from with_gradient(name + layout, norm, images, weight, bias)
        for name, pool in pools.items():
            yield from with_gradient(name + layout, pool, images)


def seconds(op: Op, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        op()
    return time.perf_counter() - start


def speedup(op: Op) -> float:
    op()
    calls = 1 + int(TURN_SECONDS / seconds(op, 1))
    ratios = []
    for _ in range(TURNS):
        stock = seconds(op, calls)
        with backend(strict=True):
            ratios.append(stock / seconds(op, calls))
    return median(ratios)


def main(pattern: str = "") -> None:
    table: dict[str, dict[str, float]] = {}
    columns = [f"{dtype}/{side**2}" for dtype in DTYPES for side in SIDES]
    for dtype in DTYPES:
        for side in SIDES:
            x, column = 2 * torch.randn(side, side, dtype=DTYPES[dtype]), f"{dtype}/{side**2}"
            for family in (elementwise, losses, along_rows, on_images):
                for name, op in family(x):
                    if re.search(pattern, f"{name}/{column}", re.IGNORECASE):
                        table.setdefault(name, {})[column] = speedup(op)
    print(f"{'':42}", *(f"{column:>12}" for column in columns))
    for name, row in table.items():
        cells = (
            f"{row[c]:11.2f}{'*' if row[c] < CLIFF else ' '}" if c in row else " " * 12
            for c in columns
        )
        print(f"{name:42}", *cells)


if __name__ == "__main__":
    torch.manual_seed(0)
    with torch.no_grad():
        main(*sys.argv[1:])
