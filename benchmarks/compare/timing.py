"""Checks that the contenders of a workload agree, then times them in turns."""

import math
import statistics
import time
from collections.abc import Collection
from itertools import repeat

from .contest import Contest, ContestError, Timed, UnavailableError
from .library import Library
from .peers import result_of
from .results import OURS, OURS_ON_ONE_THREAD

TURN_SECONDS = 1e-3
MIN_ROUNDS = 3
# A peer that takes this many times as long as the best one is timed no further.
HOPELESS = 2


def seconds_per_call(call: Timed, count: int) -> float:
    start = time.perf_counter()
    for _ in repeat(None, count):
        call()
    return (time.perf_counter() - start) / count


def checked_peers(
    contest: Contest, library: Library, wanted: Collection[str]
) -> list[tuple[str, Timed]]:
    """The peers' calls, each seen to agree with the result that isokern has left in `out`."""
    ours = contest.out.copy()
    calls = []
    for peer in contest.peers:
        if wanted and peer.name.lower() not in wanted:
            continue
        try:
            call = peer.bind(library.mode)
        except UnavailableError:
            continue
        contest.out.fill(0)
        theirs = result_of(call(), contest.out)
        if theirs.shape != ours.shape or not contest.agree(ours, theirs):
            raise ContestError(f"isokern and {peer.name} disagree")
        calls.append((peer.name, call))
    if not calls:
        raise ContestError("none of the chosen peers does this work")
    return calls


class Contender:
    def __init__(self, name: str, call: Timed) -> None:
        self.name, self.call = name, call
        self.samples = [seconds_per_call(call, 1)]

    def take_turn(self) -> None:
        count = math.ceil(TURN_SECONDS / min(self.samples))
        if count > 1:
            self.call()  # brings its own code and scratch back into the caches
        self.samples.append(seconds_per_call(self.call, count))


def run(
    contest: Contest, library: Library, wanted: Collection[str], seconds: float
) -> dict[str, float]:
    """Each contender's median seconds per call. A peer with several forms gets its best."""
    threads = library.mode.threads
    contest.out.fill(0)  # some ops add to it
    calls = [(OURS, library.bind(contest, threads))]
    peer_calls = checked_peers(contest, library, wanted)
    if threads > 1:
        calls.append((OURS_ON_ONE_THREAD, library.bind(contest, 1)))

    deadline = time.perf_counter() + seconds
    ours = [Contender(*call) for call in calls]
    peers = [Contender(*call) for call in peer_calls]
    rounds = 1
    while rounds < MIN_ROUNDS or time.perf_counter() < deadline:
        cutoff = HOPELESS * min(min(peer.samples) for peer in peers)
        # One call is too few to judge a quick peer by.
        cutoff = max(cutoff, 10 * TURN_SECONDS) if rounds < MIN_ROUNDS else cutoff
        for contender in ours + [peer for peer in peers if min(peer.samples) < cutoff]:
            contender.take_turn()
        rounds += 1

    medians: dict[str, float] = {}
    for contender in ours + peers:
        median = statistics.median(contender.samples) / (
            contest.repeats if contender in ours else 1
        )
        medians[contender.name] = min(median, medians.get(contender.name, math.inf))
    return medians
