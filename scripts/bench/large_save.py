#!/usr/bin/python3
"""Times a short path through a large save: loaded by its reach, by a crop, and whole."""

import argparse
import json
import os
import re
import statistics
import struct
import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import common

SAMPLE = "natural-1.17.1"
DISTANCE = 12


def finished_columns(world: Path) -> Iterator[bytes]:
    for file in sorted(world.glob("region/*.mca")):
        data = file.read_bytes()
        for (entry,) in struct.iter_unpack(">I", data[:4096]):
            start = (entry >> 8) * 4096
            if entry:
                (length,) = struct.unpack_from(">I", data, start)
                column = zlib.decompress(data[start + 5 : start + 4 + length])
                if b"Status\0\4full" in column:
                    yield column


def write_save(world: Path, folder: Path, side: int) -> None:
    """One region of the sample's columns, without their coordinates, linked under each name."""
    folder.mkdir()
    first = folder / "r.0.0.mca"
    with first.open("wb") as file:
        sector = 2
        for slot, column in zip(range(1024), finished_columns(world), strict=False):
            packed = zlib.compress(re.sub(b"\3\0\4[xz]Pos.{4}", b"", column, flags=re.DOTALL))
            count = (len(packed) + 4100) // 4096
            file.seek(4 * slot)
            file.write(struct.pack(">I", sector << 8 | count))
            file.seek(sector * 4096)
            file.write(struct.pack(">IB", len(packed) + 1, 2) + packed)
            sector += count
    for number in range(1, side * side):
        os.link(first, folder / f"r.{number % side}.{number // side}.mca")


def cost(args: argparse.Namespace, *words: object) -> tuple[float, float]:
    """CPU seconds and peak megabytes. A child of this script would inherit its peak."""
    command = ["time", "-f", "%U %S %M", args.cullbench, *words]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    user, system, kilobytes = map(float, done.stderr.splitlines()[-1].split())
    if done.returncode != 0:
        raise SystemExit(done.stdout + done.stderr)
    return user + system, kilobytes / 1024


def hashes(file: Path) -> list[str]:
    return [frame["visible_hash"] for frame in json.loads(file.read_text())["runs"][0]["frames"]]


def measure(args: argparse.Namespace, folder: Path) -> list[list[str]]:
    save, path = folder / "region", folder / "path.csv"
    write_save(common.sample_world(args, SAMPLE), save, args.side)
    middle = args.side * 256
    path.write_text(
        "x,y,z,yaw,pitch\n" + "".join(f"{middle + i},90,{middle},{6 * i},15\n" for i in range(60))
    )
    low = (middle // 16 - DISTANCE - 1) * 16
    high = (middle // 16 + DISTANCE + 2) * 16
    crop = ["--crop", f"{low},{low}:{high + 48},{high}"]
    generated = ["--path", "walk", "--length", 60]
    cases: dict[str, list[object]] = {
        "A path file, with a `--crop` that just holds it": ["--path", path, *crop],
        "The same, by its reach": ["--path", path],
        "A walk from a `--start`": [*generated, "--start", f"{middle},70,{middle}"],
        "A walk with `--load reach`": [*generated, "--load", "reach"],
        "The path file with `--load all`": ["--path", path, "--load", "all"],
    }
    outputs = [folder / f"{number}.json" for number in range(len(cases))]
    costs: dict[str, list[tuple[float, float]]] = {name: [] for name in cases}
    for turn in range(args.passes):
        for (name, words), output in zip(cases.items(), outputs, strict=True):
            if turn == 0 or "all" not in words:
                run = ["run", "--world", save, "--repeat", 1, "--json", output]
                costs[name].append(cost(args, *run, *words))
    if not hashes(outputs[0]) == hashes(outputs[1]) == hashes(outputs[-1]):
        raise SystemExit("the visible sets depend on how much is loaded")

    for name, baseline in ("the crop", 0), ("the reach", 1), ("the whole save", -1):
        words = ["check", outputs[baseline], "--gates", "correctness,culling"]
        costs[f"`check`, of a baseline of {name}"] = [cost(args, *words)]
    medians = {
        name: [statistics.median(each) for each in zip(*own, strict=True)]
        for name, own in costs.items()
    }
    base = next(iter(medians.values()))
    return [
        [name, f"{seconds:.2f}", f"{seconds / base[0]:.2f}", f"{peak:.0f}", f"{peak / base[1]:.2f}"]
        for name, (seconds, peak) in medians.items()
    ]


def main() -> None:
    parser = common.make_parser(__doc__)
    parser.add_argument("--side", type=int, default=10, help="regions along each side")
    parser.add_argument("--passes", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows = measure(args, Path(folder))
    common.write_page(
        args,
        "large-save",
        "A short path through a large save",
        f"{args.side**2} full regions, each a copy of one made from the columns of `{SAMPLE}`. "
        f"Each run is 60 frames at distance {DISTANCE} with `--repeat 1`, measured as a whole "
        f"process by GNU time: the median of {args.passes} taken in turn, or one pass for the last "
        "four rows. The path file gives the same visible sets in all three ways.",
        common.table(["Run", "CPU, s", "Over the crop", "Peak, MB", "Over the crop"], rows),
    )


if __name__ == "__main__":
    main()
