#!/usr/bin/python3
"""Times loading the sample worlds, against inflating their chunks alone and against .cbw."""

import argparse
import statistics
import subprocess
import tempfile
from pathlib import Path

import common

DRIVER = "tests/unit/formats/bench-load"
WORLDS = ["natural-1.17.1", "natural-1.18.1", "castle-1.16.4", "hills"]


def time_passes(args: argparse.Namespace, world: Path) -> list[list[float]]:
    """Each pass's milliseconds to inflate the chunks, and to load the world."""
    regions = sorted(world.glob("region/*.mca"))
    command = [args.cullbench.parent / DRIVER, str(args.passes), world, *regions]
    lines = subprocess.check_output(command, text=True).splitlines()
    return [[float(word) for word in line.split()] for line in lines]


def measure(args: argparse.Namespace, name: str) -> list[str]:
    world = common.sample_world(args, name)
    passes = time_passes(args, world)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "world.cbw"
        common.cullbench(args, "import", world, "-o", copy)
        copy_mb = copy.stat().st_size / 1e6
        copy_ms = statistics.median(load for _, load in time_passes(args, copy))
    inflate_ms, load_ms = (statistics.median(times) for times in zip(*passes, strict=True))
    against = [""] * 4
    if inflate_ms > 0:
        ratios = [load / inflate for inflate, load in passes]
        against = [f"{inflate_ms:.0f}"]
        against += [
            f"{ratio:.2f}" for ratio in (statistics.median(ratios), min(ratios), max(ratios))
        ]
    return [name, f"{load_ms:.0f}", *against, f"{copy_ms:.0f}", f"{copy_mb:.2f}"]


def main() -> None:
    parser = common.make_parser(__doc__)
    parser.add_argument("--passes", type=int, default=7)
    args = parser.parse_args()
    subprocess.run(["ninja", "-C", args.cullbench.parent, DRIVER], check=True, capture_output=True)
    header = ["World", "Load, ms", "Inflate alone, ms", "Load / inflate", "Least", "Most"]
    header += [".cbw, ms", ".cbw, MB"]
    common.write_page(
        args,
        "load",
        "Loading worlds",
        f"Medians of {args.passes} passes on one thread, with the ratio's extremes. A load runs "
        "from the folder's name to the finished world. Inflating is zlib alone, on every chunk of "
        "a Minecraft save, from memory into one buffer. The last two columns are the time to load "
        "the same world as `.cbw`, and that file's size.",
        common.table(header, [measure(args, name) for name in WORLDS]),
    )


if __name__ == "__main__":
    main()
