"""--draw, the cullers on the GPU, and the break-even that stands in for drawing."""

import csv
import io
import json
import re

import pytest

SMALL = ["--screen", "161x91", "--repeat", "1"]


@pytest.fixture(autouse=True)
def software(monkeypatch, tmp_path_factory):
    """The same renderer on every machine, and no window on a developer's desktop."""
    monkeypatch.setenv("LIBGL_ALWAYS_SOFTWARE", "1")
    monkeypatch.setenv("LP_NUM_THREADS", "1")
    monkeypatch.setenv("MESA_SHADER_CACHE_DIR", str(tmp_path_factory.getbasetemp()))
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)


@pytest.fixture
def can_draw(binary):
    return "CB_HAVE_DRAW 1" in (binary.parent / "src" / "tool" / "build_info.h").read_text()


@pytest.fixture
def drawn(cullbench, can_draw):
    """The runs of a drawn comparison, by config."""
    if not can_draw:
        pytest.skip("this build cannot draw")

    def run(*words):
        done = cullbench("compare", "--draw", *SMALL, "--json", "-", *words)
        return {run["config"].split()[0]: run for run in json.loads(done.stdout)["runs"]}

    return run


def column(run, name):
    return [frame[name] for frame in run["frames"]]


def write_wall(folder, frames=5, edits=None):
    """A wall in chunks z = 1, and a block in chunk 0,0,3 behind it. `edits` is by frame."""
    boxes = [([-64, -48, 20], [64, 48, 22]), ([2, 2, 50], [14, 14, 60])]
    pose = {"x": 8, "y": 8, "z": 0.5, "yaw": 0, "pitch": 0}
    scene = {
        "distance": 4,
        "world": {
            "blocks": {"stone": "opaque"},
            "boxes": [{"block": "stone", "min": low, "max": high} for low, high in boxes],
        },
        "path": {"frames": [{**pose, "edits": (edits or {}).get(i, [])} for i in range(frames)]},
    }
    (folder / "wall.json").write_text(json.dumps(scene))


WINDOW = [{"block": "air", "min": [6, 6, 20], "max": [10, 10, 22]}]


def write_without_the_block(cullbench, folder):
    """The spec of a culler that keeps every candidate but the block's chunk."""
    done = cullbench("run", "wall.json", "--culler", "frustum", *SMALL, "--visible", "-")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    for line in lines:
        line["chunks"].remove([0, 0, 3])
    (folder / "kept.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return "recorded:file=kept.jsonl,label=blind"


def test_only_a_lossy_culler_has_wrong_pixels(drawn, root):
    specs = "frustum,graph,raster,beam,truth,gpu-boxes,gpu-hiz,beam+gpu-hiz,grid"
    scene = root / "scenes" / "walk.json"
    runs = drawn(scene, "--culler", specs, "--truth", "--frames", "0:4", "--distance", "8")
    for name, run in runs.items():
        assert (sum(column(run, "wrong_pixels")) > 0) == (name == "grid"), name
        assert (run["summary"]["false_culls"] > 0) == (name == "grid"), name
        assert sum(column(run, "crack_pixels")) < 10, name
        assert run["exact"]
        assert run["gpu_culling"] == ("gpu" in name)
        assert "llvmpipe" in run["renderer"] and run["software_renderer"]
        for frame in run["frames"]:
            assert frame["render_ms"] == pytest.approx(frame["frame_ms"] - frame["ms"])
    for name in ["gpu-boxes", "gpu-hiz"]:
        efficiency = column(runs[name], "efficiency_pct")
        assert efficiency[1] < 30 and efficiency[2] > 50  # It needs two frames of depth.
    pairs = zip(column(runs["beam+gpu-hiz"], "drawn"), column(runs["beam"], "drawn"), strict=True)
    assert all(chained <= alone for chained, alone in pairs)

    means = {name: run["summary"]["means"]["frame_ms"] for name, run in runs.items()}
    assert runs["beam"]["frame_speedup"]["ratio"] == pytest.approx(means["frustum"] / means["beam"])


@pytest.mark.parametrize(
    "options",
    [[], ["--mesher", "naive"], ["--stream", "--preload", "--workers", "0"]],
    ids=["whole", "naive", "stream"],
)
def test_edits_reach_the_picture(drawn, cullbench, tmp_path, options):
    filled = [{**WINDOW[0], "block": "stone"}]
    write_wall(tmp_path, 6, {3: WINDOW, 5: filled})
    blind = write_without_the_block(cullbench, tmp_path)
    runs = drawn("wall.json", "--culler", blind, "--culler", "gpu-hiz:label=gpu", *options)
    # The window is 4 blocks wide at 21.5, and a pixel 2 tan(35) / 91 at 1: 13 centres each way.
    assert column(runs["blind"], "wrong_pixels") == [0, 0, 0, 13 * 13, 13 * 13, 0]
    assert column(runs["gpu"], "wrong_pixels") == [0] * 6
    assert column(runs["gpu"], "culled")[2:5] == [1, 0, 0]
    assert runs["gpu"]["exact"]


def test_meshes_that_lag_behind_a_stream_are_not_the_cullers_fault(drawn, root):
    slow = ["--stream", "--workers", "0", "--arrivals", "40", "--rebuilds", "15"]
    scene = root / "scenes" / "town.json"
    runs = drawn(scene, "--culler", "beam,gpu-hiz", "--frames", "7", "--distance", "3", *slow)
    for run in runs.values():
        assert min(column(run, "pending")) > 0
        assert column(run, "wrong_pixels") == [0] * 7


def test_a_unit_brings_its_other_chunks_into_the_picture(drawn, cullbench, tmp_path):
    beside = {"block": "stone", "min": [17, 2, 50], "max": [20, 14, 60]}
    write_wall(tmp_path, 1, {0: [*WINDOW, beside]})
    blind = write_without_the_block(cullbench, tmp_path)
    for unit, wrong in [("16", 169), ("32", 0), ("column", 169)]:
        run = drawn("wall.json", "--culler", blind, "--culler", "beam", "--unit", unit)["blind"]
        assert (column(run, "wrong_pixels"), column(run, "crack_pixels")) == ([wrong], [0])


def test_shadows_are_wrong_only_without_a_needed_caster(drawn, cullbench, root, tmp_path):
    view = [root / "scenes" / "town-flight.json", "--frames=2", "--distance=4", "--sun=30,-25"]
    done = cullbench("run", *view, *SMALL, "--culler", "truth", "--visible", "-")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    lines[1]["casters"] = lines[1]["casters"][::2]
    (tmp_path / "kept.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    half = "recorded:file=kept.jsonl,label=half"
    runs = drawn(*view, "--truth", "--culler", "frustum,beam,truth,gpu-hiz", "--culler", half)
    for name, run in runs.items():
        assert [count > 0 for count in column(run, "wrong_pixels")] == [False, name == "half"]
        assert run["summary"]["false_culls"] == 0
        for frame in run["frames"]:
            parts_ms = frame["ms"] + frame["shadow_ms"] + frame["render_ms"]
            assert frame["frame_ms"] == pytest.approx(parts_ms)


def test_no_awkward_case_has_a_wrong_pixel(drawn, root):
    cases = [f for f in (root / "tests" / "data" / "cases").glob("*.json") if f.stem != "expected"]
    assert len(cases) > 15
    for case in cases[::3]:
        for run in drawn(case, "--culler", "beam,gpu-boxes:near=0,gpu-hiz").values():
            assert sum(column(run, "wrong_pixels")) == 0, case.name


def test_every_output_says_that_the_renderer_is_software(drawn, cullbench, tmp_path):
    write_wall(tmp_path)
    words = ["wall.json", "--culler", "frustum,beam", "--draw", *SMALL]
    text = cullbench("compare", *words, "--csv", "a.csv", "--json", "a.json").stdout
    assert re.search(r"^config +frame_ms +frame speed-up +render_ms", text, re.MULTILINE)
    assert "a software renderer" in text
    assert "break-even" not in text
    assert cullbench("merge", "a.json", "--csv", "b.csv").stdout == text
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()
    for row in csv.DictReader(io.StringIO((tmp_path / "a.csv").read_text())):
        assert row["renderer"].endswith("a software renderer")
        assert float(row["frame_ms"]) > 0


def test_a_gpu_culler_needs_draw(cullbench, tmp_path):
    write_wall(tmp_path)
    done = cullbench("run", "wall.json", "--culler", "beam+gpu-hiz", code=2)
    assert "gpu-hiz runs on the GPU, so it needs --draw" in done.stderr


def test_a_chain_has_one_gpu_culler_at_most(drawn, cullbench, tmp_path):
    write_wall(tmp_path)
    done = cullbench("run", "wall.json", "--draw", "--culler", "gpu-boxes+gpu-hiz", code=2)
    assert "at most one" in done.stderr


@pytest.mark.parametrize(
    "env", [{"__EGL_VENDOR_LIBRARY_FILENAMES": "none.json"}, {"MESA_GL_VERSION_OVERRIDE": "3.3"}]
)
def test_with_no_context_it_says_what_to_install(cullbench, tmp_path, can_draw, env):
    write_wall(tmp_path)
    done = cullbench("run", "wall.json", "--draw", env=env, code=1)
    assert ("libgl1-mesa-dri" if can_draw else "libepoxy-dev") in done.stderr


def test_the_break_even_is_extra_time_over_quads_saved(cullbench, tmp_path):
    write_wall(tmp_path)
    names = ["reference", "tight", "tighter", "loose", "worse", "better"]
    specs = [word for name in names for word in ("--culler", f"frustum:label={name}")]
    results = json.loads(
        cullbench("compare", "wall.json", *specs, "--break-even", "--json", "-").stdout
    )
    figures = [(1, 5000), (1.2, 3000), (1.8, 2000), (0.5, 15000), (2, 6000), (0.99, 4990)]
    for run, (ms, quads) in zip(results["runs"], figures, strict=True):
        run["summary"]["ms_cold"] = ms
        for frame in run["frames"]:
            frame.update(drawn_quads=quads)
    (tmp_path / "a.json").write_text(json.dumps(results))

    text = cullbench("merge", "a.json", "--json", "b.json").stdout
    cells = [line.split()[-1] for line in text.split("\n\n")[1].splitlines()[1:]]
    assert cells == ["-", ">100ns", ">267ns", "<50.0ns", "never", "always"]
    assert (
        "Shortest frame: loose up to 49.0 ns a quad, then better up to 106 ns, "
        "then tight up to 600 ns, then tighter."
    ) in " ".join(text.split())
    runs = json.loads((tmp_path / "b.json").read_text())["runs"]
    assert runs[1]["break_even"] == {
        "over": "reference",
        "mesher": "binary",
        "wins": "above",
        "quad_ns": pytest.approx(100),
    }
    assert runs[4]["break_even"]["quad_ns"] is None
    assert "a quad of the binary mesher" in text
    assert "break" not in cullbench("compare", "wall.json", *specs, "-o", "c.json").stdout
    assert "break_even" not in (tmp_path / "c.json").read_text()


def test_trackers_rank_drawn_runs_by_the_whole_frame(cullbench, root, tmp_path):
    outputs = ["--bmf", "bmf", "--github-benchmark", "github", "--google-benchmark", "google"]
    cullbench("merge", root / "tests/data/replay/results-46020b3.json", "-o", "r.json", *outputs)
    results, bmf, github, google = (
        json.loads((tmp_path / name).read_text()) for name in ("r.json", "bmf", "github", "google")
    )
    run = next(run for run in results["runs"] if run["config"] == "drawn-beam")
    name, frame_ms = "wall/drawn-beam", run["summary"]["means"]["frame_ms"]
    assert bmf[name]["latency"]["value"] == pytest.approx(1e6 * frame_ms, abs=1)
    assert (bmf[name]["frame-ms"], bmf[name]["wrong-pixels"]) == ({"value": frame_ms}, {"value": 0})
    entries = {entry["name"]: entry["value"] for entry in github}
    assert (entries[f"{name}: frame_ms"], entries[f"{name}: wrong_pixels"]) == (frame_ms, 0)
    mean = next(row for row in google["benchmarks"] if row["name"] == f"{name}_mean")
    assert mean["real_time"] == pytest.approx(1e6 * frame_ms, rel=1e-3)
    assert mean["wrong_pixels"] == 0
    assert "frame-ms" not in bmf["wall/beam"]


def test_exports_name_the_software_renderer(drawn, cullbench, tmp_path):
    write_wall(tmp_path)
    words = ["wall.json", "--culler", "frustum,beam", "--draw", *SMALL]
    cullbench("compare", *words, "--markdown", "a.md", "--trace", "trace.json")
    assert "Frame ms" in (tmp_path / "a.md").read_text().splitlines()[2]
    for name in ["a.md", "trace.json"]:
        assert (tmp_path / name).read_text().count("a software renderer") == 2


def test_check_gates_on_the_frame_and_its_pixels(drawn, cullbench, tmp_path):
    write_wall(tmp_path)
    cullbench("run", "wall.json", "--culler", "gpu-hiz", "--draw", *SMALL, "--json", "base.json")
    cullbench("check", "base.json", "--gates", "correctness,culling")

    def write(name, frame_ms=10, wrong_pixels=0, renderer="llvmpipe"):
        results = json.loads((tmp_path / "base.json").read_text())
        results["runs"][0]["renderer"] = renderer
        for frame in results["runs"][0]["frames"]:
            frame.update(frame_ms=frame_ms, wrong_pixels=wrong_pixels)
        (tmp_path / name).write_text(json.dumps(results))

    def check(code, **changes):
        write("old.json")
        write("new.json", **changes)
        return cullbench("check", "old.json", "new.json", "--strict", code=code).stdout

    check(0)
    assert re.search("frame_ms: 10.0000, now 30.0000.*software renderer", check(3, frame_ms=30))
    assert "by a conservative culler" in check(3, wrong_pixels=1)
    assert "another renderer (llvmpipe, now other)" in check(1, frame_ms=30, renderer="other")
