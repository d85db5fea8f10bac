"""Which time is charged to a culler, cold times, steps between frames, and box tests."""

import json
import os
import shutil
import subprocess
import sys

import pytest

SLEEP, WORK, WORKER = range(3)
QUICK = ["--repeat", 1, "--warmup", 0]


@pytest.fixture(autouse=True)
def _data(root, tmp_path):
    shutil.copytree(root / "tests/data/replay", tmp_path, dirs_exist_ok=True)


@pytest.fixture
def runs(cullbench):
    return lambda *args: json.loads(cullbench("compare", *args, "--json", "-").stdout)["runs"]


def column(run, name):
    return [frame[name] for frame in run["frames"]]


@pytest.fixture(scope="module")
def waiting(root, tmp_path_factory):
    file = tmp_path_factory.mktemp("waiting") / "waiting.so"
    source = root / "tests/data/plugins/waiting.c"
    flags = ["-shared", "-fPIC", "-pthread", f"-I{root / 'src'}"]
    subprocess.run(["cc", *flags, source, "-o", file], check=True)
    return f"plugin:file={file}"


@pytest.fixture
def busy_cpu():
    """A CPU with two busy loops on it."""
    if not os.path.exists("/proc/self/schedstat"):
        pytest.skip("this system does not say how long a thread waited for a processor")
    cpu = max(os.sched_getaffinity(0))
    loops = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(2)]
    for loop in loops:
        os.sched_setaffinity(loop.pid, {cpu})
    yield cpu
    for loop in loops:
        loop.kill()
        loop.wait()


@pytest.mark.posix
def test_other_processes_time_is_taken_out_and_a_cullers_own_waits_are_not(runs, waiting, busy_cpu):
    specs = [f"--culler={waiting},margin={how}" for how in (SLEEP, WORK, WORKER)]
    asleep, working, with_worker = runs(
        "wall.json", *specs, "--pin", busy_cpu, "--repeat", 5, "--warmup", 0
    )
    for run in (asleep, working):
        assert 4.7 < run["summary"]["ms_p50"] < 7.5
        assert 4.7 < run["summary"]["means"]["slow_ms"] < 7.5
    assert working["summary"]["lost_pct"] > 40
    assert working["summary"]["waited_pct"] < 10
    assert with_worker["summary"]["ms_p50"] > 4.7
    assert min(run["summary"]["waited_pct"] for run in (asleep, with_worker)) > 70


@pytest.mark.parametrize(
    ("lost", "waited", "passes", "said"),
    [
        (70, 1, [4, 4.1, 9], None),
        (1, 90, [4, 4, 4], None),
        (70, 90, [4, 4, 4], "busy machine"),
        (0, 0, [4, 5, 5], "median pass"),
    ],
)
def test_a_time_that_cannot_be_trusted_says_so(cullbench, tmp_path, lost, waited, passes, said):
    results = json.loads(cullbench("run", "wall.json", *QUICK, "--json", "-").stdout)
    listed = [{"total_ms": ms, "ms_p50": 1, "ms_p95": 1} for ms in passes]
    results["runs"][0]["summary"].update(lost_pct=lost, waited_pct=waited, passes=listed)
    (tmp_path / "r.json").write_text(json.dumps(results))
    table = cullbench("merge", "r.json", "-o", "out.json", "-o", "out.md").stdout
    doubt = json.loads((tmp_path / "out.json").read_text())["runs"][0]["summary"]["doubt"]
    assert said in doubt if said else doubt is None
    for text in (table, (tmp_path / "out.md").read_text()):
        assert ("Do not trust" in text) == bool(said)


def test_cold_times_come_by_default_from_a_sample(cullbench, root, tmp_path):
    words = [root / "scenes/walk.json", "--culler", "frustum", "--distance", 4, "--frames", 130]
    table = cullbench("run", *words, "--repeat", 3, "-o", "r.json").stdout
    summary = json.loads((tmp_path / "r.json").read_text())["runs"][0]["summary"]
    assert "ms_cold" in table
    assert 7 <= summary["cold_frames"] <= 64
    assert summary["ms_mean"] < summary["ms_cold"]
    assert summary["ms_p95"] < summary["ms_cold_p95"]


def test_cold_measures_every_frame_and_no_warm_up_samples_none(runs):
    (cold,), (quick,) = (runs("wall.json", *QUICK, *more) for more in (["--cold"], []))
    summary = cold["summary"]
    assert (summary["ms_cold"], summary["cold_frames"]) == (pytest.approx(summary["ms_mean"]), 4)
    assert (quick["summary"]["ms_cold"], quick["summary"]["cold_frames"]) == (None, 0)


@pytest.mark.parametrize(
    "more", [[], ["--stream", "--arrivals", 9], ["--truth", "--sun", "30,-50"]]
)
@pytest.mark.parametrize(("frames", "numbers"), [("::3", [0, 3]), ("1:4:2", [1, 3]), ("2::9", [2])])
def test_a_step_skips_frames_but_not_their_edits_or_streaming(runs, more, frames, numbers):
    (whole,), (part,) = (runs("wall.json", *QUICK, *more, "--frames", f) for f in (":", frames))
    assert column(part, "frame") == numbers
    for frame in part["frames"]:
        counts = {key: value for key, value in frame.items() if not key.endswith("ms")}
        assert whole["frames"][frame["frame"]].items() >= counts.items()


def test_check_repeats_a_step_and_render_draws_one(cullbench, tmp_path):
    cullbench("run", "wall.json", "--frames", "1::2", "--stream", "-o", "base.json")
    cullbench("check", "base.json", "--gates", "correctness,culling", "--exact", "-o", "new.json")
    (run,) = json.loads((tmp_path / "new.json").read_text())["runs"]
    assert (column(run, "frame"), run["settings"]["frame_step"]) == ([1, 3], 2)
    if (
        "libpng"
        not in cullbench(
            "render", "wall.json", "--frames", "::3", "-o", "p%d.png", code=None
        ).stderr
    ):
        assert sorted(file.name for file in tmp_path.glob("*.png")) == ["p0.png", "p3.png"]


@pytest.mark.parametrize("frames", ["0:4:0", "0:4:-1", "0:4:1:1", "0:4:x", "3:3:1"])
def test_a_bad_step_is_refused(cullbench, frames):
    assert frames in cullbench("run", "wall.json", "--frames", frames, code=2).stderr


def test_a_sweep_wins_over_a_paths_columns(runs):
    words = ["wall.json", *QUICK, "--path", "columns.csv", "--culler", "frustum"]
    (own,) = runs(*words)
    assert own["settings"]["path_wins"] == ["distance", "fov"]
    assert "--fov" not in own["arguments"]
    for sweep in ("distance=1,5", "fov=10,40"):
        narrow, same = runs(*words, "--sweep", sweep)
        assert narrow["summary"]["candidates"] < own["summary"]["candidates"]
        assert column(same, "visible_hash") == column(own, "visible_hash")


def test_a_run_of_the_last_release_is_repeated_with_its_paths_columns(cullbench, tmp_path):
    results = json.loads((tmp_path / "results-46020b3.json").read_text())
    results["runs"] = [run for run in results["runs"] if run["scene"] == "wall+columns"]
    (tmp_path / "base.json").write_text(json.dumps(results))
    assert results["runs"][0]["settings"]["overrides"] == ["distance", "fov"]
    cullbench("check", "base.json", "--gates", "culling", "--exact")


def test_box_tests_are_timed_where_a_scene_has_entities(runs, root):
    frustum, beam = runs("wall.json", *QUICK, "--culler", "frustum,beam")
    assert column(beam, "boxes") == [1, 1, 1, 1]
    assert column(frustum, "boxes_kept") == [1, 0, 1, 1]  # Frame 1 looks the other way.
    assert column(beam, "boxes_kept")[:2] == [0, 0]  # The wall hides it.
    assert min(column(beam, "boxes_ms")) > 0
    (bare,) = runs(root / "tests/data/cases/whip-turn.json", *QUICK)
    assert "boxes_ms" not in bare["frames"][0]
