"""Times isokern beside its peers. Run it from the repository's root, with the peers' Python."""

import argparse
import gc
import importlib
import pkgutil
import platform
import re
import sys
from pathlib import Path

from . import peers
from .mode import MODES, Mode, SetupError, cpu_field
from .results import Results, RowResult, Timing
from .rows import ROWS
from .table import markdown, workload_cells

PEERS = [module.name for module in pkgutil.iter_modules(peers.__path__)]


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
    from . import timing
    from .bridge import Bridge, Workload, WorkloadError

    bridge = Bridge(arguments.build, mode)
    members: dict[str, list[Workload]] = {name: [] for name in ROWS}
    for workload in bridge.workloads():
        for name in workload.rows:
            members[name].append(workload)
    names = [f"{name}/{workload.name}" for name in ROWS for workload in members[name]]
    chosen = list(filter(re.compile(arguments.filter).search, names))
    if not chosen:
        raise SetupError(f"no workload matches {arguments.filter!r}; --list names them")
    if arguments.list:
        print(*chosen, sep="\n")
        sys.exit()

    rivals = [importlib.import_module(f".{p}", peers.__name__) for p in arguments.peer or PEERS]
    versions = bridge.versions() | {peer.NAME: peer.version(bridge) for peer in rivals}
    results = Results(mode.title, earlier.setup | {"CPU": cpu_name()} | versions)
    absent = [peer.NAME for peer in rivals if hasattr(peer, "sits_out") and peer.sits_out(bridge)]
    gc.disable()
    for name, row in ROWS.items():
        kept = earlier.rows[name].workloads if name in earlier.rows else {}
        timings = {workload.name: kept.get(workload.name, Timing()) for workload in members[name]}
        result = RowResult(row.title, row.target, row.limit, row.counts, row.yardstick, timings)
        results.rows[name] = result
        due = [workload for workload in members[name] if f"{name}/{workload.name}" in chosen]
        for workload in [] if row.yardstick in absent else due:
            try:
                measured = Timing(timing.run(bridge, row, workload, rivals, arguments.seconds))
            except WorkloadError as error:
                measured = Timing(error=str(error))
            timings[workload.name] = measured
            ratio, ours, others = workload_cells(measured, row.yardstick)
            print(f"  {name + '/' + workload.name:60} {ratio:>6} {ours:>10}  {others}", flush=True)
        if due and result.measured():
            print(f"{name}: {result.ratio():.2f}, target {row.target:g}: {result.verdict()}")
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
    except (SetupError, ImportError, OSError, re.error) as problem:
        sys.exit(f"compare: {problem}")
