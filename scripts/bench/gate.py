#!/usr/bin/python3
"""Measures how often the time gate raises a false alarm, and how often it catches a real slowdown.

It takes about six minutes of processor time, and is meant for a busy machine. Every outcome is
kept in OUT/gate.json. With --add, new ones join those that are there.
"""

import argparse
import contextlib
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import common

# One check: its verdict, the intervals of its metrics, its seconds, and the load.
Outcome = dict[str, Any]

# Every batch of a check loads the scene twice, and this one loads quickly.
SCENE = "town"
# The metrics that --min-change applies to.
METRICS = ("ms_p50", "ms_p95", "ms_mean", "ms_paired")
THRESHOLDS_PCT = (1, 2, 3, 4, 5)


@dataclass(frozen=True)
class Experiment:
    against: bool
    slowdown_pct: int
    count: int

    @property
    def name(self) -> str:
        reference = "`--against`" if self.against else "Stored times"
        change = f"{self.slowdown_pct}% slower" if self.slowdown_pct else "harmless edit"
        return f"{reference}, {change}"


HARMLESS = Experiment(against=True, slowdown_pct=0, count=120)
EXPERIMENTS = [
    HARMLESS,
    Experiment(against=True, slowdown_pct=5, count=12),
    Experiment(against=True, slowdown_pct=10, count=12),
    Experiment(against=False, slowdown_pct=0, count=102),
    Experiment(against=False, slowdown_pct=50, count=24),
]


def build_plugin(args: argparse.Namespace, folder: Path, seed: str, **macros: object) -> None:
    """Links FOLDER/culler.so with the library's files in an order of its own, and with unused code
    of 16 to 1,024 bytes before each. That moves code as adding or removing a function does."""
    chance = random.Random(seed)
    archive = next(args.cullbench.parent.rglob("libcore.a"))
    listing = subprocess.run(["ar", "t", archive], capture_output=True, text=True, check=True)
    objects = listing.stdout.split()
    chance.shuffle(objects)
    folder.mkdir(exist_ok=True)
    pads = [folder.parent / f"pad-{size}.o" for size in (16, 32, 48, 112, 272, 1024)]
    for pad in pads:
        if not pad.exists():
            text = f".text\n.skip {pad.stem[4:]}\n"
            command = ["cc", "-c", "-Wa,--noexecstack", "-xassembler", "-", "-o", str(pad)]
            subprocess.run(command, input=text, text=True, check=True)
    files = [str(file) for each in objects for file in (chance.choice(pads), each)]
    flags = [f"-D{name.upper()}={json.dumps(value)}" for name, value in macros.items()]
    source = common.ROOT / "tests" / "data" / "gate" / "slowed.c"
    command = ["cc", "-O2", "-shared", "-fPIC", f"-I{common.ROOT / 'src'}", *flags, str(source)]
    subprocess.run([*command, *files, "-lm", "-o", str(folder / "culler.so")], check=True)


def check(args: argparse.Namespace, folder: Path, *words: object) -> tuple[dict[str, Any], float]:
    """The verdicts on the one run of a baseline, and the seconds that they took."""
    start = time.monotonic()
    command = [args.cullbench, "check", *map(str, words), "--json", "-"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 3):
        sys.exit(done.stderr)
    (run,) = json.loads(done.stdout)["check"]["runs"]
    return run, time.monotonic() - start


def record(args: argparse.Namespace, folder: Path, scene: str, *words: object) -> None:
    plugin = f"plugin:file={folder / 'culler.so'}"
    file = common.ROOT / "scenes" / f"{scene}.json"
    common.cullbench(args, "run", file, "--culler", plugin, *words, "--json", folder / "base.json")


@contextlib.contextmanager
def neighbours(args: argparse.Namespace) -> Iterator[None]:
    """Runs other replays, which compete for the processors, the caches and memory."""
    command = [args.cullbench, "run", common.ROOT / "scenes" / "town.json", "--repeat", "20000"]
    busy = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(args.busy)]
    try:
        yield
        if any(process.poll() is not None for process in busy):
            sys.exit("a process that loads the machine ended early")
    finally:
        for process in busy:
            process.terminate()
            process.wait()


def try_once(args: argparse.Namespace, top: Path, experiment: Experiment, index: int) -> Outcome:
    culler = args.cullers[index % len(args.cullers)]
    old, new, seed = top / "old", top / "new", f"{experiment.name} {index}"
    build_plugin(args, new, f"old {seed}", culler=culler)
    passes = ["--repeat", 1, "--warmup", 0] if experiment.against else ["--repeat", 10]
    record(args, new, SCENE, "--frames", args.frames, *passes)
    old.mkdir(exist_ok=True)
    (new / "culler.so").replace(old / "culler.so")
    build_plugin(args, new, f"new {seed}", culler=culler, slowed_pct=experiment.slowdown_pct)
    against = ["--against", old, *args.more] if experiment.against else []
    run, seconds = check(args, new, "base.json", "--gates", "time", *against)
    keys = ("low_pct", "change_pct", "high_pct")
    return {
        "culler": culler,
        "verdict": run["gates"]["time"],
        "worse": [each["metric"] for each in run["findings"] if each["verdict"] == "worse"],
        "intervals": {
            each["metric"]: [round(each[key], 1) for key in keys]
            for each in run["findings"]
            if each["metric"] in METRICS
        },
        "seconds": round(seconds, 1),
        "load": round(os.getloadavg()[0], 1),
    }


def row(name: str, culler: str, outcomes: list[Outcome]) -> list[object]:
    outcomes = [outcome for outcome in outcomes if outcome["culler"] == culler]
    verdicts = [outcome["verdict"] for outcome in outcomes]
    return [
        f"{name}, `{culler}`",
        len(verdicts),
        *(verdicts.count(verdict) for verdict in ("worse", "same", "better", "noisy")),
        f"{statistics.median(each['intervals']['ms_mean'][1] for each in outcomes):+.1f}",
        f"{statistics.median(each['seconds'] for each in outcomes):.1f}",
    ]


def alarms(outcomes: list[Outcome], threshold_pct: float, least_low_pct: float) -> int:
    """How many have a metric whose estimate is past the threshold, and whose interval starts above
    `least_low_pct`. With 0 for that, it is the gate's last test."""
    return sum(
        any(
            low > least_low_pct and centre > threshold_pct
            for low, centre, _ in each["intervals"].values()
        )
        for each in outcomes
    )


def describe_load(args: argparse.Namespace, loads: list[float]) -> str:
    cause = f"{args.busy} other replays" if args.busy else "other work, such as builds and tests"
    return (
        f"The machine was busy with {cause}. Its load average was {min(loads):.1f} to "
        f"{max(loads):.1f}, with a median of {statistics.median(loads):.1f}."
    )


def write_page(args: argparse.Namespace, outcomes: dict[str, list[Outcome]]) -> None:
    header = ["Comparison", "Checks", "Worse", "Same", "Better", "Too noisy"]
    header += ["Median change in ms_mean, %", "Median seconds"]
    loads = [outcome["load"] for some in outcomes.values() for outcome in some]
    wrapped = dict.fromkeys(outcome["culler"] for outcome in outcomes[HARMLESS.name])
    cullers = ", ".join(f"`{culler}`" for culler in wrapped)
    rows = [
        row(name, culler, some)
        for name, some in outcomes.items()
        for culler in dict.fromkeys(outcome["culler"] for outcome in some)
    ]
    harmless = outcomes[HARMLESS.name]
    common.write_page(
        args,
        "gate",
        "The time gate's false alarms and catches",
        "Each check is `cullbench check --gates time` of a plug-in, with default settings, over "
        f"frames {args.frames} of `{SCENE}`: `--against` its old build, or against that build's "
        f"stored times of 10 passes. The plug-in wraps a built-in culler: {cullers}, in turn. Each "
        "build has its files linked in another order, with other amounts of unused code between "
        "them, so the two sides always differ as after a harmless edit. A slower build also does "
        "arithmetic after each cull, for that share of its time (`tests/data/gate/slowed.c`).",
        common.table(header, rows),
        f"{describe_load(args, loads)} [gate.json](gate.json) has every outcome.",
        "## The least change that matters",
        "Moving code really changes its speed a little, so a gate that seeks too small a change "
        "fails harmless edits. The intervals of those checks show what each `--min-change` would "
        "have made of them. It fails a change that is certain and past the threshold. A smaller "
        "threshold measures for longer and is certain more often, so its false alarms lie "
        "between the two counts.",
        common.table(
            ["`--min-change`", f"Past it and certain, of {len(harmless)}", "Past it"],
            [
                [each, alarms(harmless, each, 0), alarms(harmless, each, -math.inf)]
                for each in THRESHOLDS_PCT
            ],
        ),
    )


def main() -> None:
    parser = common.make_parser(__doc__)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of checks")
    parser.add_argument("--cullers", nargs="+", default=["raster", "graph", "grid"])
    parser.add_argument("--frames", default="0:600:10")
    parser.add_argument("--busy", type=int, default=2, help="other replays that run meanwhile")
    parser.add_argument("--add", action="store_true", help="keep the outcomes in OUT/gate.json")
    parser.add_argument("more", nargs="*", help="after --, more options for `check --against`")
    args = parser.parse_args()
    args.cullbench, args.out = args.cullbench.resolve(), args.out.resolve()
    args.out.mkdir(parents=True, exist_ok=True)
    file = args.out / "gate.json"
    outcomes: dict[str, list[Outcome]] = {experiment.name: [] for experiment in EXPERIMENTS}
    if args.add:
        outcomes |= json.loads(file.read_text(encoding="utf-8"))
    # The experiments are mixed, so that each meets the machine's good and bad minutes alike.
    counts = {experiment: round(experiment.count * args.scale) for experiment in EXPERIMENTS}
    schedule = [(i / count, e) for e, count in counts.items() for i in range(count)]
    with tempfile.TemporaryDirectory() as folder, neighbours(args):
        for _, experiment in sorted(schedule, key=lambda entry: float(entry[0])):
            some = outcomes[experiment.name]
            some.append(try_once(args, Path(folder), experiment, len(some)))
            print(experiment.name, some[-1], file=sys.stderr)
            file.write_text(json.dumps(outcomes) + "\n", encoding="utf-8")
    write_page(args, outcomes)


if __name__ == "__main__":
    main()
