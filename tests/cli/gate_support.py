"""A small scene and ways to edit its results, for the tests of `check` and of the exports."""

import json
import subprocess
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
COUNTS = ("--gates", "correctness,culling")
PLUGIN = ("--culler", "plugin:file=./mine.so")


def write_scene(folder, name="wall", frames=6):
    """A wall with a window, and blocks behind it, seen from a camera that slides along."""
    scene = {
        "name": name,
        "distance": 5,
        "screen": "320x180",
        "world": {
            "blocks": {"stone": "opaque"},
            "boxes": [
                {"block": "stone", "min": [-48, -32, 16], "max": [64, 48, 32]},
                {"block": "air", "min": [10, 10, 16], "max": [12, 12, 32]},
                {"block": "stone", "min": [-32, -16, 64], "max": [48, 32, 65]},
            ],
        },
        "path": {
            "frames": [
                {"x": 10.5 + i / 4, "y": 11, "z": 0.5, "yaw": 0, "pitch": 0} for i in range(frames)
            ]
        },
    }
    folder.mkdir(exist_ok=True)
    (folder / "scene.json").write_text(json.dumps(scene))


def load(file):
    return json.loads(file.read_text(encoding="utf-8"))


def edit(source, target, change):
    """Writes a copy of a JSON file after `change` has had its way with it."""
    data = load(source)
    change(data)
    target.write_text(json.dumps(data))


def set_times(results, ms, factors, calibration_ms=0.1):
    """Makes the first run one whose frames take `ms`, in passes that were slower by `factors`."""
    run = results["runs"][0]
    for frame, value in zip(run["frames"], ms, strict=True):
        frame["ms"] = value
    p50, p95 = np.percentile(ms, [50, 95])
    run["summary"].update(ms_p50=p50, ms_p95=p95)
    run["summary"]["passes"] = [
        {
            "total_ms": sum(ms) * factor,
            "ms_p50": p50 * factor,
            "ms_p95": p95 * factor,
            "calibration_ms": calibration_ms,
        }
        for factor in factors
    ]


def verdicts(cullbench, *args, code=0, **options):
    return json.loads(cullbench("check", *args, "--json", "-", code=code, **options).stdout)[
        "check"
    ]


def finding(check, metric):
    return next(f for f in check["runs"][0]["findings"] if f["metric"] == metric)


def build_plugin(folder, *link, **macros):
    """Compiles tests/data/gate/plugin.c, whose comment lists the macros, as FOLDER/mine.so."""
    folder.mkdir(exist_ok=True)
    flags = [f"-D{name.upper()}={value}" for name, value in macros.items()]
    flags.append("-D_GNU_SOURCE")
    source = ROOT / "tests" / "data" / "gate" / "plugin.c"
    command = [
        "cc",
        "-shared",
        "-fPIC",
        f"-I{ROOT / 'src'}",
        *flags,
        source,
        *link,
        "-o",
        "mine.so",
    ]
    subprocess.run(command, cwd=folder, check=True)
