"""OpenBLAS's gemm and gemv, called directly."""

import ctypes
import os
from collections.abc import Iterator
from ctypes import c_char_p, c_double, c_float, c_void_p
from functools import cache, partial

from ..bridge import Array, Bridge, Timed, address
from ..mode import Mode, SetupError, cpu_field

NAME = "OpenBLAS"
ROW_MAJOR, NO_TRANSPOSE, TRANSPOSE = 101, 111, 112
AVX512_CORES = ("SkylakeX", "Cooperlake", "SapphireRapids")


@cache
def load(mode: Mode) -> ctypes.CDLL:
    # An OpenBLAS older than the CPU falls back to slow kernels, so name the right ones.
    flags = cpu_field("flags").split()
    wanted: tuple[str, ...] = ()
    if "avx2" in flags:
        wanted = AVX512_CORES if "avx512f" in flags and not mode.avx2 else ("Haswell", "Zen")
        os.environ["OPENBLAS_CORETYPE"] = wanted[0]
    blas = ctypes.CDLL("libopenblas.so.0")
    blas.openblas_get_corename.restype = blas.openblas_get_config.restype = c_char_p
    core = blas.openblas_get_corename().decode()
    if wanted and core not in wanted:
        raise SetupError(f"OpenBLAS chose its {core} kernels, not one of {', '.join(wanted)}")
    return blas


def version(bridge: Bridge) -> str:
    blas = load(bridge.mode)
    number = blas.openblas_get_config().decode().split()[1]
    return f"{number} on {blas.openblas_get_corename().decode()}"


def matrix(array: Array) -> tuple[int, c_void_p, int]:
    """Whether it is transposed, its data and its leading dimension."""
    if array.flags.c_contiguous:
        return NO_TRANSPOSE, address(array), array.shape[1]
    return TRANSPOSE, address(array), array.shape[0]


def calls(bridge: Bridge, op: str, out: Array, *inputs: Array, **_: object) -> Iterator[Timed]:
    if op != "matmul" or out.dtype.name not in ("float32", "float64") or out.ndim > 2:
        return
    if out.dtype == "float64" and bridge.mode.avx2:
        return  # forced on a Zen 4, its AVX2 dgemm overruns its stack
    a, b = inputs
    if not a.flags.forc:
        return  # BLAS has no step within a row
    prefix, real = ("s", c_float) if out.dtype == "float32" else ("d", c_double)
    function = getattr(load(bridge.mode), f"cblas_{prefix}{'gemv' if b.ndim == 1 else 'gemm'}")
    a_order, *a_data = matrix(a)
    if b.ndim == 1:
        stored = a.shape if a_order == NO_TRANSPOSE else a.shape[::-1]
        operands = (a_order, *stored, real(1), *a_data, address(b), 1)
        yield partial(function, ROW_MAJOR, *operands, real(0), address(out), 1)
    else:
        b_order, *b_data = matrix(b)
        operands = (a_order, b_order, *out.shape, a.shape[1], real(1), *a_data, *b_data)
        yield partial(function, ROW_MAJOR, *operands, real(0), address(out), out.shape[1])
