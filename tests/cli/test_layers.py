"""The folders of src/ form layers, and includes go one way."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2] / "src"

# Each may include only itself and those before it.
LAYERS = [
    "base",
    "base/world",
    *(f"lib/{name}" for name in ["scene", "view", "cull", "world"]),
    *(f"tool/{name}" for name in ["system", "text", "worlds", "paths", "plan", "replay", "score"]),
    *(
        f"tool/{name}"
        for name in ["results", "gate", "draw", "reduce", "tune", "pictures", "report", "cli"]
    ),
    "plugins/embree",
]


def includes():
    """Pairs of a file and a header of ours that it includes, both relative to src/."""
    for file in sorted(SOURCE.glob("*/**/*.[ch]")):
        for header in re.findall(r'^#include "(.+/.+)"', file.read_text(), re.MULTILINE):
            if (SOURCE / header).exists():  # The build writes the others.
                yield file.relative_to(SOURCE), Path(header)


def layer(file):
    return LAYERS.index("/".join(file.parent.parts[:2]))


def test_no_folder_includes_a_later_one():
    pairs = list(includes())
    assert len(pairs) > 500
    assert [f"{a} includes {b}" for a, b in pairs if layer(b) > layer(a)] == []


def test_the_tool_and_the_shorter_way_know_only_the_public_header_of_the_rest():
    users = [(a, b) for a, b in includes() if a.parts[0] == "tool" or a.is_relative_to("lib/world")]
    assert len(users) > 500
    inside = [(a, b) for a, b in users if b.parts[0] == "lib" and a.parts[:2] != b.parts[:2]]
    assert [f"{a} includes {b}" for a, b in inside] == []


def test_no_two_modules_include_each_other():
    graph = {}
    for file, header in includes():
        if file.with_suffix("") != header.with_suffix(""):
            graph.setdefault(file.with_suffix(""), set()).add(header.with_suffix(""))
    assert len(list(TopologicalSorter(graph).static_order())) > 100


def test_the_ray_caster_shares_no_code_with_the_cullers():
    used = {str(b) for a, b in includes() if a.is_relative_to("tool/score/truth")}
    assert used
    assert not [h for h in used if h.startswith("lib/") or h == "base/frustum.h"]
