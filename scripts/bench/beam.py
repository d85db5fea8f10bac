#!/usr/bin/env python3
"""Measures beam on the sample views and over towns, and what its floors save."""

import argparse
import csv
import io
import tempfile
from collections.abc import Sequence
from pathlib import Path

import common

Frames = list[dict[str, float]]

QUALITIES = ["beam:quality=fast", "beam", "beam:quality=best"]
CAMERAS = 12
TOWN_CHUNKS = 270  # wide enough for a distance of 128 from its middle


def total(frames: Frames, column: str) -> float:
    return sum(frame[column] for frame in frames)


def mean_ms(frames: Frames) -> float:
    return total(frames, "ms") / len(frames)


def efficiency(frames: Frames) -> float:
    return 100 * total(frames, "hidden_culled_quads") / total(frames, "hidden_quads")


def compare(args: argparse.Namespace, specs: Sequence[str], *words: object) -> list[Frames]:
    """Each culler's frames, from one interleaved run."""
    options = [*common.culler_options(specs), "--isa", args.isa]
    return [run["frames"] for run in common.measure(args, "compare", *words, *options)]


def by_distance(
    args: argparse.Namespace,
    specs: Sequence[str],
    world: Path,
    cameras: str,
    distances: Sequence[int],
    *words: object,
) -> dict[int, list[Frames]]:
    """One path holds the cameras at every distance, so each culler prepares the world once."""
    columns = ["x", "y", "z", "yaw", "pitch"]
    poses = [[row[name] for name in columns] for row in csv.DictReader(io.StringIO(cameras))]
    lines = [[*columns, "distance"], *([*pose, str(d)] for d in distances for pose in poses)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "cameras.csv"
        path.write_text("".join(",".join(line) + "\n" for line in lines), encoding="utf-8")
        runs = compare(args, specs, "--world", world, "--path", path, *words)
    count = len(poses)
    return {d: [run[i * count : (i + 1) * count] for run in runs] for i, d in enumerate(distances)}


def city(args: argparse.Namespace, kind: str) -> tuple[Path, str]:
    """Augsburg, and one of its view sets."""
    cameras = (args.samples / "views" / f"augsburg.{kind}.csv").read_text(encoding="utf-8")
    return args.samples / "worlds" / "luanti" / "augsburg.cbw", cameras


def town(args: argparse.Namespace, folder: Path, chunks: int) -> tuple[Path, str]:
    """A generated town, and cameras from a generated flight over its middle."""
    world = folder / "town.cbw"
    common.cullbench(args, "gen", "world", "town", "--size", chunks, "--seed", 1, "-o", world)
    path = ["--crop=-96,-96:96,96", "--fps", 1, "--length", CAMERAS]
    return world, common.cullbench(args, "gen", "path", "fly", "--world", world, *path)


def view_row(args: argparse.Namespace, name: str) -> list[object]:
    runs = compare(args, QUALITIES, *common.view_options(args, name), "--truth", "--repeat", 9)
    cells = [text for run in runs for text in (f"{mean_ms(run):.3f}", f"{efficiency(run):.1f}")]
    return [name, *cells, round(sum(total(run, "false_culls") for run in runs))]


def distance_rows(
    args: argparse.Namespace, name: str, views: tuple[Path, str], distances: Sequence[int]
) -> list[list[object]]:
    found = by_distance(args, ["beam"], *views, distances, "--truth", "--repeat", 5)
    return [
        [name, d, f"{mean_ms(run):.3f}", f"{efficiency(run):.1f}", round(total(run, "false_culls"))]
        for d, (run,) in found.items()
    ]


def floor_row(args: argparse.Namespace, name: str, *words: object) -> list[object]:
    scene = [*words, "--mesher", "naive", "--repeat", 1, "--warmup", 0]
    (whole,) = compare(args, ["beam"], *scene)
    (cut,) = compare(args, ["beam"], *scene, "--floors", "--truth", "--screen", "960x540")
    before, after = (total(run, "drawn_quads") / len(run) for run in (whole, cut))
    shares = [f"{before:,.0f}", f"{after:,.0f}", f"{after / before:.2f}"]
    return [name, *shares, round(total(cut, "false_culls"))]


def city_floor_row(args: argparse.Namespace, kind: str, distance: int) -> list[object]:
    path = args.samples / "views" / f"augsburg.{kind}.csv"
    scene = ["--world", city(args, kind)[0], "--path", path, "--distance", distance]
    return floor_row(args, f"augsburg.{kind}, distance {distance}", *scene)


def make_parser() -> argparse.ArgumentParser:
    parser = common.make_parser(__doc__)
    parser.add_argument("--isa", default="avx2")
    parser.add_argument("--farthest", type=int, default=128, help="the greatest distance")
    return parser


def main() -> None:
    args = make_parser().parse_args()
    distances = [d for d in (12, 24, 32, 64, 128) if d <= args.farthest]
    with tempfile.TemporaryDirectory() as folder:
        views = town(args, Path(folder), TOWN_CHUNKS - 2 * (128 - args.farthest))
        towns = distance_rows(args, "Generated town, in flight", views, distances)
    for kind in ("fly", "walk"):
        within = [d for d in distances if d <= 64]
        towns += distance_rows(args, f"augsburg.{kind}", city(args, kind), within)
    floors = [city_floor_row(args, "fly", 32), city_floor_row(args, "walk", 32)]
    floors.append(floor_row(args, "`town-flight`", "town-flight", "--frames", "0:600:30"))
    for name in [*common.OPEN_AIR, common.CASTLE[0]]:
        floors.append(floor_row(args, name, *common.view_options(args, name)))
    qualities = ["`fast` ms", "Efficiency", "Default ms", "Efficiency", "`best` ms", "Efficiency"]
    common.write_page(
        args,
        "beam",
        "beam",
        f"Mean times of fresh frames, with nothing reused, warm, with `--isa {args.isa}`. "
        "Efficiency is the percentage of the hidden quads that were culled.",
        "## The sample views",
        "At distance 12, with the three qualities interleaved.",
        common.table(
            ["Views", *qualities, "False culls"], [view_row(args, n) for n in common.VIEW_SETS]
        ),
        "## Towns",
        common.table(["Views", "Distance", "ms", "Efficiency", "False culls"], towns),
        "## Floors",
        "Mean quads drawn with `--mesher naive`. Every frame finds its floors, so `--floors` adds "
        "no culling time. A false cull here includes any visible face under a floor.",
        common.table(["Views", "Whole chunks", "With floors", "Share", "False culls"], floors),
    )


if __name__ == "__main__":
    main()
