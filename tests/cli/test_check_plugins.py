"""`check --against` with plug-ins. Each slowdown is many times any noise, so no test depends on how
fast the machine is."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from gate_support import PLUGIN, build_plugin, edit, finding, load, verdicts, write_scene

pytestmark = pytest.mark.posix
linux = pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's view of a process")

AGAINST = ("base.json", "--against", "main", "--min-change", 50)


@pytest.fixture
def checkouts(cullbench, tmp_path):
    """A baseline and a plug-in here, and the plug-in as it was in the folder "main"."""

    def make(old, new, *args, frames=6):
        write_scene(tmp_path, frames=frames)
        build_plugin(tmp_path / "main", **old)
        build_plugin(tmp_path, **new)
        cullbench("run", "scene.json", *PLUGIN, "--repeat", 1, "--json", "base.json", *args)

    return make


def test_the_other_folders_plugin_is_the_one_to_beat(cullbench, checkouts, tmp_path):
    checkouts({"first_us": 300}, {"first_us": 300, "second_us": 900})
    check = verdicts(cullbench, *AGAINST, code=3)
    assert finding(check, "ms_paired")["change_pct"] > 100
    mean = finding(check, "ms_mean")
    assert (mean["verdict"], mean["stage"]) == ("worse", "second_ms")
    assert "the stage that slowed most is second_ms" in mean["message"]
    build_plugin(tmp_path, first_us=10)
    assert finding(verdicts(cullbench, *AGAINST), "ms_mean")["verdict"] == "better"


def test_time_outside_the_stages_is_not_blamed_on_one(cullbench, checkouts):
    checkouts({"first_us": 50}, {"first_us": 50, "unstaged_us": 500})
    mean = finding(verdicts(cullbench, *AGAINST, code=3), "ms_mean")
    assert "stage" not in mean
    assert "outside the culler's stages" in mean["message"]


def test_a_rare_slow_frame_shows_in_the_mean(cullbench, checkouts):
    checkouts({"first_us": 10}, {"first_us": "frame == 20 ? 3000 : 10"}, frames=40)
    check = verdicts(cullbench, *AGAINST, code=3)
    assert finding(check, "ms_p50")["verdict"] != "worse"
    assert finding(check, "ms_paired")["verdict"] != "worse"
    assert finding(check, "ms_mean")["worst_frames"][0]["frame"] == 20


def test_a_cost_that_moves_between_frames_is_not_set_aside(cullbench, checkouts):
    checkouts({"first_us": 10}, {"first_us": "calls % 17 == 0 ? 1500 : 10"}, frames=20)
    assert finding(verdicts(cullbench, *AGAINST, code=3), "pass_ms_mean")["verdict"] == "worse"


def test_the_folder_stands_for_the_baselines_own(cullbench, tmp_path):
    for side, cost in (("old", 10), ("new", 500)):
        write_scene(tmp_path / side)
        (tmp_path / side / "bench").mkdir()
        build_plugin(tmp_path / side / "build", first_us=cost)
    cullers = ["--culler=plugin:file=new/build/mine.so+frustum", "--culler=frustum"]
    cullbench("compare", "new/scene.json", *cullers, "--json", "new/bench/base.json")
    check = verdicts(cullbench, "new/bench/base.json", "--against", "old/bench", code=3)
    assert [run["gates"]["time"] for run in check["runs"]] == ["worse", "skipped"]
    assert "has no" in cullbench("check", "new/bench/base.json", "--against", "old", code=1).stderr


def test_one_file_on_both_sides_is_incomparable(cullbench, checkouts, binary, tmp_path):
    checkouts({}, {})
    (tmp_path / "main" / "mine.so").unlink()
    (tmp_path / "main" / "mine.so").symlink_to(tmp_path / "mine.so")
    for other in (".", "main", shutil.copy(binary, tmp_path / "copy")):
        check = verdicts(cullbench, "base.json", "--against", other, code=1)
        assert check["gates"]["time"] == "incomparable"
        assert "--against FOLDER" in finding(check, "against")["message"]


@pytest.fixture
def engines(cullbench, tmp_path):
    """Two checkouts whose plug-ins are alike, and call an engine's library that is slower here."""
    write_scene(tmp_path)
    for folder, rounds in ((tmp_path / "main", 10), (tmp_path, 300_000)):
        (folder / "lib").mkdir(parents=True)
        source = f"void engine(void) {{ for (volatile int i = 0; i < {rounds}; i++); }}"
        command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", folder / "lib" / "libengine.so"]
        subprocess.run(command, input=source, text=True, check=True)
        build_plugin(folder, "-Llib", "-lengine", at_cull="void engine(void); engine()")
    env = {"LD_LIBRARY_PATH": str(tmp_path / "lib")}
    cullbench("run", "scene.json", *PLUGIN, "--repeat", 1, "--json", "base.json", env=env)
    return env


@linux
def test_each_side_finds_its_own_engine_through_the_library_path(cullbench, engines):
    assert finding(verdicts(cullbench, *AGAINST, env=engines, code=3), "ms_p50")["low_pct"] > 100


@linux
def test_one_engine_on_both_sides_is_incomparable(cullbench, engines, tmp_path):
    shutil.rmtree(tmp_path / "main" / "lib")
    args = [*AGAINST, "--time-limit", 0]
    said = cullbench("check", *args, env=engines, code=1).stderr
    assert f"both sides loaded the one file {tmp_path}/lib/libengine.so" in said
    for common in ("lib", "lib/libengine.so"):
        check = verdicts(cullbench, *args, "--common", common, env=engines, code=None)
        assert finding(check, "ms_p50")["baseline"] > 0


SLOW_PREPARE = "for (volatile int i = 0; i < 500000; i++)"


@pytest.mark.parametrize("stream", [[], ["--stream"]])
def test_a_slower_prepare_is_found_by_both_methods(cullbench, checkouts, tmp_path, stream):
    checkouts({}, {}, *stream)
    build_plugin(tmp_path, at_prepare=SLOW_PREPARE)
    for args in (["base.json"], AGAINST):
        assert finding(verdicts(cullbench, *args, code=3), "prepare_ms")["verdict"] == "worse"


@linux
def test_a_plugin_that_holds_more_memory_is_found(cullbench, checkouts, tmp_path):
    checkouts({}, {})
    if "heap_bytes" not in load(tmp_path / "base.json")["runs"][0]["summary"]:
        pytest.skip("this build's allocator does not say what it holds")
    build_plugin(tmp_path, at_prepare="*data = malloc(1 << 16)")
    assert finding(verdicts(cullbench, "base.json", code=3), "heap_bytes")["verdict"] == "worse"


def test_slower_edits_are_found_by_both_methods(cullbench, tmp_path):
    def dig(scene):
        scene["distance"] = 1
        for i, frame in enumerate(scene["path"]["frames"]):
            frame["edits"] = [{"block": "air", "min": [i, 4, 16], "max": [i + 1, 5, 17]}]

    write_scene(tmp_path)
    edit(tmp_path / "scene.json", tmp_path / "scene.json", dig)
    build_plugin(tmp_path / "main")
    build_plugin(tmp_path)
    cullbench("run", "scene.json", *PLUGIN, "--json", "base.json")
    build_plugin(tmp_path, at_prepare=SLOW_PREPARE)
    (tmp_path / "t.json").write_text('{"*": {"prepare_ms": 1e9}}')
    for args in (["base.json"], AGAINST):
        check = verdicts(cullbench, *args, "--tolerances", "t.json", code=3)
        assert finding(check, "update_ms")["verdict"] == "worse"


def test_a_folder_without_any_plugin_to_time_is_incomparable(cullbench, tmp_path):
    write_scene(tmp_path)
    (tmp_path / "main").mkdir()
    cullbench("run", "scene.json", "--json", "base.json")
    assert "no plug-in" in cullbench("check", *AGAINST, code=1).stderr


def test_a_library_in_place_of_a_program_is_explained(cullbench, checkouts):
    checkouts({}, {})
    said = cullbench("check", "base.json", "--against", "main/mine.so", code=1).stderr
    assert "use --against FOLDER" in said


@pytest.mark.parametrize("fault", ["abort()", "exit(0)"])
def test_the_other_plugin_is_named_if_it_ends_its_worker(cullbench, checkouts, fault):
    checkouts({"at_cull": fault}, {})
    assert "main/mine.so" in cullbench("check", *AGAINST, code=1).stderr.splitlines()[-1]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@linux
def test_a_hung_worker_dies_with_its_parent(checkouts, binary, tmp_path):
    hang = 'FILE *f = fopen("pid", "w"); fprintf(f, "%d\\n", getpid()); fclose(f); sleep(100)'
    checkouts({"at_cull": hang}, {})
    file = tmp_path / "pid"
    with subprocess.Popen([binary, "check", *map(str, AGAINST)], cwd=tmp_path) as parent:
        try:
            wait_for(lambda: file.exists() and file.read_text().endswith("\n"))
            assert is_running(int(file.read_text()))
        finally:
            parent.kill()
    wait_for(lambda: not is_running(int(file.read_text())))


@linux
def test_streaming_workers_are_not_pinned(cullbench, checkouts):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two processors")
    complain = (
        "cpu_set_t set; sched_getaffinity(0, sizeof set, &set); "
        'if (CPU_COUNT(&set) == 1) fputs("pinned\\n", stderr)'
    )
    args = [*AGAINST, "--time-limit", 0]
    checkouts({"at_prepare": complain}, {}, "--stream")
    assert "pinned" not in cullbench("check", *args, code=None).stderr
    checkouts({"at_cull": complain}, {})
    assert "pinned" in cullbench("check", *args, code=None).stderr
