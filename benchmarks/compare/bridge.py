"""The workloads of benchmarks/workloads, and isokern's side of them, through bridge.cpp."""

import ctypes
import itertools
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import c_char_p, c_size_t, c_void_p
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from .mode import Mode, SetupError

Array = NDArray[Any]
Timed = Callable[[], object]

# Any other is a kind and a width in bits.
DTYPES: dict[str, Any] = {
    "bool": np.bool_,
    "f8e4m3": ml_dtypes.float8_e4m3fn,
    "f8e5m2": ml_dtypes.float8_e5m2,
    "bf16": ml_dtypes.bfloat16,
}


class WorkloadError(Exception):
    """A workload has no valid result."""


@dataclass(frozen=True)
class Workload:
    """See workloads/workload.h."""

    index: c_size_t
    op: str
    dtype: str
    size: str
    operands: list[tuple[str, list[int], list[int]]]  # dtype, shape and strides
    parameters: dict[str, Any]
    tolerance: float
    flops: int
    bytes: int

    rows: list[str]

    @property
    def name(self) -> str:
        return f"{self.op}/{self.dtype}/{self.size}"


def view(address: int, name: str, shape: list[int], strides: list[int]) -> Array:
    dtype = np.dtype(DTYPES.get(name) or f"{name[0]}{int(name[1:]) // 8}")
    span = 1 + sum((extent - 1) * step for extent, step in zip(shape, strides, strict=True))
    memory = (ctypes.c_char * (span * dtype.itemsize)).from_address(address)
    return np.ndarray(shape, dtype, memory, strides=[step * dtype.itemsize for step in strides])


def address(array: Array) -> c_void_p:
    return c_void_p(array.ctypes.data)


def file_of(function: Any) -> str:
    """The name of the shared library that a loaded function is in."""
    info = (c_char_p * 4)()  # Dl_info, whose first field is the path
    ctypes.CDLL(None).dladdr(function, info)
    return Path(os.fsdecode(info[0] or b"")).resolve().name


class Bridge:
    def __init__(self, build: Path, mode: Mode) -> None:
        self.mode = mode
        # A process has one library of each name, and the first to load wins. These are the peers'
        # own, so that all share one SLEEF and one thread pool, whatever the build was linked with.
        for name in ("libsleef.so.3", "libgomp.so.1"):
            ctypes.CDLL(name)
        try:
            self.c = c = ctypes.CDLL(str(build.resolve() / "lib" / "libisokern-compare.so"))
        except OSError as error:
            raise SetupError(f"{error}; build the target isokern-compare") from error
        for function in (c.describe, c.level_of, c.ik_last_error, c.version):
            function.restype = c_char_p
        for function in (c.make_tensors, c.tensor_data, c.new_context):
            function.restype = c_void_p
        c.run_bare_fma.restype = ctypes.c_int64
        self.context = cache(self.new_context)

    def workloads(self) -> Iterator[Workload]:
        for index in map(c_size_t, itertools.count()):
            if not (description := self.c.describe(index)):
                return
            yield Workload(index, **json.loads(description))

    def new_context(self, threads: int, fastest: bool = False) -> c_void_p:
        if not (context := self.c.new_context(self.mode.avx2, fastest, threads)):
            raise SetupError(self.c.ik_last_error().decode())
        return c_void_p(context)

    @contextmanager
    def load(self, workload: Workload) -> Iterator[tuple[c_void_p, list[Array]]]:
        """The operands, as isokern's tensors and as arrays on the same memory."""
        tensors = c_void_p(self.c.make_tensors(workload.index))
        data = (self.c.tensor_data(tensors, c_size_t(k)) for k in itertools.count())
        try:
            yield tensors, [view(next(data), *operand) for operand in workload.operands]
        finally:
            self.c.free_tensors(tensors)

    def bind(self, workload: Workload, context: c_void_p, tensors: c_void_p, repeats: int) -> Timed:
        """A call that has been seen to succeed."""
        if self.c.run(workload.index, context, tensors, 1):
            raise WorkloadError(self.c.ik_last_error().decode())
        return partial(self.c.run, workload.index, context, tensors, repeats)

    def versions(self) -> dict[str, str]:
        """isokern's version, and the files that its dependencies were resolved to."""
        level = self.c.level_of(self.context(1)).decode()
        found = {"isokern": f"{self.c.version().decode()} on {level}"}
        symbols = {"SLEEF": "Sleef_expf_u10", "oneDNN": "dnnl_version", "OpenMP": "GOMP_parallel"}
        for name, symbol in symbols.items():
            if hasattr(self.c, symbol):
                found[f"isokern's {name}"] = file_of(getattr(self.c, symbol))
        return found
