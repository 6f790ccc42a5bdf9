"""isokern itself, given four rows of a quantized matmul a call. More must not be slower."""

import ctypes
from collections.abc import Iterator
from functools import partial

from ..bridge import Array, Bridge, Timed, address

NAME = "isokern by fours"


def version(bridge: Bridge) -> str:
    return str(bridge.c.version().decode())


def calls(bridge: Bridge, op: str, *arrays: Array, **p: int) -> Iterator[Timed]:
    if op == "quantized_matmul" and len(arrays[0]) > 4:
        data = (ctypes.c_void_p * len(arrays))(*map(address, arrays))
        context = bridge.context(bridge.mode.threads)
        sizes = (*arrays[0].shape, p["bits"], p["group_size"], p["transposed"])
        yield partial(bridge.c.run_by_fours, context, data, *sizes)
