"""--range, a scene's range, and a culler that declares its own."""

import json
import math
import subprocess

import pytest

QUICK = ["--repeat", 1, "--warmup", 0, "--screen", "160x90"]


@pytest.fixture
def scene(root):
    """Flat ground that reaches 8 chunks each way, seen from 8, 30, 8."""
    return root / "tests/data/faults/round-range/scene.json"


@pytest.fixture
def measure(cullbench):
    def run(*words):
        return json.loads(cullbench("run", *words, *QUICK, "--json", "-").stdout)["runs"][0]

    return run


@pytest.fixture
def plugin(root, tmp_path):
    def build(blocks):
        source = root / "tests/data/plugins/round.c"
        flags = ["-shared", "-fPIC", f"-I{root / 'src'}", f"-DBLOCKS={blocks}"]
        subprocess.run(["cc", *flags, source, "-o", "round.so"], cwd=tmp_path, check=True)
        return "plugin:file=./round.so"

    return build


def test_an_engines_log_has_false_culls_only_in_the_wrong_range(measure, scene):
    log = [scene, "--culler", f"recorded:file={scene.parent / 'drawn.jsonl'}", "--truth"]
    assert measure(*log)["summary"]["false_culls"] > 0
    assert measure(*log, "--range", "cylinder:150")["summary"]["false_culls"] > 0
    for text in ("cylinder:128", "cylinder", "sphere"):
        run = measure(*log, "--range", text)
        assert (run["summary"]["false_culls"], run["settings"]["range"]) == (0, text)


@pytest.mark.parametrize(
    ("words", "blocks", "distance"),
    [
        (["cylinder:60.5"], 60.5, 4),
        (["sphere:60.5"], 60.5, 4),
        (["sphere:170"], 170, 11),
        (["cylinder:170", "--distance", 3], 48, 3),
        (["cylinder", "--distance", 5], 80, 5),
    ],
)
def test_it_holds_the_chunks_whose_nearest_point_is_near_enough(
    cullbench, measure, scene, words, blocks, distance
):
    def drawn(*more):
        done = cullbench("run", scene, "--culler", "frustum", *QUICK, *more, "--visible", "-")
        return json.loads(done.stdout)["chunks"]

    def gap(chunk):
        sides = [
            max(16 * c - eye, eye - 16 * c - 16, 0)
            for c, eye in zip(chunk, (8, 30, 8), strict=True)
        ]
        return math.hypot(*(sides if "sphere" in words[0] else sides[::2]))

    expected = [chunk for chunk in drawn("--distance", 12) if gap(chunk) < blocks]
    assert drawn("--range", *words) == expected
    run = measure(scene, "--culler", "beam", "--truth", "--range", *words)
    assert (run["frames"][0]["candidates"], run["summary"]["false_culls"]) == (len(expected), 0)
    assert run["settings"]["distance"] == distance


def test_the_flag_wins_over_a_frames_range_and_that_over_the_scenes(measure, scene, tmp_path):
    def candidates(*words):
        return [frame["candidates"] for frame in measure(*words)["frames"]]

    own = json.loads(scene.read_text())
    first = own["path"]["frames"][0]
    own["path"]["frames"].append(first | {"range": "sphere:50"})
    (tmp_path / "own.json").write_text(json.dumps(own | {"range": "cylinder:90"}))
    each = [candidates(scene, "--range", text)[0] for text in ("cylinder:90", "sphere:50")]
    assert candidates("own.json") == each
    assert candidates("own.json", "--range", "sphere:120") == 2 * candidates(
        scene, "--range", "sphere:120"
    )


def test_the_gate_repeats_the_range_and_compares_no_other(cullbench, scene):
    for name, text in (("a.json", "cylinder:100"), ("b.json", "sphere:100")):
        words = ["--culler", "beam", "--label", "mine", "--truth", "--range", text]
        cullbench("run", scene, *QUICK, *words, "--json", name)
    cullbench("check", "a.json", "--gates", "correctness,culling")
    done = cullbench("check", "a.json", "b.json", "--gates", "correctness,culling", code=None)
    assert done.returncode != 0
    assert 'the setting "range"' in done.stdout + done.stderr


@pytest.mark.posix
def test_a_culler_is_scored_in_the_range_that_it_declares(cullbench, measure, scene, plugin):
    words = [scene, "--culler", plugin(100), "--truth"]
    run = measure(*words)
    assert (run["declared_range"], run["summary"]["false_culls"]) == ("cylinder:100", 0)
    flagged = measure(*words, "--range", "cube")
    assert "declared_range" not in flagged
    assert flagged["summary"]["false_culls"] > 0
    assert (
        "its own range, cylinder:100" in cullbench("run", *words, *QUICK, "--json", "a.json").stdout
    )
    cullbench("check", "a.json", "--gates", "correctness,culling")
    plugin(60)
    done = cullbench("check", "a.json", "--gates", "correctness,culling", code=None)
    assert done.returncode != 0
    assert "from cylinder:100 to cylinder:60" in " ".join((done.stdout + done.stderr).split())


@pytest.mark.posix
def test_a_reduced_case_keeps_the_range_and_a_chunk_that_was_an_edit(
    cullbench, measure, plugin, tmp_path
):
    edit = {"at": [0, 0, 4], "runs": "air*256 stone*3840"}
    frame = {"x": 8, "y": 8, "z": 8, "yaw": 0, "pitch": 0, "edits": [edit]}
    scene = {"world": {"blocks": {"stone": "opaque"}}, "path": {"frames": [frame]}}
    (tmp_path / "far.json").write_text(json.dumps(scene | {"screen": "160x90"}))
    spec = plugin(30)
    cullbench("reduce", "far.json", "--culler", spec, "--range", "sphere:90", "-o", "case.json")
    assert measure("case.json", "--culler", spec, "--truth")["summary"]["false_culls"] == 1


@pytest.mark.parametrize(
    "text", ["ball", "cube:5", "sphere:", "sphere:0", "sphere:65537", "sphere:x"]
)
def test_a_bad_range_is_a_usage_error(cullbench, scene, text):
    assert "--range" in cullbench("run", scene, "--range", text, code=2).stderr
