"""What the benchmark scripts share: options, running cullbench, and writing a results page."""

import argparse
import datetime
import json
import math
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]

# One entry of the "runs" in a results file.
Run = dict[str, Any]

OPEN_AIR = [
    f"{world}.{kind}"
    for world in ("natural-1.17.1", "natural-1.18.1", "hills")
    for kind in ("surface", "high")
]
CAVES = ["natural-1.17.1.cave", "natural-1.18.1.cave", "hills.cave"]
CASTLE = ["castle-1.16.4.surface", "castle-1.16.4.indoors"]
VIEW_SETS = OPEN_AIR + CAVES + CASTLE


def make_parser(description: str | None) -> argparse.ArgumentParser:
    """The options of every benchmark. A script may add its own."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--cullbench", type=Path, default=ROOT / "build" / "cullbench")
    parser.add_argument(
        "--samples",
        type=Path,
        default=ROOT.parent / "shared",
        help="the folder that holds the sample worlds/ and views/",
    )
    parser.add_argument("--out", type=Path, default=ROOT / "results")
    return parser


def sample_world(args: argparse.Namespace, name: str) -> Path:
    """The folder of a Minecraft or Luanti sample, such as "hills"."""
    for game in ("minecraft", "luanti"):
        folder: Path = args.samples / "worlds" / game / name
        if folder.is_dir():
            return folder
    sys.exit(f"{args.samples}: no sample world named {name}; see --samples")


def view_options(args: argparse.Namespace, view_set: str) -> list[object]:
    """The --world and --path options for a view set such as "hills.cave"."""
    world = sample_world(args, view_set.rpartition(".")[0])
    return ["--world", world, "--path", args.samples / "views" / f"{view_set}.csv"]


def cullbench(args: argparse.Namespace, *words: object) -> str:
    """Runs the program and returns its standard output. A failure ends the script."""
    command = [str(args.cullbench), *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} exited with {done.returncode}:\n{done.stderr}")
    return done.stdout


def measure(args: argparse.Namespace, *words: object) -> list[Run]:
    """The runs of one `run` or `compare` command."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "results.json"
        cullbench(args, *words, "--json", file)
        runs: list[Run] = json.loads(file.read_text(encoding="utf-8"))["runs"]
    return runs


def culler_options(specs: Iterable[str]) -> list[str]:
    return [word for spec in specs for word in ("--culler", spec)]


def geometric_mean(values: Iterable[float]) -> float:
    logs = [math.log(value) for value in values]
    return math.exp(sum(logs) / len(logs))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table whose first column is text and whose others are numbers."""
    rule = ["---"] + ["--:"] * (len(header) - 1)
    lines = [" | ".join(map(str, row)) for row in [header, rule, *rows]]
    return "\n".join(f"| {line} |" for line in lines)


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text(encoding="utf-8").splitlines() if cpuinfo.exists() else []
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    model = models[0] if models else platform.machine()
    return f"{model}, {os.cpu_count()} cores, {platform.system()}"


def write_page(args: argparse.Namespace, topic: str, title: str, *paragraphs: str) -> None:
    """Writes and prints OUT/TOPIC.md, with the command that made it and the machine."""
    script = Path(sys.argv[0]).name
    source = f"Made by `scripts/bench/{script}` on {datetime.date.today()}. Machine: {machine()}."
    text = "\n\n".join([f"# {title}", source, *paragraphs]) + "\n"
    args.out.mkdir(parents=True, exist_ok=True)
    (args.out / f"{topic}.md").write_text(text, encoding="utf-8")
    print(text)


def replace_readme_block(args: argparse.Namespace, block: str) -> None:
    """Puts the block between the README's two marker comments for the running script, unless the
    results go elsewhere than results/."""
    if args.out.resolve() != ROOT / "results":
        return
    page = ROOT / "README.md"
    start, end = f"<!-- from scripts/bench/{Path(sys.argv[0]).name} -->\n", "<!-- end -->"
    before, _, rest = page.read_text(encoding="utf-8").partition(start)
    _, found, after = rest.partition(end)
    if not found:
        sys.exit(f"{page}: it lacks the comments {start.strip()} and {end}")
    page.write_text(f"{before}{start}{block}\n{end}{after}", encoding="utf-8")
