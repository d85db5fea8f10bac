#!/usr/bin/env python3
"""Whether `cullbench tune` beats a setting of raster chosen by hand, in that one's time."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from typing import Any

import common

SCENES = ["walk", "cave", "town", "flight"]
BY_HAND = "raster:slabs=on,join=on,width=128"
LIMIT_S = 120


def ranking(args: argparse.Namespace, *words: object) -> list[dict[str, Any]]:
    command = [str(word) for word in (args.cullbench, *words, "--json", "-")]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if done.returncode not in (0, 3):  # With 3 nothing fitted, which the page then shows.
        sys.exit(f"{' '.join(command)} failed")
    return list(json.loads(done.stdout)["ranking"])


def main() -> None:
    args = common.make_parser(__doc__).parse_args()
    compare = ["compare", *SCENES, "--frames", "1::3", "--repeat", 3]
    first = ranking(args, *compare, *common.culler_options(["raster", BY_HAND]))
    budget_ms = next(each["ms_cold_p95"] for each in first if each["spec"] == BY_HAND)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder  # so that the truth is cast afresh
        start = time.monotonic()
        tuned = ranking(args, "tune", *SCENES, "--culler", "raster", "--budget", budget_ms)[0]
        seconds = time.monotonic() - start
        specs = {"Default": "raster", "By hand": BY_HAND, "Tuned": tuned["spec"]}
        cullers = common.culler_options(dict.fromkeys(specs.values()))
        final = {each["spec"]: each for each in ranking(args, *compare, "--truth", *cullers)}
    rows = [
        [name, f"`{spec}`", f"{final[spec]['quad_efficiency_pct']:.1f}"]
        + [f"{final[spec]['ms_cold_p95']:.3f}", final[spec]["false_culls"]]
        for name, spec in specs.items()
    ]
    ours, theirs = final[tuned["spec"]], final[BY_HAND]
    met = (
        seconds <= LIMIT_S
        and ours["quad_efficiency_pct"] >= theirs["quad_efficiency_pct"]
        and ours["ms_cold_p95"] <= theirs["ms_cold_p95"]
    )
    common.write_page(
        args,
        "tune",
        "Tuning",
        f"`cullbench tune {' '.join(SCENES)} --culler raster` was given the cold p95 of the "
        f"setting chosen by hand, {budget_ms:.3f} ms, as its budget, and no cached truth. It took "
        f"{seconds:.0f} seconds. The three settings were then compared on every third frame. "
        "Efficiency is by quads and averaged over the scenes, and the p95 is the worst scene's.",
        common.table(["Setting", "Spec", "Efficiency %", "Cold p95, ms", "False culls"], rows),
        f"The target is to be as tight and as quick as the setting chosen by hand, within "
        f"{LIMIT_S} seconds. It was {'met' if met else 'missed'}.",
    )


if __name__ == "__main__":
    main()
