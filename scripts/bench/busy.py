#!/usr/bin/python3
"""Times on a busy machine against those on an idle one, and how well ms_cold is estimated."""

import argparse
import contextlib
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator

import common
from common import Run

WALK = common.ROOT / "scenes" / "walk.json"
TARGET = 1.15
LOADS = {
    "idle": None,
    "busy loops": "while True: pass",
    "memory copies": "a, b = bytearray(1 << 26), bytearray(b'x') * (1 << 26)\nwhile True: a[:] = b",
}


@contextlib.contextmanager
def rivals(code: str | None, cpu: int) -> Iterator[None]:
    """Three processes that run the code on one CPU."""
    started = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(3)] if code else []
    try:
        for process in started:
            os.sched_setaffinity(process.pid, {cpu})
        yield
    finally:
        for process in started:
            process.kill()
            process.wait()


def measure_loads(args: argparse.Namespace) -> dict[str, list[list[Run]]]:
    """For each load, the runs of each round. The loads take turns, so drift falls on all."""
    cpu = max(os.sched_getaffinity(0))
    words = ["--culler", "raster,frustum,beam", "--ladder", "--frames", "0:200:12", "--repeat", 3]
    rounds: dict[str, list[list[Run]]] = {load: [] for load in LOADS}
    for _ in range(args.rounds):
        for load, code in LOADS.items():
            with rivals(code, cpu):
                rounds[load].append(common.measure(args, "compare", WALK, *words, "--pin", cpu))
    return rounds


def load_section(rounds: dict[str, list[list[Run]]]) -> list[str]:
    def figure(load: str, index: int, key: str) -> float:
        return float(statistics.median(runs[index]["summary"][key] for runs in rounds[load]))

    loads = [load for load, code in LOADS.items() if code]
    columns = [(key, load) for key in ("ms_mean", "ms_cold", "prepare_ms") for load in loads]
    ratios = {
        run["config"]: [figure(load, i, key) / figure("idle", i, key) for key, load in columns]
        for i, run in enumerate(rounds["idle"][0])
    }
    worst = max(max(row[0], 1 / row[0]) for row in ratios.values())
    lost = ", ".join(f"{figure(load, 0, 'lost_pct'):.0f}% with {load}" for load in loads)
    return [
        common.table(
            ["Config", *(f"`{key}`, {load}" for key, load in columns)],
            [[config, *(f"{ratio:.2f}" for ratio in row)] for config, row in ratios.items()],
        ),
        f"The first rung's `lost_pct` was {figure('idle', 0, 'lost_pct'):.0f}% idle, {lost}. With "
        f"busy loops the worst `ms_mean` is {100 * (worst - 1):.1f}% from idle, so the target of "
        f"{100 * (TARGET - 1):.0f}% is {'met' if worst <= TARGET else 'MISSED'}.",
    ]


def cold_table(args: argparse.Namespace) -> str:
    cullers = common.culler_options(["graph", "raster", "beam", "beam:reuse=on"])
    words = ["compare", WALK, *cullers, "--frames", 200, "--repeat", 3]
    pairs = zip(common.measure(args, *words), common.measure(args, *words, "--cold"), strict=True)
    rows = [
        [
            sampled["config"],
            *(
                f"{sampled['summary'][key] / whole['summary'][key]:.2f}"
                for key in ("ms_cold", "ms_cold_p95")
            ),
        ]
        for sampled, whole in pairs
    ]
    return common.table(["Culler", "`ms_cold`", "`ms_cold_p95`"], rows)


def main() -> None:
    parser = common.make_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()
    common.write_page(
        args,
        "busy",
        "Times on a busy machine",
        "## With three other processes on the same CPU",
        "Each cell is a time with the load over the same time without it, from the medians of "
        f"{args.rounds} rounds of `cullbench compare walk --ladder --repeat 3 --pin CPU`. The busy "
        "loops only take the processor. The copies, of 64 MiB each, also empty its caches.",
        *load_section(measure_loads(args)),
        "## The estimate of cold times",
        "Each cell is the figure from the default sample over that from `--cold`, which measures "
        "every frame, on the first 200 frames of `walk`.",
        cold_table(args),
    )


if __name__ == "__main__":
    main()
