"""oneDNN and OpenBLAS, called directly. Whatever can be prepared is prepared before timing."""

import ctypes
import os
from ctypes import byref, c_char_p, c_double, c_float, c_int, c_int64, c_size_t, c_void_p
from functools import cache, partial
from typing import Any

from .arrays import DTYPE_NAMES, Array
from .contest import Peer, Timed, UnavailableError
from .mode import Mode, SetupError, cpu_field
from .peers import versions

ROW_MAJOR, NO_TRANSPOSE, TRANSPOSE = 101, 111, 112
AVX512_CORES = ("SkylakeX", "Cooperlake", "SapphireRapids")

DNNL_CPU, DNNL_IN_ORDER = 1, 1
DNNL_DTYPES = {"bf16": 2, "f32": 3}
DNNL_SOURCE, DNNL_WEIGHTS, DNNL_DESTINATION = 1, 33, 17


def address(array: Array) -> c_void_p:
    return c_void_p(array.ctypes.data)


@cache
def load_openblas(mode: Mode) -> ctypes.CDLL:
    # An OpenBLAS older than the CPU falls back to slow kernels, so name the right ones.
    flags = cpu_field("flags").split()
    wanted: tuple[str, ...] = ()
    if "avx2" in flags:
        wanted = AVX512_CORES if "avx512f" in flags and not mode.avx2 else ("Haswell", "Zen")
        os.environ.setdefault("OPENBLAS_CORETYPE", wanted[0])
    blas = ctypes.CDLL("libopenblas.so.0")
    blas.openblas_get_corename.restype = blas.openblas_get_config.restype = c_char_p
    core = blas.openblas_get_corename().decode()
    if wanted and core not in wanted:
        raise SetupError(f"OpenBLAS chose its {core} kernels, not one of {', '.join(wanted)}")
    versions["OpenBLAS"] = f"{blas.openblas_get_config().decode().split()[1]} on {core}"
    return blas


def blas_matrix(matrix: Array) -> tuple[int, c_void_p, int]:
    """Whether it is transposed, its data and its leading dimension."""
    if matrix.flags.c_contiguous:
        return NO_TRANSPOSE, address(matrix), matrix.shape[1]
    return TRANSPOSE, address(matrix), matrix.shape[0]


def openblas(out: Array, a: Array, b: Array) -> Peer:
    """gemm, or gemv if b is a vector."""

    def bind(mode: Mode) -> Timed:
        dtype = DTYPE_NAMES[a.dtype]
        if dtype not in ("f32", "f64") or a.ndim != 2:
            raise UnavailableError
        if dtype == "f64" and mode.avx2:  # forced on a Zen 4, its AVX2 dgemm overruns its stack
            raise UnavailableError
        prefix, real = ("s", c_float) if dtype == "f32" else ("d", c_double)
        function = getattr(
            load_openblas(mode), f"cblas_{prefix}{'gemv' if b.ndim == 1 else 'gemm'}"
        )
        function.restype = None
        a_order, *a_data = blas_matrix(a)
        if b.ndim == 1:
            stored = a.shape if a_order == NO_TRANSPOSE else a.shape[::-1]
            operands = (a_order, *stored, real(1), *a_data, address(b), 1)
            return partial(function, ROW_MAJOR, *operands, real(0), address(out), 1)
        b_order, *b_data = blas_matrix(b)
        operands = (a_order, b_order, *out.shape, a.shape[1], real(1), *a_data, *b_data)
        return partial(function, ROW_MAJOR, *operands, real(0), address(out), out.shape[1])

    return Peer("OpenBLAS", bind)


class Argument(ctypes.Structure):
    _fields_ = (("role", c_int), ("memory", c_void_p))


def create(function: Any, *arguments: object) -> c_void_p:
    handle = c_void_p()
    if function(byref(handle), *arguments) != 0:
        raise UnavailableError
    return handle


@cache
def load_onednn() -> tuple[ctypes.CDLL, c_void_p, c_void_p]:
    """The library, an engine and a stream."""
    dnnl = ctypes.CDLL("libdnnl.so.3")
    dnnl.dnnl_version.restype = ctypes.POINTER(c_int)
    versions["oneDNN"] = ".".join(map(str, dnnl.dnnl_version()[:3]))
    engine = create(dnnl.dnnl_engine_create, DNNL_CPU, c_size_t(0))
    return dnnl, engine, create(dnnl.dnnl_stream_create, engine, DNNL_IN_ORDER)


def onednn(out: Array, a: Array, b: Array) -> Peer:
    """The matmul primitive, on the same plain layouts as everyone else."""

    def bind(_: Mode) -> Timed:
        dtype = DNNL_DTYPES.get(DTYPE_NAMES[a.dtype])
        if dtype is None:
            raise UnavailableError
        dnnl, engine, stream = load_onednn()

        def describe(array: Array) -> c_void_p:
            dims = c_int64 * 12
            strides = dims(*(stride // array.itemsize for stride in array.strides))
            make = dnnl.dnnl_memory_desc_create_with_strides
            return create(make, array.ndim, dims(*array.shape), dtype, strides)

        # It has no vectors, and is faster with one row than with one column.
        arrays = (b.reshape(1, -1), a.T, out.reshape(1, -1)) if b.ndim == 1 else (a, b, out)
        layouts = [describe(array) for array in arrays]
        plan = create(
            dnnl.dnnl_matmul_primitive_desc_create, engine, *layouts[:2], None, layouts[2], None
        )
        roles = (DNNL_SOURCE, DNNL_WEIGHTS, DNNL_DESTINATION)
        arguments = [
            Argument(role, create(dnnl.dnnl_memory_create, layout, engine, address(array)))
            for role, layout, array in zip(roles, layouts, arrays, strict=True)
        ]
        primitive = create(dnnl.dnnl_primitive_create, plan)
        return partial(
            dnnl.dnnl_primitive_execute, primitive, stream, 3, (Argument * 3)(*arguments)
        )

    return Peer("oneDNN", bind)
