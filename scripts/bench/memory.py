#!/usr/bin/env python3
"""Measures what the library holds: an empty scene, a view, and each chunk."""

import subprocess

import common

SPECS = ["frustum", "graph", "raster", "beam:quality=fast", "beam", "beam:quality=best"]
WORLDS = ["natural-1.17.1", "natural-1.18.1", "hills"]


def main() -> None:
    args = common.make_parser(__doc__).parse_args()
    build = args.cullbench.resolve().parent
    subprocess.run(["ninja", "--quiet", "-C", build, "tests/unit/cull/bench-memory"], check=True)

    def measure(*words: object) -> list[int]:
        command = [str(build / "tests/unit/cull/bench-memory"), *map(str, words)]
        return [int(word) for word in subprocess.check_output(command, text=True).split()]

    rows = []
    for spec in SPECS:
        (empty, near), (far_empty, far) = measure(spec, 12), measure(spec, 128)
        row = [spec, *(f"{size / 1e6:.2f}" for size in (max(empty, far_empty), near, far))]
        for world in WORLDS:
            *_, drawable, held = measure(spec, 12, common.sample_world(args, world))
            row.append(f"{held / drawable:,.0f}")
        rows.append(row)
    header = ["Culler", "Empty scene", "View, distance 12", "View, distance 128", *WORLDS]
    common.write_page(
        args,
        "memory",
        "Memory",
        "Bytes asked of the allocator, by `cb_scene_memory`. An empty scene with a view is the"
        " larger of the two distances, and a view is measured once there is a chunk, both in MB."
        " For a world, it is all that loading added, indexes"
        " and buried chunks included, in bytes a drawable chunk. No world is held.",
        common.table(header, rows),
    )


if __name__ == "__main__":
    main()
