#!/usr/bin/python3
"""The raster switches, added in turn and left out in turn, and the instruction sets."""

import argparse
import json
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

import common
from common import Run

VIEW_SET = "natural-1.17.1.surface"
SWITCHES = ["cheap-transform", "world-frustum", "visible-faces", "near-far", "subchunk-levels"]
ARTICLE = "https://enikofox.com/posts/software-rendered-occlusion-culling-in-block-game/"
ARTICLE_MS = [150, 99, 61, 34, 29, 4]
STAGES = ["gather", "draw", "test"]
COUNTERS = ["cubes_gathered", "corners_transformed", "pixels_written", "pixels_tested"]
RUNGS = ["none"] + [f"+ {switch}" for switch in SWITCHES]


def ms(run: Run) -> float:
    return float(run["summary"]["ms_mean"])


def mean(run: Run, column: str) -> float:
    return float(run["summary"]["means"][column])


def culled(run: Run) -> str:
    return f"{run['summary']['cull_pct']:.1f}"


def speedup(run: Run) -> str:
    return str(run["speedup"]["text"])


def compare(args: argparse.Namespace, *words: object, repeat: int = 3) -> list[Run]:
    views = common.view_options(args, VIEW_SET)
    return common.measure(args, "compare", *views, "--repeat", repeat, *words)


def demo_verdict(runs: list[Run]) -> str:
    return (
        f"Here the five together gain {speedup(runs[-1])}. [The article]({ARTICLE}) that they come "
        f"from gained {ARTICLE_MS[0] / ARTICLE_MS[-1]:.1f}x, on another world and in C#: the gain "
        "depends on how many cubes a world lets them skip, and on "
        "[what a cube costs to draw](results/ladder.md)."
    )


def demo(args: argparse.Namespace) -> list[Run]:
    """Runs scripts/demo's own command, and gives its table to the README and its plot to OUT."""
    script = (common.ROOT / "scripts" / "demo").read_text(encoding="utf-8")
    (command,) = re.findall(
        r"^build/cullbench (compare .*?)\s*(?:\\\s*)?--csv", script, re.MULTILINE
    )
    words = [common.ROOT / word if "/" in word else word for word in shlex.split(command)]
    args.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "demo.json"
        printed = common.cullbench(args, *words, "--json", file)
        plot = [common.ROOT / "scripts" / "plot", file, "--cullbench", args.cullbench]
        subprocess.run([*plot, "-o", args.out / "demo.png"], check=True)
        runs: list[Run] = json.loads(file.read_text(encoding="utf-8"))["runs"]
    print(printed)
    common.replace_readme_block(args, f"```\n{printed}```\n\n{demo_verdict(runs)}")
    return runs


def ladder_table(plain: list[Run], vector: list[Run]) -> str:
    header = ["Switches", "Article, ms", "Its speed-up", "Plain C, ms", "Its speed-up"]
    rows = [
        [name, article, f"{ARTICLE_MS[0] / article:.1f}x"]
        + [f"{ms(c):.2f}", speedup(c), f"{ms(simd):.2f}", speedup(simd), culled(c)]
        for name, article, c, simd in zip(RUNGS, ARTICLE_MS, plain, vector, strict=True)
    ]
    return common.table([*header, "`--isa auto`, ms", "Its speed-up", "Culled, %"], rows)


def why_they_differ(shown: list[Run], real: list[Run]) -> str:
    cubes = [
        mean(runs[0], "cubes_gathered") / mean(runs[-1], "cubes_gathered") for runs in (shown, real)
    ]
    return (
        "No one figure is the gain of the five. They save work by drawing fewer cubes, so the gain "
        f"depends on the world: the last rung gathers {cubes[0]:.0f} times fewer than the first on "
        f"the generated ground of [the demo](../README.md), and {cubes[1]:.0f} times fewer here. "
        "It also depends on what a cube costs to draw, as plain C against `--isa auto` shows. "
        "The article has another world and another language, and so another figure."
    )


def skip_hidden_table(args: argparse.Namespace) -> str:
    none = "raster:" + ",".join(f"{switch}=off" for switch in SWITCHES)
    words = ["--isa", "scalar", *common.culler_options([none, "raster"])]
    none_off, none_on, all_off, all_on = compare(args, *words, "--sweep", "skip-hidden=off,on")
    rows = [
        [name, f"{ms(slow):.2f}", f"{ms(fast):.2f}", speedup(fast)]
        for name, slow, fast in [("off", none_off, all_off), ("on", none_on, all_on)]
    ]
    header = ["`skip-hidden`", "No switch, ms", "All five, ms", "Speed-up from the five"]
    note = (
        f"`skip-hidden` itself gains {ms(none_off) / ms(none_on):.1f} times with no switch, and "
        f"{ms(all_off) / ms(all_on):.1f} times with all five, which is plain `raster`."
    )
    return common.table(header, rows) + "\n\n" + note


def work_table(runs: list[Run]) -> str:
    rows = [
        [name, *(f"{mean(run, counter):,.0f}" for counter in COUNTERS)]
        for name, run in zip(RUNGS, runs, strict=True)
    ]
    return common.table(["Switches", *(f"`{counter}`" for counter in COUNTERS)], rows)


def ablation_table(args: argparse.Namespace) -> str:
    runs = compare(args, "--isa", "scalar", "--ablate")
    rows = [
        [name, f"{ms(run):.2f}", speedup(run), culled(run)]
        for name, run in zip(["nothing", *SWITCHES], runs, strict=True)
    ]
    return common.table(["Left out", "ms", "Speed-up", "Culled, %"], rows)


def has_isa(args: argparse.Namespace, isa: str) -> bool:
    scene = common.ROOT / "tests" / "data" / "cases" / "above-world.json"
    command = [args.cullbench, "run", scene, "--isa", isa]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def isa_table(args: argparse.Namespace) -> str:
    isas = [isa for isa in ("scalar", "sse4", "avx2", "avx512", "neon") if has_isa(args, isa)]
    runs = compare(args, *common.culler_options(f"raster:isa={isa}" for isa in isas), repeat=15)
    rows = [
        [isa, *(f"{mean(run, f'{stage}_ms'):.3f}" for stage in STAGES)]
        + [f"{ms(run):.3f}", speedup(run)]
        for isa, run in zip(isas, runs, strict=True)
    ]
    return common.table(["`--isa`", *(f"{stage}, ms" for stage in STAGES), "ms", "Speed-up"], rows)


def main() -> None:
    args = common.make_parser(__doc__).parse_args()
    shown = demo(args)
    plain = compare(args, "--ladder", "--isa", "scalar")
    common.write_page(
        args,
        "ladder",
        "The raster ladder",
        f"Mean time a frame over the 40 views of `{VIEW_SET}`, at distance 12, from "
        "`cullbench compare --ladder --isa scalar` and the same with `--isa auto`. "
        f"[Eniko Fox's figures]({ARTICLE}) are for C#, on another world and another machine, so "
        "compare the speed-ups and not the times. `skip-hidden`, which the article lacks, is off "
        "on every rung. `~` marks a difference that noise could explain.",
        ladder_table(plain, compare(args, "--ladder")),
        why_they_differ(shown, plain),
        "## With and without `skip-hidden`, in plain C",
        skip_hidden_table(args),
        "## Work a frame",
        "These counts are the same on every machine.",
        work_table(plain),
        "## Each switch left out, in plain C, without `skip-hidden`",
        ablation_table(args),
        "## Instruction sets, for plain `raster`",
        isa_table(args),
    )


if __name__ == "__main__":
    main()
