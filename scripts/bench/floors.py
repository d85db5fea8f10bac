#!/usr/bin/env python3
"""Measures what beam's floors save."""

import argparse

import common


def total(run: common.Run, column: str) -> float:
    return sum(float(frame[column]) for frame in run["frames"])


def row(args: argparse.Namespace, name: str, *words: object) -> list[object]:
    scene = ["run", *words, "--culler", "beam", "--mesher", "naive", "--repeat", 1, "--warmup", 0]
    (whole,) = common.measure(args, *scene)
    (cut,) = common.measure(args, *scene, "--floors", "--truth", "--draw", "--screen", "640x360")
    before, after = (total(run, "drawn_quads") / len(run["frames"]) for run in (whole, cut))
    errors = (round(total(cut, column)) for column in ("false_culls", "wrong_pixels"))
    return [name, f"{before:,.0f}", f"{after:,.0f}", f"{after / before:.2f}", *errors]


def main() -> None:
    args = common.make_parser(__doc__).parse_args()
    city = ["--world", args.samples / "worlds" / "luanti" / "augsburg.cbw", "--distance", 32]
    rows = [
        row(args, f"{name}, distance 32", *city, "--path", args.samples / "views" / f"{name}.csv")
        for name in ("augsburg.fly", "augsburg.walk")
    ]
    rows.append(row(args, "`town-flight`", "town-flight", "--frames", "0:600:30"))
    for name in [*common.OPEN_AIR, common.CASTLE[0]]:
        rows.append(row(args, name, *common.view_options(args, name), "--frames", "::2"))
    header = ["Views", "Whole chunks", "With floors", "Share", "False culls", "Wrong pixels"]
    common.write_page(
        args,
        "floors",
        "Floors",
        "Mean quads drawn with `--mesher naive`, at distance 12 unless stated, and on every other "
        "camera of the sets that have 40. `beam` finds its [floors](../docs/library.md#floors) in "
        "every frame, so `--floors` adds no culling time. The frames are drawn at 640x360, and a "
        "false cull includes any visible face under a floor.",
        common.table(header, rows),
    )


if __name__ == "__main__":
    main()
