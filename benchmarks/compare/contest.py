"""What a row of the table is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from .arrays import Array
from .mode import Mode

Timed = Callable[[], object]
Agreement = Callable[[Array, Array], bool]


class ContestError(Exception):
    """A workload has no valid result."""


class UnavailableError(Exception):
    """A peer has no implementation of a workload, and sits it out."""


class Engine(Enum):
    DEFAULT = auto()
    REPRODUCIBLE = auto()
    # The default, on work that it gives to oneDNN. Pinning an ISA turns oneDNN off, so a run that
    # is capped to AVX2 has to ask for it.
    DEFAULT_WITH_ONEDNN = auto()


@dataclass(frozen=True)
class Peer:
    """`bind` loads the peer and prepares a call, which returns its result or fills `out`."""

    name: str
    bind: Callable[[Mode], Timed]


def within(tolerance: float) -> Agreement:
    """No element differs by more than this fraction of the largest one."""

    def agree(ours: Array, theirs: Array) -> bool:
        exact = np.float64 if ours.itemsize == 8 else np.float32
        ours, theirs = ours.astype(exact, copy=False), theirs.astype(exact, copy=False)
        return bool(np.abs(ours - theirs).max() <= tolerance * np.abs(ours).max())

    return agree


@dataclass(frozen=True)
class Contest:
    """One workload. `call` is a C function's name, then its arguments after the context."""

    call: tuple[object, ...]
    out: Array
    peers: list[Peer]
    agree: Agreement = np.array_equal
    engine: Engine = Engine.DEFAULT
    repeats: int = 1  # how many times `call` does the work


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    target: float
    workloads: dict[str, Callable[[], Contest]]
    weight: float = 1  # in the overall mean; the variants of one kind of work share a weight of 1
    yardstick: str | None = None  # the peer that the target refers to, if not the fastest
