"""Runs, read from the CSV or JSON that cullbench wrote."""

import json
import math
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from charts import pooled
from charts.sheet import ERROR_PREFIX, InputError, decode, read_rows

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000", "#999999"]

MAX_LINES = len(COLOURS)  # of runs in a chart of lines, so that each has a colour

# The columns in milliseconds that are not stages. JSON lists its stages, but a CSV cannot.
TIMERS = ("main_ms", "update_ms", "shadow_ms", "render_ms", "frame_ms")

Item = TypeVar("Item")


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


@dataclass(eq=False)
class Run:
    scene: str
    name: str  # its config, as the file has it
    file: Path
    frames: list[pooled.Frame]
    record: dict[str, Any] = field(default_factory=dict)  # its JSON object, if it had one
    ambiguous: bool = False  # another file has a run of this scene and name

    def section(self, *keys: str) -> dict[str, Any]:
        """An object in the run's JSON, or an empty one."""
        found: Any = self.record
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return found if isinstance(found, dict) else {}

    @cached_property
    def pooled_figures(self) -> dict[str, float | None]:
        return pooled.summarise(self.frames)

    def figure(self, name: str) -> float | None:
        """A figure by its name in a summary."""
        stated = self.section("summary").get(name)
        return stated if is_number(stated) else self.pooled_figures.get(name)

    def mean(self, column: str) -> float | None:
        stated = (self.section("summary", "means") | self.section("summary", "per_frame")).get(
            column
        )
        return stated if is_number(stated) else pooled.mean(self.frames, column)

    def values(self, column: str) -> list[float]:
        return [frame[column] for frame in self.frames if column in frame]

    def shares(self, part: str, whole: str) -> list[float | None]:
        """One column as a percentage of another, frame by frame."""
        return [pooled.percent(frame.get(part, 0), frame.get(whole, 0)) for frame in self.frames]

    @property
    def mean_ms(self) -> float:
        return self.figure("ms_mean") or 0

    def percentile_ms(self, rank: int) -> float:
        return self.figure(f"ms_p{rank}") or 0

    @property
    def cull_pct(self) -> float | None:
        return self.figure("cull_pct")

    @property
    def quad_cull_pct(self) -> float | None:
        return self.figure("quad_cull_pct")

    @property
    def efficiency_pct(self) -> float | None:
        return self.figure("efficiency_pct")

    @property
    def false_culls(self) -> int:
        return round(self.figure("false_culls") or 0)

    @property
    def lossy(self) -> bool:
        return bool(self.record.get("lossy") or self.frames[0].get("lossy"))

    @property
    def stages(self) -> list[str]:
        times = [name for name in self.frames[0] if name.endswith("_ms")]
        listed = self.record.get("stages")
        if isinstance(listed, list):
            return [name for name in times if name in listed or name[:-3] in listed]
        return [name for name in times if name not in TIMERS]

    def speedup(self, key: str = "speedup") -> dict[str, Any]:
        """As the program worked it out and worded it. Empty if it did not."""
        return self.section(key)

    @property
    def renderer(self) -> str | None:
        """What drew the frames, if anything did."""
        if not self.values("frame_ms"):
            return None
        software = ", a software renderer" if self.record.get("software_renderer") else ""
        return f"{self.record.get('renderer') or 'an unnamed renderer'}{software}"

    @property
    def config(self) -> str:
        return self.name + (f" [{self.file}]" if self.ambiguous else "")

    @property
    def remarks(self) -> str:
        """What a reader must know to compare the run with another, where its name does not say."""
        settings = self.section("settings")
        facts = {
            "lossy": self.lossy,
            "culls on the GPU": self.record.get("gpu_culling"),
            "cold": settings.get("cold"),
            f"unit={settings.get('unit')}": settings.get("unit", "16") != "16",
        }
        unsaid = ", ".join(word for word, holds in facts.items() if holds and word not in self.name)
        return self.config.removeprefix(self.name) + (f" ({unsaid})" if unsaid else "")

    @property
    def label(self) -> str:
        return self.name + self.remarks


def spread(items: Sequence[Item], count: int) -> list[Item]:
    """At most `count` of them, evenly from the first to the last."""
    if len(items) <= count:
        return list(items)
    return [items[round(at * (len(items) - 1) / max(count - 1, 1))] for at in range(count)]


@dataclass
class Ranking:
    """The program's, best first."""

    entries: list[dict[str, Any]]
    budget_ms: float | None
    one_view: bool  # so that all are alternatives, and one line can join the best

    @property
    def time(self) -> str:
        return "ms_cold_p95" if "ms_cold_p95" in self.entries[0] else "ms_p95"

    @property
    def time_title(self) -> str:
        return f"p95 ms in the worst scene, with {'cold' if 'cold' in self.time else 'warm'} caches"

    @property
    def tightness_title(self) -> str:
        whose = "hidden" if "quad_efficiency_pct" in self.entries[0] else "candidates'"
        return f"% of {whose} quads culled"

    def label(self, entry: dict[str, Any]) -> str:
        remark = " (lossy)" if entry["lossy"] else ""
        if entry.get("false_culls"):
            remark = f" (false culls: {entry['false_culls']:,})"
        return f"{self.entries.index(entry) + 1}. {entry['config']}{remark}"

    def shortlist(self, count: int) -> list[dict[str, Any]]:
        """The leader, an even spread of the best trade-offs, and then the next in rank."""
        best = [entry for entry in self.entries[1:] if entry["trade_off"]]
        best.sort(key=lambda entry: float(entry[self.time]))
        names = [
            each["config"] for each in self.entries[:1] + spread(best, count - 1) + self.entries
        ]
        chosen = list(dict.fromkeys(names))[:count]
        return [entry for entry in self.entries if entry["config"] in chosen]


@dataclass
class Results:
    runs: list[Run] = field(default_factory=list)
    documents: list[dict[str, Any]] = field(default_factory=list)  # of the JSON files

    def by_scene(self) -> dict[str, list[Run]]:
        scenes: dict[str, list[Run]] = {}
        for run in self.runs:
            scenes.setdefault(run.scene, []).append(run)
        return scenes

    @cached_property
    def ranking(self) -> Ranking | None:
        """Only of a single file's runs, since `cullbench merge` ranks those of several."""
        stated = self.documents[0].get("ranking") if len(self.documents) == 1 else None
        if not stated or len({run.file for run in self.runs}) > 1:
            return None
        views = {
            (run.scene, run.section("settings")["distance"], run.section("settings")["fov"])
            for run in self.runs
        }
        return Ranking(
            stated, self.documents[0].get("budget_ms"), len(views) == len(self.by_scene())
        )

    def named_in_order(self) -> list[str]:
        """The configs that the ranking's chart names, in the order of the runs."""
        entries = self.ranking.shortlist(MAX_LINES) if self.ranking else []
        named = {entry["config"] for entry in entries}
        return list(dict.fromkeys(run.name for run in self.runs if run.name in named))

    def shortlist(self, runs: Sequence[Run], count: int) -> list[Run]:
        """At most `count` of one scene's runs, in their own order: the ranking's shortlist, or else
        an even spread from the quickest to the slowest."""
        if len(runs) <= count:
            return list(runs)
        names = [entry["config"] for entry in self.ranking.shortlist(count)] if self.ranking else []
        chosen = [run for run in runs if run.name in names]
        rest = sorted((run for run in runs if run.name not in names), key=lambda run: run.mean_ms)
        chosen += spread(rest, count - len(chosen))
        return [run for run in runs if run in chosen]


def efficiency_measure(runs: Sequence[Run]) -> tuple[str, str]:
    """The figure to chart and what it counts: quads, unless some scored run lacks that figure."""
    scored = [run for run in runs if run.efficiency_pct is not None]
    if all(run.figure("quad_efficiency_pct") is not None for run in scored):
        return "quad_efficiency_pct", "quads"
    return "efficiency_pct", "chunks"


def runs_from_csv(file: Path, text: str) -> list[Run]:
    runs: dict[tuple[str, str], Run] = {}
    for scene, config, numbers in read_rows(text):
        runs.setdefault((scene, config), Run(scene, config, file, [])).frames.append(numbers)
    for run in runs.values():
        run.frames.sort(key=lambda frame: frame["frame"])
    return list(runs.values())


def run_from_json(file: Path, record: dict[str, Any]) -> Run:
    frames = [
        {key: value for key, value in frame.items() if is_number(value)}
        for frame in record["frames"]
    ]
    if not frames:
        raise InputError(f"{file}: {record['scene']}, {record['config']} has no frames")
    return Run(record["scene"], record["config"], file, frames, record)


def ask_program(binary: Path | None, command: str, files: Sequence[Path]) -> dict[str, Any]:
    """The JSON that a command of cullbench makes of these files."""
    if not binary:
        raise InputError("cullbench, which reads the JSON, was not found; see --cullbench")
    words = [str(binary.resolve()), command, "--json", "-", "--", *map(str, files)]
    done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode != 0:
        raise InputError(done.stderr.decode(errors="replace").strip().removeprefix(ERROR_PREFIX))
    document: dict[str, Any] = json.loads(done.stdout.decode(errors="replace"))
    return document


def read_history(inputs: Sequence[Path], binary: Path | None) -> dict[str, Any]:
    return ask_program(binary, "history", inputs)


def read_json(file: Path, text: str, binary: Path | None) -> dict[str, Any]:
    """As the program's own reader has it: checked, in today's form, and with every figure worked
    out from the frames. The names of its inputs are then relative to the current folder."""
    with tempfile.TemporaryDirectory() as folder:
        source = file
        if not file.is_file() or file.parts[:2] == ("/", "dev"):  # a pipe cannot be read again
            source = Path(folder) / file.name
            source.write_text(text, encoding="utf-8")
        document = ask_program(binary, "merge", [source])
    return document | {"check": json.loads(text).get("check"), "file": str(file)}


def read_results(files: Sequence[Path], binary: Path | None = None) -> Results:
    """Runs that two files both have are told apart by the file's name."""
    results = Results()
    for file in files:
        try:
            text = decode(file.read_bytes())
            if not text.lstrip().startswith("{"):
                results.runs += runs_from_csv(file, text)
                continue
        except InputError as error:
            raise InputError(f"{file}: {error}") from error
        document = read_json(file, text, binary)
        results.documents.append(document)
        results.runs += [run_from_json(file, record) for record in document["runs"]]
    names = [(run.scene, run.name) for run in results.runs]
    for run, name in zip(results.runs, names, strict=True):
        run.ambiguous = names.count(name) > 1
    if not results.runs and not any(document["check"] for document in results.documents):
        raise InputError(f"{files[0]}: it holds no frames")
    return results
