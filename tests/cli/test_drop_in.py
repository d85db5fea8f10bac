"""The two-file library that scripts/amalgamate writes, built as an engine would build it."""

import csv
import io
import json
import re
import subprocess
import sys

import pytest

pytestmark = pytest.mark.posix

STRICT = ["-std=c11", "-Wall", "-Werror"]
SPECS = ["frustum", "graph", "graph:slope=on", "grid", "raster", "raster:slabs=on,join=on"]
SPECS += ["raster:isa=scalar", "beam", "beam:isa=scalar", "beam:quality=best", "graph+beam"]
SPECS += ["beam:reuse=on", "beam:reuse=ahead"]


def run(*command, code=0, cwd=None):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, cwd=cwd)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def drop_in(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("drop-in") / "new folder"
    run(sys.executable, root / "scripts/amalgamate", folder)
    assert sorted(file.name for file in folder.iterdir()) == ["cullbench.c", "cullbench.h"]
    run("cc", *STRICT, "-c", "cullbench.c", cwd=folder)
    return folder


@pytest.fixture
def build(drop_in, root, tmp_path):
    def program(source, *options):
        command = ["cc", "-Wall", "-Werror", "-I", drop_in, root / source]
        run(*command, drop_in / "cullbench.o", "-lm", *options, "-o", tmp_path / "program")
        return tmp_path / "program"

    return program


def test_it_warns_unless_it_is_optimised(drop_in):
    def says(*flags):
        return run("cc", *STRICT, "-fsyntax-only", *flags, "cullbench.c", cwd=drop_in)

    assert "unoptimised, cullbench.c culls" in says()
    assert says("-O2") == says("-DCULLBENCH_SLOW_OK") == ""


def test_it_uses_no_threads_and_no_library_but_c(drop_in):
    needed = run("nm", "--undefined-only", drop_in / "cullbench.o")
    assert "malloc" in needed
    assert not re.search("pthread|thrd_|dlopen|XXH|cJSON", needed)


def test_the_engine_culls_two_views_and_its_dump_replays_them(build, cullbench, tmp_path):
    engine = build("docs/examples/engine.c", "-pthread")
    frames = re.findall(r"(\d+) chunks, mob (\w+)", run(engine, "frame.json", cwd=tmp_path))
    assert [mob for _, mob in frames] == ["hidden", "drawn", "drawn", "drawn"]
    assert int(frames[0][0]) < int(frames[2][0])
    done = cullbench("run", "frame.json", "--culler", "beam", "--repeat", 1, "--csv", "-")
    drawn = [row["drawn"] for row in csv.DictReader(io.StringIO(done.stdout))]
    assert drawn == [count for count, _ in frames[2:]]


def test_the_engine_with_levels_dumps_nodes_that_replay(build, cullbench, tmp_path):
    printed = run(build("docs/examples/horizon.c"), "far.json", cwd=tmp_path)
    options = ["--culler", "beam", "--truth", "--repeat", 1, "--warmup", 0, "--csv", "-"]
    rows = list(csv.DictReader(io.StringIO(cullbench("run", "far.json", *options).stdout)))
    assert len(rows) == len(re.findall(r"by level: [1-9]\d* [1-9]", printed)) == 3
    for row, count in zip(rows, re.findall(r"(\d+) nodes", printed), strict=True):
        # The game has faces between its nodes that the replay finds to be buried.
        assert 0 < int(row["truly_visible"]) <= int(row["drawn"]) <= int(count)
        assert row["false_culls"] == "0" and int(row["culled"]) > int(row["drawn"])


def test_a_dump_of_rows_keeps_blocks_entities_and_angles(build, cullbench, tmp_path):
    assert run(build("tests/data/library/dump_faults.c"), cwd=tmp_path) == "written\n"
    scene = json.loads((tmp_path / "kept.json").read_text())
    runs = "rock*32 air*608 c0 c1 c0 air*3453"
    assert scene["world"]["chunks"][0] == {"at": [-1, 2, 3], "runs": runs}
    first, down = scene["path"]["frames"]
    expected = {"t": 0, "x": -8, "y": 40, "z": 30, "yaw": 10, "pitch": 20, "roll": -35, "fov": 50}
    assert first == pytest.approx(expected | {"distance": 7})
    # Looking straight down, yaw and roll turn about one axis.
    assert (down["pitch"], (down["yaw"] + down["roll"]) % 360) == pytest.approx((90, 77))
    cullbench("run", "kept.json", "--culler", "frustum", "--repeat", 1, "--visible", "v.jsonl")
    seen = json.loads((tmp_path / "v.jsonl").read_text().splitlines()[0])
    assert seen["chunks"] == [[-1, 2, 3], [-1, 2, 4]]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("blind", "no camera"), ("backwards", "never fall")],
)
def test_a_failed_dump_says_why_and_leaves_the_old_file(build, tmp_path, fault, cause):
    (tmp_path / "kept.json").write_text("old")
    message = run(build("tests/data/library/dump_faults.c"), fault, cwd=tmp_path)
    assert message.startswith("kept.json: ")
    assert cause in message
    assert sorted(file.name for file in tmp_path.iterdir()) == ["kept.json", "program"]
    assert (tmp_path / "kept.json").read_text() == "old"


def test_every_call_fits_a_small_stack_and_no_frame_allocates(build, tmp_path):
    wraps = [f"-Wl,--wrap={name}" for name in ("malloc", "calloc", "realloc", "aligned_alloc")]
    program = build("tests/data/library/small_stack.c", "-pthread", *wraps)
    lines = run(program, *SPECS, cwd=tmp_path).splitlines()
    assert lines == [f"{spec}: culled, 0 allocations" for spec in SPECS]


def test_it_has_the_programs_kernels_and_refuses_plug_ins(build, binary):
    embed = build("docs/examples/embed.c")
    for isa in ("scalar", "sse4", "avx2", "avx512", "neon"):
        for name in ("beam", "raster"):
            spec = f"{name}:isa={isa}"
            theirs = subprocess.run([binary.parent / "examples/embed", spec], capture_output=True)
            assert (
                run(embed, spec, code=theirs.returncode) == (theirs.stdout + theirs.stderr).decode()
            )
    assert run(embed, "raster:async=on") == run(embed, "raster")
    assert "a spec cannot load a plug-in" in run(embed, "plugin:file=x.so", code=1)


def test_a_macro_cuts_it_down_to_beam(drop_in, root, tmp_path):
    sources = [root / "docs/examples/embed.c", drop_in / "cullbench.c"]
    run("cc", *STRICT, "-DCULLBENCH_BEAM_ONLY", "-I", drop_in, *sources, "-lm", cwd=tmp_path)
    assert "far mob hidden" in run(tmp_path / "a.out", "beam")
    assert "unknown culler" in run(tmp_path / "a.out", "raster", code=1)
    assert "raster" not in run("nm", tmp_path / "a.out")


def test_the_server_example_sends_only_part_of_the_world(root, binary, tmp_path):
    if "sanitize" in (binary.parent / "compile_commands.json").read_text():
        pytest.skip("the library needs its sanitizer's run-time")
    library = [f"-L{binary.parent / 'src'}", f"-Wl,-rpath,{binary.parent / 'src'}", "-lcullbench"]
    source = root / "docs/examples/server.c"
    run("cc", *STRICT, "-O1", "-I", root / "src", source, *library, "-lm", cwd=tmp_path)
    sent, in_range, players = re.search(
        r"(\d+) of (\d+).* ([\d.]+) of", run(tmp_path / "a.out")
    ).groups()
    assert 20 < int(sent) < int(in_range) / 4
    assert 1 < float(players) < 40
