#!/usr/bin/python3
"""Measures every culler and peer on the view sets, warm and cold, and the leaders by distance."""

import argparse
import csv
import io
import itertools
import json
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import common
from common import Run

sys.path.append(str(common.ROOT / "scripts"))
from charts import panels

CULLERS = [
    "frustum",
    "graph",
    "graph:slope=on",
    "grid",
    "raster",
    "raster:slabs=on,join=on",
    "graph+raster",
    "beam:quality=fast",
    "beam",
    "beam:quality=best",
]
IN_README = ["graph", "raster", "beam", "beam:quality=best"]
PASSES = 3

CITY = "augsburg"
GROUPS = {
    "Open air": common.OPEN_AIR,
    "On the ground": [name for name in common.OPEN_AIR if name.endswith("surface")],
    "Flight": [name for name in common.OPEN_AIR if name.endswith("high")],
    "Caves": common.CAVES,
    "Buildings": common.CASTLE,
    "City": [f"{CITY}.walk", f"{CITY}.fly"],
}
SET_COLUMNS = ["quad_efficiency_pct", "ms_mean", "ms_cold", "false_culls"]

DISTANCES = [16, 32, 64, 128]
GENERATED = {"town": 128, "hills": 64}  # each world is wide enough for this distance
CAMERAS = 8  # for each kind of path and distance
CENTRE_CHUNKS = 6  # the cameras stay this near the middle of the world


@dataclass
class Score:
    efficiency: float  # by quads
    ms: float
    false_culls: int
    cold_ms: float = 0


# A table's title, and how it writes a score.
MEASURES: dict[str, Callable[[Score], str]] = {
    "Efficiency by quads, %": lambda score: f"{score.efficiency:.1f}",
    "Mean ms a frame": lambda score: f"{score.ms:#.3g}",
    "False culls": lambda score: f"{score.false_culls:,}",
}


@dataclass
class Measurements:
    runs: dict[str, dict[str, Run]]  # by view set, then by culler

    def score(self, view_sets: list[str], name: str) -> Score:
        summaries = [self.runs[view_set][name]["summary"] for view_set in view_sets]
        return Score(
            statistics.mean(summary["quad_efficiency_pct"] for summary in summaries),
            common.geometric_mean(summary["ms_mean"] for summary in summaries),
            sum(summary["false_culls"] for summary in summaries),
            common.geometric_mean(summary["ms_cold"] for summary in summaries),
        )

    def title(self, name: str) -> str:
        run = self.runs[common.OPEN_AIR[0]][name]
        notes = ["lossy"] if run["lossy"] else []
        notes += [run["declared_range"]] if "declared_range" in run else []
        return f"{name} ({', '.join(notes)})" if notes else name


def compare(args: argparse.Namespace, specs: dict[str, str], *words: object) -> dict[str, Run]:
    runs = common.measure(args, "compare", *words, *common.culler_options(specs.values()))
    return dict(zip(specs, runs, strict=True))


def scoring(args: argparse.Namespace) -> list[object]:
    quick = ["--screen", "96x54", "--warmup", 1] if args.quick else []
    return ["--truth", "--repeat", 1 if args.quick else PASSES, *quick]


def city_file(args: argparse.Namespace) -> Path:
    return Path(args.samples) / "worlds" / "luanti" / f"{CITY}.cbw"


def world_of(args: argparse.Namespace, view_set: str) -> Path:
    name = view_set.rpartition(".")[0]
    return city_file(args) if name == CITY else common.sample_world(args, name)


# ---- The view sets ----


def embree_spec(args: argparse.Namespace) -> dict[str, str]:
    plugin = args.cullbench.resolve().parent / "plugins" / "embree" / "embree.so"
    return {"Embree": f"plugin:file={plugin}"} if plugin.exists() else {}


def measure_view_sets(args: argparse.Namespace, specs: dict[str, str]) -> Measurements:
    """One command plays them all, so that a peer's runtime starts only once."""
    view_sets = common.VIEW_SETS + GROUPS["City"]
    with tempfile.TemporaryDirectory() as folder:
        scenes = [Path(folder) / f"{name}.json" for name in view_sets]
        for name, file in zip(view_sets, scenes, strict=True):
            world, path = world_of(args, name), args.samples / "views" / f"{name}.csv"
            scene = {"name": name, "world": str(world.resolve()), "path": str(path.resolve())}
            file.write_text(json.dumps(scene), encoding="utf-8")
        cullers = common.culler_options(specs.values())
        frames = ["--frames", 3] if args.quick else []
        runs = common.measure(args, "compare", *scenes, *cullers, *scoring(args), *frames)
    return Measurements(
        {
            name: dict(zip(specs, (run for run in runs if run["scene"] == name), strict=True))
            for name in view_sets
        }
    )


def group_table(measured: Measurements, names: list[str], cell: Callable[[Score], str]) -> str:
    rows = [
        [measured.title(name), *(cell(measured.score(sets, name)) for sets in GROUPS.values())]
        for name in names
    ]
    return common.table(["Culler", *GROUPS], rows)


def readme_table(measured: Measurements, names: list[str]) -> str:
    rows = []
    for name in names:
        air, city = (measured.score(GROUPS[group], name) for group in ("Open air", "City"))
        cells = [f"{air.efficiency:.1f}", f"{air.ms:#.3g}", f"{city.efficiency:.1f}"]
        wrong = measured.score(list(measured.runs), name).false_culls
        rows.append([measured.title(name), *cells, f"{city.ms:#.3g}", f"{wrong:,}"])
    places = ["Open air: efficiency %", "Open air: ms", "City: efficiency %", "City: ms"]
    return common.table(["Culler", *places, "False culls, all views"], rows)


def write_sets(measured: Measurements, file: Path) -> None:
    with file.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(["views", "culler", *SET_COLUMNS])
        for view_set, runs in measured.runs.items():
            for name, run in runs.items():
                figures = [f"{run['summary'][column]:.4g}" for column in SET_COLUMNS]
                writer.writerow([view_set, name, *figures])


def plot_efficiency(measured: Measurements, names: list[str], file: Path) -> None:
    scores = {measured.title(name): measured.score(common.OPEN_AIR, name) for name in names}
    figure, (axes,) = panels.new_figure([4.6])
    points = [(name, own.ms, own.efficiency, own.false_culls) for name, own in scores.items()]
    panels.scatter(axes, points, "quads")
    axes.set_title("The six open-air view sets, warm: up and left is better", loc="left")
    file.write_bytes(panels.encode(figure, "png"))


def isa_table(args: argparse.Namespace, best: str) -> str:
    x86 = ["scalar", "sse4", "avx2", "avx512"]
    sets = x86[: x86.index(best) + 1] if best in x86 else ["scalar", best]
    specs = {isa: f"beam:isa={isa}" for isa in sets}
    runs = compare(args, specs, *common.view_options(args, common.OPEN_AIR[0]))
    times = [run["summary"]["ms_mean"] for run in runs.values()]
    return common.table(sets, [[f"{times[0] / ms:.1f}" for ms in times]])


def publish_view_sets(args: argparse.Namespace) -> None:
    specs = {spec: spec for spec in CULLERS} | dict(args.headline + args.peer) | embree_spec(args)
    measured = measure_view_sets(args, specs)
    measures = MEASURES | {"Mean ms a frame with cold caches": lambda own: f"{own.cold_ms:#.3g}"}
    sections = []
    for title, cell in measures.items():
        sections += [f"## {title}", group_table(measured, list(specs), cell)]
    best_isa = measured.runs[common.OPEN_AIR[0]]["beam"]["isa"]
    common.write_page(
        args,
        "cullers",
        "Every culler and peer",
        "Each [view set](README.md#the-sample-worlds) gets a `compare --truth` of three "
        "interleaved passes, at distance 12 and 1920x1080, on one thread. Its cameras are "
        "unrelated, so nothing gains from reuse. For a kind of place, efficiency is the mean over "
        "its sets, time the geometric mean, and false culls the total. The open air is the ground "
        "and flight together. A peer that draws a cylinder or a sphere is scored within that, "
        "and so has fewer chunks to deal with. [cullers.csv](cullers.csv) has each set, and "
        "[Peers](../docs/peers.md) says how other people's cullers were set up.",
        "![Efficiency against time](cullers.png)",
        *sections,
        "## beam by instruction set",
        f"Times as fast as plain C, on `{common.OPEN_AIR[0]}`. The tables above use `{best_isa}`.",
        isa_table(args, best_isa),
    )
    write_sets(measured, args.out / "cullers.csv")
    plot_efficiency(measured, list(specs), args.out / "cullers.png")
    leaders = IN_README + [name for name, _ in args.headline]
    common.replace_readme_block(args, readme_table(measured, leaders))


# ---- Time against distance ----

# By distance, then by culler.
Series = dict[int, dict[str, Score]]


def distances_of(args: argparse.Namespace) -> list[int]:
    return [4, 8] if args.quick else DISTANCES


def chunk_bounds(args: argparse.Namespace, world: Path) -> dict[str, tuple[int, int]]:
    """The first and last chunk along x and z."""
    bounds = json.loads(common.cullbench(args, "info", world, "--json", "-"))["bounds"]
    low, high = bounds["min"], bounds["max"]
    return {"x": (low[0] // 16, high[0] // 16), "z": (low[2] // 16, high[2] // 16)}


def central_cameras(
    args: argparse.Namespace, world: Path, bounds: dict[str, tuple[int, int]], kind: str
) -> list[dict[str, str]]:
    """Cameras two seconds apart on a path generated in the middle of the world."""
    x, z = (16 * ((first + last + 1) // 2) for first, last in bounds.values())
    reach = 16 * CENTRE_CHUNKS
    crop = f"--crop={x - reach},{z - reach}:{x + reach - 1},{z + reach - 1}"
    timing = ["--fps", 1, "--length", 2 * CAMERAS]
    text = common.cullbench(args, "gen", "path", kind, "--world", world, crop, *timing)
    return list(csv.DictReader(io.StringIO(text)))[::2]


def room_round(camera: dict[str, str], bounds: dict[str, tuple[int, int]]) -> int:
    """The greatest distance whose range stays within the world."""
    chunks = {axis: int(float(camera[axis]) // 16) for axis in bounds}
    return min(min(chunks[a] - first, last - chunks[a]) for a, (first, last) in bounds.items())


def score_frames(frames: list[dict[str, float]]) -> Score:
    def total(column: str) -> float:
        return sum(frame[column] for frame in frames)

    efficiency = 100 * total("hidden_culled_quads") / total("hidden_quads")
    return Score(efficiency, total("ms") / len(frames), round(total("false_culls")))


def measure_distances(
    args: argparse.Namespace, specs: dict[str, str], world: Path, path: Path
) -> dict[str, Series]:
    """A path holds all the distances that have the same cullers, which then prepare only once."""
    bounds = chunk_bounds(args, world)
    cameras = {kind: central_cameras(args, world, bounds, kind) for kind in ("walk", "fly")}
    room = min(room_round(camera, bounds) for own in cameras.values() for camera in own)
    reach = {name: int(distance) for name, distance in args.up_to}
    series: dict[str, Series] = {kind: {} for kind in cameras}
    for entrants, distances in itertools.groupby(
        (distance for distance in distances_of(args) if distance <= room),
        lambda distance: {n: spec for n, spec in specs.items() if distance <= reach.get(n, room)},
    ):
        parts = list(itertools.product(distances, cameras))
        columns = ["x", "y", "z", "yaw", "pitch"]
        lines = [",".join([*columns, "distance"])]
        for distance, kind in parts:
            lines += [",".join([*(c[n] for n in columns), str(distance)]) for c in cameras[kind]]
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")

        runs = compare(args, entrants, "--world", world, "--path", path, *scoring(args))
        for index, (distance, kind) in enumerate(parts):
            own = slice(index * CAMERAS, (index + 1) * CAMERAS)
            series[kind][distance] = {n: score_frames(r["frames"][own]) for n, r in runs.items()}
    return series


def plot_distances(measured: dict[str, Series], names: list[str], file: Path) -> None:
    figure, rows = panels.new_figure([2.5] * len(measured))
    for axes, (title, series) in zip(rows, measured.items(), strict=True):
        lines = [(n, [(d, own[n].ms) for d, own in series.items() if n in own]) for n in names]
        axes.set_xscale("log")
        panels.against_key(axes, "distance", {str(d): d for d in series}, lines)
        panels.time_axis(axes, "mean ms", [ms for _, points in lines for _, ms in points])
        axes.set_title(f"{title}: mean time against distance", loc="left")
    file.write_bytes(panels.encode(figure, "png"))


def publish_distances(args: argparse.Namespace) -> None:
    specs = {spec: spec for spec in ("graph", "beam")} | dict(args.headline)
    measured: dict[str, Series] = {}
    with tempfile.TemporaryDirectory() as folder:
        worlds = {"Augsburg": city_file(args)}
        for kind, distance in GENERATED.items():
            wide = 2 * (min(distance, max(distances_of(args))) + CENTRE_CHUNKS + 1)
            file = worlds[f"Generated {kind}"] = Path(folder) / f"{kind}.cbw"
            common.cullbench(args, "gen", "world", kind, "--size", wide, "--seed", 1, "-o", file)
        for name, world in worlds.items():
            by_kind = measure_distances(args, specs, world, Path(folder) / "cameras.csv")
            measured |= {f"{name}, {kind}": series for kind, series in by_kind.items()}

    sections = []
    for title, series in measured.items():
        sections.append(f"## {title}")
        for measure, cell in MEASURES.items():
            rows = [
                [n, *(cell(own[n]) if n in own else "-" for own in series.values())] for n in specs
            ]
            sections.append(common.table([measure, *map(str, series)], rows))
    common.write_page(
        args,
        "distance",
        "Time against distance",
        f"{CAMERAS} cameras from a path generated in the middle of each world, at every distance "
        "whose range stays inside it. Augsburg is a real city, 142 chunks wide. Each is a `compare "
        "--truth` at 1920x1080, on one thread, warm, in three interleaved passes. A column is a "
        "distance, and a dash was not measured. [Peers](../docs/peers.md) says how other people's "
        "cullers were set up, and in what range they are scored.",
        "![Time against distance](distance.png)",
        *sections,
    )
    plot_distances(measured, list(specs), args.out / "distance.png")


def main() -> None:
    parser = common.make_parser(__doc__)
    for flag, second, meaning in [
        ("--peer", "SPEC", "another culler, such as plugin:file=F.so; may be repeated"),
        ("--headline", "SPEC", "a peer that is also in the README, and measured by distance"),
        ("--up-to", "DISTANCE", "the longest distance at which that peer is measured"),
    ]:
        parser.add_argument(
            flag, nargs=2, action="append", default=[], metavar=("NAME", second), help=meaning
        )
    parser.add_argument("--quick", action="store_true", help="a tiny run, to try the set-up")
    parser.add_argument("--only", choices=["cullers", "distance"], help="make just this page")
    args = parser.parse_args()
    if args.only != "distance":
        publish_view_sets(args)
    if args.only != "cullers":
        publish_distances(args)


if __name__ == "__main__":
    main()
