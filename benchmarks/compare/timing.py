"""Checks that the contenders of a workload agree, then times them in turns."""

import ctypes
import math
import statistics
import time
from functools import partial
from itertools import repeat
from types import ModuleType

import numpy as np

from .bridge import Array, Bridge, Timed, Workload, WorkloadError, address
from .results import LIMIT, OURS, OURS_ON_ONE_THREAD
from .rows import FMA, READING, Row

TURN_SECONDS = 1e-3
# With several threads, the last contender's workers get this long to stop spinning.
REST_SECONDS = 2e-3
# A longer call hardly notices what the caches held when it began.
COLD_SECONDS = 2e-2
MIN_ROUNDS = 3
# A peer that takes this many times as long as the best one is timed no further.
HOPELESS = 2


def seconds_per_call(call: Timed, count: int) -> float:
    start = time.perf_counter()
    for _ in repeat(None, count):
        call()
    return (time.perf_counter() - start) / count


def agree(workload: Workload, ours: Array, theirs: Array) -> bool:
    if theirs.shape != ours.shape:
        return False
    if workload.op.startswith("random"):  # each has its own stream, so compare the distributions
        deciles = np.linspace(0.1, 0.9, 9)
        gap = np.quantile(ours, deciles) - np.quantile(theirs, deciles)
        return bool(np.abs(gap).max() < 0.05 * ours.std())
    if not workload.tolerance:
        return np.array_equal(ours, theirs)
    exact = np.float32 if ours.itemsize < 4 else ours.dtype
    ours, theirs = ours.astype(exact, copy=False), theirs.astype(exact, copy=False)
    return bool(np.abs(ours - theirs).max() <= workload.tolerance * np.abs(ours).max())


def checked_calls(
    bridge: Bridge, workload: Workload, arrays: list[Array], peers: list[ModuleType]
) -> list[tuple[str, Timed]]:
    """The peers' calls, each seen to agree with the result that isokern has left in `out`."""
    out, ours = arrays[0], arrays[0].copy()
    calls = []
    for peer in peers:
        to_numpy = getattr(peer, "to_numpy", np.asarray)
        for call in peer.calls(bridge, workload.op, *arrays, **workload.parameters):
            out.fill(0)
            returned = call()
            if not agree(workload, ours, to_numpy(returned) if hasattr(returned, "shape") else out):
                raise WorkloadError(f"isokern and {peer.NAME} disagree")
            calls.append((peer.NAME, call))
    if not calls:
        raise WorkloadError("none of the chosen peers does this work")
    return calls


class Contender:
    def __init__(self, name: str, call: Timed, repeats: float = 1) -> None:
        self.name, self.call, self.repeats = name, call, repeats
        self.samples = [seconds_per_call(call, 1)]

    def take_turn(self) -> None:
        count = math.ceil(TURN_SECONDS / min(self.samples))
        if min(self.samples) < COLD_SECONDS:
            self.call()  # so that no contender finds the caches as another left them
        self.samples.append(seconds_per_call(self.call, count))


def limit(bridge: Bridge, row: Row, workload: Workload) -> Contender:
    """The time that the workload's arithmetic would take alone, or moving as many bytes."""
    if row.limit == FMA:
        spin = partial(bridge.c.run_bare_fma, bridge.context(1))
        return Contender(LIMIT, spin, spin() / workload.flops)
    if row.limit == READING:
        memory, context = np.ones(workload.bytes, np.uint8), bridge.context(1)
        size = ctypes.c_int64(memory.nbytes)
        return Contender(LIMIT, lambda: bridge.c.run_bare_read(context, address(memory), size))
    source = np.ones(workload.bytes // 2, np.uint8)
    return Contender(LIMIT, partial(np.copyto, source.copy(), source))


def race(
    ours: list[Contender], peers: list[Contender], deadline: float, rest: float
) -> dict[str, float]:
    """Each contender's median seconds per call. A peer with several forms gets its best."""
    rounds = 1
    while rounds < MIN_ROUNDS or time.perf_counter() < deadline:
        cutoff = HOPELESS * min(min(peer.samples) for peer in peers)
        # One call is too few to judge a quick peer by.
        cutoff = max(cutoff, 10 * TURN_SECONDS) if rounds < MIN_ROUNDS else cutoff
        for contender in ours + [peer for peer in peers if min(peer.samples) < cutoff]:
            if rest:
                time.sleep(rest)
            contender.take_turn()
        rounds += 1

    medians: dict[str, float] = {}
    for contender in ours + peers:
        median = statistics.median(contender.samples) / contender.repeats
        medians[contender.name] = min(median, medians.get(contender.name, math.inf))
    return medians


def run(
    bridge: Bridge, row: Row, workload: Workload, peers: list[ModuleType], seconds: float
) -> dict[str, float]:
    with bridge.load(workload) as (tensors, arrays):

        def bind(threads: int) -> Timed:
            return bridge.bind(workload, bridge.context(threads, row.fastest), tensors, row.repeats)

        arrays[0].fill(0)  # some ops add to it
        our_calls = [(OURS, bind(bridge.mode.threads))]
        peer_calls = checked_calls(bridge, workload, arrays, peers)
        if bridge.mode.threads > 1:
            our_calls.append((OURS_ON_ONE_THREAD, bind(1)))
        deadline = time.perf_counter() + seconds
        ours = [Contender(*call, row.repeats) for call in our_calls]
        if row.limit and bridge.mode.threads == 1:
            ours.append(limit(bridge, row, workload))
        rest = REST_SECONDS if bridge.mode.threads > 1 else 0
        return race(ours, [Contender(*call) for call in peer_calls], deadline, rest)
