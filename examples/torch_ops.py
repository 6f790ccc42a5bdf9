"""Times single PyTorch ops on isokern against stock, to find any that are much slower.

    torch_ops.py [FILTER]   a regular expression, which is matched against NAME/DTYPE/ELEMENTS

Each figure is isokern's speed over stock's. A star marks one under a half.
"""

import re
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from statistics import geometric_mean, median

import torch
from isokern.torch import backend
from torch import Tensor
from torch.nn import functional

Op = Callable[[], object]
Ops = Iterator[tuple[str, Op]]

DTYPES = {
    "f32": torch.float32,
    "bf16": torch.bfloat16,
    "f16": torch.float16,
    "f64": torch.float64,
    "c64": torch.complex64,
    "c128": torch.complex128,
}
SIDES = (8, 256, 2048)  # of square operands: tiny, in L2 and beyond it
TURNS, TURN_SECONDS = 15, 0.004
CLIFF = 0.5


def with_gradient(name: str, forward: Callable[..., Tensor], *inputs: Tensor) -> Ops:
    yield name, partial(forward, *inputs)
    leaves = [x.detach().requires_grad_() for x in inputs]
    with torch.enable_grad():
        y = forward(*leaves)
    g = torch.rand_like(y)
    yield f"{name}, gradient", partial(torch.autograd.grad, y, leaves, g, retain_graph=True)


def arithmetic(x: Tensor) -> Ops:
    """What is served on complex numbers too."""
    y, unit = torch.randn_like(x), torch.rand_like(x)
    yield "add", lambda: x + y
    yield "add with alpha", lambda: x.add(y, alpha=0.3)
    yield "mul", lambda: x * y
    yield "mul by a number", lambda: x * 0.3
    yield "div", lambda: x / y
    yield "addcmul", lambda: x.addcmul(y, unit)
    yield "addcdiv", lambda: x.addcdiv(y, unit, value=0.3)
    yield "sum of all", x.sum
    yield "sum", partial(x.sum, dim=1)
    yield "sum, rows of 16", partial(x.view(-1, 16).sum, dim=1)
    yield "sum of columns", partial(x.sum, dim=0)
    if len(x) < max(SIDES):
        yield "matmul", lambda: x @ x


def elementwise(x: Tensor) -> Ops:
    y, unit = torch.randn_like(x), torch.rand_like(x)
    yield "lerp", lambda: x.lerp(y, 0.3)
    yield "lerp by a tensor", lambda: x.lerp(y, unit)
    yield "clamp", lambda: x.clamp(-1, 1)
    yield "clamp by tensors", lambda: x.clamp(y, unit)
    yield "cube", lambda: x**3
    yield "arange", partial(torch.arange, x.numel(), dtype=x.dtype)
    yield "linspace", partial(torch.linspace, 0, 1, x.numel(), dtype=x.dtype)
    yield "normal", torch.empty_like(x).normal_
    yield "uniform", torch.empty_like(x).uniform_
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
    target, labels = torch.rand_like(x), torch.randint(len(x), (len(x),))
    for name in ("mse_loss", "huber_loss", "smooth_l1_loss", "binary_cross_entropy"):
        loss = partial(getattr(functional, name), target=target)
        yield from with_gradient(name, loss, x.sigmoid())
    yield from with_gradient("cross_entropy", partial(functional.cross_entropy, target=labels), x)


def layer_norm(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return torch.layer_norm(x, weight.shape, weight, bias)


def along_rows(x: Tensor) -> Ops:
    for form, rows in (("", x), (", rows of 16", x.view(-1, 16))):
        for name in ("amax", "var", "norm"):
            yield name + form, partial(getattr(rows, name), dim=1)
        for name in ("softmax", "log_softmax"):
            yield from with_gradient(name + form, partial(getattr(torch, name), dim=1), rows)
        weight, bias = torch.randn(2, rows.shape[1], dtype=x.dtype)
        yield from with_gradient("layer_norm" + form, layer_norm, rows, weight, bias)


def on_images(x: Tensor) -> Ops:
    if len(x) == min(SIDES):
        return
    first = x.view(-1, len(x) // 4, 32, 32)
    last = first.contiguous(memory_format=torch.channels_last)
    weight, bias, mean, variance = torch.rand(4, first.shape[1], dtype=x.dtype)
    norms: dict[str, Callable[..., Tensor]] = {
        "group_norm": lambda x, w, b: functional.group_norm(x, 32, w, b),
        "batch_norm": lambda x, w, b: functional.batch_norm(x, None, None, w, b, training=True),
        "frozen batch_norm": lambda x, w, b: functional.batch_norm(x, mean, variance, w, b),
    }
    windows: dict[str, Callable[..., Tensor]] = {
        "max_pool2d": lambda x: functional.max_pool2d(x, 3, 2, 1),
        "avg_pool2d": lambda x: functional.avg_pool2d(x, 2),
        "bilinear": lambda x: functional.interpolate(x, scale_factor=2, mode="bilinear"),
        "bicubic": lambda x: functional.interpolate(x, scale_factor=2, mode="bicubic"),
    }
    for form, images in (("", first), (", channels-last", last)):
        for name, norm in norms.items():
            yield from with_gradient(name + form, norm, images, weight, bias)
        for name, window in windows.items():
            yield from with_gradient(name + form, window, images)


def ops_on(x: Tensor) -> Ops:
    yield from arithmetic(x)
    if not x.is_complex():
        for family in (elementwise, losses, along_rows, on_images):
            yield from family(x)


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


def measure(dtype: str, pattern: str) -> dict[str, dict[str, float]]:
    """The ratios, by column and then by op."""
    columns: dict[str, dict[str, float]] = defaultdict(dict)
    for side in SIDES:
        column = f"{dtype}/{side**2}"
        for name, op in ops_on(2 * torch.randn(side, side, dtype=DTYPES[dtype])):
            if re.search(pattern, f"{name}/{column}", re.IGNORECASE):
                columns[column][name] = speedup(op)
    return columns


def print_row(name: str, ratios: list[float | None]) -> None:
    cells = (f"{r:12.2f}{'*' if r < CLIFF else ' '}" if r else " " * 13 for r in ratios)
    print(f"{name:48}{''.join(cells)}".rstrip())


def print_table(columns: dict[str, dict[str, float]]) -> None:
    print(" " * 47 + "".join(f"{column:>13}" for column in columns))
    for name in dict.fromkeys(name for column in columns.values() for name in column):
        print_row(name, [column.get(name) for column in columns.values()])
    print_row("Geometric mean", [geometric_mean(column.values()) for column in columns.values()])
    print(flush=True)


if __name__ == "__main__":
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    matched = False
    for dtype in DTYPES:
        if columns := measure(dtype, " ".join(sys.argv[1:])):
            print_table(columns)
            matched = True
    if not matched:
        sys.exit(f"No op matches.\n\n{__doc__}")
