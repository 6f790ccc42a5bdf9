"""oneDNN's matmul primitive, called directly, on the same plain layouts as everyone else.
A linear layer's weights are reordered beforehand, to the layout that it asks for."""

import ctypes
from collections.abc import Iterator
from ctypes import byref, c_int, c_int64, c_size_t, c_void_p
from functools import partial
from itertools import starmap
from typing import Any

from ..bridge import Array, Bridge, Timed, address

NAME = "oneDNN"
CPU, IN_ORDER, ANY_LAYOUT, WEIGHTS_LAYOUT = 1, 1, 1, 131
DTYPES = {"bfloat16": 2, "float32": 3}
SOURCE, WEIGHTS, DESTINATION = 1, 33, 17
ALLOCATE = c_void_p(-1)


class Argument(ctypes.Structure):
    _fields_ = (("role", c_int), ("memory", c_void_p))


def create(function: Any, *arguments: object) -> c_void_p:
    """Null on failure, which any function that is given it then repeats."""
    handle = c_void_p()
    function(byref(handle), *arguments)
    return handle


dnnl = ctypes.CDLL("libdnnl.so.3")
dnnl.dnnl_primitive_desc_query_md.restype = c_void_p
engine = create(dnnl.dnnl_engine_create, CPU, c_size_t(0))
stream = create(dnnl.dnnl_stream_create, engine, IN_ORDER)


def version(_: Bridge) -> str:
    dnnl.dnnl_version.restype = ctypes.POINTER(c_int)
    return ".".join(map(str, dnnl.dnnl_version()[:3]))


def describe(array: Array) -> c_void_p:
    dims = c_int64 * 12
    strides = dims(*(stride // array.itemsize for stride in array.strides))
    make = dnnl.dnnl_memory_desc_create_with_strides
    return create(make, array.ndim, dims(*array.shape), DTYPES[array.dtype.name], strides)


def bind(plan: c_void_p, memories: dict[int, c_void_p]) -> Timed:
    arguments = (Argument * len(memories))(*starmap(Argument, memories.items()))
    primitive = create(dnnl.dnnl_primitive_create, plan)
    return partial(dnnl.dnnl_primitive_execute, primitive, stream, len(memories), arguments)


def calls(_: Bridge, op: str, out: Array, *inputs: Array, **__: object) -> Iterator[Timed]:
    if op not in ("matmul", "linear") or out.dtype.name not in DTYPES:
        return
    a, b = inputs
    # It has no vectors, and is faster with one row than with one column.
    arrays = (b.reshape(1, -1), a.T, out.reshape(1, -1)) if b.ndim == 1 else (a, b, out)
    layouts = [describe(array) for array in arrays]
    memories = [
        create(dnnl.dnnl_memory_create, layout, engine, address(array))
        for layout, array in zip(layouts, arrays, strict=True)
    ]
    given = layouts[1]
    if op == "linear":
        shape, dtype = (c_int64 * 12)(*b.shape), DTYPES[b.dtype.name]
        layouts[1] = create(dnnl.dnnl_memory_desc_create_with_tag, 2, shape, dtype, ANY_LAYOUT)
    plan = create(
        dnnl.dnnl_matmul_primitive_desc_create, engine, *layouts[:2], None, layouts[2], None
    )
    if not plan:
        return
    if op == "linear":
        chosen = c_void_p(dnnl.dnnl_primitive_desc_query_md(plan, WEIGHTS_LAYOUT, 0))
        packed = create(dnnl.dnnl_memory_create, chosen, engine, ALLOCATE)
        copy = create(dnnl.dnnl_reorder_primitive_desc_create, given, engine, chosen, engine, None)
        bind(copy, {SOURCE: memories[1], DESTINATION: packed})()
        memories[1] = packed
    yield bind(plan, dict(zip((SOURCE, WEIGHTS, DESTINATION), memories, strict=True)))
