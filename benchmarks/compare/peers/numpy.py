"""NumPy, with a preallocated output wherever it takes one."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from ..bridge import Array, Bridge, Timed

NAME = "NumPy"
UFUNC_NAMES = {"mul": "multiply", "lt": "less"}
GENERATOR = np.random.Generator(np.random.SFC64(0))  # NumPy's fastest

OPS: dict[str, Callable[..., Timed | None]] = {
    "where": lambda out, mask, a, b: partial(np.where, mask, a, b),
    "cast": lambda out, x: partial(np.copyto, out, x, "unsafe"),
    "sum": lambda out, x, axes: partial(np.add.reduce, x, tuple(axes), None, out),
    "max": lambda out, x, axes: partial(np.maximum.reduce, x, tuple(axes), None, out),
    "argmax": lambda out, x, axis: partial(x.argmax, axis),
    "cumsum": lambda out, x, axis: partial(np.add.accumulate, x, axis, None, out),
    "transpose": lambda out, x, axes: partial(np.copyto, out, x.transpose(axes)),
    "concatenate": lambda out, *parts, axis: partial(np.concatenate, parts, axis, out),
    "gather": lambda out, x, index, axis: partial(np.take_along_axis, x, index, axis),
    # The default mode works on a copy of `out`.
    "index_select": lambda out, x, index, axis: partial(x.take, index, axis, out, "clip"),
    "scatter_add": lambda out, x, index, axis: (
        partial(np.add.at, out, index, x) if out.ndim == 1 else None
    ),
    "take": lambda out, x, index, axis: partial(x.take, index, axis, out, "wrap"),
    "tril": lambda out, x: partial(np.tril, x),
    "pow": lambda out, x, y: partial(np.power, x, y if y.ndim else y.item(), out),
    "sort": lambda out, x, axis, stable=1: partial(np.sort, x, axis, stable=bool(stable)),
    "argsort": lambda out, x, axis: partial(np.argsort, x, axis, stable=True),
    "random_uniform": lambda out, key: partial(GENERATOR.random, None, out.dtype, out),
    "random_normal": lambda out, key: partial(GENERATOR.standard_normal, None, out.dtype, out),
    "matmul": lambda out, a, b: (
        partial(np.matmul, a, b, out, dtype=out.dtype) if out.dtype.name != "bfloat16" else None
    ),
}


def version(_: Bridge) -> str:
    return np.__version__


def calls(_: Bridge, op: str, out: Array, *inputs: Array, **parameters: Any) -> Iterator[Timed]:
    if prepare := OPS.get(op.partition("_to_")[0]):
        if call := prepare(out, *inputs, **parameters):
            yield call
    elif isinstance(ufunc := getattr(np, UFUNC_NAMES.get(op, op), None), np.ufunc):
        yield partial(ufunc, *inputs, out)
