"""oneDNN's matmul primitive, called directly, on the same plain layouts as everyone else."""

import ctypes
from collections.abc import Iterator
from ctypes import byref, c_int, c_int64, c_size_t, c_void_p
from functools import partial
from typing import Any

from ..bridge import Array, Bridge, Timed, address

NAME = "oneDNN"
CPU, IN_ORDER = 1, 1
DTYPES = {"bfloat16": 2, "float32": 3}
SOURCE, WEIGHTS, DESTINATION = 1, 33, 17


class Argument(ctypes.Structure):
    _fields_ = (("role", c_int), ("memory", c_void_p))


def create(function: Any, *arguments: object) -> c_void_p:
    """Null on failure, which any function that is given it then repeats."""
    handle = c_void_p()
    function(byref(handle), *arguments)
    return handle


dnnl = ctypes.CDLL("libdnnl.so.3")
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


def calls(_: Bridge, op: str, out: Array, *inputs: Array, **__: object) -> Iterator[Timed]:
    if op != "matmul" or out.dtype.name not in DTYPES:
        return
    a, b = inputs
    # It has no vectors, and is faster with one row than with one column.
    arrays = (b.reshape(1, -1), a.T, out.reshape(1, -1)) if b.ndim == 1 else (a, b, out)
    layouts = [describe(array) for array in arrays]
    plan = create(
        dnnl.dnnl_matmul_primitive_desc_create, engine, *layouts[:2], None, layouts[2], None
    )
    arguments = [
        Argument(role, create(dnnl.dnnl_memory_create, layout, engine, address(array)))
        for role, layout, array in zip((SOURCE, WEIGHTS, DESTINATION), layouts, arrays, strict=True)
    ]
    if primitive := create(dnnl.dnnl_primitive_create, plan):
        yield partial(dnnl.dnnl_primitive_execute, primitive, stream, 3, (Argument * 3)(*arguments))
