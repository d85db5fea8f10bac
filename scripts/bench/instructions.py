#!/usr/bin/python3
"""Measures whether `check --gates instructions` catches 1% more work, passes harmless edits, and
answers within a minute. It is meant for a busy machine."""

import argparse
import os
import tempfile
from pathlib import Path

import common
import gate

# One frame in a hundred is culled twice.
AGAIN_EVERY = 100


def try_scene(
    args: argparse.Namespace, folder: Path, scene: str, loads: list[float]
) -> list[list[object]]:
    gate.build_plugin(args, folder, f"old {scene}")
    gate.record(args, folder, scene, "--repeat", 1, "--warmup", 0, "--instructions")
    rows: list[list[object]] = []
    for change, again_every in (("harmless edit", 0), ("1% more work", AGAIN_EVERY)):
        verdicts, changes, seconds = [], [], []
        for index in range(args.checks):
            gate.build_plugin(args, folder, f"{change} {scene} {index}", again_every=again_every)
            run, took = gate.check(args, folder, "base.json", "--gates", "instructions")
            (count,) = [each for each in run["findings"] if each["metric"] == "instructions"]
            verdicts.append(run["gates"]["instructions"])
            changes.append(count["change_pct"])
            seconds.append(took)
            loads.append(os.getloadavg()[0])
        figures = [f"{min(changes):+.3f}", f"{max(changes):+.3f}", f"{max(seconds):.0f}"]
        rows.append([f"`{scene}`, {change}", args.checks, verdicts.count("worse"), *figures])
    return rows


def main() -> None:
    parser = common.make_parser(__doc__)
    parser.add_argument("--scenes", nargs="+", default=["walk", "town"])
    parser.add_argument("--checks", type=int, default=3, help="of each scene and change")
    parser.add_argument("--busy", type=int, default=2, help="other replays that run meanwhile")
    args = parser.parse_args()
    args.cullbench = args.cullbench.resolve()
    rows: list[list[object]] = []
    loads: list[float] = []
    with tempfile.TemporaryDirectory() as top, gate.neighbours(args):
        for scene in args.scenes:
            rows += try_scene(args, Path(top) / scene, scene, loads)
    header = ["Comparison", "Checks", "Worse", "Least change, %", "Greatest change, %"]
    common.write_page(
        args,
        "instructions",
        "The instruction gate's false alarms and catches",
        "Each check is `cullbench check --gates instructions` of a plug-in that wraps `raster`, "
        "with default settings, over all the frames of a bundled scene. Each build has its code "
        "moved, as in [gate.md](gate.md). The one with more work also culls one frame in "
        f"{AGAIN_EVERY} twice.",
        common.table([*header, "Most seconds"], rows),
        gate.describe_load(args, loads),
    )


if __name__ == "__main__":
    main()
