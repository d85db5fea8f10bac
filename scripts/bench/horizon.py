#!/usr/bin/python3
"""Measures levels of detail on a height map: what is culled, and time against distance."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import common
from matplotlib.figure import Figure

LOD, DISTANCE = 24, 2048
DISTANCES = (32, 64, 128, 256, 512, 1024, 2048, 4096)
PATHS = {"On foot": "walk", "In flight": "fly"}
# Each frame is two seconds from the last, so that the paths cover some ground.
PATH_OPTIONS = ("--fps", 0.5, "--length", 100)
DRAWN = ("frustum", "gpu-boxes", "gpu-hiz", "beam")
WALK_FRAMES = 6000  # the same path at 30 frames a second
SETTLING, TIMED = 3, 3  # frames at each place where it is drawn


def scene(args: argparse.Namespace, path: str) -> list[object]:
    world = args.samples / "worlds" / "heights" / "N42E001.hgt.zip"
    if not world.is_file():
        sys.exit(f"{world}: not found; see --samples")
    return ["--world", world, "--path", path, *PATH_OPTIONS, "--lod", LOD]


def frames(count: int) -> list[object]:
    return ["--frames", f"::{100 // count}"]


def total(run: common.Run, column: str) -> int:
    return sum(frame[column] for frame in run["frames"])


def mean(run: common.Run, column: str) -> float:
    return total(run, column) / len(run["frames"])


def whole_command(args: argparse.Namespace, path: str) -> tuple[float, float]:
    """The seconds and the peak megabytes of a plain run of 100 frames."""
    words = [args.cullbench, "run", *scene(args, path), "--fps", 30, "--distance", DISTANCE]
    command = [*map(str, words), "--culler", "beam"]
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return time.monotonic() - start, usage.ru_maxrss * 1024 / 1e6


def scored(args: argparse.Namespace, path: str) -> dict[str, str]:
    view = [*scene(args, path), "--distance", DISTANCE, *frames(args.frames)]
    (run,) = common.measure(args, "run", *view, "--culler", "beam", "--truth", "--repeat", 1)
    seconds, megabytes = whole_command(args, path)
    summary = run["summary"]
    return {
        "Candidates": f"{mean(run, 'candidates'):,.0f}",
        "Truly visible": f"{mean(run, 'truly_visible'):,.0f}",
        "Drawn": f"{mean(run, 'drawn'):,.0f}",
        "False culls": str(total(run, "false_culls")),
        "Efficiency by quads, %": f"{summary['quad_efficiency_pct']:.1f}",
        "The library's memory, MB": f"{summary['memory_bytes'] / 1e6:.0f}",
        "The tool's memory, MB": f"{megabytes:.0f}",
        "From the command to its table, 100 frames, s": f"{seconds:.1f}",
    }


def timed(args: argparse.Namespace, path: str) -> dict[int, float]:
    """beam's mean time at each distance. At the first, it is without levels of detail."""

    def times(*sweep: object) -> list[float]:
        words = [*scene(args, path), *frames(args.frames), "--isa", args.isa]
        words += ["--repeat", 3, "--warmup", 1]
        runs = common.measure(args, "compare", *words, "--culler", "beam", *sweep)
        return [run["summary"]["ms_mean"] for run in runs]

    near, *far = times("--sweep", "distance=" + ",".join(map(str, (LOD, *DISTANCES))))
    # No run can have both, so the one with chunks alone is timed against that at the same distance.
    with_levels, without = times("--distance", LOD, "--sweep", f"lod={LOD},120")
    return {LOD: near * without / with_levels, **dict(zip(DISTANCES, far, strict=True))}


def drawn(args: argparse.Namespace) -> str:
    """The cullers on the GPU go by the last frames, so each place has a run of consecutive ones."""
    view = [*scene(args, "walk"), "--fps", 30, "--length", WALK_FRAMES, "--distance", DISTANCE]
    words = [*view, "--draw", "--repeat", 1, "--warmup", 0, *common.culler_options(DRAWN)]
    places = [
        common.measure(args, "compare", *words, "--frames", f"{first}:{first + SETTLING + TIMED}")
        for first in range(0, WALK_FRAMES, WALK_FRAMES // args.places)
    ]
    by_culler = list(zip(*places, strict=True))
    times = [
        statistics.mean(frame["frame_ms"] for run in runs for frame in run["frames"][SETTLING:])
        for runs in by_culler
    ]
    wrong = [sum(total(run, "wrong_pixels") for run in runs) for runs in by_culler]
    rows = [
        [f"`{name}`", f"{ms:.1f}", f"{times[0] / ms:.2f}", pixels]
        for name, ms, pixels in zip(DRAWN, times, wrong, strict=True)
    ]
    return common.table(["Culler", "Frame, ms", "Speed-up", "Wrong pixels"], rows)


def plot(times: dict[str, dict[int, float]], file: Path) -> None:
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, own in times.items():
        axes.plot(DISTANCES, [own[distance] for distance in DISTANCES], marker="o", label=name)
    axes.set_xscale("log", base=2)
    axes.set_xticks(DISTANCES, [f"{distance:,}" for distance in DISTANCES])
    axes.set(xlabel="Distance, chunks", ylabel="beam, ms a frame", ylim=0)
    axes.legend()
    figure.savefig(file)


def main() -> None:
    parser = common.make_parser(__doc__)
    parser.add_argument("--frames", type=int, default=10, help="of each path's 100")
    parser.add_argument("--places", type=int, default=3, help="along the walk, for --draw")
    parser.add_argument("--isa", default="avx2")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    scores = [scored(args, path) for path in PATHS.values()]
    times = {name: timed(args, path) for name, path in PATHS.items()}
    plot(times, args.out / "horizon.png")
    picture = ["--distance", DISTANCE, "--culler", "beam", "--view", "map", "--screen", "1280x720"]
    common.cullbench(args, "render", *scene(args, "fly"), *picture, "-o", args.out / "kept.png")
    time_rows = [
        [
            f"{d:,}",
            *(cell for t in times.values() for cell in (f"{t[d]:.3f}", f"{t[d] / t[LOD]:.1f}")),
        ]
        for d in (LOD, *DISTANCES)
    ]
    common.write_page(
        args,
        "horizon",
        "Levels of detail",
        f"The Pyrenees, from NASA's SRTM tile N42E001, at one metre a block with `--lod {LOD}`, on "
        f"generated paths at 1920x1080. [Levels of detail](../docs/horizon.md) has the terms.",
        f"## beam at distance {DISTANCE:,}",
        f"Means of {args.frames} frames of each path.",
        common.table(["", *PATHS], [[key, *(own[key] for own in scores)] for key in scores[0]]),
        "![What beam keeps of one frame in flight](kept.png)",
        "## Time against distance",
        f"Fresh frames with `--isa {args.isa}`, interleaved. The first row has chunks alone.",
        common.table(
            [
                "Distance",
                *(f"{name}, {unit}" for name in PATHS for unit in ("ms", "times the first")),
            ],
            time_rows,
        ),
        "![Time against distance](horizon.png)",
        "## The whole frame, on foot",
        f"With `--draw`: at each of {args.places} places, {TIMED} frames are timed after "
        f"{SETTLING} that let the cullers on the GPU settle.",
        drawn(args),
    )


if __name__ == "__main__":
    main()
