"""The runs of a `--sweep`, arranged as lines over one of the swept keys."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from charts.results import MAX_LINES, Run

PAIR = r"[ :,](?!file=)([\w-]+)=([^\s,+]+)"


@dataclass
class Sweep:
    key: str
    ticks: dict[str, float]  # each value as it was typed, and its place on the axis
    logarithmic: bool
    lines: dict[str, list[tuple[float, Run]]]  # by name, from left to right

    def keeping(self, runs: Sequence[Run]) -> "Sweep":
        """With no more lines than can be told apart, and first those through these runs."""
        names = sorted(
            self.lines, key=lambda name: all(run not in runs for _, run in self.lines[name])
        )
        lines = {name: line for name, line in self.lines.items() if name in names[:MAX_LINES]}
        return replace(self, lines=lines)


def swept_values(run: Run) -> tuple[str, dict[str, str]]:
    """The run's name without what was swept, and the value of each swept key."""
    stated = run.section("sweep")
    if isinstance(stated.get("values"), dict):
        return str(stated.get("of")), {key: str(value) for key, value in stated["values"].items()}
    # Results that do not state them still have them at the end of the name.
    match = re.fullmatch(f"(.+?)((?:{PAIR})+)", run.name)
    if not match or (run.record and run.record.get("series") != "sweep"):
        return run.name, {}
    return match[1], dict(re.findall(PAIR, match[2]))


def as_numbers(values: Sequence[str]) -> list[float] | None:
    try:
        numbers = [float(value) for value in values]
    except ValueError:
        return None
    return numbers if all(map(math.isfinite, numbers)) else None


def find_sweep(runs: Sequence[Run]) -> Sweep | None:
    """The axis is the first key whose values are numbers, or else the first key."""
    points = [(run, *swept_values(run)) for run in runs]
    values: dict[str, list[str]] = {}
    for _, _, own in points:
        for key, value in own.items():
            if value not in values.setdefault(key, []):
                values[key].append(value)
    varied = [key for key in values if len(values[key]) > 1]
    if not varied:
        return None
    key = min(varied, key=lambda key: as_numbers(values[key]) is None)
    numbers = as_numbers(values[key])
    logarithmic = bool(numbers and 0 < 8 * min(numbers) <= max(numbers))
    places = numbers or map(float, range(len(values[key])))
    sweep = Sweep(key, dict(zip(values[key], places, strict=True)), logarithmic, {})
    for run, name, own in points:
        if key in own:
            others = "".join(f" {other}={own[other]}" for other in own if other != key)
            line = sweep.lines.setdefault(name + others + run.remarks, [])
            line.append((sweep.ticks[own[key]], run))
    for line in sweep.lines.values():
        line.sort(key=lambda point: point[0])
    return sweep if any(len(line) > 1 for line in sweep.lines.values()) else None
