"""MLX, whose quantized format isokern shares."""

from collections.abc import Iterator
from typing import Any

import mlx.core as mx

from ..bridge import Array, Bridge, Timed

NAME = "MLX"


def version(_: Bridge) -> str:
    return str(mx.__version__)


def calls(_: Bridge, op: str, out: Array, *inputs: Array, **parameters: Any) -> Iterator[Timed]:
    if op != "quantized_matmul":
        return
    arrays = [mx.array(array) for array in inputs]
    transpose = bool(parameters.pop("transposed"))

    def call() -> object:
        result = mx.quantized_matmul(*arrays, transpose=transpose, **parameters)
        mx.eval(result)
        return result

    yield call
