"""run and compare with --stream."""

import json

import pytest

CULLERS = ["frustum", "graph", "raster", "beam", "graph+raster"]
# A room, and behind its wall a cave, in 6 x 3 x 6 chunks of rock.
WORLD = {
    "blocks": {"stone": "opaque", "glass": "clear"},
    "boxes": [
        {"block": "stone", "min": [-48, -16, -16], "max": [48, 32, 80]},
        {"block": "air", "min": [2, 2, 2], "max": [14, 14, 15]},
        {"block": "air", "min": [-30, 2, 20], "max": [30, 28, 70]},
    ],
}
CHUNKS = 6 * 3 * 6
POSE = {"x": 8.5, "y": 8.5, "z": 10, "yaw": 0, "pitch": 0}
HOLE = {"min": [6, 6, 15], "max": [11, 11, 20]}


@pytest.fixture
def replay(cullbench, tmp_path):
    """Returns the frame records of one run over these frames of a path."""

    def run(frames, *args):
        scene = {"world": WORLD, "path": {"frames": frames}, "distance": 4, "screen": "96x54"}
        (tmp_path / "scene.json").write_text(json.dumps(scene))
        done = cullbench("run", "scene.json", "--repeat", 1, *args, "--json", "-")
        (only,) = json.loads(done.stdout)["runs"]
        return only["frames"]

    return run


def column(frames, name):
    return [frame[name] for frame in frames]


def test_the_world_starts_empty_and_takes_a_layer_of_the_range_a_frame(replay):
    frames = replay([POSE] * 4, "--stream", "--workers", 0)
    assert column(frames, "loaded") == [9 * 9, CHUNKS - 9 * 9, 0, 0]
    assert column(frames, "pending") == [CHUNKS - 9 * 9, 0, 0, 0]
    assert set(column(frames, "discarded")) == {0}
    assert frames[0]["update_ms"] > 0


def test_the_defaults_keep_up_with_a_bundled_walk(cullbench, root):
    def candidates(*args):
        words = [root / "scenes/walk.json", "--frames", "20:120:10", "--culler", "frustum", *args]
        done = cullbench("run", *words, "--repeat", 1, "--warmup", 0, "--json", "-")
        return json.loads(done.stdout)["runs"][0]["summary"]["candidates"]

    assert candidates("--stream") >= candidates()


def test_counts_do_not_depend_on_the_number_of_workers(replay):
    path = [{**POSE, "z": 10 + 5 * i, "x": 8.5 - 4 * i} for i in range(12)]
    one, many = (replay(path, "--stream", "--culler", "beam", "--workers", n) for n in (1, 8))
    for name in ("visible_hash", "rebuilt", "pending", "discarded"):
        assert column(one, name) == column(many, name)


def test_budgets_are_options(replay):
    frames = replay([POSE] * 5, "--stream", "--workers", 0, "--arrivals", 7, "--rebuilds", 2)
    assert column(frames, "loaded") == [7] * 5
    assert column(frames, "rebuilt") == [2] * 5


@pytest.mark.parametrize("workers", [0, 3])
@pytest.mark.parametrize("culler", [*CULLERS, "grid", "truth"])
def test_a_drained_stream_equals_a_plain_run(replay, culler, workers):
    path = [POSE, {**POSE, "edits": [{"block": "air", **HOLE}]}] + [POSE] * 120
    last = replay(path, "--stream", "--workers", workers, "--culler", culler)[-1]
    plain = replay(path[:3], "--culler", culler)[-1]
    assert last["pending"] == 0
    for name in ("candidates", "drawn", "visible_hash", "candidate_quads", "drawn_quads"):
        assert last[name] == plain[name]


def test_preload_starts_drained(replay):
    (frame,) = replay([POSE], "--stream", "--preload")
    assert (frame["loaded"], frame["rebuilt"], frame["pending"]) == (0, 0, 0)
    assert frame["resident"] == CHUNKS
    assert frame["visible_hash"] == replay([POSE])[0]["visible_hash"]


@pytest.mark.parametrize("workers", [0, 2])
@pytest.mark.parametrize("culler", CULLERS)
def test_digging_and_building_never_cause_a_false_cull(replay, culler, workers):
    around_the_eye = {"min": [6, 6, 8], "max": [11, 11, 15]}
    edits = [("air", HOLE), ("stone", around_the_eye), ("air", around_the_eye), ("stone", HOLE)]
    path = [POSE]
    for block, box in edits:
        path += [{**POSE, "edits": [{"block": block, **box}]}] + [POSE] * 5
    options = ["--stream", "--preload", "--rebuilds", 1, "--workers", workers, "--truth"]
    frames = replay(path, *options, "--culler", culler)
    assert set(column(frames, "false_culls")) == {0}
    assert frames[1]["pending"] > 0
    assert frames[1]["truly_visible"] > frames[0]["truly_visible"] == frames[-1]["truly_visible"]


@pytest.mark.parametrize("culler", CULLERS)
def test_flying_in_and_out_of_range_never_causes_a_false_cull(replay, culler):
    path = [{**POSE, "z": z, "y": 12.5} for z in range(-90, 170, 4)]
    frames = replay(path, "--stream", "--truth", "--culler", culler)
    assert set(column(frames, "false_culls")) == {0}
    assert sum(column(frames, "truly_visible")) > 100
    assert sum(column(frames, "unloaded")) == sum(column(frames, "loaded")) > 0
    assert (frames[-1]["resident"], frames[-1]["held_quads"]) == (0, 0)


def test_without_workers_every_run_is_the_same(replay):
    path = [{**POSE, "z": z} for z in range(-60, 60, 5)]
    first, second = (replay(path, "--stream", "--workers", 0, "--repeat", n) for n in (1, 3))
    for name in ("visible_hash", "loaded", "rebuilt", "pending", "held_quads"):
        assert column(first, name) == column(second, name)


def test_an_edit_cancels_the_rebuild_that_is_under_way(replay):
    path = [{**POSE, "edits": [{"block": block, **HOLE}]} for block in ("air", "glass")]
    frames = replay(path + [POSE] * 100, "--stream", "--preload", "--workers", 1)
    assert sum(column(frames, "discarded")) == sum(column(frames, "rebuilt")) == 2


@pytest.mark.parametrize(
    "option", [("--arrivals", 0), ("--rebuilds", -1), ("--workers", 65), ("--workers", "many")]
)
def test_a_bad_budget_is_a_usage_error(cullbench, root, option):
    scene = root / "tests/data/cases/block-edit.json"
    assert option[0] in cullbench("run", scene, "--stream", *option, code=2).stderr
