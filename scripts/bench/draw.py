#!/usr/bin/python3
"""Draws the sample views with every culler, and measures what each does to the whole frame."""

import argparse
import statistics
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import common
from common import Run

ON_CPU = ["frustum", "graph", "raster", "grid", "beam:quality=fast", "beam", "beam:quality=best"]
ON_GPU = ["gpu-boxes", "gpu-hiz", "beam+gpu-hiz"]
GROUND = "On the ground"
GROUPS = {
    GROUND: [name for name in common.OPEN_AIR if name.endswith("surface")],
    "Flight": [name for name in common.OPEN_AIR if name.endswith("high")],
    "Caves": common.CAVES,
    "Buildings": common.CASTLE,
}
HELD_FRAMES = 3  # A culler on the GPU takes two frames to settle after a jump.
SUN = "30,-52"


@dataclass
class Result:
    """One culler on one view set."""

    run: Run
    frames: list[dict[str, Any]]  # those that count
    scale: float = 1  # of its times, for the machine's drift since the first command

    def mean(self, column: str) -> float:
        mean = statistics.fmean(frame[column] for frame in self.frames)
        return mean * self.scale if column.endswith("ms") else mean

    def total(self, column: str) -> int:
        return int(sum(frame[column] for frame in self.frames))

    def errors(self, column: str) -> int:
        """In every frame, settled or not."""
        return int(sum(frame[column] for frame in self.run["frames"]))


Results = dict[str, dict[str, Result]]  # by view set, then by culler


def compare(
    args: argparse.Namespace,
    view_set: str,
    cameras: int,
    held: int,
    specs: list[str],
    *words: object,
) -> dict[str, Result]:
    """On evenly spaced cameras of the set, each held for some frames."""
    header, *rows = (args.samples / "views" / f"{view_set}.csv").read_text().splitlines()
    count = min(cameras, len(rows))
    chosen = [rows[i * len(rows) // count] for i in range(count) for _ in range(held)]
    world = common.sample_world(args, view_set.rpartition(".")[0])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "views.csv"
        path.write_text("\n".join([header, *chosen]))
        view = ["--world", world, "--path", path, "--screen", args.screen, "--draw", "--warmup", 0]
        runs = common.measure(args, "compare", *view, *words, *common.culler_options(specs))
    results = [Result(run, run["frames"][held - 1 :: held]) for run in runs]
    return dict(zip(specs, results, strict=True))


def measure_set(args: argparse.Namespace, view_set: str, cameras: int) -> dict[str, Result]:
    words = ["--truth", "--repeat", 2]
    on_cpu = compare(args, view_set, cameras, 1, ON_CPU, *words)
    on_gpu = compare(args, view_set, cameras, HELD_FRAMES, ["beam", *ON_GPU], *words)
    scale = on_cpu["beam"].mean("frame_ms") / on_gpu["beam"].mean("frame_ms")
    return on_cpu | {spec: replace(on_gpu[spec], scale=scale) for spec in ON_GPU}


def shadow_table(args: argparse.Namespace) -> str:
    rows = []
    for view_set in GROUPS[GROUND]:
        words = ["--sun", SUN, "--repeat", 2]
        both = compare(args, view_set, args.other_cameras, 1, ["frustum", "beam"], *words)
        speed_up = both["frustum"].mean("frame_ms") / both["beam"].mean("frame_ms")
        rows.append([view_set, f"{speed_up:.2f}", both["beam"].errors("wrong_pixels")])
    return common.table(["Views", "Speed-up of `beam`", "wrong_pixels"], rows)


def pooled(results: Results, view_sets: list[str], spec: str, column: str) -> float:
    return common.geometric_mean(results[name][spec].mean(column) for name in view_sets)


def title(results: Results, spec: str) -> str:
    return spec + (" (lossy)" if results[GROUPS[GROUND][0]][spec].run["lossy"] else "")


def speed_up_table(results: Results) -> str:
    def cell(view_sets: list[str], spec: str) -> str:
        times = {each: pooled(results, view_sets, each, "frame_ms") for each in ON_CPU + ON_GPU}
        sound = [ms for each, ms in times.items() if "lossy" not in title(results, each)]
        text = f"{times['frustum'] / times[spec]:.2f}"
        return f"**{text}**" if times[spec] == min(sound) else text

    rows = [
        [title(results, spec), *(cell(view_sets, spec) for view_sets in GROUPS.values())]
        for spec in ON_CPU[1:] + ON_GPU
    ]
    return common.table(["Culler", *GROUPS], rows)


def frustum_table(results: Results) -> str:
    cells = [f"{pooled(results, sets, 'frustum', 'frame_ms'):.1f}" for sets in GROUPS.values()]
    return common.table(["`frame_ms`", *GROUPS], [["frustum", *cells]])


def error_table(results: Results) -> str:
    columns = ["false_culls", "wrong_pixels", "crack_pixels"]
    rows = [
        [
            title(results, spec),
            *(
                f"{sum(each[spec].errors(column) for each in results.values()):,}"
                for column in columns
            ),
        ]
        for spec in ON_CPU + ON_GPU
    ]
    return common.table(["Culler", *columns], rows)


def cost_table(results: Results) -> str:
    """What a quad costs this renderer, beside what it must cost for beam to pay."""

    def per_quad_ns(view_sets: list[str], looser: str, column: str) -> float:
        def extra(name: str) -> float:
            return sum(
                results[v]["beam"].mean(name) - results[v][looser].mean(name) for v in view_sets
            )

        return 1e6 * extra(column) / extra("drawn_quads")

    measures = {
        "`beam` beats `frustum` above": ("frustum", "ms", -1),
        "`beam` beats `graph` above": ("graph", "ms", -1),
        "Each quad that `beam` culls saves this renderer": ("frustum", "render_ms", 1),
    }
    rows = [
        [
            name,
            *(
                f"{max(sign * per_quad_ns(sets, looser, column), 0):.1f}"
                for sets in GROUPS.values()
            ),
        ]
        for name, (looser, column, sign) in measures.items()
    ]
    return common.table(["ns a quad", *GROUPS], rows)


def renderer_of(results: Results) -> str:
    run = results[GROUPS[GROUND][0]]["beam"].run
    software = ", **a software renderer**" if run["software_renderer"] else ""
    return f"{run['renderer']}{software}"


def main() -> None:
    parser = common.make_parser(__doc__)
    parser.add_argument("--screen", default="1920x1080")
    parser.add_argument("--ground-cameras", type=int, default=6, help="of each set's 40")
    parser.add_argument("--other-cameras", type=int, default=3)
    args = parser.parse_args()
    results = {
        name: measure_set(
            args, name, args.ground_cameras if group == GROUND else args.other_cameras
        )
        for group, view_sets in GROUPS.items()
        for name in view_sets
    }
    common.write_page(
        args,
        "draw",
        "Whole frames",
        f"Drawn at {args.screen} by {renderer_of(results)}.",
        f"`compare --draw --truth` at distance 12, on {args.ground_cameras} evenly spaced cameras "
        f"of each ground set and {args.other_cameras} of each other set, in two interleaved "
        "passes. A kind of place is the geometric mean of its sets. The cameras are unrelated, "
        "which would defeat a culler that relies on the frame before. Those on the GPU therefore "
        f"run straight afterwards with each camera held for {HELD_FRAMES} frames, of which only "
        "the last counts: their best case. `beam` runs with them, and their times are scaled by "
        "the ratio of its two. [Drawing](../docs/drawing.md) describes the renderer.",
        "## Speed-up of the frame over `frustum`'s",
        "The shortest frame that loses nothing is bold.",
        speed_up_table(results),
        frustum_table(results),
        "## With a shadow map",
        f"`--sun {SUN}`, on {args.other_cameras} cameras a set.",
        shadow_table(args),
        "## The break-even",
        "From the same frames: quads are the `binary` mesher's, and drawing has emptied the "
        "caches before each cull.",
        cost_table(results),
        "## Errors, in all the frames",
        error_table(results),
    )


if __name__ == "__main__":
    main()
