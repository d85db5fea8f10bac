#!/usr/bin/python3
"""Measures the meshers, the geometry that culling saves, and the cost of streaming."""

import argparse
import json
import statistics
import tempfile
from collections.abc import Sequence
from pathlib import Path

import common
import matplotlib.pyplot as plt

SCENES = common.ROOT / "scenes"
CULLERS = ["graph", "raster", "beam"]
SAMPLES = ["natural-1.17.1", "castle-1.16.4"]
GEOMETRY_SETS = [f"natural-1.17.1.{kind}" for kind in ("surface", "high", "cave")]


def generate(args: argparse.Namespace, folder: Path, kind: str, size: int) -> Path:
    file = folder / f"{kind}-{size}.cbw"
    common.cullbench(args, "gen", "world", kind, "--size", size, "-o", file)
    return file


def meshers(args: argparse.Namespace, folder: Path) -> str:
    worlds = {name: common.sample_world(args, name) for name in SAMPLES}
    worlds["generated checkerboard"] = generate(args, folder, "checkerboard", 4)
    rows: list[list[object]] = []
    for name, world in worlds.items():
        found = json.loads(common.cullbench(args, "mesh", world, "--repeat", 5, "--json", "-"))
        greedy_ms = next(each["ms"] for each in found["meshers"] if each["name"] == "greedy")
        for each in found["meshers"]:
            times = [f"{each['ms']:.1f}", f"{each['ms'] * 1000 / found['chunks']:.1f}"]
            ratio = f"{greedy_ms / each['ms']:.1f}"
            rows.append([f"{name}, {each['name']}", *times, ratio, each["quads"], each["faces"]])
    header = ["World, mesher", "ms", "µs a chunk", "Times greedy's speed", "Quads", "Faces"]
    return common.table(header, rows)


def geometry(args: argparse.Namespace) -> str:
    rows = []
    for view_set in GEOMETRY_SETS:
        options = [*common.view_options(args, view_set), *common.culler_options(CULLERS)]
        for run in common.measure(args, "compare", *options, "--repeat", 1, "--warmup", 0):
            shares = [f"{run['summary'][key]:.1f}" for key in ("cull_pct", "quad_cull_pct")]
            quads = [f"{mean(run, key):.0f}" for key in ("candidate_quads", "drawn_quads")]
            rows.append([f"{view_set}, {run['config']}", *shares, *quads])
    header = ["Views, culler", "Chunks culled %", "Quads culled %", "Candidate quads", "Drawn"]
    return common.table(header, rows)


def column(run: common.Run, name: str) -> list[float]:
    return [frame[name] for frame in run["frames"]]


def mean(run: common.Run, name: str) -> float:
    return statistics.fmean(column(run, name))


def stream_runs(args: argparse.Namespace) -> dict[str, common.Run]:
    """A small screen keeps the ray caster quick, and changes nothing else for these cullers."""
    runs = {}
    for scene in ("dig", "fast-flight"):
        for workers in (0, 2):
            options = ["--stream", "--preload", "--workers", workers, "--repeat", 1]
            options += ["--truth", "--screen", "96x54", *common.culler_options(CULLERS)]
            found = common.measure(args, "compare", SCENES / f"{scene}.json", *options)
            for culler, run in zip(CULLERS, found, strict=True):
                runs[f"{scene}, {culler}, {workers} workers"] = run
    return runs


def streaming(runs: dict[str, common.Run]) -> str:
    rows = []
    for name, run in runs.items():
        times = [mean(run, "update_ms"), max(column(run, "update_ms")), mean(run, "ms")]
        totals = [sum(column(run, key)) for key in ("loaded", "rebuilt", "discarded")]
        scores = [f"{run['summary']['efficiency_pct']:.1f}", run["summary"]["false_culls"]]
        most = max(column(run, "pending"))
        rows.append([name, *(f"{ms:.3f}" for ms in times), *totals, most, *scores])
    header = ["Scene, culler", "Mean update ms", "Worst", "Mean cull ms", "Loaded", "Rebuilt"]
    return common.table([*header, "Discarded", "Most pending", "Efficiency %", "False culls"], rows)


def plot_streaming(runs: dict[str, common.Run], file: Path) -> None:
    names = ["update_ms", "pending", "held_quads"]
    figure, axes = plt.subplots(len(names), sharex=True, figsize=(8, 6), layout="constrained")
    for panel, name in zip(axes, names, strict=True):
        for workers in (0, 2):
            run = runs[f"fast-flight, beam, {workers} workers"]
            panel.plot(column(run, name), label=f"{workers} workers", linewidth=1)
        panel.set_ylabel(name)
        panel.set_ylim(bottom=0)
    axes[0].set_title("Streaming fast-flight with beam")
    axes[0].legend()
    axes[-1].set_xlabel("frame")
    figure.savefig(file, dpi=100)


def stream_path(
    args: argparse.Namespace, world: Path, frames: Sequence[object], *options: object
) -> common.Run:
    path = world.with_name("path.json")
    path.write_text(json.dumps({"frames": frames}), encoding="utf-8")
    inputs = ["--world", world, "--path", path, "--culler", "beam"]
    return common.measure(args, "run", *inputs, "--stream", "--preload", "--workers", 0, *options)[
        0
    ]


def slab(folder: Path, length: int, width: int) -> Path:
    """Rock two chunks deep, with its size in chunks."""
    box = {"block": "stone", "min": [0, -32, 0], "max": [16 * length, 0, 16 * width]}
    file = folder / "slab.json"
    file.write_text(json.dumps({"blocks": {"stone": "opaque"}, "boxes": [box]}), encoding="utf-8")
    return file


def edit_cost(args: argparse.Namespace, folder: Path) -> str:
    pose: dict[str, object] = {"x": 72, "y": 2, "z": 72, "yaw": 0, "pitch": 30}
    box: dict[str, object] = {"min": [80, -1, 80], "max": [81, 0, 81]}
    edits: list[object] = [[box | {"block": block}] for block in ["air", "stone"] * 100]
    frames = [pose | {"edits": edit} for edit in edits]
    rows = []
    for side in (10, 100, 500):
        run = stream_path(args, slab(folder, side, side), frames, "--distance", 4)
        median = statistics.median(column(run, "update_ms"))
        rows.append([2 * side * side, f"{median:.3f}", f"{mean(run, 'rebuilt'):.0f}"])
    return common.table(["Chunks in the world", "Median update ms", "Rebuilt for each edit"], rows)


def held(args: argparse.Namespace, folder: Path) -> str:
    world = slab(folder, 500, 40)
    rows = []
    for distance in (4, 8):
        for length in (400, 3200):
            frames = [
                {"x": 200 + x, "y": 9, "z": 320, "yaw": -90, "pitch": 0} for x in range(length)
            ]
            run = stream_path(
                args, world, frames, "--distance", distance, "--repeat", 1, "--warmup", 0
            )
            most = [max(column(run, key)) for key in ("resident", "held_quads")]
            rows.append([distance, length, sum(column(run, "loaded")), *most])
    header = ["Distance", "Blocks flown", "Chunks loaded", "Most resident", "Most quads held"]
    return common.table(header, rows)


def main() -> None:
    args = common.make_parser(__doc__).parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    runs = stream_runs(args)
    plot_streaming(runs, args.out / "streaming.png")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        common.write_page(
            args,
            "meshing",
            "Meshing and streaming",
            "## Meshers",
            "`cullbench mesh WORLD --repeat 5`: the median pass over the world, on one thread.",
            meshers(args, folder),
            "## Geometry culled",
            "`cullbench compare` on 40 views each. Quads are `binary`'s, as a mean for one frame.",
            geometry(args),
            "## Streaming",
            "`cullbench compare SCENE --stream --preload --workers N --truth --screen 96x54`.",
            streaming(runs),
            "![Update time, pending chunks and quads held in each frame](streaming.png)",
            "## The cost of an edit",
            "One block dug or replaced each frame in a slab of rock, with `beam` rebuilt in line.",
            edit_cost(args, folder),
            "## What is held",
            "A straight flight over a slab of rock, at one block a frame.",
            held(args, folder),
        )


if __name__ == "__main__":
    main()
