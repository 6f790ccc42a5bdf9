"""What a run measured, as it is kept in JSON, and the ratios that follow from it."""

import json
import math
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path

OURS = "isokern"
OURS_ON_ONE_THREAD = "isokern on one thread"
NOISE = 0.05


@dataclass
class Timing:
    """Median seconds per call, by contender. Empty until measured, or after an error."""

    seconds: dict[str, float] = field(default_factory=dict)
    error: str | None = None

    def peers(self) -> list[str]:
        """Fastest first."""
        names = self.seconds.keys() - {OURS, OURS_ON_ONE_THREAD}
        return sorted(names, key=self.seconds.__getitem__)

    def ratio(self, peer: str | None = None) -> float:
        """Our throughput over that of a peer, by default the fastest."""
        return self.seconds[peer if peer in self.seconds else self.peers()[0]] / self.seconds[OURS]


@dataclass
class RowResult:
    title: str
    target: float
    weight: float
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

    def summary(self) -> str:
        rows = [row for row in self.rows.values() if row.weight]
        if not all(row.complete() for row in rows):
            return "No overall mean: some workloads have not been measured."
        total = sum(row.weight for row in rows)
        overall = math.prod(row.ratio() ** (row.weight / total) for row in rows)
        strict = math.prod(row.ratio_to_fastest() ** (row.weight / total) for row in rows)
        return (
            f"Geometric mean: {overall:.2f}, or {strict:.2f} against the fastest peer in every row."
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
