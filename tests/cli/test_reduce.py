"""cullbench reduce: each case that it writes is replayed, to see that it still fails."""

import json
import shlex
import subprocess

import pytest

STALE_AFTER_A_TURN, DEAF_TO_EDITS, TIRED, UNREPEATABLE = range(1, 5)
PILLARS = [
    {"block": block, "min": [x, 0, z], "max": [x + 3, 9 + (x + z) % 7, z + 2]}
    for x in range(-60, 60, 24)
    for z, block in zip(range(-58, 60, 24), ["rock", "ice", "rock", "water", "rock"], strict=True)
]


@pytest.fixture
def faulty(root, tmp_path):
    def build(fault):
        source = root / "tests" / "data" / "plugins" / "holes.c"
        flags = ["-shared", "-fPIC", f"-I{root / 'src'}", f"-DFAULT={fault}"]
        subprocess.run(["cc", *flags, source, "-o", "holes.so"], cwd=tmp_path, check=True)
        return "plugin:file=./holes.so"

    return build


@pytest.fixture
def pillars(tmp_path):
    def write(yaws, edits=None):
        frames = [
            {"x": 0.5, "y": 5, "z": 0.5 + i / 50, "yaw": yaw, "pitch": 0}
            for i, yaw in enumerate(yaws)
        ]
        for frame, boxes in (edits or {}).items():
            frames[frame]["edits"] = boxes
        blocks = {"rock": "opaque", "ice": "clear", "water": "clear"}
        world = {"blocks": blocks, "boxes": PILLARS, "entities": [[40, 40, 40]]}
        scene = {"world": world, "path": {"frames": frames}, "screen": "160x90", "distance": 5}
        (tmp_path / "pillars.json").write_text(json.dumps(scene))
        return "pillars.json"

    return write


@pytest.fixture
def reduce(cullbench, tmp_path):
    """Returns the case and what was said, once the `run` that was printed shows a false cull."""

    def run(*args, column="false_culls"):
        said = cullbench("reduce", *args, "-o", "case.json").stdout
        replay, explain = (shlex.split(line)[1:] for line in said.splitlines()[-2:])
        done = cullbench(*replay, "--repeat", 1, "--json", "-")
        assert json.loads(done.stdout)["runs"][0]["frames"][-1][column] > 0
        assert explain[0] == "render"
        return json.loads((tmp_path / "case.json").read_text()), said

    return run


def test_a_town_shrinks_to_one_frame_and_a_few_boxes(reduce, cullbench):
    case, said = reduce("town", "--culler", "raster:inset=0", "--frames", "90:600")
    assert len(case["path"]["frames"]) == 1
    assert 2 <= len(case["world"]["boxes"]) <= 6
    assert "In town, the culler drops chunk" in said
    why = cullbench(*shlex.split(said.splitlines()[-1])[1:-2]).stdout
    assert "dropped" in why
    done = cullbench("run", "case.json", "--culler", "raster", "--truth", "--json", "-")
    assert json.loads(done.stdout)["runs"][0]["summary"]["false_culls"] == 0


def test_a_culler_with_a_memory_keeps_the_frames_that_it_needs(reduce, faulty, pillars):
    yaws = [90] * 7 + [0] + [180] + [60] + [90] * 5
    case, said = reduce(pillars(yaws), "--culler", faulty(STALE_AFTER_A_TURN))
    assert [frame["yaw"] for frame in case["path"]["frames"]] == [0, 180, 60]
    assert len(case["world"]["boxes"]) == 1
    assert "in frame 9," in said


def test_an_edit_stays_an_edit_only_if_it_must(reduce, faulty, pillars):
    def box(y):
        return [{"block": "ice", "min": [-4, y, 60], "max": [4, y + 4, 64]}]

    edits = {2: [{"block": "air", "min": [-60, 0, -58], "max": [0, 20, -50]}], 5: box(33)}
    case, _ = reduce(pillars([0] * 9, edits), "--culler", faulty(DEAF_TO_EDITS))
    assert [len(frame.get("edits", [])) for frame in case["path"]["frames"]] == [0, 1]
    assert case["world"]["boxes"] == []


def test_a_fault_that_counts_frames_gets_them_all(reduce, faulty, pillars):
    case, _ = reduce(pillars([0] * 40), "--culler", faulty(TIRED), "--frames", "28:40")
    assert len(case["path"]["frames"]) == 31


def test_the_frame_and_the_chunk_can_be_named(reduce, faulty, pillars):
    args = [pillars([0] * 40), "--culler", faulty(TIRED), "--frame", 35, "--chunk", "0,0,2"]
    case, said = reduce(*args)
    assert "chunk 0,0,2 in frame 35," in said
    (box,) = case["world"]["boxes"]
    assert [at // 16 for at in box["min"]] == [0, 0, 2]
    assert [b - a for a, b in zip(box["min"], box["max"], strict=True)] == [1, 1, 1]


def test_streaming_is_left_out_unless_the_fault_needs_it(reduce, faulty, pillars):
    scene = pillars([0] * 40)
    assert "--stream" not in reduce(scene, "--culler", faulty(TIRED), "--stream")[1]


def test_with_no_time_the_case_is_large_but_still_fails(reduce, faulty, pillars):
    case, said = reduce(pillars([0] * 40), "--culler", faulty(TIRED), "--time-limit", 0)
    assert len(case["world"]["boxes"]) >= len(PILLARS)
    assert case["world"]["entities"] == [[32, 32, 32]]
    assert "Time ran out" in said


@pytest.mark.parametrize(
    ("fault", "args", "code", "message"),
    [
        (
            0,
            [],
            1,
            "nothing to reduce: the culler drops no chunk that can be seen in frames 0 to 3",
        ),
        (UNREPEATABLE, [], 1, "but not when those frames were played again"),
        (0, ["--frame", 4], 2, "the path's frames are 0 to 3"),
        (0, ["--frame", 1, "--frames", "2:4"], 2, "not among the frames"),
    ],
)
def test_without_a_case_nothing_is_written(
    cullbench, faulty, pillars, tmp_path, fault, args, code, message
):
    words = [pillars([0] * 4), "--culler", faulty(fault), *args, "-o", "case.json"]
    assert message in cullbench("reduce", *words, code=code).stderr
    assert not list(tmp_path.glob("*case*"))


def test_the_scene_is_never_written_over(cullbench, faulty, pillars, tmp_path):
    scene = pillars([0] * 31)
    before = (tmp_path / scene).read_text()
    cullbench("reduce", scene, "--culler", faulty(TIRED), "-o", scene, code=2)
    assert (tmp_path / scene).read_text() == before
