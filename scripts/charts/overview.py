"""The charts that span scenes or commits: the ranking, each scene's time, and a history."""

import math
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

from matplotlib.ticker import FuncFormatter, MaxNLocator

from charts.panels import (
    MARKERS,
    Axes,
    Panel,
    legend_beside,
    lines_in,
    plain,
    use_log_scale,
)
from charts.results import COLOURS, MAX_LINES, Ranking, Results

WORSE, BETTER = COLOURS[3], COLOURS[2]


def draw_ranking(
    axes: Axes, ranking: Ranking, named: Sequence[dict[str, Any]], order: Sequence[str]
) -> None:
    """`order` has the named configs as the other charts do, which gives each the same colour."""

    def place(entry: dict[str, Any]) -> tuple[float, float]:
        return entry[ranking.time], entry["tightness_pct"] or 0

    def mark(entries: Sequence[dict[str, Any]], *style: str, **more: Any) -> None:
        if entries:
            axes.plot(*zip(*sorted(map(place, entries)), strict=True), *style, **more)

    entries = ranking.entries
    if ranking.one_view:
        best = [entry for entry in entries if entry["trade_off"] and not entry["lossy"]]
        mark(best, ".-", color="0.3", linewidth=1, label="best trade-offs")
    others = [entry for entry in entries if entry not in named]
    lossy = [entry for entry in others if entry["lossy"] or not entry["safe"]]
    mark(
        [entry for entry in others if entry not in lossy],
        ".",
        color="0.65",
        label="others",
        zorder=1,
    )
    mark(lossy, "x", color="0.65", markersize=4, label="others that may drop chunks", zorder=1)
    for entry in named:
        index = order.index(entry["config"])
        marker = MARKERS[index] if entry["safe"] else "X"
        label = plain(ranking.label(entry), 52)
        mark([entry], marker, color=COLOURS[index], markersize=8, label=label)
    if ranking.budget_ms:
        text = f"budget: {ranking.budget_ms:g} ms"
        axes.axvline(ranking.budget_ms, color=WORSE, linestyle="--", linewidth=1, label=text)
        if entries[0]["fits"] and entries[0]["safe"]:
            ring = {"markerfacecolor": "none", "markeredgecolor": "black", "markersize": 16}
            mark(entries[:1], "o", label="the tightest that fits", **ring)
    is_log = use_log_scale(axes, "x", [place(entry)[0] for entry in entries])
    axes.set(xlabel=ranking.time_title + (" (log scale)" if is_log else ""))
    axes.set(ylabel=ranking.tightness_title)
    axes.margins(0.06)
    legend_beside(axes)


def ranking_panels(results: Results) -> list[Panel]:
    ranking = results.ranking
    if not ranking:
        return []
    named = ranking.shortlist(MAX_LINES)
    scenes = len(results.by_scene())
    title = f"ranking of {len(ranking.entries)} over {scenes} scene{'s' * (scenes > 1)}"
    rows = lines_in([ranking.label(entry) for entry in named], 52) + 4
    draw = partial(draw_ranking, ranking=ranking, named=named, order=results.named_in_order())
    return [Panel(title, draw, max(rows, 14))]


def draw_scenes(axes: Axes, results: Results, names: Sequence[str]) -> None:
    scenes = list(results.by_scene())
    for index, name in enumerate(names):
        runs = [run for run in results.runs if run.label == name]
        offset = 0.5 * ((index + 0.5) / len(names) - 0.5)
        rows = [scenes.index(run.scene) + offset for run in runs]
        times = [run.mean_ms for run in runs]
        axes.plot(times, rows, MARKERS[index], color=COLOURS[index], label=plain(name))
    if use_log_scale(axes, "x", [run.mean_ms for run in results.runs if run.label in names]):
        axes.set_xlabel("mean ms a frame (log scale)")
    else:
        axes.set(xlabel="mean ms a frame", xlim=(0, 1.05 * axes.get_xlim()[1]))
    axes.set_yticks(range(len(scenes)), [plain(scene) for scene in scenes])
    axes.set_ylim(len(scenes) - 0.5, -0.5)
    legend_beside(axes)


def scene_panels(results: Results) -> list[Panel]:
    configs = list({run.label: run for run in results.runs}.values())
    names = [run.label for run in results.shortlist(configs, MAX_LINES)]
    part = f" ({len(names)} of {len(configs)} configs)" if len(names) < len(configs) else ""
    rows = max(lines_in(names), math.ceil(1.5 * len(results.by_scene())))
    draw = partial(draw_scenes, results=results, names=names)
    return [Panel(f"mean time in each scene{part}", draw, rows)]


def draw_history(axes: Axes, series: dict[str, Any], figure: str, title: str) -> None:
    points = series["points"]
    values = [math.nan if point[figure] is None else point[figure] for point in points]
    axes.plot(values, ".-" if len(points) < 100 else "-", color=COLOURS[0], linewidth=1.2)
    marks = [mark for mark in series["marks"] if mark["figure"] == figure]
    worded = sorted(marks, key=lambda mark: -math.fabs(mark["change"]))[:6]
    for index, mark in enumerate(marks):
        colour = "0.4" if mark["kind"] == "break" else WORSE if mark["worse"] else BETTER
        middle = (mark["from"] + mark["to"]) / 2
        if mark["kind"] == "drift":
            axes.axvspan(mark["from"], mark["to"], color=colour, alpha=0.15, linewidth=0)
        else:
            axes.axvline(middle, color=colour, linestyle=":" if mark["kind"] == "break" else "-")
        if mark in worded:
            text = "not comparable" if mark["kind"] == "break" else mark["text"]
            box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
            place = {"transform": axes.get_xaxis_transform(), "ha": "center", "va": "top"}
            axes.text(middle, 0.98 - 0.11 * (index % 2), text, color=colour, bbox=box, **place)
    # An axis that spans a tenth of the values keeps mere noise from looking like a change.
    known = [value for value in values if not math.isnan(value)]
    room = max(0.3 * (max(known) - min(known)), 0.05 * max(known)) or 1
    axes.set(ylabel=title, ylim=(max(min(known) - room / 2, 0), max(known) + room))
    axes.ticklabel_format(axis="y", style="plain", useOffset=False)
    labels = {index: plain(point["label"][-16:]) for index, point in enumerate(points)}
    axes.xaxis.set_major_locator(MaxNLocator(12, integer=True, min_n_ticks=1))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda at, _: labels.get(at, "")))


def history_panels(history: dict[str, Any], everything: bool) -> list[Panel]:
    """Those with a change come first if they cannot all be shown."""
    usual = ("ms_mean", "instructions", "cull_pct")
    ranked = []
    for series in history["history"]:
        for figure, title in history["figures"].items():
            marks = [
                mark
                for mark in series["marks"]
                if mark["figure"] == figure and mark["kind"] != "break"
            ]
            if figure in series["points"][0] and (everything or marks or figure in usual):
                scaled = ", scaled by calibration" if series["scaled"] and "ms" in title else ""
                name = f"{series['scene']}, {series['config']}: {title}{scaled}"
                draw = partial(draw_history, series=series, figure=figure, title=title)
                urgency = (not any(mark["worse"] for mark in marks), not marks, figure not in usual)
                ranked.append((urgency, Panel(name, draw, 0)))
    if everything or len(ranked) <= MAX_LINES:
        return [panel for _, panel in ranked]
    print(
        f"Drew {MAX_LINES} of {len(ranked)} charts; see --scene, --config and --kind all",
        file=sys.stderr,
    )
    return [panel for _, panel in sorted(ranked, key=lambda each: each[0])[:MAX_LINES]]
