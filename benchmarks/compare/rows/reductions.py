"""Sums, extremes and scans."""

from functools import partial

import numpy as np

from ..arrays import Shape, empty, shape_name, uniform
from ..contest import Contest, Row, within
from ..peers import numpy, pytorch
from .sizes import LARGE, ODD, SMALL


def reduce(op: str, shape: Shape, axis: int) -> Contest:
    x, out = uniform(shape, low=0), empty(shape[:axis] + shape[axis + 1 :])
    ufunc, torch_name = (np.add, "sum") if op == "sum" else (np.maximum, "amax")
    peers = [numpy(ufunc.reduce, x, axis, None, out), pytorch(torch_name, x, axis, out=out)]
    if len(shape) == 1:
        peers.append(pytorch(op, x))
    agree = within(1e-5) if op == "sum" else np.array_equal
    return Contest(("ik_reduce", f"IK_{op.upper()}", out, x, 1, [axis], 0), out, peers, agree)


def argmax(n: int) -> Contest:
    x, out = uniform((n,)), empty((), "i64")
    peers = [numpy(x.argmax), pytorch("argmax", x, 0, out=out)]
    return Contest(("ik_arg_reduce", "IK_ARGMAX", out, x, 0, 0), out, peers)


def cumsum(shape: Shape, axis: int) -> Contest:
    x, out = uniform(shape), empty(shape)
    peers = [numpy(np.add.accumulate, x, axis, None, out), pytorch("cumsum", x, axis, out=out)]
    return Contest(("ik_scan", "IK_SCAN_SUM", out, x, axis, 0), out, peers, within(1e-3))


ROWS = [
    Row("sum", "sum", 0.85, {str(n): partial(reduce, "sum", (n,), 0) for n in (SMALL, LARGE)}),
    Row(
        "axis-sum",
        "column sums; sums of short rows",
        1.5,
        {
            "columns/4096x4096": partial(reduce, "sum", (4096, 4096), 0),
            f"rows/{ODD // 3}x3": partial(reduce, "sum", (ODD // 3, 3), 1),
        },
    ),
    Row(
        "cumsum-one",
        "cumsum of one long lane",
        1,
        {str(n): partial(cumsum, (n,), 0) for n in (SMALL, ODD)},
        weight=1 / 2,
    ),
    Row(
        "cumsum-many",
        "cumsum of many lanes",
        3,
        {
            f"{lanes}/{shape_name(shape)}": partial(cumsum, shape, axis)
            for lanes, axis in (("rows", 1), ("columns", 0))
            for shape in ((256, 256), (1000, 1000))
        },
        weight=1 / 2,
    ),
]
