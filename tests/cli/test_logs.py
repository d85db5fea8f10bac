"""Paths from loggers, bots and editors: units are never guessed wrongly."""

import itertools
import json
import math

import numpy as np
import pytest
from path_files import column, forward_and_up, reader, table, turn

MINECRAFT = ("--convention", "minecraft")


@pytest.fixture
def read(cullbench, tmp_path):
    return reader(cullbench, tmp_path)


@pytest.fixture
def fault(root):
    return lambda name: (root / "tests/data/faults" / name).read_text()


def timed(heading, times):
    rows = [[time, i, 0, 0, 90, 0] for i, time in enumerate(times)]
    return table(header=[heading, "x,y,z,yaw,pitch"], rows=rows)


def lines(*objects):
    return "".join(json.dumps(each) + "\n" for each in objects)


# ---- Time ----


@pytest.mark.parametrize("name", ["ticks.csv", "epoch-ms.csv"])
def test_ticks_and_epoch_milliseconds_are_read_as_such(read, fault, name):
    frames = read(fault(f"log-times/{name}"), *MINECRAFT, "--fps", 60)
    assert column(frames, "t") == pytest.approx(np.arange(61) / 60)
    assert column(frames, "x") == pytest.approx(0.5 + np.arange(61) / 12)


@pytest.mark.parametrize(
    ("heading", "first", "step", "options"),
    [
        ("time", 1767225600, 0.5, []),
        ("t", 1767225600e3, 500, []),
        ("timestamp", 1767225600e6, 500e3, []),
        ("timestamp", 1767225600e9, 500e6, []),
        ("timeMs", 7, 500, []),
        ("time_us", 7, 500e3, []),
        ("Game Tick", 7, 10, []),
        ("time (ticks)", 7, 10, []),
        ("time", 7, 500, ["--time-unit", "ms"]),
        ("tick", 7, 25, ["--time-unit", "50/s", "--convention", "unity"]),
        ("frame", 1, 12, ["--time-unit", "24/s"]),
        ("frame", 1, 12, ["--key-seconds", 0.5]),
    ],
)
def test_each_unit_of_time_gives_the_same_frames(read, heading, first, step, options):
    frames = read(timed(heading, [first + step * i for i in range(3)]), "--fps", 4, *options)
    assert column(frames, "x") == pytest.approx([0, 0.5, 1, 1.5, 2])


@pytest.mark.parametrize(
    ("heading", "times", "options"),
    [
        ("time", [0, 50, 100], []),
        ("time", range(30), []),
        ("t", np.arange(30) * 16.7, []),
        ("timestamp", [5.1e13, 5.1e13 + 0.5], []),
        ("frame", [1, 2], []),
        ("tick", [0, 1], ["--convention", "unity"]),
    ],
)
def test_times_in_doubt_cannot_be_sampled(read, heading, times, options):
    assert "--time-unit" in read(timed(heading, times), "--fps", 1, *options, code=1)
    assert len(read(timed(heading, times), *options)) == len(times)


def test_times_that_a_spreadsheet_has_rounded_are_refused(read):
    assert "too coarse" in read(timed("timestamp", ["1.76723E+12"] * 3), "--fps", 60, code=1)


def test_typed_keyframes_are_in_seconds(read):
    assert len(read(timed("time", [0, 2, 5]), "--fps", 2)) == 11
    assert len(read(timed("t", [0, 30, 60]), "--fps", 2)) == 121


# ---- Angles ----


@pytest.mark.parametrize("options", [MINECRAFT, ("--convention", "unity"), ()])
def test_angles_that_never_pass_two_pi_need_their_unit(read, fault, options):
    log = fault("radians-unnoticed/bot.csv")
    assert "--angles" in read(log, *options, code=1)
    for unit, step in ("radians", 9), ("degrees", 0.15708):
        assert abs(read(log, *options, "--angles", unit)[1]["yaw"]) == pytest.approx(step, 1e-4)


def test_small_angles_that_we_wrote_or_that_leave_no_doubt_open(cullbench, read, root):
    log = root / "tests/data/faults/radians-unnoticed/bot.csv"
    for name in ("p.csv", "p.json"):
        written = cullbench("import", log, "--angles", "degrees", "-o", name).stdout
        assert (
            cullbench("import", name, "-o", "again.csv").stdout.split()[1:] == written.split()[1:]
        )
    assert read("x,y,z,yaw,pitch\n0,0,0,0,0\n", *MINECRAFT)[0]["yaw"] == 0
    assert read("x,y,z,yaw,pitch\n0,0,0,3,4\n", *MINECRAFT)[0]["yaw"] == 3


def test_a_level_log_in_degrees_is_not_taken_for_radians(read):
    assert "--angles" in read("x,y,z,yaw,pitch\n0,0,0,90,0\n", "--convention", "luanti", code=1)


# ---- JSON Lines ----


def test_a_log_in_json_lines_is_read(read, fault):
    frames = read(fault("jsonl-path/play.jsonl"), *MINECRAFT)
    assert column(frames, "x") == [2.5, 3.5, 4.5]
    assert column(frames, "y") == pytest.approx([65.62] * 3)
    assert column(frames, "t") == [0, 0.05, 0.1]
    array = ",".join(fault("jsonl-path/play.jsonl").splitlines())
    assert read(f"[{array}]", *MINECRAFT) == frames


@pytest.mark.parametrize(
    "pose",
    [
        {"X": 1, "Y": "2", "Z": 3, "yRot": 40, "xRot": 50},
        {"velocity": {"x": 9, "y": 9, "z": 9}, "pos": [1, 2, 3], "yaw": 40, "pitch": 50},
        {"Pos": [1, 2, 3], "Rotation": [40, 50], "inventory": [{"x": 9}]},
        {"player": {"position": {"x": 1, "y": 2, "z": 3}, "rotation": {"yaw": 40, "pitch": 50}}},
        {"location": {"x": 1, "y": 2, "z": 3, "yaw": 40, "pitch": 50}},
    ],
)
def test_the_usual_keys_give_the_same_pose(read, pose):
    text = "# a log\n" + lines({"event": "join"}, pose, {"chat": "hi"}, {**pose, "fov": 80})
    first = {"t": 0, "x": 1, "y": 2, "z": 3, "yaw": 40, "pitch": 50}
    assert read(text.replace("\n", "\r\n\r\n")) == [first, {**first, "t": 1 / 60, "fov": 80}]


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ('{"x": 1, "y": 2, "z": 3, "yaw": 9}', 'line 3: "pitch" is missing'),
        ('{"x": true, "y": 2, "z": 3, "yaw": 9, "pitch": 0}', 'line 3: "x" is not a number'),
        ('{"x": 1, "X": 2}', 'line 3: "x" is given twice'),
        ('{"x": 1, "edits": []}', "line 3: edits need"),
        ('{"x": 1, "y"', "line 3, column 13: the JSON stops short"),
    ],
)
def test_a_bad_line_is_refused_with_its_number(read, last, message):
    good = {"x": 1, "y": 2, "z": 3, "yaw": 9, "pitch": 0}
    assert message in read(lines(good, good) + last, code=1)


# ---- Engines with z up ----


def test_a_blender_camera_stands_upright(read, fault):
    log = fault("z-up-camera/blender.csv")
    frames = read(log, "--convention", "blender", "--angles", "degrees")
    assert [list(frame.values())[1:] for frame in frames] == [
        [8, 70, 20, 180, 0],
        [8, 70, 19, 90, 0],
    ]
    assert "--angles" in read(log, "--convention", "blender", code=1)


def quaternion_of(matrix):
    """The eigenvector of a symmetric matrix, by Bar-Itzhack's method."""
    axis = [matrix[2, 1] - matrix[1, 2], matrix[0, 2] - matrix[2, 0], matrix[1, 0] - matrix[0, 1]]
    top = matrix + matrix.T - np.trace(matrix) * np.eye(3)
    return np.linalg.eigh(np.vstack([np.c_[top, axis], [*axis, np.trace(matrix)]]))[1][:, 3]


@pytest.mark.parametrize("engine", ["blender", "unreal"])
def test_a_z_up_engine_matches_its_matrices(read, engine):
    turns = np.array(list(itertools.product([0, 0.4, math.pi / 2], [0, 1.2, -0.7], [0, 2.5, -1])))
    if engine == "blender":
        matrices = [turn(2, z) @ turn(1, y) @ turn(0, x) for x, y, z in turns]
        upright, names, at = (
            np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]]),
            "pitch,roll,yaw",
            [1, -3, 2],
        )
        expected = [[upright @ -m[:, 2], upright @ m[:, 1]] for m in matrices]
    else:
        # FRotationMatrix: a positive pitch raises x towards z, and a positive roll lowers y.
        matrices = [turn(2, z) @ turn(1, -y) @ turn(0, -x) for x, y, z in turns]
        upright, names, at = np.eye(3)[[0, 2, 1]], "roll,pitch,yaw", [100, 300, 200]
        expected = [[upright @ m[:, 0], upright @ m[:, 2]] for m in matrices]
        turns = np.degrees(turns)
    logs = {"rot_x,rot_y,rot_z": turns, names: turns, "qx,qy,qz,qw": map(quaternion_of, matrices)}
    for header, rows in logs.items():
        text = table(header=["x,y,z", header], rows=[[*at, *row] for row in rows])
        frames = read(text, "--convention", engine)
        np.testing.assert_allclose([forward_and_up(f) for f in frames], expected, atol=1e-7)
        assert (frames[0]["x"], frames[0]["y"], frames[0]["z"]) == (1, 2, 3)


def test_lengths_and_lenses_are_converted(read):
    log = "x,y,z,yaw,pitch,fov\n50,0,0,90,0,90\n"
    frame = read(log, "--convention", "unreal", "--block-size", 25)[0]
    assert (frame["x"], frame["fov"]) == pytest.approx((2, math.degrees(2 * math.atan(9 / 16))))
    assert read(log.replace("x,", "x (cm),"))[0]["x"] == 0.5
    assert read("x,y,z,yaw,pitch,fov\n0,0,0,1,0,1\n", "--angles", "radians")[0][
        "fov"
    ] == pytest.approx(57.29578)


# ---- Flashback ----


def flashback(*keys, **tracks):
    """Each key is (tick, x, interpolation), and its yaw is 350 + x."""
    tracks["CAMERA"] = {
        tick: {
            "position": [x, 0, 0],
            "yaw": (350 + x) % 360,
            "roll": 5,
            "interpolation_type": style,
        }
        for tick, x, style in keys
    }
    own = [{"keyframeType": kind, "keyframesByTick": by_tick} for kind, by_tick in tracks.items()]
    scenes = [{"name": "empty", "keyframeTracks": []}, {"name": "tour", "keyframeTracks": own}]
    return json.dumps({"scenes": scenes, "sceneIndex": 1})


def test_flashback_keyframes_are_sampled(read, fault):
    frames = read(fault("flashback-keyframes/state.json"), "--fps", 10)
    assert column(frames, "x") == pytest.approx(range(21))
    assert (frames[10]["y"], frames[10]["yaw"]) == pytest.approx((71.62, 45))


@pytest.mark.parametrize(
    ("first", "second", "quarter"),
    [
        ("LINEAR", "HOLD", 16),
        ("HOLD", "LINEAR", 0),
        ("EASE_OUT", "LINEAR", 1),
        ("LINEAR", "EASE_IN", 37),
        ("EASE_IN_OUT", "EASE_IN_OUT", 4),
        ("SMOOTH", "SMOOTH", 10),
    ],
)
def test_each_style_of_keyframe_sets_the_pace(read, first, second, quarter):
    frame = read(flashback((20, 0, first), (40, 64, second)), "--fps", 4)[1]
    assert (frame["x"], frame["yaw"], frame["roll"]) == pytest.approx((quarter, 350 + quarter, -5))


def test_smooth_keyframes_make_a_catmull_rom_spline(read):
    keys = [(20 * i, x, "SMOOTH") for i, x in enumerate([0, 4, 12, 14])]
    fov = {
        0: {"fov": 60, "interpolation_type": "LINEAR"},
        60: {"fov": 90, "interpolation_type": "LINEAR"},
    }
    frame = read(flashback(*reversed(keys), FOV=fov), "--fps", 2)[3]
    assert (frame["x"], frame["fov"]) == pytest.approx(((9 * (4 + 12) - 0 - 14) / 16, 75))


def test_keyframes_that_cannot_be_followed_name_flashback(read):
    key = (0, 0, "LINEAR")
    for text, options, cause in [
        (flashback((0, 0, "HERMITE")), [], "HERMITE"),
        (flashback(key, TRACK_ENTITY={0: {}}), [], "TRACK_ENTITY"),
        (flashback(key), ["--timeline", "empty"], "no camera keyframes"),
    ]:
        message = read(text, *options, code=1)
        assert "Flashback" in message and cause in message
