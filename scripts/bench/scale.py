#!/usr/bin/python3
"""Time and peak memory of a replay as the world and the path grow tenfold."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import common

ONE_PASS = ["--repeat", 1, "--warmup", 0]


@dataclass
class Cost:
    seconds: float
    megabytes: float


def cost_of(args: argparse.Namespace, *words: object) -> Cost:
    """The CPU time and the peak resident memory of one command."""
    command = [str(args.cullbench), *map(str, words)]
    with tempfile.TemporaryFile("w+") as said:
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=said)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            said.seek(0)
            sys.exit(f"{' '.join(command)} exited with {child.returncode}:\n{said.read()}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def growth(what: str, sizes: list[int], costs: list[Cost]) -> list[object]:
    cells: list[object] = [what]
    for size, cost in zip(sizes, costs, strict=True):
        cells += [f"{size:,}", f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}"]
    small, large = costs
    ratios = [sizes[1] / sizes[0], large.seconds / small.seconds, large.megabytes / small.megabytes]
    return [*cells, *(f"{ratio:.1f}" for ratio in ratios)]


def make_world(args: argparse.Namespace, file: Path, width: int) -> int:
    """Generates hills `width` chunks wide, and returns their number of chunks."""
    common.cullbench(args, "gen", "world", "hills", "--size", width, "-o", file)
    return int(json.loads(common.cullbench(args, "info", file, "--json", "-"))["chunks"])


def world_rows(args: argparse.Namespace, folder: Path) -> list[list[object]]:
    sample = 32
    per_column = make_world(args, folder / "sample.cbw", sample) / sample**2
    sizes, walks, surveys = [], [], []
    for chunks in (args.chunks // 10, args.chunks):
        world = folder / "world.cbw"
        width = int((chunks / per_column) ** 0.5) + 2
        sizes.append(make_world(args, world, width))
        walks.append(cost_of(args, "run", "--world", world, "--path", "walk", *ONE_PASS))
        # Views 20 chunks apart, so that every chunk is in range of one and has to be prepared.
        spots = range(-8 * width, 8 * width + 160, 320)
        rows = [f"{x},90,{z},45,20" for x in spots for z in spots]
        survey = folder / "survey.csv"
        survey.write_text("\n".join(["x,y,z,yaw,pitch", *rows]), encoding="utf-8")
        surveys.append(cost_of(args, "run", "--world", world, "--path", survey, *ONE_PASS))
    return [
        growth("Chunks, with a 600-frame walk", sizes, walks),
        growth("Chunks, with a path that reaches them all", sizes, surveys),
    ]


def path_rows(args: argparse.Namespace, folder: Path) -> list[list[object]]:
    world, path, results = folder / "sample.cbw", folder / "path.csv", folder / "results.json"
    sizes = [args.frames // 10, args.frames]
    replays, merges = [], []
    for frames in sizes:
        common.cullbench(
            args, "gen", "path", "orbit", "--world", world, "--length", frames, "-o", path
        )
        scene = ["--world", world, "--path", path, "--culler", "graph"]
        outputs = ["--csv", folder / "results.csv", "--json", results]
        replays.append(cost_of(args, "run", *scene, *ONE_PASS, *outputs))
        merges.append(cost_of(args, "merge", results, "--json", folder / "merged.json"))
    return [
        growth("Frames through `graph`, with CSV and JSON", sizes, replays),
        growth("Frames read back by `merge`", sizes, merges),
    ]


def hills_rows(args: argparse.Namespace) -> list[list[object]]:
    views = common.view_options(args, "hills.surface")
    commands: dict[str, list[object]] = {
        "`run`, on the surface views": ["run", *views],
        "`run --distance 128`, which prepares every chunk": [
            *["run", *views, "--distance", 128, "--frames", "0:2"],
        ],
        "`compare --all-opts`, on one view": ["compare", *views, "--all-opts", "--frames", "0:1"],
    }
    return [
        [name, f"{cost_of(args, *words, *ONE_PASS).megabytes:.0f}"]
        for name, words in commands.items()
    ]


def main() -> None:
    parser = common.make_parser(__doc__)
    parser.add_argument("--chunks", type=int, default=400_000, help="in the larger world")
    parser.add_argument("--frames", type=int, default=100_000, help="in the longer path")
    args = parser.parse_args()
    hills = hills_rows(args)
    with tempfile.TemporaryDirectory() as folder:
        rows = world_rows(args, Path(folder)) + path_rows(args, Path(folder))
    common.write_page(
        args,
        "scale",
        "Large worlds and long paths",
        "Whole commands, from reading the inputs to writing the outputs, with one pass at distance "
        "12. The worlds are generated hills, and the culler is `raster` unless stated.",
        common.table(
            ["What grows", *["Size", "CPU, s", "Peak MB"] * 2, "Size x", "Time x", "Memory x"], rows
        ),
        "## The whole Luanti hills world",
        common.table(["Command", "Peak MB"], hills),
    )


if __name__ == "__main__":
    main()
