"""Reading camera paths, seen through `import`."""

import itertools
import json
import math
import zipfile

import numpy as np
import pytest
from path_files import CLEAN, HEADER, ROWS, column, forward_and_up, reader, table, turn


def comma(value):
    return str(value).replace(".", ",")


@pytest.fixture
def read(cullbench, tmp_path):
    return reader(cullbench, tmp_path)


@pytest.fixture(scope="module")
def data(root):
    return root / "tests" / "data" / "paths"


# ---- Tables and JSON ----

UNTIDY = {
    "bom and crlf": b"\xef\xbb\xbf" + table().replace("\n", "\r\n").encode(),
    "title": "Caméra x y z\n\n" + table("\t"),
    "decimal commas": "sep=;\n" + table(";", cell=comma),
    "tabs and decimal commas": table("\t", cell=comma),
    "quoted decimal commas": table(cell=lambda value: f'"{comma(value)}"'),
    "padded": table(" , "),
    "spaces": table("   "),
    "numpy header": "# " + table(" "),
    "comments and blanks": '# x,y,z,yaw,pitch,t "\n' + table().replace("\n", "\n,,,,,\n\n# a\n"),
    "order and case": table(header=[h.upper() for h in HEADER[::-1]], rows=[r[::-1] for r in ROWS]),
    "extra columns": table(
        header=["#", "note", *HEADER, "timestamp"],
        rows=[[7, '"a, ""b""\nc"', *row, "12:00:01"] for row in ROWS],
    ),
    "other headings": table(header=["Time (s)", "pos_x", "pos_y", "pos_z", "Yaw [deg]", "pitch"]),
    "milliseconds": table(
        header=["time_ms", *HEADER[1:]], rows=[[r[0] * 1e3, *r[1:]] for r in ROWS]
    ),
    "two logs joined": table(rows=ROWS[:1]) + table(rows=ROWS[1:]).rstrip(),
    "json": json.dumps({"frames": CLEAN}),
    "json array": json.dumps(CLEAN, indent=1).encode("utf-8-sig"),
}


@pytest.mark.parametrize("form", UNTIDY)
def test_an_untidy_file_gives_the_same_frames(read, form):
    assert read(UNTIDY[form]) == CLEAN


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32", "latin-1"])
def test_another_encoding_is_refused_with_how_to_save_it(read, encoding):
    for text in (
        "Caméra\n" + table(),
        json.dumps({"name": "é", "frames": CLEAN}, ensure_ascii=False),
    ):
        assert "save it as UTF-8" in read(text.encode(encoding), code=1)


def frame_json(**more):
    return json.dumps({"frames": [CLEAN[0], {**CLEAN[1], **more}]}, indent=1)


BAD = {
    'line 3, column "y": "nan" is not': table().replace("71", "nan"),
    'line 3, column "y": expected a number': table().replace("71", ""),
    "line 3: y is 1e+30, outside the limits": table().replace("71", "1e30"),
    'unknown column "ptich"; did you mean "pitch"': table().replace("pitch", "ptich"),
    'no column "yaw"': "x,y,z\n1,2,3\n",
    "decimal commas need semicolons": table(cell=comma),
    "line 2: fov is 0": "x,y,z,yaw,pitch,fov\n0,0,0,0,0,0\n",
    "line 2: distance is 5000": "x,y,z,yaw,pitch,distance\n0,0,0,0,0,5000\n",
    "line 2: the quaternion has length 0": "x,y,z,qx,qy,qz,qw\n0,0,0,0,0,0,0\n",
    "no frames": table(rows=[]),
    'frame 1: line 18: unknown key "rol"; did you mean "roll"': frame_json(rol=1),
    '"x": expected a number': frame_json(x="1"),
    '"min" is above "max"': frame_json(edits=[{"block": "air", "min": [1] * 3, "max": [0] * 3}]),
    "line 2: expected tp [TARGET]": "/tp @s 1 2 3\n/tp @s 1 2 3 4 5 6\n",
    'line 1: "~1" is relative': "/tp @s ~1 2 3\n",
    'line 2: expected a tp or teleport command, not "/pt"': "/tp 1 2 3\n/pt 1 2 3\n",
    "line 2: the path moves from": "/execute in a run tp 1 2 3\n/execute in b run tp 1 2 3\n",
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_path_is_refused_with_its_place_and_cause(read, message):
    assert message in read(BAD[message], code=1)


def test_a_misspelt_optional_column_gets_a_warning(cullbench, tmp_path):
    (tmp_path / "in.csv").write_text("x,y,z,yaw,pitch,fvo\n0,0,0,0,0,90\n")
    assert 'did you mean "fov"' in cullbench("import", "in.csv", "-o", "out.csv").stderr


@pytest.mark.parametrize("name", ["clean.csv", "edits.json"])
def test_a_written_path_is_the_file_that_was_read(cullbench, tmp_path, data, name):
    cullbench("import", data / name, "-o", "between.json")
    cullbench("import", "between.json", "-o", name)
    assert (tmp_path / name).read_text() == (data / name).read_text()


def test_edits_are_never_dropped_to_fit_csv(cullbench, tmp_path, data):
    assert "edits" in cullbench("import", data / "edits.json", "-o", "out.csv", code=2).stderr
    assert not (tmp_path / "out.csv").exists()


def test_teleport_lines_mean_what_they_do_in_the_game(read, data):
    frames = read((data / "teleports.txt").read_bytes())
    poses = [[frame[key] for key in HEADER[1:]] for frame in frames]
    expected = [
        [20.51, 70.62, 137.51, -7356.54, -2.46],
        [10.5, 65.62, -2.5, 90, 0],
        [12.5, 65.62, -3, 135, 0],
        [0, 71.62, 0, -90, 45],
    ]
    np.testing.assert_allclose(poses, expected, atol=1e-9)
    pasted = "My trip\n[12:00:01] [CHAT] /tp @e[type=pig, limit=1] 1,50 64,00 2,25 0,0 9,5\n"
    assert read(pasted, "--eye-height", 0) == [
        {"t": 0, "x": 1.5, "y": 64, "z": 2.25, "yaw": 0, "pitch": 9.5}
    ]


# ---- Conventions ----


def quaternion(x, y, z):
    """Of turns about z, then x, then y."""
    (sx, sy, sz), (cx, cy, cz) = np.sin([x / 2, y / 2, z / 2]), np.cos([x / 2, y / 2, z / 2])
    return [
        cy * sx * cz + sy * cx * sz,
        sy * cx * cz - cy * sx * sz,
        cy * cx * sz - sy * sx * cz,
        cy * cx * cz + sy * sx * sz,
    ]


@pytest.mark.parametrize(
    ("engine", "unit", "forward_z"), [("unity", 180 / math.pi, 1), ("godot", 1, -1)]
)
def test_angles_and_quaternions_match_the_engines_matrices(read, engine, unit, forward_z):
    turns = list(itertools.product([0, 0.4, -1.1, math.pi / 2, 5.9], [0, 2.5, -0.7], [0, 0.3]))
    matrices = [turn(1, y) @ turn(0, x) @ turn(2, z) for x, y, z in turns]
    expected = [[matrix[:, 2] * forward_z, matrix[:, 1]] for matrix in matrices]
    logs = {
        "rot_x,rot_y,rot_z": [[angle * unit for angle in each] for each in turns],
        "pitch,yaw,roll": [[angle * unit for angle in each] for each in turns],
        "qx,qy,qz,qw": [quaternion(*each) for each in turns],
        "rot.x,rot.y,rot.z,rot.w": [quaternion(*each) for each in turns],
    }
    for header, rows in logs.items():
        text = table(header=["x,y,z", header], rows=[[1, 2, 3, *row] for row in rows])
        frames = read(text, "--convention", engine)
        np.testing.assert_allclose([forward_and_up(f) for f in frames], expected, atol=1e-9)
        assert (frames[0]["x"], frames[0]["y"], frames[0]["z"]) == (1, 2, 3)


def test_a_games_position_is_the_feet(read):
    log = f"x,y,z,yaw,pitch\n1,2,3,{math.pi / 2},0.5\n"
    assert read(log, "--convention", "minecraft", "--angles", "radians")[0]["y"] == pytest.approx(
        3.62
    )
    assert read(log, "--convention", "luanti")[0] == pytest.approx(
        {"t": 0, "x": 1.5, "y": 4.125, "z": 3.5, "yaw": 90, "pitch": math.degrees(0.5)}
    )


def test_degrees_where_radians_are_expected_need_saying(read):
    log = "x,y,z,yaw,pitch\n0,0,0,90,30\n"
    assert "--angles" in read(log, "--convention", "luanti", code=1)
    assert read(log, "--convention", "luanti", "--angles", "degrees")[0]["pitch"] == 30
    assert read(log.replace("pitch", "pitch_deg"), "--convention", "godot")[0]["pitch"] == -30
    assert 'did you mean "unity"' in read(log, "--convention", "untiy", code=2)


# ---- Keyframes ----


def test_keyframes_are_sampled_with_angles_the_short_way(read):
    frames = read("t,x,y,z,yaw,pitch,fov\n2,0,0,0,350,0,60\n3.1,11,0,0,12,0,71\n", "--fps", 2)
    assert column(frames, "t") == [2, 2.5, 3]
    assert column(frames, "x") == pytest.approx([0, 5, 10])
    assert column(frames, "yaw") == pytest.approx([350, 360, 370])
    assert column(frames, "fov") == pytest.approx([60, 65, 70])
    assert len(read("/tp 0 0 0\n/tp 9 0 0\n", "--fps", 10, "--key-seconds", 3)) == 31


def test_a_smooth_curve_is_the_natural_cubic_spline(read):
    rows = [[t, x, 0, 0, 0, 0] for t, x in [(0, 0), (1, 1), (3, 0)]]
    frames = read(table(rows=rows), "--fps", 2, "--interpolation", "smooth")
    # Solved by hand: the second derivative at t = 1 is -3/2.
    assert column(frames, "x") == pytest.approx([0, 0.59375, 1, 1.078125, 0.875, 0.484375, 0])


def test_sampling_keeps_every_edit_once(read, data):
    frames = read((data / "edits.json").read_bytes(), "--fps", 3)
    assert [len(frame.get("edits", [])) for frame in frames] == [0, 2, 0, 0]


def test_impossible_keyframe_times_are_refused(read):
    assert "time goes back" in read(table(rows=ROWS[::-1]), "--fps", 30, code=1)
    assert "limit" in read(table(rows=[ROWS[0], [1e9, *ROWS[1][1:]]]), "--fps", 30, code=1)


# ---- ReplayMod ----


def test_a_timeline_follows_its_interpolators(read, data):
    frames = read((data / "timelines.json").read_bytes(), "--fps", 4)
    assert len(frames) == 15
    # Halfway along a Hermite segment: the mean of its ends plus (m0 - m1) / 8.
    assert frames[2]["y"] == pytest.approx(1.62 + 65 + (1 - -2) / 8)
    assert frames[2]["yaw"] == pytest.approx(360 + (10 - 30) / 8)
    assert frames[8]["x"] == pytest.approx(10 + (5 - 0) / 8)
    assert (frames[13]["x"], frames[13]["roll"]) == pytest.approx((5, 5))


def test_a_timeline_that_cannot_be_followed_says_why(read, data):
    text = (data / "timelines.json").read_text()
    spectating = text.replace('"camera:position": [0, 64, 0]', '"spectate": 12')
    assert "follows an entity" in read(spectating, code=1)
    assert "interpolator 2" in read(text.replace("[0, 0, 1]", "[0, 0, 2]"), code=1)
    saved = text.replace('{"":', '{"tour":')
    assert '--timeline "tour"' in read(saved, code=1)
    assert read(saved, "--timeline", "tour") == read(text)


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_replay_gives_its_timeline(cullbench, read, data, tmp_path, method):
    text = (data / "timelines.json").read_bytes()
    replay = tmp_path / "tour.mcpr"
    with zipfile.ZipFile(replay, "w", method) as archive:
        archive.writestr("recording.tmcpr", bytes(5000))
        archive.writestr("timelines.json", text)
    if "cannot read zip" in cullbench("import", replay, "-o", "a.csv", code=None).stderr:
        pytest.skip("this build has no libzip")
    whole = replay.read_bytes()
    assert read(whole) == read(text)
    assert "truncated" in read(whole[:-30], code=1)
    at = whole.index(b"timelines.json") + 60
    assert "checksum" in read(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :], code=1)
    assert "no timelines.json" in read(whole.replace(b"timelines", b"something"), code=1)


@pytest.mark.parametrize(
    ("name", "x", "y"),
    [("static", 987.81608, 16.28321), ("string_numbers", -296.18392, -118.71679)],
)
def test_real_timelines_are_read(read, shared, name, x, y):
    frames = read((shared / "paths" / f"replaymod_{name}.json").read_bytes())
    assert len(frames) == 1960
    assert (frames[999]["x"], frames[999]["y"], frames[999]["yaw"]) == pytest.approx(
        (x, y, 211.20885)
    )


@pytest.mark.parametrize(
    ("first", "last", "middle"),
    [(90, -90, 180), (-90, 90, 180), (0, -180, 90), (-180, 0, 90), (0, 540, 90), (350, 10, 0)],
)
def test_a_half_turn_goes_as_in_replaymod(read, data, first, last, middle):
    timelines = json.loads((data / "half-turn.json").read_text())
    for keyframe, yaw in zip(timelines[""][1]["keyframes"], (first, last), strict=True):
        keyframe["properties"]["camera:rotation"] = [yaw, 0, yaw]
    halfway = read(json.dumps(timelines), "--fps", "2")[2]
    assert (halfway["yaw"] % 360, halfway.get("roll", 0) % 360) == (middle, middle)


def test_a_teleport_wraps_its_pitch_and_then_clamps_it(read, data):
    assert column(read((data / "steep-pitch.txt").read_bytes()), "pitch") == [90, 60]
    lines = "".join(f"/tp 0 0 0 0 {pitch}\n" for pitch in (-100, 330, 200, "~-5"))
    assert column(read(lines), "pitch") == [-90, -30, -90, -90]


def test_a_table_past_a_limit_is_told_the_limit(read):
    assert read("# note\n" * 1000 + table()) == read(table())
    assert "above the header is 1000" in read("# note\n" * 1001 + table(), code=1)
    for width, code in (4096, 0), (4097, 1):
        wide = table(header=HEADER + [f"c{i}" for i in range(width - 6)])
        assert ("limit of 4096 columns" in read(wide, code=code)) == bool(code)
    assert "line 4: the row is past the limit of 4096" in read(table() + "1," * 5000, code=1)
