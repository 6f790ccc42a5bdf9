"""Times isokern beside its peers. Run it from the repository's root, with the peers' Python."""

import argparse
import gc
import platform
import re
import sys
from pathlib import Path

from .mode import MODES, Mode, SetupError, cpu_field
from .results import Results, RowResult, Timing
from .table import markdown, workload_cells

PEERS = ("numpy", "pytorch", "mlx", "onednn", "openblas", "sleef")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.compare", description=__doc__)
    add = parser.add_argument
    add("filter", nargs="?", default="", help="a regular expression to find in ROW/WORKLOAD")
    add("--build", type=Path, default=Path("build/dev"), help="a CMake build folder (%(default)s)")
    add("--mode", choices=MODES, default="one-thread", help="(%(default)s)")
    add("--peer", choices=PEERS, action="append", default=[], help="only this one; may be repeated")
    add("--seconds", type=float, default=0.3, help="of timing per workload (%(default)s)")
    add("--out", type=Path, metavar="DIR", help="update MODE.json, MODE.md and MODE.png there")
    action = parser.add_mutually_exclusive_group().add_argument
    action("--list", action="store_true", help="only name the workloads")
    action("--render", action="store_true", help="only remake the table and chart in --out")
    arguments = parser.parse_args()
    if arguments.render and not arguments.out:
        parser.error("--render needs --out")
    return arguments


def cpu_name() -> str:
    if not cpu_field("model name"):
        return platform.machine()
    return (
        f"{cpu_field('model name')} (family {cpu_field('cpu family')}, model {cpu_field('model')})"
    )


def measure(arguments: argparse.Namespace, mode: Mode, earlier: Results) -> Results:
    """Runs the chosen workloads. The others keep their earlier timings."""
    mode.enter()
    # These load NumPy, which must find the mode's settings in place.
    from . import peers, timing
    from .contest import ContestError
    from .library import Library
    from .rows import ROWS

    names = [f"{row.name}/{workload}" for row in ROWS for workload in row.workloads]
    chosen = list(filter(re.compile(arguments.filter).search, names))
    if not chosen:
        raise SetupError(f"no workload matches {arguments.filter!r}; --list names them")
    if arguments.list:
        print(*chosen, sep="\n")
        sys.exit()

    library = Library(arguments.build, mode)
    gc.disable()
    results = Results(mode.title)
    for row in ROWS:
        kept = earlier.rows[row.name].workloads if row.name in earlier.rows else {}
        timings = {workload: kept.get(workload, Timing()) for workload in row.workloads}
        result = RowResult(row.title, row.target, row.weight, row.yardstick, timings)
        results.rows[row.name] = result
        due = [workload for workload in row.workloads if f"{row.name}/{workload}" in chosen]
        for workload in due:
            try:
                contest = row.workloads[workload]()
                timings[workload] = Timing(
                    timing.run(contest, library, arguments.peer, arguments.seconds)
                )
            except ContestError as error:
                timings[workload] = Timing(error=str(error))
            ratio, ours, others = workload_cells(timings[workload], row.yardstick)
            print(f"  {row.name + '/' + workload:46} {ratio:>6} {ours:>10}  {others}", flush=True)
        if due and result.measured():
            print(f"{row.name}: {result.ratio():.2f}, target {row.target:g}: {result.verdict()}")
    results.setup = earlier.setup | {"CPU": cpu_name()} | library.versions() | peers.versions
    return results


def main() -> int:
    arguments = parse_arguments()
    mode = MODES[arguments.mode]
    record = arguments.out / f"{arguments.mode}.json" if arguments.out else None
    resumes = record and (arguments.render or (arguments.filter and record.exists()))
    results = Results.load(record) if record and resumes else Results(mode.title)
    if not arguments.render:
        results = measure(arguments, mode, results)
        print("; ".join(f"{part}: {version}" for part, version in results.setup.items()))
    if record and results.measured():
        from .chart import draw  # Matplotlib is slow to load

        record.parent.mkdir(parents=True, exist_ok=True)
        results.save(record)
        record.with_suffix(".md").write_text(markdown(results))
        draw(results, record.with_suffix(".png"))
        print(f"{results.summary()}\nWrote {record}, .md and .png")
    return any(timing.error for row in results.rows.values() for timing in row.workloads.values())


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (SetupError, OSError, re.error) as problem:
        sys.exit(f"compare: {problem}")
