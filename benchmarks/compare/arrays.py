"""Operands. Every contender works on the same memory, aligned to a cache line."""

import math
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]

DTYPES: dict[str, np.dtype[Any]] = {
    "bool": np.dtype(np.bool_),
    "u32": np.dtype(np.uint32),
    "i8": np.dtype(np.int8),
    "i32": np.dtype(np.int32),
    "i64": np.dtype(np.int64),
    "f8e4m3": np.dtype(ml_dtypes.float8_e4m3fn),
    "f8e5m2": np.dtype(ml_dtypes.float8_e5m2),
    "f16": np.dtype(np.float16),
    "bf16": np.dtype(ml_dtypes.bfloat16),
    "f32": np.dtype(np.float32),
    "f64": np.dtype(np.float64),
}
DTYPE_NAMES = {dtype: name for name, dtype in DTYPES.items()}
CACHE_LINE = 64

rng = np.random.default_rng(0)


def empty(shape: Shape, dtype: str = "f32") -> Array:
    size = math.prod(shape) * DTYPES[dtype].itemsize
    memory = np.empty(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(DTYPES[dtype]).reshape(shape)


def uniform(shape: Shape, dtype: str = "f32", low: float = -4, high: float = 4) -> Array:
    values: Array = rng.random(shape) if dtype == "f64" else rng.random(shape, np.float32)
    values *= high - low
    values += low
    array = empty(shape, dtype)
    array[...] = values
    return array


def integers(shape: Shape, dtype: str, low: int, high: int) -> Array:
    array = empty(shape, dtype)
    array[...] = rng.integers(low, high, shape)
    return array


def shape_name(shape: Shape) -> str:
    return "x".join(map(str, shape))
