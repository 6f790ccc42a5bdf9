"""What a run measured, as it is kept in JSON, and the ratios that follow from it."""

import json
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path

OURS = "isokern"
OURS_ON_ONE_THREAD = "isokern on one thread"
LIMIT = "the machine's limit"
NOISE = 0.05


@dataclass
class Timing:
    """Median seconds per call, by contender. Empty until measured, or after an error."""

    seconds: dict[str, float] = field(default_factory=dict)
    error: str | None = None

    def peers(self) -> list[str]:
        """Fastest first."""
        names = self.seconds.keys() - {OURS, OURS_ON_ONE_THREAD, LIMIT}
        return sorted(names, key=self.seconds.__getitem__)

    def ratio(self, peer: str | None = None) -> float:
        """Our throughput over that of a peer, by default the fastest."""
        return self.seconds[peer if peer in self.seconds else self.peers()[0]] / self.seconds[OURS]


@dataclass
class RowResult:
    title: str
    target: float
    limit: str | None
    counts: bool
    yardstick: str | None
    workloads: dict[str, Timing]

    def measured(self) -> list[Timing]:
        return [timing for timing in self.workloads.values() if timing.seconds]

    def complete(self) -> bool:
        return len(self.measured()) == len(self.workloads)

    def ratios(self) -> list[float]:
        return [timing.ratio(self.yardstick) for timing in self.measured()]

    def ratio(self) -> float:
        return statistics.geometric_mean(self.ratios())

    def ratio_to_fastest(self) -> float:
        return statistics.geometric_mean(timing.ratio() for timing in self.measured())

    def share_of_limit(self) -> float | None:
        shares = [timing.ratio(LIMIT) for timing in self.measured() if LIMIT in timing.seconds]
        return statistics.geometric_mean(shares) if shares else None

    def meets_target(self) -> bool:
        return self.ratio() >= self.target * (1 - NOISE)

    def verdict(self) -> str:
        if not self.complete():
            return f"{len(self.measured())} of {len(self.workloads)} workloads"
        return "met" if self.meets_target() else "short"


@dataclass
class Results:
    mode: str
    setup: dict[str, str] = field(default_factory=dict)
    rows: dict[str, RowResult] = field(default_factory=dict)

    def measured(self) -> dict[str, RowResult]:
        return {name: row for name, row in self.rows.items() if row.measured()}

    def counted(self) -> list[RowResult]:
        """From the worst to the best."""
        rows = (row for row in self.measured().values() if row.counts)
        return sorted(rows, key=RowResult.ratio_to_fastest)

    def summary(self) -> str:
        if not all(row.complete() for row in self.rows.values() if row.counts):
            return "No overall mean: some workloads have not been measured."
        ratios = [row.ratio_to_fastest() for row in self.counted()]
        return (
            f"Geometric mean of {len(ratios)} rows: {statistics.geometric_mean(ratios):.2f}."
            f" The worst is {ratios[0]:.2f}."
        )

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @classmethod
    def load(cls, path: Path) -> "Results":
        data = json.loads(path.read_text())
        for name, row in data["rows"].items():
            row["workloads"] = {key: Timing(**timing) for key, timing in row["workloads"].items()}
            data["rows"][name] = RowResult(**row)
        return cls(**data)
