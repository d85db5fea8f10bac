"""An engine's dump replays its own lists, and what scenes hold for that is read and kept."""

import json
import subprocess

import pytest

EYE = {"x": 8, "y": 8, "z": 8, "yaw": 0, "pitch": 0}
STONE = {"at": [0, 0, 2], "runs": "stone*4096"}


def visible_sets(cullbench, *words):
    done = cullbench("run", *words, "--repeat", 1, "--warmup", 0, "--visible", "-")
    return [json.loads(line)["chunks"] for line in done.stdout.splitlines()]


def write_scene(folder, *frames):
    world = {"blocks": {"stone": "opaque"}, "chunks": [STONE]}
    scene = {"world": world, "path": {"frames": [EYE | frame for frame in frames]}}
    (folder / "scene.json").write_text(json.dumps(scene | {"screen": "64x36"}))
    return "scene.json"


@pytest.fixture(scope="module")
def game(root, binary, tmp_path_factory):
    """The game's dump, and the list that it had in each frame."""
    if "sanitize" in (binary.parent / "compile_commands.json").read_text():
        pytest.skip("the library needs its sanitizer's run-time")
    folder, library = tmp_path_factory.mktemp("game"), binary.parent / "src"
    source = root / "tests/data/library/dump_game.c"
    flags = [f"-I{root / 'src'}", f"-L{library}", f"-Wl,-rpath,{library}", "-lcullbench"]
    subprocess.run(["cc", source, *flags], cwd=folder, check=True)
    lines = subprocess.check_output([folder / "a.out"], cwd=folder, text=True).splitlines()
    return folder / "game.json", [sorted(json.loads(line)) for line in lines]


@pytest.mark.posix
def test_a_replay_gives_the_games_lists_for_every_camera_and_edit(cullbench, game):
    dump, lists = game
    assert visible_sets(cullbench, dump, "--culler", "beam") == lists
    assert any([2, 4, 7] in chunks for chunks in lists), "the inside of the leaves"
    assert not any([6, 4, 7] in chunks for chunks in lists), "the inside of the water"
    # Each camera and each edit of the game makes a difference.
    assert all(before != after for before, after in zip(lists, lists[1:], strict=False))
    assert visible_sets(cullbench, dump, "--culler", "beam", "--frames", "18:") == lists[18:]
    times = [frame["t"] for frame in json.loads(dump.read_text())["path"]["frames"]]
    assert times == [(i + 1) / 4 for i in range(len(lists))]


@pytest.mark.posix
def test_a_dump_can_be_scored_streamed_and_imported(cullbench, game, tmp_path):
    dump, lists = game
    words = [dump, "--culler", "beam", "--screen", "89x50"]
    cullbench("run", *words, "--truth", "--repeat", 1, "--json", "out.json")
    assert json.loads((tmp_path / "out.json").read_text())["runs"][0]["summary"]["false_culls"] == 0
    streamed = visible_sets(cullbench, *words, "--stream", "--preload", "--workers", 0)
    assert [3, 0, -2] in lists[-1]
    assert [3, 0, -2] in streamed[-1]
    assert "overhangs are left out" in cullbench("import", dump, "-o", "world.cbw").stderr


def test_a_dump_of_release_0_2_0_replays_as_it_did(cullbench, root):
    folder = root / "tests/data/replay"
    stored = (folder / "dump-0.2.0-frustum.jsonl").read_text().splitlines()
    expected = [json.loads(line)["chunks"] for line in stored]
    assert visible_sets(cullbench, folder / "dump-0.2.0.json", "--culler", "frustum") == expected
    done = cullbench("run", folder / "dump-0.2.0.json", "--repeat", 1, "--json", "-")
    inputs = json.loads(done.stdout)["runs"][0]["inputs"]
    assert (inputs["world_hash"], inputs["path_hash"]) == ("c1ffaa254d36c1b5", "b360fd6b17c6f3cf")


def test_a_path_keeps_its_cameras_and_chunks_in_json_and_refuses_csv(cullbench, tmp_path):
    optics = {"near": -2, "near_normal": [0, 1, 1], "ortho": 9, "aspect": 3, "range": "sphere:40"}
    edits = [STONE | {"entity": True, "models": {"min": [-1, 0, 0], "max": [1, 2, 17.5]}}]
    hashes = set()
    for frame in [
        optics | {"edits": edits},
        *({key: optics[key]} for key in ("near", "ortho")),
        {},
    ]:
        (tmp_path / "in.json").write_text(json.dumps({"frames": [EYE | frame]}))
        hashes.add(cullbench("import", "in.json", "-o", "out.json").stdout)
        assert json.loads((tmp_path / "out.json").read_text())["frames"][0].items() >= frame.items()
        done = cullbench("import", "in.json", "-o", "out.csv", code=2 if frame else 0)
        assert ("CSV cannot hold" in done.stderr) == bool(frame)
    assert len(hashes) == 4


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        ({"near": 0}, "a perspective needs at least"),
        ({"near_normal": [0, 0, 1]}, '"near"'),
        ({"near": 1, "near_normal": [0, 0, 0]}, "expected a direction"),
        ({"near": 1, "near_normal": [0, 0, -1], "ortho": 5}, "must look toward"),
        ({"aspect": 0}, "aspect"),
        ({"range": "ball"}, "unknown range"),
        ({"edits": [{"at": [0, 0, 0], "runs": "stoen*4096"}]}, "frame 0, edit 0"),
        ({"edits": [{"at": [0, 0, 0], "runs": "stone*9"}]}, "cover 9 of"),
        ({"edits": [STONE | {"models": {"min": [0, 0, 0], "max": [1, 1, 81]}}]}, "80"),
        ({"edits": [STONE | {"models": {"min": [2, 0, 0], "max": [1, 1, 1]}}]}, "less than"),
    ],
)
def test_a_bad_frame_is_refused_with_its_cause(cullbench, tmp_path, frame, cause):
    message = cullbench("run", write_scene(tmp_path, frame), "--culler", "beam", code=1).stderr
    assert cause in message
    assert "frame 0" in message
