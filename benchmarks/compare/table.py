"""Results as Markdown."""

from collections.abc import Iterable

from .results import LIMIT, NOISE, OURS, OURS_ON_ONE_THREAD, Results, RowResult, Timing


def duration(seconds: float) -> str:
    scale, unit = next(
        pair for pair in ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (0, "ns")) if seconds >= pair[0]
    )
    return f"{seconds / (scale or 1e-9):.4g} {unit}"


def table(header: list[str], lines: Iterable[list[str]]) -> str:
    return "\n".join(
        f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *lines)
    )


def workload_cells(timing: Timing, yardstick: str | None) -> list[str]:
    """The ratio, our time and the peers' times."""
    if not timing.seconds:
        return ["", "", timing.error or "not measured"]
    ratio, ours = f"{timing.ratio(yardstick):.2f}", duration(timing.seconds[OURS])
    if yardstick:
        ratio += f" ({timing.ratio():.2f} of the fastest)"
    if OURS_ON_ONE_THREAD in timing.seconds:
        ours += f" ({timing.ratio(OURS_ON_ONE_THREAD):.2f}x one thread)"
    if LIMIT in timing.seconds:
        ours += f" ({timing.ratio(LIMIT):.0%} of the limit)"
    peers = (f"{peer} {duration(timing.seconds[peer])}" for peer in timing.peers())
    return [ratio, ours, ", ".join(peers)]


def limit_cell(row: RowResult) -> str:
    share = row.share_of_limit()
    return f"{share:.0%} of {row.limit}" if share else ""


def losses(row: RowResult) -> str:
    """The workloads that a peer wins by more than the noise."""
    return "; ".join(
        f"{name.replace('/', ' ').replace('_', ' ')}: {timing.ratio():.2f} of {timing.peers()[0]}"
        for name, timing in row.workloads.items()
        if timing.seconds and timing.ratio() < 1 - NOISE
    )


def markdown(results: Results) -> str:
    rows = (
        [
            row.title,
            f"{row.target:g}",
            f"**{row.ratio():.2f}**",
            f"{min(row.ratios()):.2f} to {max(row.ratios()):.2f}",
            limit_cell(row),
            row.verdict(),
        ]
        for row in results.measured().values()
    )
    workloads = (
        [f"`{name}/{workload}`", *workload_cells(timing, row.yardstick)]
        for name, row in results.rows.items()
        for workload, timing in row.workloads.items()
        if timing.seconds or timing.error
    )
    sections = (
        f"# isokern beside its peers: {results.mode}",
        "A ratio is isokern's throughput over that of the fastest peer. " + results.summary(),
        table(["Work", "Target", "Ratio", "Its workloads", "Limit", "Verdict"], rows),
        "## Where a peer wins",
        table(
            ["Work", "Workloads"],
            ([r.title, losses(r)] for r in results.rows.values() if losses(r)),
        ),
        "## Every workload",
        table(["Workload", "Ratio", "isokern", "Peers"], workloads),
        "## Setup",
        table(["Part", "Version"], map(list, results.setup.items())),
    )
    return "\n\n".join(sections) + "\n"
