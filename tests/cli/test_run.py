"""run: scenes, counts, outputs and failures."""

import csv
import io
import json
import os
import resource
import shlex
import shutil
import signal
import socket
import statistics
import subprocess
import time

import pytest
from terminal import on_terminal

QUICK = ["--repeat", 1, "--warmup", 0]
FIRST = "scene,config,frame,t,ms,candidates,drawn,culled,cull_pct,visible_hash"


@pytest.fixture
def wall(root, tmp_path):
    """Copies tests/data/replay into the test's folder, and gives its scene."""
    shutil.copytree(root / "tests/data/replay", tmp_path, dirs_exist_ok=True)
    return json.loads((tmp_path / "wall.json").read_text())


@pytest.fixture
def runs(cullbench, wall):
    return lambda *args: json.loads(cullbench("run", *args, "--json", "-").stdout)["runs"]


def column(run, name):
    return [frame[name] for frame in run["frames"]]


def counts(run):
    return [{k: v for k, v in frame.items() if not k.endswith("ms")} for frame in run["frames"]]


def save(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def pose(**changes):
    return {"x": 8, "y": 8, "z": 4, "yaw": 0, "pitch": 0, **changes}


def test_candidates_are_the_chunks_in_view_with_a_face_or_an_entity(runs):
    (run,) = runs("wall.json", "--culler", "frustum")
    # Fifteen of wall, the box and the entity; behind, the glass; at last the new box too.
    assert column(run, "candidates") == column(run, "drawn") == [17, 1, 17, 18]
    assert run["frames"][1]["candidate_quads"] == 6


def test_candidates_on_real_ground_match_an_independent_count(runs, shared):
    world = shared / "worlds/minecraft/natural-1.17.1"
    path = shared / "views/natural-1.17.1.surface.csv"
    (run,) = runs("--world", world, "--path", path, *QUICK)
    assert statistics.mean(column(run, "candidates")) == pytest.approx(913, abs=1)


def test_csv_and_json_hold_the_same_frames(cullbench, wall, tmp_path):
    cullbench("run", "wall.json", "--truth", "--csv", "a.csv", "--json", "a.json")
    text = (tmp_path / "a.csv").read_text()
    assert text.startswith(FIRST + ",truly_visible,false_culls,efficiency_pct,")
    (run,) = json.loads((tmp_path / "a.json").read_text())["runs"]
    assert run["stages"]
    assert run["counters"]
    for row, frame in zip(csv.DictReader(io.StringIO(text)), run["frames"], strict=True):
        assert [row.pop(key) for key in ("scene", "config", "lossy")] == ["wall", "raster", "0"]
        assert row.pop("visible_hash") == frame.pop("visible_hash")
        assert {key: float(value) if value else None for key, value in row.items()} == frame


def test_the_summary_pools_the_frames(runs):
    (run,) = runs("wall.json", "--culler", "recorded:file=wall-missing-one.jsonl", "--truth")
    summary = run["summary"]
    total = {name: sum(column(run, name)) for name in ("candidates", "culled", "truly_visible")}
    assert summary["cull_pct"] == pytest.approx(100 * total["culled"] / total["candidates"])
    assert (summary["false_culls"], summary["efficiency_pct"]) == (2, 100)
    quads = sum(column(run, "drawn_quads")) / sum(column(run, "candidate_quads"))
    assert summary["quad_cull_pct"] == pytest.approx(100 - 100 * quads)
    ms = column(run, "ms")
    assert summary["ms_p50"] == pytest.approx(statistics.median(ms))
    assert summary["ms_p95"] == pytest.approx(
        statistics.quantiles(ms, n=20, method="inclusive")[-1]
    )
    assert summary["ms_max"] == max(ms)


def test_a_frames_time_is_its_median_over_the_passes(runs):
    (run,) = runs("wall.json", "--frames", "2:3", "--repeat", 7, "--warmup", 2)
    totals = [one["total_ms"] for one in run["summary"]["passes"]]
    assert len(totals) == 7
    assert run["settings"]["warmup"] == 2
    assert column(run, "ms") == [statistics.median(totals)]


def test_a_percentage_of_nothing_is_empty(cullbench, runs, tmp_path):
    save(tmp_path / "void.json", {"world": {"boxes": []}, "path": {"frames": [pose()]}})
    (run,) = runs("void.json", "--truth")
    assert run["summary"]["cull_pct"] is run["summary"]["efficiency_pct"] is None
    assert column(run, "visible_hash") == ["2d06800538d394c2"]  # XXH3-64 of no bytes
    (row,) = csv.DictReader(io.StringIO(cullbench("run", "void.json", "--csv", "-").stdout))
    assert row["cull_pct"] == ""


def test_an_edit_rebuilds_only_its_chunks_and_is_undone_between_passes(runs):
    (run,) = runs("wall.json", "--culler", "graph", "--repeat", 3)
    assert column(run, "rebuilt") == [0, 0, 1, 1]
    assert run["frames"][0]["drawn"] < run["frames"][2]["drawn"]
    assert run["exact"]  # every timed pass kept what the first did


@pytest.mark.parametrize("extra", [[], ["--stream", "--workers", 0]])
def test_a_frame_is_the_same_whatever_range_it_is_in(runs, extra):
    (whole,) = runs("wall.json", "--truth", *extra)
    for frames, part in (("3:4", slice(3, 4)), ("1:", slice(1, 4)), (":2", slice(0, 2))):
        (run,) = runs("wall.json", "--truth", "--frames", frames, *extra)
        assert counts(run) == counts(whole)[part]


def test_flags_win_over_a_frames_own_view_and_that_over_the_scenes(runs, wall, tmp_path):
    wall["path"] = {"frames": [pose(), pose(distance=6), pose(distance=6, fov=1)]}
    save(tmp_path / "own.json", wall)
    assert column(runs("own.json", "--distance", 1)[0], "candidates") == [9, 9, 1]
    assert column(runs("own.json")[0], "candidates") == [17, 17, 2]
    assert column(runs("own.json", "--fov", 70)[0], "candidates") == [17, 17, 17]


def test_streaming_counts_only_what_has_arrived(runs):
    (run,) = runs("wall.json", "--stream", "--workers", 0, "--arrivals", 2, "--truth")
    assert column(run, "loaded") == [2, 2, 2, 2]
    assert run["frames"][0]["candidates"] <= 2
    assert run["summary"]["false_culls"] == 0
    (preloaded,) = runs("wall.json", "--stream", "--preload", "--workers", 0)
    assert column(preloaded, "visible_hash") == column(runs("wall.json")[0], "visible_hash")
    assert runs("wall.json", "--stream")[0]["exact"]
    assert not runs("wall.json", "--stream", "--real-time")[0]["exact"]


def test_a_background_culler_reports_the_main_threads_share(runs):
    assert "main_ms" in runs("wall.json", "--culler", "raster:async=on")[0]["frames"][0]
    assert "main_ms" not in runs("wall.json")[0]["frames"][0]


def test_visible_sets_replay_as_a_recording(cullbench, runs, tmp_path):
    cullbench("run", "wall.json", "--visible", "seen.jsonl")
    lines = [json.loads(line) for line in (tmp_path / "seen.jsonl").read_text().splitlines()]
    assert all(line["chunks"] == sorted(line["chunks"]) for line in lines)
    # An engine's log: any order, repeats, chunks that are empty or out of range, more keys.
    untidy = [
        {"ms": 1, "frame": line["frame"], "chunks": [[99, 0, 0], [0, 3, 0], *line["chunks"] * 2]}
        for line in reversed(lines)
    ]
    text = "# my engine\r\n" + "\r\n\r\n".join(map(json.dumps, untidy))
    (tmp_path / "a,b+c.jsonl").write_text(text, encoding="utf-8-sig")
    (recorded,) = runs("wall.json", "--culler", "recorded:file=a,b+c.jsonl")
    assert column(recorded, "visible_hash") == column(runs("wall.json")[0], "visible_hash")


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ('{"frame": 0, "chunks": []}', "frame 0 was already given on line 1"),
        ('{"frame": 4, "chunks": []}', "the path has frames 0 to 3"),
        ('{"frame": 1, "chunks": [[0, 0.5, 0]]}', "line 2"),
        ('{"frame": 1, "chunks": [[0, 0', "line 2"),
        ('{"frame": 2, "chunks": []}', "no line has frame 1"),
    ],
)
def test_a_bad_recording_is_refused_with_its_place(cullbench, wall, tmp_path, second, message):
    (tmp_path / "log.jsonl").write_text('{"frame": 0, "chunks": []}\n' + second)
    done = cullbench("run", "wall.json", "--culler", "recorded:file=log.jsonl", code=1)
    assert "log.jsonl" in done.stderr
    assert message in done.stderr


def test_the_truth_culler_keeps_exactly_what_is_visible(runs):
    (run,) = runs("wall.json", "--culler", "truth", "--truth")
    assert column(run, "drawn") == column(run, "truly_visible")
    assert (run["summary"]["false_culls"], run["summary"]["efficiency_pct"]) == (0, 100)


def test_each_false_cull_comes_with_a_command_that_shows_it(cullbench, wall, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "wall-missing-one.jsonl").rename(tmp_path / "it's $mine.jsonl")
    args = ["wall.json", "--culler", "recorded:file=it's $mine.jsonl", "--truth"]
    assert "frame 2: chunk 0,0,4 is seen by pixel" in cullbench("run", *args).stdout
    assert "frame 2: chunk 0,0,4" in cullbench("run", *args, "--csv", "-").stderr
    cullbench("run", *args, "--json", "out/a.json")
    listed = json.loads((tmp_path / "out/a.json").read_text())["runs"][0]["false_cull_list"]
    assert [(cull["frame"], cull["chunk"]) for cull in listed] == [(2, [0, 0, 4]), (3, [0, 0, 4])]
    done = cullbench(*shlex.split(listed[0]["render"])[1:], cwd=tmp_path / "out", code=None)
    if "libpng" in done.stderr:
        pytest.skip("this build draws no pictures")
    assert (tmp_path / "out/frame-2.png").exists(), done.stderr


def test_a_scenes_files_are_relative_to_it_and_flags_override_them(runs, wall, tmp_path):
    save(tmp_path / "my scènes/parts/world.json", wall["world"])
    save(tmp_path / "my scènes/parts/path.json", wall["path"])
    scene = {"world": {"file": "parts/world.json"}, "path": "parts/path.json", "screen": [160, 90]}
    save(tmp_path / "my scènes/split.json", {**scene, "distance": 6})
    in_place, split = runs("wall.json", "my scènes/split.json")
    assert split["scene"] == "split"
    assert counts(split) == counts(in_place)
    assert split["inputs"]["world_hash"] == in_place["inputs"]["world_hash"]
    (run,) = runs("wall.json", "--path", "orbit", "--length", 3)
    assert (run["scene"], len(run["frames"])) == ("wall+orbit", 3)
    (run,) = runs("--world", "my scènes/parts/world.json", "--length", 2)
    assert run["scene"] == "world+walk"


def test_a_bundled_scene_runs_by_name_from_any_folder(cullbench, binary, root, tmp_path):
    (tmp_path / "bin").mkdir()
    program = shutil.copy(binary, tmp_path / "bin")
    (tmp_path / "share/cullbench/scenes").mkdir(parents=True)
    shutil.copy(root / "tests/data/replay/wall.json", tmp_path / "share/cullbench/scenes")
    done = subprocess.run([program, "run", "wall", "--json", "-"], capture_output=True, check=True)
    assert json.loads(done.stdout)["runs"][0]["inputs"]["scene"] == "wall"
    done = subprocess.run([program, "run", "wal"], capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert 'did you mean "wall"' in done.stderr


@pytest.mark.posix
def test_json_names_inputs_relative_to_itself_and_no_host(cullbench, wall, tmp_path):
    (tmp_path / "deep/er").mkdir(parents=True)
    (tmp_path / "link").symlink_to("deep/er")
    spec = f"recorded:file={tmp_path}/wall-missing-one.jsonl"
    cullbench("run", tmp_path / "wall.json", "--culler", spec, "--truth", "--json", "link/a.json")
    text = (tmp_path / "link/a.json").read_text()
    (run,) = json.loads(text)["runs"]
    assert run["inputs"]["scene"] == "../../wall.json"
    assert run["settings"]["culler"] == "recorded:file=../../wall-missing-one.jsonl"
    assert str(tmp_path) not in text
    assert f'"{socket.gethostname()}"' not in text


@pytest.mark.parametrize("name", ["=1+1", '@a,"b"\nc', "-x\x1b[31m"])
def test_a_label_stays_text(cullbench, runs, name):
    done = cullbench("run", "wall.json", f"--label={name}", "--csv", "-")
    assert {row["config"] for row in csv.DictReader(io.StringIO(done.stdout))} == {"'" + name}
    assert runs("wall.json", f"--label={name}")[0]["config"] == name
    assert "\x1b" not in cullbench("run", "wall.json", f"--label={name}").stdout


@pytest.mark.parametrize(
    ("frames", "warning"),
    [
        ([pose(z=20), pose(z=21), pose()], "inside rock in 2 of 3 frames"),
        ([pose(x=5000), pose(y=-900), pose()], "far outside the world"),
        ([pose(z=20), pose(), pose()], None),
        ([pose(z=20, edits=[{"block": "air", "min": [8, 8, 20], "max": [9, 9, 21]}])], None),
    ],
)
def test_an_eye_mostly_in_rock_or_far_away_gets_a_warning(
    cullbench, wall, tmp_path, frames, warning
):
    save(tmp_path / "path.json", {"frames": frames})
    said = cullbench("run", "wall.json", "--path", "path.json", *QUICK).stderr
    assert warning in said if warning else said == ""


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"distanse": 3}, 'did you mean "distance"'),
        ({"distance": 129}, "128"),
        ({"screen": "wide"}, "WxH"),
        ({"world": None}, 'no "world"'),
        ({"world": 3}, "world"),
        ({"world": "gone.cbw"}, "gone.cbw"),
        ({"world": {"file": "w.cbw", "corp": "1"}}, 'did you mean "crop"'),
        ({"path": {"generate": "flie"}}, "fly"),
        ({"path": {"generate": "fly", "seed": "x"}}, "seed"),
        ({"path": {"frames": [pose(x="left")]}}, "x"),
    ],
)
def test_a_bad_scene_gets_one_message_and_no_output(cullbench, wall, tmp_path, change, message):
    save(tmp_path / "bad.json", {**wall, "name": "bad", **change})
    before = set(tmp_path.iterdir())
    outputs = ["--csv", "a.csv", "--json", "a.json", "--visible", "-"]
    done = cullbench("run", "wall.json", "bad.json", *outputs, code=1)
    (line,) = done.stderr.splitlines()
    assert "bad.json" in line
    assert message in line
    assert done.stdout == ""
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize(
    "args",
    [
        ["--json", "./wall.json"],
        ["--culler", "recorded:file=wall-missing-one.jsonl", "--visible", "wall-missing-one.jsonl"],
        ["other.json", "--csv", "world.json"],
        ["other.json", "--shard", "1/2", "--csv", "other.json"],
    ],
)
def test_an_input_is_never_written_over(cullbench, wall, tmp_path, args):
    save(tmp_path / "world.json", wall["world"])
    save(tmp_path / "other.json", {"world": "world.json", "path": wall["path"]})
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert "input" in cullbench("run", "wall.json", *args, code=2).stderr
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.posix
def test_a_failed_write_leaves_earlier_results(cullbench, wall, tmp_path):
    (tmp_path / "a.csv").write_text("earlier")
    before = set(tmp_path.iterdir())

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    args = ["run", "wall.json", "--csv", "a.csv", "--json", "a.json"]
    assert "a.json" in cullbench(*args, preexec_fn=limit, code=1).stderr
    assert (tmp_path / "a.csv").read_text() == "earlier"
    assert set(tmp_path.iterdir()) == before


@pytest.mark.posix
def test_an_interrupt_leaves_no_file(binary, wall, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    with subprocess.Popen(
        [binary, "run", "wall.json", "--repeat", "100000", "--csv", "out/a.csv"],
        cwd=tmp_path,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not any(out.iterdir()):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
    assert process.returncode == -signal.SIGINT
    assert not any(out.iterdir())


@pytest.mark.parametrize("args", [[], ["--csv", "-"]])
def test_a_closed_pipe_is_an_error_and_not_a_signal(binary, wall, tmp_path, args):
    reader, writer = os.pipe()
    os.close(reader)
    command = [binary, "run", "wall.json", *args]
    done = subprocess.run(command, cwd=tmp_path, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert done.returncode == 1
    assert done.stderr.count(b"standard output") == 1


@pytest.mark.posix
def test_progress_and_colour_are_only_for_a_terminal(cullbench, binary, wall, tmp_path):
    def shown(*args, **env):
        env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **env}
        return on_terminal([binary, *args], cwd=tmp_path, env=env)[1]

    assert cullbench("run", "wall.json", "--csv", "-").stderr == ""
    assert "0 of 1" in shown("run", "wall.json")
    assert "\x1b[1;31m" in shown("run", "--nonsense")
    plain = shown("run", "--nonsense", NO_COLOR="1")
    assert "--nonsense" in plain and "\x1b" not in plain
