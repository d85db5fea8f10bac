"""The time gate. Times are written into files or come from a scripted worker, so that no test
depends on how fast the machine is."""

import json
import math
import os
import shutil
import sys

import numpy as np
import pytest
from gate_support import COUNTS, edit, finding, load, set_times, verdicts, write_scene

STEADY = [0.98, 0.99, 1, 1.01, 1.02]
FRAMES_MS = [1.0, 1.1, 1.2, 1.3, 1.4, 1.5]


@pytest.fixture
def base(cullbench, tmp_path):
    write_scene(tmp_path)
    cullbench("run", "scene.json", "--json", "base.json")
    return tmp_path / "base.json"


@pytest.fixture
def compare_times(cullbench, base):
    def run(ms, *args, factors=STEADY, calibration_ms=0.1, code=0):
        edit(base, base, lambda results: set_times(results, FRAMES_MS, STEADY))
        new = base.with_name("new.json")
        edit(base, new, lambda results: set_times(results, ms, factors, calibration_ms))
        return verdicts(cullbench, base, new, *args, code=code)

    return run


def times(factor):
    return [ms * factor for ms in FRAMES_MS]


@pytest.mark.parametrize(
    ("factor", "verdict", "code"),
    [(1.5, "worse", 3), (1.1, "same", 0), (1.25, "noisy", 0), (0.5, "better", 0)],
)
def test_stored_times_have_a_wide_tolerance(compare_times, factor, verdict, code):
    check = compare_times(times(factor), code=code)
    assert check["gates"] == {"correctness": "same", "culling": "same", "time": verdict}


def test_frames_that_several_metrics_share_are_printed_once(cullbench, compare_times):
    check = compare_times(times(2), code=3)
    assert finding(check, "ms_mean")["worst_frames"][0]["frame"] == 5
    assert cullbench("check", "base.json", "new.json", code=3).stdout.count("--frames 5:6") == 1


def test_the_stored_interval_is_the_trimmed_t(compare_times):
    median = finding(compare_times(times(1.5), code=3), "ms_p50")
    t = 3.4954059  # 4 degrees of freedom; the first test has half of the 5% risk
    winsorised = np.log([0.99, 0.99, 1, 1.01, 1.01])
    reach = t * math.sqrt(2 * 5 * np.var(winsorised) / 4 * (2 / 3))
    assert median["low_pct"] == pytest.approx(150 * math.exp(-reach) - 100)
    assert median["high_pct"] == pytest.approx(150 * math.exp(reach) - 100)


def test_one_interrupted_pass_does_not_blur_the_answer(compare_times):
    compare_times(times(1.5), factors=[0.99, 1, 300, 1, 1.01], code=3)


def test_a_slower_machine_is_not_a_slower_culler(compare_times):
    median = finding(compare_times(times(2), calibration_ms=0.2), "ms_p50")
    assert (median["verdict"], median["change_pct"]) == ("same", pytest.approx(0))


def test_a_faster_machine_does_not_hide_a_slower_culler(compare_times):
    compare_times(times(1.01), calibration_ms=0.05, code=3)


def test_a_spike_shows_in_the_tail_and_is_named(compare_times):
    check = compare_times([1.0, 1.1, 1.2, 1.3, 9.0, 1.5], code=3)
    assert finding(check, "ms_p50")["verdict"] == "same"
    assert [worst["frame"] for worst in finding(check, "ms_p95")["worst_frames"]] == [4]


def test_noise_fails_only_when_strict(compare_times):
    wild = [0.4, 0.7, 1, 1.6, 2.5]
    assert compare_times(times(1.4), factors=wild)["verdict"] == "noisy"
    compare_times(times(1.4), "--strict", factors=wild, code=4)


def test_uncalibrated_times_are_not_compared_with_calibrated_ones(compare_times):
    assert compare_times(times(3), calibration_ms=None, code=1)["gates"]["time"] == "incomparable"


def on_other_kernels(results):
    results["machine"]["isa"] = results["runs"][0]["isa"] = (
        "neon" if results["machine"]["isa"] != "neon" else "avx2"
    )


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda r: r["runs"][0]["summary"].update(calibration_version=1), "calibration"),
        (lambda r: r["runs"][0].update(renderer="Some GPU"), "renderer"),
        (lambda r: r["machine"].update(os="Plan 9"), "system"),
        (lambda r: r["machine"].update(arch="vax"), "system"),
        (on_other_kernels, "instruction set"),
    ],
)
def test_times_that_cannot_be_compared_do_not_pass(cullbench, base, change, said):
    old = base.with_name("old.json")
    edit(base, old, change)
    for files in ([old], [old, base]):
        assert f"from another {said}" in cullbench("check", *files, code=1).stderr
    cullbench("check", old, *COUNTS)
    cullbench("check", old, "--update")
    assert verdicts(cullbench, old, code=None)["gates"]["time"] != "incomparable"


@pytest.mark.parametrize(
    ("metric", "before", "near", "far"),
    [("prepare_ms", 10, 20, 30), ("memory_bytes", 10**7, 1.05e7, 1.15e7)],
)
def test_the_cost_of_preparing_is_gated(cullbench, base, metric, before, near, far):
    def write(name, value):
        edit(base, base.with_name(name), lambda r: r["runs"][0]["summary"].update({metric: value}))
        return name

    cullbench("check", write("old.json", before), write("new.json", near))
    found = finding(verdicts(cullbench, "old.json", write("new.json", far), code=3), metric)
    assert (found["verdict"], found["baseline"], found["new"]) == ("worse", before, far)
    base.with_name("t.json").write_text(json.dumps({"*": {metric: "500%"}}))
    assert not cullbench("check", "old.json", "new.json", "--tolerances", "t.json").stderr


def test_one_hitch_that_no_percentile_sees_is_gated(cullbench, tmp_path):
    write_scene(tmp_path, frames=100)
    base, new = tmp_path / "base.json", tmp_path / "new.json"
    cullbench("run", "scene.json", "--repeat", 1, "--truth", "--json", base)
    edit(base, new, lambda results: set_times(results, [1] * 70 + [5] + [1] * 29, STEADY))
    edit(base, base, lambda results: set_times(results, [1] * 100, STEADY))
    check = verdicts(cullbench, base, new, code=3)
    assert finding(check, "ms_mean")["verdict"] == "same"
    assert finding(check, "ms_max")["worst_frames"][0]["frame"] == 70


def test_work_that_moves_to_the_main_thread_is_gated(cullbench, tmp_path):
    def spend(results):
        set_times(results, FRAMES_MS, STEADY)
        for frame in results["runs"][0]["frames"]:
            frame["main_ms"] = 0.1

    write_scene(tmp_path)
    for name, culler in (("base.json", "raster:async=on"), ("new.json", "raster")):
        cullbench("run", "scene.json", "--culler", culler, "--label", "ours", "--json", name)
        edit(tmp_path / name, tmp_path / name, spend)
    check = verdicts(cullbench, "base.json", "new.json", "--gates", "time", code=3)
    assert [finding(check, name)["verdict"] for name in ("ms_mean", "main_ms")] == ["same", "worse"]


def test_the_change_that_matters_can_be_set(compare_times, tmp_path):
    compare_times(times(1.15), "--min-change", 5, code=3)
    (tmp_path / "t.json").write_text('{"wall": {"ms": "100%"}}')
    compare_times(times(1.5), "--min-change", 5, "--tolerances", "t.json")


def test_the_budget_is_on_the_tail_and_unscaled(compare_times):
    compare_times(times(2), "--max-ms", 3, calibration_ms=0.2)
    check = compare_times(times(2), "--max-ms", 2.7, *COUNTS, calibration_ms=0.2, code=3)
    assert [worst["frame"] for worst in finding(check, "max_ms")["worst_frames"]] == [5, 4]


def test_a_slowdown_against_stored_times_is_measured_twice(cullbench, base):
    edit(base, base, lambda results: set_times(results, [1e-6] * 6, STEADY, calibration_ms=1e3))
    (base.parent / "t.json").write_text('{"*": {"ms": "25%"}}')
    cullbench("check", base, "--tolerances", "t.json", "--json", "new.json", code=3)
    assert len(load(base.with_name("new.json"))["runs"][0]["summary"]["passes"]) >= 10


WORKER = """#!{python} -S
import sys
with open("starts", "a+") as starts:
    starts.write("x")
    batch = starts.tell()
print({greeting!r}, flush=True)
for line in sys.stdin:
    request, _, count = line.partition(" ")
    print("ns" + f" {{{ns}}}" * int(count) if count else {answer}, flush=True)
"""


@pytest.fixture
def scripted(base):
    """A stand-in for another release, written from the documented protocol."""
    inputs = load(base)["runs"][0]["inputs"]
    usual = f"cullbench-serve 1 6 {inputs['world_hash']} {inputs['path_hash']} a-later-word"

    def write(ns="1", greeting=usual, answer="'ok' if 'pass' in line else 'columns'"):
        program = base.with_name("other")
        program.write_text(
            WORKER.format(python=sys.executable, greeting=greeting, ns=ns, answer=answer)
        )
        program.chmod(0o755)
        return program

    return write


@pytest.mark.parametrize(("ns", "verdict", "code"), [("1", "worse", 3), ("10**12", "better", 0)])
@pytest.mark.posix
def test_the_other_builds_times_are_the_ones_to_beat(cullbench, base, scripted, ns, verdict, code):
    (base.parent / "t.json").write_text('{"*": {"ms": "5%"}}')
    args = ["--against", scripted(ns), "--tolerances", "t.json"]
    check = verdicts(cullbench, base, *args, code=code)
    median = finding(check, "ms_p50")
    assert (check["timing"], median["verdict"]) == ("against", verdict)
    assert median["baseline"] == pytest.approx(1e-6 if code else 1e6)
    assert len(median["worst_frames"]) == (3 if code else 0)


@pytest.mark.posix
def test_processes_that_disagree_are_noise_however_steady_each_is(cullbench, base, scripted):
    program = scripted("10**12 if batch % 2 else 1")
    args = ["--against", program, "--time-limit", 0, "--strict"]
    assert verdicts(cullbench, base, *args, code=4)["verdict"] == "noisy"
    assert (base.parent / "starts").read_text() == "xxx"


@pytest.mark.parametrize(
    ("worker", "said"),
    [
        ({"greeting": "error unknown culler"}, "unknown culler"),
        ({"greeting": f"cullbench-serve 1 6 {'0' * 16} {'0' * 16}"}, "different world"),
        ({"answer": "'error unknown request'"}, "unknown request"),
        ({"greeting": "hello"}, "is it a build of cullbench"),
        ({"greeting": "x" * 10000}, "is it a build of cullbench"),
        ({"ns": "-5"}, "is it a build of cullbench"),
        ({"ns": "sys.exit()"}, "ended without answering"),
    ],
)
@pytest.mark.posix
def test_a_build_that_cannot_take_part_does_not_pass(cullbench, base, scripted, worker, said):
    assert said in cullbench("check", base, "--against", scripted(**worker), code=1).stderr


def test_a_missing_build_is_named(cullbench, base):
    assert "./absent" in cullbench("check", base, "--against", "./absent", code=1).stderr


@pytest.mark.posix
def test_two_real_builds_are_timed(cullbench, tmp_path, binary):
    """The other build is a copy, made to run a culler that does next to nothing."""
    write_scene(tmp_path)
    cullbench("run", "scene.json", "--culler", "raster:width=1024", "--json", "base.json")
    copy = shutil.copy(binary, tmp_path / "copy")
    other = tmp_path / "other"
    other.write_text(f'#!/bin/sh\nshift\nexec "{copy}" check --serve-culler frustum "$@"\n')
    other.chmod(0o755)
    median = finding(verdicts(cullbench, "base.json", "--against", other, code=3), "ms_p50")
    assert median["low_pct"] > 100
    assert median["baseline"] > 0


def test_a_program_is_not_timed_against_itself(cullbench, base, binary):
    env = {"PATH": f"{binary.parent}{os.pathsep}{os.environ['PATH']}"}
    for name in (binary, binary.name):
        done = cullbench("check", base, "--against", name, "--time-limit", 0, env=env, code=1)
        assert "this very program" in done.stderr


def test_the_worker_keeps_to_the_protocol(cullbench, base):
    requests = "pass\nframes 4\nframes 2\npass\nframes 7\n"
    done = cullbench("check", "--serve", 0, "--", base, input=requests, code=1)
    lines = [line.split() for line in done.stdout.splitlines()]
    inputs = load(base)["runs"][0]["inputs"]
    assert lines[0] == ["cullbench-serve", "1", "6", inputs["world_hash"], inputs["path_hash"]]
    assert [line[0] for line in lines[1:]] == ["ok", "ns", "ns", "ok", "error"]
    assert [len([int(word) for word in line[1:]]) for line in lines[2:4]] == [4, 2]


def test_a_worker_sends_its_stages_only_when_asked(cullbench, base):
    requests = "pass\nframes 2\ncolumns\nframes 2\n"
    done = cullbench("check", "--serve", 0, "--", base, input=requests)
    _, ok, plain, columns, staged = (line.split() for line in done.stdout.splitlines())
    assert ok == ["ok", "columns"]
    assert columns == ["columns", "gather_ms", "draw_ms", "test_ms"]
    assert (len(plain), len(staged)) == (1 + 2, 1 + 2 * 4)
    frames, *stages = np.array(staged[1:], int).reshape(4, 2)
    assert (sum(stages) > 0).all()
    assert (sum(stages) <= frames).all()


def test_stored_times_name_the_stage_and_gate_the_mean(cullbench, tmp_path):
    def spend(spike_ms):
        def change(results):
            set_times(results, [0.1] * 39 + [0.1 + spike_ms], STEADY)
            for frame in results["runs"][0]["frames"]:
                frame.update(gather_ms=0.02, draw_ms=0.06, test_ms=frame["ms"] - 0.08)

        return change

    write_scene(tmp_path, frames=40)
    base, new = tmp_path / "base.json", tmp_path / "new.json"
    cullbench("run", "scene.json", "--repeat", 1, "--json", base)
    edit(base, new, spend(8))
    edit(base, base, spend(1))
    check = verdicts(cullbench, base, new, code=3)
    assert [finding(check, name)["verdict"] for name in ("ms_p50", "ms_p95")] == ["same"] * 2
    mean = finding(check, "ms_mean")
    assert (mean["verdict"], mean["stage"]) == ("worse", "test_ms")
    assert mean["change_pct"] == pytest.approx(140)
