"""Choosing the worst frames, and having cullbench render them."""

import base64
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from charts.results import Results, Run

ALIKE_FRAMES = 60  # a second of most paths


@dataclass
class Choice:
    run: Run
    frame: int
    view: str
    reason: str
    also: list[str] = field(default_factory=list)  # other runs for which it would be chosen

    @property
    def drawn(self) -> object:
        """The hash of the chunks drawn in the frame, if the results have it."""
        frames = self.run.record.get("frames", [])
        return next((f.get("visible_hash") for f in frames if f["frame"] == self.frame), None)

    def repeats(self, other: "Choice") -> bool:
        """Whether the two pictures would be the same, or nearly."""
        if self.run is other.run and self.frame == other.frame:
            return True
        if (self.run.scene, self.view) != (other.run.scene, other.view):
            return False
        if self.drawn and self.drawn == other.drawn:
            return True
        # The scene looks alike whichever culler drew it, and from cameras a moment apart.
        return self.view == "scene" and abs(self.frame - other.frame) < ALIKE_FRAMES


def regressions(results: Results) -> list[Choice]:
    runs = {(run.scene, run.name): run for run in results.runs}
    return [
        Choice(run, finding["worst_frames"][0]["frame"], "map", f"{finding['metric']} got worse")
        for document in results.documents
        for checked in (document["check"] or {}).get("runs", [])
        if (run := runs.get((checked["scene"], checked["config"])))
        for finding in checked["findings"]
        if finding["verdict"] == "worse" and finding.get("worst_frames")
    ]


def choose(results: Results, count: int) -> list[Choice]:
    """False culls first, then the frames that a gate blamed, then the slowest frame of each run,
    from the slowest run down. The slowest run is never crowded out of several pictures."""
    wrong, slow = [], []
    # A false cull by a culler that promises none is a bug, and so matters most.
    for run in sorted(results.runs, key=lambda run: (run.lossy, -run.false_culls)):
        if run.false_culls:
            worst = max(run.frames, key=lambda frame: frame.get("false_culls", 0))
            reason = f"false culls: {worst.get('false_culls', 0):.0f}"
            wrong.append(Choice(run, int(worst["frame"]), "errors", reason))
    for run in sorted(results.runs, key=lambda run: -run.mean_ms):
        slowest = int(run.figure("worst_frame") or 0)
        times = f"{run.figure('ms_max'):.3g} ms against a median of {run.percentile_ms(50):.3g}"
        slow.append(Choice(run, slowest, "scene", f"slowest, {times}"))
    urgent = without_repeats(wrong + regressions(results), max(count - 1, 1))
    return without_repeats(urgent + slow, count)


def without_repeats(choices: list[Choice], count: int) -> list[Choice]:
    distinct: list[Choice] = []
    for choice in choices:
        shown = next((other for other in distinct if choice.repeats(other)), None)
        if not shown and len(distinct) < count:
            distinct.append(choice)
        elif shown and shown.run is not choice.run and shown.frame == choice.frame:
            shown.also.append(choice.run.label)
    return distinct


def names_foreign_code(run: Run) -> bool:
    """Whether its culler may be a plug-in or another program. It errs toward yes."""
    words = re.split(r"[^a-z]+", run.section("settings")["culler"].lower())
    return "plugin" in words or "command" in words


def draw(binary: Path | None, choice: Choice, run_plugins: bool) -> bytes | str:
    """The PNG, or why there is none."""
    if not binary or not choice.run.record:
        return "pictures need results in JSON"
    if names_foreign_code(choice.run) and not run_plugins:
        return "it would run code that the results name; if you trust them, give --run-plugins"
    # The program wrote these afresh from the run's settings, so the file can add no option.
    arguments = choice.run.record["arguments"]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "frame.png"
        command = [str(binary.resolve()), "render", *shlex.split(arguments)]
        command += ["--frame", str(choice.frame), "--view", choice.view, "-o", str(file)]
        if first := int(choice.run.frames[0]["frame"]):
            command += ["--from", str(first)]
        if step := choice.run.section("settings").get("frame_step"):
            command += ["--step", str(step)]
        done = subprocess.run(command, capture_output=True, check=False)
        if done.returncode != 0 or not file.exists():
            return done.stderr.decode(errors="replace").strip()
        return file.read_bytes()


def render(binary: Path | None, choice: Choice, run_plugins: bool) -> dict[str, str]:
    caption = f"{choice.run.scene}, {choice.run.label}, frame {choice.frame}: {choice.reason}"
    if choice.also:
        others = "; ".join(choice.also) if len(choice.also) < 4 else f"{len(choice.also)} others"
        caption += f". Also the worst frame of {others}"
    picture = draw(binary, choice, run_plugins)
    if isinstance(picture, str):
        print(f"No picture of {caption}: {picture}", file=sys.stderr)
        return {"caption": caption, "problem": picture}
    source = "data:image/png;base64," + base64.b64encode(picture).decode("ascii")
    return {"caption": caption, "source": source}
