"""Results as a picture: a bar for each row that counts, against its fastest peer."""

from pathlib import Path

from matplotlib.figure import Figure

from .results import NOISE, Results

FASTER, LEVEL, SLOWER, INK, GRID = "#4f93ce", "#a8a8a8", "#e8873d", "#222222", "#e4e4e4"


def draw(results: Results, path: Path) -> None:
    rows = results.counted()
    ratios = [row.ratio_to_fastest() for row in rows]
    low, high = min([0.5, *ratios]) / 1.2, max([2, *ratios]) * 1.2

    figure = Figure(figsize=(9, 1.3 + 0.23 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for y, ratio in enumerate(ratios):
        colour = FASTER if ratio > 1 + NOISE else SLOWER if ratio < 1 - NOISE else LEVEL
        axes.barh(y, ratio - 1, 0.7, left=1, color=colour)
        axes.text(max(ratio, 1) * 1.02, y, f"{ratio:.2f}", va="center", fontsize=9)

    ticks = [tick for tick in (0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128) if low <= tick <= high]
    axes.set(xscale="log", xlim=(low, high), ylim=(-0.7, len(rows) - 0.3))
    axes.set_xticks(ticks, [f"{tick:g}x" for tick in ticks])
    axes.set_yticks(range(len(rows)), [row.title for row in rows], fontsize=9)
    axes.minorticks_off()
    axes.tick_params(length=0)
    axes.grid(axis="x", color=GRID)
    axes.set_axisbelow(True)
    axes.axvline(1, color=INK, linewidth=0.8)
    axes.spines[:].set_visible(False)
    figure.suptitle(f"isokern's throughput over the fastest peer's: {results.mode}", weight="bold")
    figure.supxlabel(f"{results.setup['CPU']}. {results.summary()}", fontsize=9)
    figure.savefig(path, dpi=130)
