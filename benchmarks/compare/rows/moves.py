"""Transposes, indexing and sorting."""

from functools import partial

import numpy as np

from ..arrays import Shape, empty, integers, shape_name, uniform
from ..contest import Contest, Row, within
from ..peers import numpy, pytorch


def transpose(shape: Shape, axes: Shape) -> Contest:
    x = uniform(shape)
    view = x.transpose(axes)
    out = empty(view.shape)
    peers = [numpy(np.copyto, out, view), pytorch("Tensor.copy_", out, view)]
    return Contest(("ik_transpose", out, x, len(axes), axes), out, peers)


def gather(shape: Shape, axis: int) -> Contest:
    x, index, out = uniform(shape), integers(shape, "i64", 0, shape[axis]), empty(shape)
    peers = [numpy(np.take_along_axis, x, index, axis), pytorch("gather", x, axis, index, out=out)]
    return Contest(("ik_gather", out, x, index, axis, 0), out, peers)


def index_select(shape: Shape, axis: int, count: int) -> Contest:
    x, index = uniform(shape), integers((count,), "i64", 0, shape[axis])
    out = empty((*shape[:axis], count, *shape[axis + 1 :]))
    peers = [
        numpy(x.take, index, axis, out, "clip"),  # the default mode works on a copy of `out`
        pytorch("index_select", x, axis, index, out=out),
    ]
    return Contest(("ik_index_select", out, x, index, axis, 0), out, peers)


def scatter_add(shape: Shape, axis: int, bins: int) -> Contest:
    updates, index = uniform(shape), integers(shape, "i64", 0, bins)
    out = empty((*shape[:axis], bins, *shape[axis + 1 :]))
    peers = [pytorch("Tensor.scatter_add_", out, axis, index, updates)]
    if len(shape) == 1:
        peers.append(numpy(np.add.at, out, index, updates))
    return Contest(("ik_scatter_add", out, updates, index, axis, 0), out, peers, within(1e-5))


def concatenate(shape: Shape, axis: int) -> Contest:
    parts = tuple(uniform(shape) for _ in range(4))
    out = empty(np.concatenate(parts, axis).shape)
    peers = [numpy(np.concatenate, parts, axis, out), pytorch("cat", parts, axis, out=out)]
    return Contest(("ik_concatenate", out, len(parts), parts, axis), out, peers)


def sort(op: str, shape: Shape) -> Contest:
    x, values, positions = uniform(shape), empty(shape), empty(shape, "i64")
    out = values if op == "sort" else positions
    peers = [
        numpy(getattr(np, op), x, stable=True),
        pytorch("sort", x, stable=True, dim=-1, out=(values, positions)),
    ]
    return Contest((f"ik_{op}", out, x, -1), out, peers)


def sorts(shape: Shape) -> dict[str, partial[Contest]]:
    return {f"{op}/{shape_name(shape)}": partial(sort, op, shape) for op in ("sort", "argsort")}


ROWS = [
    Row(
        "transpose",
        "transposes and permutations",
        2.5,
        {
            "256x256": partial(transpose, (256, 256), (1, 0)),
            "4096x4096": partial(transpose, (4096, 4096), (1, 0)),
            "nchw_to_nhwc/8x64x56x56": partial(transpose, (8, 64, 56, 56), (0, 2, 3, 1)),
            "nchw_to_nhwc/8x3x224x224": partial(transpose, (8, 3, 224, 224), (0, 2, 3, 1)),
            "reverse_24_axes": partial(transpose, (2,) * 24, tuple(reversed(range(24)))),
        },
    ),
    Row(
        "indexing",
        "gather, index_select, scatter_add, concatenate",
        1,
        {
            "gather/in_rows/1000x1000": partial(gather, (1000, 1000), 1),
            "gather/in_columns/1000x1000": partial(gather, (1000, 1000), 0),
            "index_select/2048_rows_of_16384x768": partial(index_select, (16384, 768), 0, 2048),
            "index_select/500_columns_of_1000x1000": partial(index_select, (1000, 1000), 1, 500),
            "index_select/65536_of_65536": partial(index_select, (65536,), 0, 65536),
            "scatter_add/1048576_into_4096": partial(scatter_add, (1 << 20,), 0, 4096),
            "scatter_add/in_rows/1000x1000": partial(scatter_add, (1000, 1000), 1, 1000),
            "concatenate/rows/4x512x512": partial(concatenate, (512, 512), 0),
            "concatenate/columns/4x4096x64": partial(concatenate, (4096, 64), 1),
        },
    ),
    Row("sort-one", "stable sort and argsort of 2^20", 5, {**sorts((1 << 20,))}, weight=1 / 2),
    Row(
        "sort-many",
        "stable sort and argsort of rows of 100",
        2,
        {**sorts((4096, 100))},
        weight=1 / 2,
    ),
]
