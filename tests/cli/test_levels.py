"""--lod, and scenes that have nodes of their own."""

import json

import numpy as np
import pytest
from world_files import grey_png

QUICK = ["--repeat=1", "--warmup=0", "--screen=96x54"]
LAND = {"generate": "mountains", "size": 160, "seed": 2}


def write_scene(folder, world, *frames, **more):
    eye = {"x": 8, "y": 8, "z": 8, "yaw": 0, "pitch": 0}
    scene = {"world": world, "path": {"frames": [eye | frame for frame in frames]}}
    (folder / "scene.json").write_text(json.dumps(scene | more))
    return "scene.json"


def boxes(*corners):
    kinds = {"stone": "opaque", "glass": "clear"}
    return {"blocks": kinds, "boxes": [box(*each) for each in corners]}


def box(block, low, high=None):
    return {"block": block, "min": low, "max": high or [at + 1 for at in low]}


@pytest.fixture
def land(tmp_path):
    path = {"generate": "fly", "length": 4, "fps": 1}
    scene = {"world": LAND, "path": path, "lod": 3, "distance": 70}
    (tmp_path / "land.json").write_text(json.dumps(scene))
    return "land.json"


@pytest.fixture
def runs(cullbench):
    def run(*words):
        done = cullbench("compare", *words, *QUICK, "--json", "-")
        return {run["config"].split()[0]: run for run in json.loads(done.stdout)["runs"]}

    return run


@pytest.fixture
def drawn(cullbench):
    def run(*words):
        done = cullbench("run", *words, *QUICK, "--visible", "-")
        return [json.loads(line)["chunks"] for line in done.stdout.splitlines()]

    return run


def total(run, column):
    return sum(frame[column] for frame in run["frames"])


def test_a_node_splits_as_the_eye_nears_it_and_has_a_cell_for_any_block(drawn, tmp_path):
    world = boxes(("stone", [3, 3, 4000]))
    frames = [{"z": z} for z in (8, 3000, 3900, 3990, 8)]
    scene = write_scene(tmp_path, world, *frames, lod=4, distance=300)
    far = [[0, 0, 3, 6]]
    assert drawn(scene) == [far, [[0, 0, 15, 4]], [[0, 0, 125, 1]], [[0, 0, 250]], far]


def test_a_cell_is_opaque_if_any_block_is_and_edits_reach_it(drawn, tmp_path):
    """The near node's cell at the eye's height is 8 blocks wide, and hides the far one's."""
    world = boxes(("glass", [8, 8, 256], [16, 16, 264]), ("stone", [9, 9, 600]))
    stone = {"edits": [box("stone", [8, 8, 256])]}
    eye = {"x": 12, "y": 12, "fov": 1}
    scene = write_scene(tmp_path, world, eye, eye | stone, lod=3, distance=100)
    near, far = [0, 0, 2, 3], [0, 0, 2, 4]
    assert drawn(scene, "--culler=truth") == [[near, far], [near]]


def test_it_changes_nothing_where_all_nodes_are_chunks(runs, root):
    view = [root / "scenes/dig.json", "--frames=0:160:40", "--distance=3", "--truth"]
    plain, split = (runs(*view, "--culler=frustum", *lod)["frustum"] for lod in ([], ["--lod=9"]))
    for column in ("visible_hash", "candidate_quads", "truly_visible"):
        assert [f[column] for f in plain["frames"]] == [f[column] for f in split["frames"]]


def test_land_gives_the_nodes_that_its_blocks_would(cullbench, runs, tmp_path):
    heights = np.random.default_rng(1).integers(20, 90, (9, 9))
    (tmp_path / "a.png").write_bytes(grey_png(heights))
    done = cullbench("import", "a.png", "--sample-metres=37.3", "-o", "a.cbw", code=None)
    if "libpng" in done.stderr:
        pytest.skip("this build lacks libpng")
    above = {"x": 100, "y": 200, "z": 100, "yaw": 135, "pitch": 50}
    sets = []
    for world in ({"file": "a.png", "sample_metres": "37.3"}, "a.cbw"):
        scene = write_scene(tmp_path, world, above, lod=2, distance=64)
        sets.append(runs(scene, "--culler=truth")["truth"]["frames"][0])
    assert sets[0]["drawn"] > 20
    assert sets[0]["visible_hash"] == sets[1]["visible_hash"]


def test_beam_culls_every_level_and_others_only_chunks(runs, land):
    specs = "--culler=frustum,graph,beam,truth"
    found = runs(land, specs, "--truth", "--floors", "--sun=30,-40")
    for run in found.values():
        assert total(run, "false_culls") == total(run, "false_caster_culls") == 0
    assert total(found["frustum"], "drawn") == total(found["frustum"], "candidates")
    assert total(found["truth"], "drawn") == total(found["truth"], "truly_visible")
    assert total(found["truth"], "casters") == total(found["truth"], "needed_casters")
    assert found["graph"]["summary"]["efficiency_pct"] < 20
    assert found["beam"]["summary"]["efficiency_pct"] > 60


def test_drawing_agrees_with_the_truth(binary, cullbench, runs, land, tmp_path, monkeypatch):
    if "CB_HAVE_DRAW 1" not in (binary.parent / "src/tool/build_info.h").read_text():
        pytest.skip("this build cannot draw")
    monkeypatch.setenv("LIBGL_ALWAYS_SOFTWARE", "1")
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    cullbench("run", land, *QUICK, "--culler=truth", "--visible=seen.jsonl")
    lines = [json.loads(line) for line in (tmp_path / "seen.jsonl").read_text().splitlines()]
    fine = [line | {"chunks": [at for at in line["chunks"] if len(at) == 3]} for line in lines]
    (tmp_path / "fine.jsonl").write_text("\n".join(map(json.dumps, fine)))
    specs = ["beam", "gpu-hiz", "gpu-boxes", "recorded:file=seen.jsonl,label=seen"]
    specs += ["recorded:file=fine.jsonl,label=fine"]
    found = runs(land, "--draw", "--truth", *(f"--culler={spec}" for spec in specs))
    assert total(found.pop("fine"), "wrong_pixels") > 1000
    for run in found.values():
        assert total(run, "wrong_pixels") == 0
        assert total(run, "culled") > 0


def test_the_gate_and_render_name_a_lost_node(binary, cullbench, tmp_path):
    scene = write_scene(tmp_path, boxes(("stone", [3, 3, 900])), {"fov": 5}, distance=99)
    log = tmp_path / "log.jsonl"
    log.write_text('{"frame": 0, "chunks": [[0, 0, 3, 4]]}')
    view = [scene, "--lod=4", "--culler=recorded:file=log.jsonl", "--screen=96x54"]
    cullbench("run", *view, "--truth", "--repeat=1", "--json=base.json")
    log.write_text('{"frame": 0, "chunks": []}')
    assert "chunk 0,0,3,4" in cullbench("check", "base.json", code=3).stdout
    if "CB_HAVE_PICTURES 1" not in (binary.parent / "src/tool/build_info.h").read_text():
        return
    for name in ("errors", "map", "filled-wireframe"):
        done = cullbench("render", *view, "--chunk=0,0,3,4", "--view", name, "-o", "a.png")
        assert "wrongly dropped" in done.stdout
        assert "0,0,768 to 255,255,1023" in done.stdout


def test_the_gate_notices_when_the_scenes_own_levels_change(cullbench, tmp_path):
    def write(lod):
        return write_scene(
            tmp_path, boxes(("stone", [3, 3, 900])), {"fov": 5}, distance=99, lod=lod
        )

    cullbench("run", write(4), "--screen=96x54", "--repeat=1", "--json=base.json")
    cullbench("check", "base.json", "--gates=culling")
    write(5)
    assert 'the setting "lod"' in cullbench("check", "base.json", "--gates=culling", code=1).stderr


NODES = {
    "blocks": {"stone": "opaque"},
    "chunks": [{"at": at, "runs": "stone*4096"} for at in ([0, 0, 1, 2], [0, 0, 5])],
}


@pytest.mark.parametrize(
    ("world", "words", "cause"),
    [
        (LAND, ["run", "--distance=129"], "expected 0 to 128, or with --lod up to 4096"),
        (LAND, ["run", "--lod=2", "--distance=4097"], "4096"),
        (LAND, ["run", "--lod=0"], "from 1 to 120"),
        (LAND, ["run", "--lod=2", "--stream"], "--stream is for chunks alone"),
        (LAND, ["reduce", "--lod=2", "-o", "a.json"], "cannot be reduced"),
        (NODES, ["run", "--lod=2"], "has nodes of its own"),
        (NODES, ["run", "--truth"], "node 0,0,5 lies within node 0,0,1,2"),
        (NODES, ["import", "-o", "a.cbw"], "can only be replayed"),
    ],
)
def test_what_cannot_take_levels_says_so(cullbench, tmp_path, world, words, cause):
    done = cullbench(words[0], write_scene(tmp_path, world, {}), *words[1:], code=None)
    assert done.returncode in (1, 2)
    assert cause in done.stderr
