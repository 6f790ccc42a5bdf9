"""A bare loop over SLEEF, for the ops that isokern leaves to it."""

from collections.abc import Iterator
from functools import partial

from ..bridge import Array, Bridge, Timed, address

NAME = "SLEEF"
OPS = ("log", "log1p", "expm1", "sin", "cos")
WIDEST_VECTOR = 16


def version(bridge: Bridge) -> str:
    return bridge.versions()["isokern's SLEEF"]


def calls(bridge: Bridge, op: str, out: Array, *inputs: Array, **_: object) -> Iterator[Timed]:
    threads = bridge.mode.threads
    if op in OPS and out.dtype == "float32" and out.size % (WIDEST_VECTOR * threads) == 0:
        loop = partial(bridge.c.run_bare_sleef, bridge.context(threads), op.encode())
        yield partial(loop, address(out), address(inputs[0]), out.size)
