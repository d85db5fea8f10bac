#!/usr/bin/env python3
"""Measures reuse between frames beside plain sweeps, the cost of overhangs, and regions."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import common

SPECS = ["beam", "beam:reuse=on", "beam:reuse=ahead"]
PROGRAM = "tests/unit/reuse/bench-reuse"
HEADER = [
    "Path",
    "`beam`",
    "`on`",
    "`on`, speed-up",
    "`on`, efficiency",
    "`on`, worst",
    "`ahead`",
    "`ahead`, `main_ms`",
    "`ahead`, efficiency",
    "`ahead`, worst",
    "False culls",
]
OVERHANG_HEADER = [
    "Path",
    "`reuse`",
    "None",
    "Buried",
    "Ratio",
    "All clear",
    "Ratio",
    "More chunks",
]
REGION_HEADER = ["Path", "Mean ms", "Worst ms", "Chunks", "Chunks seen", "Ratio", "False culls"]


def row(args: argparse.Namespace, name: str, *words: object) -> list[str]:
    options = ["--screen", "320x180", "--truth", "--isa", args.isa, "--frames", args.frames]
    runs = common.measure(args, "compare", *words, *common.culler_options(SPECS), *options)
    plain, on, ahead = (run["summary"] for run in runs)

    def micros(ms: float) -> str:
        return f"{ms * 1000:.1f}"

    def quality(summary: common.Run) -> list[str]:
        points = summary["efficiency_pct"] - plain["efficiency_pct"]
        return [f"{points:+.1f}", f"{summary['ms_max'] / plain['ms_max']:.1f}x"]

    return [
        name,
        micros(plain["ms_mean"]),
        micros(on["ms_mean"]),
        f"{plain['ms_mean'] / on['ms_mean']:.1f}x",
        *quality(on),
        micros(ahead["ms_mean"]),
        micros(ahead["means"]["main_ms"]),
        *quality(ahead),
        str(on["false_culls"] + ahead["false_culls"]),
    ]


def generated(args: argparse.Namespace, worlds: dict[str, Path], *words: object) -> list[list[str]]:
    return [
        row(args, f"{name}, {kind}", "--world", world, "--path", kind, *words)
        for name, world in worlds.items()
        for kind in ("walk", "fly", "play")
    ]


def figures(args: argparse.Namespace, what: str, world: Path, kind: str) -> list[float]:
    command = [args.cullbench.resolve().parent / PROGRAM, what, world, kind, args.isa]
    return [float(word) for word in subprocess.check_output(command, text=True).split()]


def overhang_rows(args: argparse.Namespace, name: str, world: Path) -> list[list[str]]:
    found = figures(args, "overhangs", world, "walk")
    rows = []
    for first, reuse in ((0, "off"), (2, "on")):
        (none, buried, clear), chunks = found[first::4], found[first + 1 :: 4]
        costs = [text for us in (buried, clear) for text in (f"{us:.1f}", f"{us / none:.2f}x")]
        more = f"{chunks[2] / chunks[0] - 1:.0%}"
        rows.append([f"{name}, walk", reuse, f"{none:.1f}", *costs, more])
    return rows


def region_row(args: argparse.Namespace, name: str, world: Path, kind: str) -> list[str]:
    mean, worst, kept, seen, dropped = figures(args, "regions", world, kind)
    counts = [f"{kept:.0f}", f"{seen:.0f}", f"{kept / seen:.2f}x", f"{dropped:.0f}"]
    return [f"{name}, {kind}", f"{mean:.2f}", f"{worst:.2f}", *counts]


def server(args: argparse.Namespace, folder: Path) -> str:
    library = args.cullbench.resolve().parent / "src"
    source = common.ROOT / "docs/examples/server.c"
    command = ["cc", "-O2", f"-I{common.ROOT / 'src'}", str(source), f"-L{library}", "-lcullbench"]
    subprocess.run([*command, f"-Wl,-rpath,{library}", "-lm", "-o", folder / "server"], check=True)
    return subprocess.check_output([folder / "server"], text=True)


def main() -> None:
    parser = common.make_parser(__doc__)
    parser.add_argument("--isa", default="avx2")
    parser.add_argument("--frames", type=int, default=300, help="the most of each path")
    args = parser.parse_args()
    subprocess.run(["ninja", "--quiet", "-C", args.cullbench.resolve().parent, PROGRAM], check=True)
    worlds = {name: common.sample_world(args, name) for name in ("hills", "natural-1.17.1")}
    town = {"town": common.ROOT / "scenes/worlds/town.cbw"}
    usual = [*generated(args, worlds | town), row(args, "`dig`, at 30", "dig")]
    with tempfile.TemporaryDirectory() as name:
        wide = Path(name) / "wide.cbw"
        common.cullbench(args, "gen", "world", "hills", "--size", 140, "-o", wide)
        far = [
            row(args, "generated hills, fly", "--world", wide, "--path", "fly", "--distance", 64)
        ]
        players = server(args, Path(name))

    def playing(*words: object) -> list[list[str]]:
        scene = ["--world", worlds["natural-1.17.1"], "--path", "play"]
        return [row(args, "natural-1.17.1, play", *scene, *words)]

    sections = {
        "60 frames a second, distance 12": usual,
        "144 frames a second": playing("--fps", 144),
        "With `--cold`": playing("--cold", "--length", 120, "--repeat", 2),
        "With `--real-time`": playing("--real-time", "--length", 90, "--repeat", 1),
        "Distance 64": far,
    }
    overhangs = [line for each in worlds.items() for line in overhang_rows(args, *each)]
    regions = [
        region_row(args, *each, kind) for each in worlds.items() for kind in ("walk", "cave")
    ]
    regions.append(region_row(args, "town", town["town"], "walk"))
    common.write_page(
        args,
        "reuse",
        "Reuse between frames, overhangs and regions",
        f"Mean microseconds a frame on generated paths, interleaved, with `--isa {args.isa}`."
        " Speed-ups, worst frames and efficiency are against plain `beam`. Efficiency is in points"
        " by chunks, scored at 320x180.",
        *(f"## {title}\n\n{common.table(HEADER, rows)}" for title, rows in sections.items()),
        "## Overhangs",
        "Microseconds a frame at distance 12: with no overhang, with one of 3/32 of a block on a"
        " layer of liquid at the bottom of the world, and with that on all clear blocks, plants and"
        " lakes included. Ratios, and the further chunks of the last, are against none.",
        common.table(OVERHANG_HEADER, overhangs),
        "## The region query",
        "An eye plus and minus 4 blocks at distance 12, at 10 places along each path. The chunks"
        " seen are the ray caster's, in all directions from 27 eyes in the box, at 160 pixels to 90"
        " degrees. It misses small gaps, so the ratio overstates how loose the query is.",
        common.table(REGION_HEADER, regions),
        "Boxes of one block, from `docs/examples/server.c`:",
        f"```\n{players}```",
    )


if __name__ == "__main__":
    main()
