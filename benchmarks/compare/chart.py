"""Results as a picture: a bar for each row, a dot for each workload and a tick for the target."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from .results import Results

FASTER, SLOWER, INK, GRID = "#7fb2e0", "#f0a875", "#222222", "#e4e4e4"


def draw(results: Results, path: Path) -> None:
    rows = sorted(results.measured().values(), key=lambda row: row.ratio())
    ratios = [ratio for row in rows for ratio in (*row.ratios(), row.target)]
    low, high = min(0.5, *ratios) / 1.1, max(2, *ratios) * 1.1

    figure = Figure(figsize=(10, 1.6 + 0.27 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for y, row in enumerate(rows):
        ratio = row.ratio()
        axes.barh(y, ratio - 1, 0.7, left=1, color=FASTER if ratio >= 1 else SLOWER)
        axes.plot(row.ratios(), [y] * len(row.ratios()), ".", color=INK, markersize=3.5)
        axes.vlines(row.target, y - 0.42, y + 0.42, color="crimson", linewidth=1.5)
        axes.text(
            1.06, y, f"{ratio:.2f}", transform=axes.get_yaxis_transform(), ha="right", va="center"
        )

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
    axes.legend(
        handles=[
            Patch(color=FASTER, label="mean of the row"),
            Line2D([], [], color=INK, marker=".", linestyle="", label="one workload"),
            Line2D(
                [], [], color="crimson", marker="|", markersize=11, linestyle="", label="target"
            ),
        ],
        loc="lower right",
    )
    figure.suptitle(f"isokern's throughput over the fastest peer's: {results.mode}", weight="bold")
    figure.supxlabel(f"{results.setup['CPU']}. {results.summary()}", fontsize=9)
    figure.savefig(path, dpi=130)
