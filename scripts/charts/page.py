"""The HTML report: page.html, with its script, Chart.js and the data put in place."""

import html
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from charts.results import COLOURS, MAX_LINES, Ranking, Results, Run, efficiency_measure
from charts.sheet import InputError
from charts.sweeps import find_sweep

# The figures of a run's summary that the page shows.
FIGURES = [
    *[
        "ms_mean",
        "ms_cold",
        "instructions",
        "ms_p50",
        "ms_p95",
        "ms_p99",
        "ms_max",
        "worst_frame",
        "memory_bytes",
    ],
    *["slow_frames_pct", "slow_ms_pct", "cull_pct", "quad_cull_pct"],
    *["efficiency_pct", "quad_efficiency_pct", "false_culls"],
]
# The columns whose means it shows.
MEANS = [
    *["candidates", "drawn", "drawn_quads", "frame_ms", "wrong_pixels"],
    *["casters", "shadow_ms", "false_caster_culls"],
]
HERE = Path(__file__).parent
DEBIAN_CHART_JS = Path("/usr/share/javascript/chart.js/chart.min.js")


def read_chart_library(file: Path | None) -> str:
    if not file and not DEBIAN_CHART_JS.exists():
        raise InputError(
            "Chart.js is missing; on Debian or Ubuntu, install libjs-chart.js. Elsewhere, give "
            "--chart-js the file dist/chart.umd.js from npm's chart.js"
        )
    return (file or DEBIAN_CHART_JS).read_text(encoding="utf-8", errors="replace")


def describe_speedup(run: Run, key: str) -> dict[str, Any]:
    stated = run.speedup(key)
    return {
        key: stated.get("ratio"),
        f"{key}_text": stated.get("text"),
        f"{key}_over": None if stated.get("over") == run.name else stated.get("over"),
    }


def describe_run(run: Run) -> dict[str, Any]:
    return {
        "scene": run.scene,
        "config": run.label,
        "count": len(run.frames),
        **{name: run.figure(name) for name in FIGURES},
        **{name: run.mean(name) for name in MEANS},
        **describe_speedup(run, "speedup"),
        **describe_speedup(run, "frame_speedup"),
        "renderer": run.renderer,
        "doubt": run.section("summary").get("doubt"),
        "stages": {name.removesuffix("_ms"): run.mean(name) for name in run.stages},
        "frames": run.values("frame"),
        "msByFrame": run.values("ms"),
        "drawnByFrame": [frame.get("drawn") for frame in run.frames],
    }


def describe_scene(name: str, runs: Sequence[Run], results: Results) -> dict[str, Any]:
    """A point of a sweep is its place on the axis and its run's index in the scene."""
    shortlist = results.shortlist(runs, MAX_LINES)
    scene: dict[str, Any] = {
        "name": name,
        "efficiency": efficiency_measure(runs),
        "shortlist": list(map(runs.index, shortlist)),
    }
    if sweep := find_sweep(runs):
        scene["sweep"] = {
            "key": sweep.key,
            "ticks": list(sweep.ticks.items()),
            "logarithmic": sweep.logarithmic,
            "lines": [
                [label, [[x, runs.index(run)] for x, run in line]]
                for label, line in sweep.lines.items()
            ],
        }
    return scene


def describe_ranking(ranking: Ranking, named: list[str]) -> dict[str, Any]:
    return {
        "entries": [
            entry
            | {"rank": index + 1, "label": ranking.label(entry)}
            | {"x": entry[ranking.time], "y": entry["tightness_pct"]}
            for index, entry in enumerate(ranking.entries)
        ],
        "named": named,
        "budget": ranking.budget_ms,
        "oneView": ranking.one_view,
        "x": ranking.time_title,
        "y": ranking.tightness_title,
    }


def describe_origin(document: dict[str, Any]) -> str:
    tool, machine = document.get("tool", {}), document.get("machine", {})
    parts = [tool.get(key) for key in ("version", "commit", "compiler")] + [machine.get("cpu")]
    return "cullbench " + ", ".join(str(part) for part in parts if part)


def build(
    title: str,
    results: Results,
    pictures: Sequence[dict[str, str]],
    history: dict[str, Any] | None,
    library: str,
) -> str:
    data = {
        "colours": COLOURS,
        "origins": list(dict.fromkeys(map(describe_origin, results.documents))),
        "checks": [
            each["check"] | {"file": each["file"]} for each in results.documents if each["check"]
        ],
        "runs": [describe_run(run) for run in results.runs],
        "scenes": [
            describe_scene(name, runs, results) for name, runs in results.by_scene().items()
        ],
        "ranking": results.ranking and describe_ranking(results.ranking, results.named_in_order()),
        "history": history,
        "pictures": pictures,
    }
    parts = {
        "title": html.escape(title),
        # With no "<" left in it, nothing that a user wrote can end the script element.
        "data": json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        "library": library.replace("</script", "<\\/script"),
        "script": (HERE / "page.js").read_text(encoding="utf-8"),
    }
    template = (HERE / "page.html").read_text(encoding="utf-8")
    return re.sub(r"\{\{(\w+)\}\}", lambda match: parts[match[1]], template)
