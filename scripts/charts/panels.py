"""The charts of `cullbench plot`. Each panel draws one scene's runs."""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import (
    LogLocator,
    MaxNLocator,
    NullFormatter,
    NullLocator,
    StrMethodFormatter,
)

from charts.results import COLOURS, MAX_LINES, Results, Run, efficiency_measure, spread
from charts.sweeps import Sweep, find_sweep

Axes = Any
DASHES = ["-", (0, (6, 3)), (0, (3, 6)), (0, (1, 5))]
MARKERS = "osD^vP*h"
MAX_BARS = 16

# A line's name, then for each of its points x and y.
Line = tuple[str, Sequence[tuple[float, float | None]]]


@dataclass
class Panel:
    title: str
    draw: Callable[[Axes], None]
    rows: int  # lines of text, in the bars' names or the legend
    beside: Callable[[Axes], None] | None = None  # a narrow chart with the same rows


def wrap(name: str, width: int) -> list[str]:
    """Breaks lines at spaces, and after the commas of a spec."""
    printable = "".join(letter if letter.isprintable() else " " for letter in name)
    # textwrap breaks only at white space, so a form feed marks the commas and is then taken out.
    lines = textwrap.wrap(
        printable.replace(",", ",\f"), width, replace_whitespace=False, break_on_hyphens=False
    )
    return [line.replace("\f", "") for line in lines]


def lines_in(names: Sequence[str], width: int = 44) -> int:
    return sum(len(wrap(name, width)) for name in names)


def plain(name: str, width: int = 44) -> str:
    """A user's name as text: matplotlib reads $...$ as mathematics and hides labels from _."""
    return "\u200b" + "\n".join(wrap(name, width)).replace("$", r"\$")


def line_style(index: int, covered: int) -> dict[str, Any]:
    """`covered` counts the earlier lines that this one could hide, or be taken for."""
    dashes = DASHES[min(covered, len(DASHES) - 1)]
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": dashes, "linewidth": 1.2}


def use_log_scale(axes: Axes, along: str, times: Sequence[float]) -> bool:
    """Switches to a logarithmic scale if the times span too much for a linear one."""
    if min(times) <= 0 or max(times) < 12 * min(times):
        return False
    getattr(axes, f"set_{along}scale")("log")
    axis = getattr(axes, f"{along}axis")
    axis.set_major_locator(LogLocator(subs=(1,) if max(times) > 300 * min(times) else (1, 2, 5)))
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_formatter(NullFormatter())
    return True


def legend_beside(axes: Axes) -> None:
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, borderaxespad=0)


def nearly_equal(first: Sequence[float], second: Sequence[float]) -> bool:
    return not any(abs(a - b) > 0.01 * a for a, b in zip(first, second, strict=False))


def by_frame(axes: Axes, runs: Sequence[Run], values: Callable[[Run], Sequence[Any]]) -> None:
    drawn: list[list[float]] = []
    for index, run in enumerate(runs):
        ys = [math.nan if y is None else y for y in values(run)]
        marker = "." if len(ys) < 50 else None
        label = plain(run.label)
        covered = sum(nearly_equal(ys, other) for other in drawn)
        drawn.append(ys)
        axes.plot(
            run.values("frame"),
            ys,
            label=label,
            marker=marker,
            **line_style(index, covered),
        )
    axes.set_xlabel("frame")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend_beside(axes)


def time_axis(axes: Axes, label: str, spanned: Sequence[float]) -> None:
    if use_log_scale(axes, "y", spanned):
        axes.set_ylabel(f"{label} (log scale)")
    else:
        axes.set(ylabel=label, ylim=(0, None))


def times(axes: Axes, runs: Sequence[Run]) -> None:
    by_frame(axes, runs, lambda run: run.values("ms"))
    # A culler that reuses work has a tiny median and rare long frames, and both must show.
    time_axis(axes, "ms", [run.percentile_ms(rank) for run in runs for rank in (50, 99)])


def chunks(axes: Axes, runs: Sequence[Run]) -> None:
    by_frame(axes, runs, lambda run: run.shares("culled", "candidates"))
    axes.set(ylabel="% of candidates", ylim=(-2, 102))


def kept(axes: Axes, runs: Sequence[Run]) -> None:
    """Unlike the share of candidates culled, this counts what is kept outside the frustum too."""
    first = runs[0]
    if all(run.values("candidates") == first.values("candidates") for run in runs):
        candidates = [frame.get("candidates", 0) for frame in first.frames]
        axes.fill_between(first.values("frame"), candidates, color="0.9", label="candidates")
    by_frame(axes, runs, lambda run: [frame.get("drawn") for frame in run.frames])
    axes.set(ylabel="chunks", ylim=(0, None))


def quads(axes: Axes, runs: Sequence[Run]) -> None:
    by_frame(axes, runs, lambda run: run.shares("culled_quads", "candidate_quads"))
    axes.set(ylabel="% of candidates' quads", ylim=(-2, 102))


def casters(axes: Axes, runs: Sequence[Run]) -> None:
    """The casters drawn, over those needed, with a cross at each frame that lost one."""
    scored = [run for run in runs if run.values("needed_casters")]
    for run in scored[:1]:
        needed = run.values("needed_casters")
        axes.fill_between(run.values("frame"), needed, color="0.85", label="needed")
    wrong = [frame for run in scored for frame in run.frames if frame.get("false_caster_culls")]
    if wrong:
        places = [frame["frame"] for frame in wrong], [frame["casters"] for frame in wrong]
        axes.scatter(*places, marker="x", color="black", zorder=3, label="a caster lost")
    by_frame(axes, runs, lambda run: run.values("casters"))
    axes.set(ylabel="chunks", ylim=(0, None))


def shadow_times(axes: Axes, runs: Sequence[Run]) -> None:
    by_frame(axes, runs, lambda run: run.values("shadow_ms"))
    axes.set(ylabel="ms", ylim=(0, None))


def against_key(axes: Axes, key: str, ticks: dict[str, float], lines: Sequence[Line]) -> None:
    """Set the x axis's scale first, since that replaces its ticks."""
    for index, (name, points) in enumerate(lines):
        xs, ys = [x for x, _ in points], [math.nan if y is None else y for _, y in points]
        marker = MARKERS[index % len(MARKERS)]
        axes.plot(
            xs,
            ys,
            label=plain(name),
            marker=marker,
            markersize=5,
            **line_style(index, index // len(COLOURS)),
        )
    texts = spread(sorted(ticks, key=lambda text: ticks[text]), 12)
    axes.set_xticks([ticks[text] for text in texts], [plain(text, 16) for text in texts])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel(plain(key) + (" (log scale)" if axes.get_xscale() == "log" else ""))
    legend_beside(axes)


def swept(axes: Axes, sweep: Sweep, figure: str) -> None:
    lines = [
        (name, [(x, run.figure(figure)) for x, run in line]) for name, line in sweep.lines.items()
    ]
    axes.set_xscale("log" if sweep.logarithmic else "linear")
    against_key(axes, sweep.key, sweep.ticks, lines)
    if figure == "ms_mean":
        time_axis(axes, "mean ms a frame", [y or 0 for _, points in lines for _, y in points])
    else:
        axes.set(ylabel="% of candidates' quads", ylim=(-2, 102))


def name_bars(axes: Axes, runs: Sequence[Run]) -> None:
    axes.set_yticks(range(len(runs)), [plain(run.label) for run in runs])
    axes.invert_yaxis()
    axes.grid(axis="y", visible=False)


def stages(axes: Axes, runs: Sequence[Run]) -> None:
    """One run's stages by frame, or the means of several side by side."""
    names = list(dict.fromkeys(name for run in runs for name in run.stages))
    labels = [plain(name.removesuffix("_ms")) for name in names]
    if len(runs) == 1 and len(runs[0].frames) > 1:
        layers = [[frame.get(name, 0) for frame in runs[0].frames] for name in names]
        axes.stackplot(runs[0].values("frame"), layers, labels=labels, colors=COLOURS)
        axes.plot(runs[0].values("frame"), runs[0].values("ms"), "k", label="all culling", lw=0.6)
        axes.set(xlabel="frame", ylabel="ms")
    else:
        wholes = [run.mean_ms for run in runs]
        axes.barh(range(len(runs)), wholes, label="not in a stage", color="#BBBBBB")
        ends = [0.0] * len(runs)
        for index, name in enumerate(names):
            widths = [(run.mean(name) or 0) if name in run.stages else 0 for run in runs]
            colour = COLOURS[index % len(COLOURS)]
            axes.barh(range(len(runs)), widths, left=ends, label=labels[index], color=colour)
            ends = [end + width for end, width in zip(ends, widths, strict=True)]
        axes.set_xlabel("mean ms a frame")
        name_bars(axes, runs)
    legend_beside(axes)


def note_bars(
    axes: Axes, runs: Sequence[Run], bars: Sequence[tuple[float, float]], key: str
) -> None:
    """Each bar is its time and where its marks end. `key` names the speed-up to write there."""
    speedups = [run.speedup(key) for run in runs]
    references = {speedup["over"] for speedup in speedups if speedup}
    for row, (run, speedup, (ms, end)) in enumerate(zip(runs, speedups, bars, strict=True)):
        notes = [f"mean {ms:#.3g} ms"]
        if speedup and speedup["over"] != run.name:
            notes.append(speedup["text"])
        if run.section("summary").get("doubt"):
            notes.append("in doubt")
        note = plain(", ".join(notes), 200)
        axes.annotate(note, (end, row), (6, 0), textcoords="offset points", va="center")
    label = "ms a frame"
    if len(references) == 1:
        label += f"; speed-ups are against {min(references)}"
    elif references:
        label += "; speed-ups are against the first run with the same swept values"
    if any(speedup.get("within_noise") for speedup in speedups):
        label += "; ~ noise could explain the difference"
    axes.set(xlabel=plain(label, 100), xlim=(0, 1.55 * max(end for _, end in bars) or 1))
    name_bars(axes, runs)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False, ncol=4, borderaxespad=0)


def drawn_bars(axes: Axes, runs: Sequence[Run]) -> None:
    means = [run.mean("drawn") or 0 for run in runs]
    bars = axes.barh(range(len(runs)), means, color=COLOURS[1])
    axes.bar_label(bars, [f"{mean:,.0f}" for mean in means], padding=4)
    axes.set(xlabel="chunks drawn a frame", xlim=(0, 1.3 * max(means) or 1))
    axes.grid(axis="y", visible=False)


def ladder(axes: Axes, runs: Sequence[Run]) -> None:
    """Bars are means, which count every frame and are what a speed-up compares."""
    rows = range(len(runs))
    medians, tails = ([run.percentile_ms(rank) for run in runs] for rank in (50, 95))
    axes.barh(rows, [run.mean_ms for run in runs], color=COLOURS[5], label="mean")
    axes.plot(medians, rows, "o", color="black", markersize=3.5, label="median")
    axes.plot(tails, rows, "|", color="black", markersize=12, label="p95")
    colds = [run.figure("ms_cold") or math.nan for run in runs]
    if not all(map(math.isnan, colds)):
        axes.plot(colds, rows, "D", color=COLOURS[0], markersize=4, label="cold")
    bars = [
        (run.mean_ms, max(run.mean_ms, run.percentile_ms(95), cold))
        for run, cold in zip(runs, colds, strict=True)
    ]
    note_bars(axes, runs, bars, "speedup")


def whole_frames(axes: Axes, runs: Sequence[Run]) -> None:
    rows, wholes = range(len(runs)), [run.mean("frame_ms") or 0 for run in runs]
    renderers = " or ".join(dict.fromkeys(str(run.renderer) for run in runs))
    axes.barh(rows, wholes, color=COLOURS[1], label=plain(f"drawing, on {renderers}", 60))
    axes.barh(rows, [run.mean_ms for run in runs], color=COLOURS[0], label="culling on the CPU")
    note_bars(axes, runs, [(ms, ms) for ms in wholes], "frame_speedup")


def scatter(axes: Axes, points: Sequence[tuple[str, float, float, int]], counted: str) -> None:
    """Each point is a name, mean milliseconds, efficiency by `counted`, and false culls."""
    for index, (name, ms, efficiency_pct, _) in enumerate(points):
        marker = MARKERS[(index + index // len(COLOURS)) % len(MARKERS)]
        colour = COLOURS[index % len(COLOURS)]
        axes.plot(ms, efficiency_pct, marker, color=colour, markersize=8, label=plain(name))
    wrong = [point for point in points if point[3]]
    ring = {"markersize": 17, "markerfacecolor": "none", "markeredgecolor": "black"}
    if wrong:
        xs, ys = [point[1] for point in wrong], [point[2] for point in wrong]
        axes.plot(xs, ys, "o", label="has false culls (how many)", **ring)
    for _, ms, efficiency_pct, count in wrong:
        axes.annotate(
            f"{count:,}", (ms, efficiency_pct), (0, -20), textcoords="offset points", ha="center"
        )
    is_log = use_log_scale(axes, "x", [point[1] for point in points])
    axes.set_xlabel("mean ms a frame" + (" (log scale)" if is_log else ""))
    axes.set(ylabel=f"% of hidden {counted} culled", ylim=(-4, 104))
    axes.margins(x=0.08)
    legend_beside(axes)


def efficiency(axes: Axes, runs: Sequence[Run]) -> None:
    figure, counted = efficiency_measure(runs)
    points = [
        (run.label, run.mean_ms, share, run.false_culls)
        for run in runs
        if (share := run.figure(figure)) is not None
    ]
    scatter(axes, points, counted)


# Each kind's title, how to draw it, and whether a run has what it needs.
CHARTS: dict[str, tuple[str, Callable[..., None], Callable[[Run], bool]]] = {
    "frame": ("mean time of a whole frame", whole_frames, lambda run: bool(run.renderer)),
    "ladder": ("mean time of each configuration", ladder, lambda run: True),
    "ms": ("time by frame", times, lambda run: True),
    "cull": ("chunks culled, by frame", chunks, lambda run: run.cull_pct is not None),
    "drawn": ("chunks drawn, by frame", kept, lambda run: bool(run.values("drawn"))),
    "quads": ("geometry culled, by frame", quads, lambda run: run.quad_cull_pct is not None),
    "casters": ("shadow casters, by frame", casters, lambda run: bool(run.values("casters"))),
    "shadow-ms": (
        "time to find shadow casters, by frame",
        shadow_times,
        lambda run: bool(run.values("shadow_ms")),
    ),
    "stages": ("time by stage", stages, lambda run: bool(run.stages)),
    "efficiency": (
        "efficiency against mean time",
        efficiency,
        lambda run: run.efficiency_pct is not None,
    ),
}


def part_of(shown: Sequence[Any], whole: Sequence[Any], what: str) -> str:
    return f" ({len(shown)} of {len(whole)} {what})" if len(shown) < len(whole) else ""


def sweep_panels(runs: Sequence[Run], results: Results) -> list[Panel]:
    sweep = find_sweep(runs)
    if not sweep:
        return []
    shown = sweep.keeping(results.shortlist(runs, MAX_LINES))
    part = part_of(list(shown.lines), list(sweep.lines), "lines")
    return [
        Panel(
            f"{runs[0].scene}: {title} against {sweep.key}{part}",
            partial(swept, sweep=shown, figure=figure),
            lines_in(list(shown.lines)),
        )
        for title, figure in [("mean time", "ms_mean"), ("geometry culled", "quad_cull_pct")]
        if any(run.figure(figure) is not None for run in runs)
    ]


def panels_of(kind: str, runs: Sequence[Run], results: Results) -> list[Panel]:
    """Empty if the scene's runs lack what the kind needs. Of many runs it draws a shortlist."""
    if kind == "sweep":
        return sweep_panels(runs, results)
    title, draw_chart, suits = CHARTS[kind]
    if not any(map(suits, runs)):
        return []
    runs = [run for run in runs if suits(run) or kind == "stages"]
    has_bars = kind in ("frame", "ladder", "stages")
    shown = results.shortlist(runs, MAX_BARS if has_bars else MAX_LINES)
    names = [run.label for run in shown]
    rows = len(names) * max(lines_in([name]) for name in names) if has_bars else lines_in(names)
    panel = Panel(
        f"{runs[0].scene}: {title}{part_of(shown, runs, 'runs')}",
        partial(draw_chart, runs=shown),
        rows + 2,
    )
    if kind in ("frame", "ladder") and shown[0].values("drawn"):
        panel.beside = partial(drawn_bars, runs=shown)
    return [panel]


def style(axes: Axes) -> None:
    axes.grid(alpha=0.3)
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)


def blank_figure(heights: Sequence[float]) -> Figure:
    matplotlib.rcParams.update({"font.size": 9, "svg.hashsalt": "cullbench"})
    return Figure(figsize=(11, sum(heights)), constrained_layout=True)


def new_figure(heights: Sequence[float]) -> tuple[Figure, list[Axes]]:
    """One column of charts whose axes line up."""
    figure = blank_figure(heights)
    grid = figure.subplots(len(heights), squeeze=False, gridspec_kw={"height_ratios": heights})
    for axes in grid[:, 0]:
        style(axes)
    return figure, list(grid[:, 0])


def encode(figure: Figure, image_format: str) -> bytes:
    image = io.BytesIO()
    dpi = min(110, 60000 / figure.get_figheight())  # the renderer stops at 65,535 pixels
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(image, format=image_format, dpi=dpi, metadata={"Date": None})
    return image.getvalue()


def draw(panels: Sequence[Panel], image_format: str) -> bytes:
    """Each panel is laid out alone, so that one's long names do not narrow the others."""
    heights = [max(2.8 if panel.rows else 2.2, 0.9 + 0.21 * panel.rows) for panel in panels]
    figure = blank_figure(heights)
    parts = figure.subfigures(len(panels), squeeze=False, height_ratios=heights)
    for part, panel in zip(parts[:, 0], panels, strict=True):
        part.suptitle(plain(panel.title, 120), x=0.01, ha="left", fontweight="bold", fontsize=11)
        drawers = [panel.draw, panel.beside] if panel.beside else [panel.draw]
        widths = {"width_ratios": [3, 1][: len(drawers)]}
        row = part.subplots(1, len(drawers), squeeze=False, sharey=True, gridspec_kw=widths)
        for axes, drawer in zip(row[0], drawers, strict=True):
            style(axes)
            drawer(axes)
    return encode(figure, image_format)
