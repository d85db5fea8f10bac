"""The gen command, and the bundled scenes."""

import csv
import io
import json

import pytest


def test_a_seed_decides_the_world_and_the_path(cullbench, tmp_path):
    files = []
    for seed in (1, 1, 2):
        cullbench("gen", "world", "hills", "--size", 3, "--seed", seed, "-o", "hills.cbw")
        path = cullbench("gen", "path", "walk", "hills.cbw", "--seed", seed, "--length", 50).stdout
        files.append(((tmp_path / "hills.cbw").read_bytes(), path))
    assert files[0] == files[1]
    assert files[0][0] != files[2][0] and files[0][1] != files[2][1]
    assert len(files[0][1].splitlines()) == 51


def test_a_path_takes_its_start_speed_and_rate(cullbench):
    cullbench("gen", "world", "town", "--size", 6, "-o", "town.cbw")
    options = ["--start", "2,20,2", "--speed", 3, "--fps", 10, "--frames", 20]
    text = cullbench("gen", "path", "walk", "--world", "town.cbw", *options).stdout
    rows = [
        {key: float(cell) for key, cell in row.items()} for row in csv.DictReader(io.StringIO(text))
    ]
    assert (rows[0]["x"], rows[0]["y"], rows[0]["z"]) == pytest.approx((2.5, 20.62, 2.5), abs=0.1)
    assert rows[10]["t"] == 1
    step = complex(rows[10]["x"] - rows[9]["x"], rows[10]["z"] - rows[9]["z"])
    assert abs(step) == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("gen", 2, "world"),
        ("gen wrold", 2, 'did you mean "world"'),
        ("gen world hils -o out", 2, 'did you mean "hills"'),
        ("gen world hills", 2, "-o FILE"),
        ("gen world hills --size 100000 -o out", 2, "512"),
        ("gen path wlak board.cbw -o out", 2, 'did you mean "walk"'),
        ("gen path walk -o out", 2, "--world"),
        ("gen path walk board.cbw -o board.cbw", 2, "board.cbw"),
        ("gen path cave board.cbw -o out", 1, "board.cbw: the world has no cave"),
        ("gen path fly board.cbw --speed 10000 --length 100000 -o out", 1, "limit"),
    ],
)
def test_a_bad_request_says_why_and_writes_nothing(cullbench, tmp_path, words, code, message):
    cullbench("gen", "world", "checkerboard", "--size", 1, "-o", "board.cbw")
    assert message in cullbench(*words.split(), code=code).stderr
    assert [file.name for file in tmp_path.iterdir()] == ["board.cbw"]


def test_every_bundled_scene_is_long_enough_and_replays_without_warnings(cullbench, root):
    scenes = sorted((root / "scenes").glob("*.json"))
    assert {"walk", "cave", "flight", "town", "dig"} <= {scene.stem for scene in scenes}
    for scene in scenes:
        options = ["--culler", "frustum", "--repeat", 1, "--warmup", 0, "--json", "-"]
        done = cullbench("run", scene, *options)
        frames = json.loads(done.stdout)["runs"][0]["frames"]
        assert len(frames) >= 300 and done.stderr == ""
        assert min(frame["candidates"] for frame in frames) > 100


def test_the_scenes_fit_in_ten_megabytes(root):
    assert sum(file.stat().st_size for file in (root / "scenes").rglob("*")) < 10_000_000


@pytest.mark.parametrize("option", ["length", "speed", "fps", "start", "seed", "eye-height"])
def test_a_refused_path_option_is_named(cullbench, root, option):
    world = root / "tests/data/replay/wall.json"
    for command in (["gen", "path", "walk", world], ["run", "--world", world]):
        assert f"error: --{option}: " in cullbench(*command, f"--{option}=-9999", code=2).stderr
