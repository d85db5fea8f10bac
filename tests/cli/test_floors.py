"""--floors: the quads that it counts and draws, and the truth's check of them."""

import json
import subprocess

import pytest

SMALL = ["--screen", "161x91", "--repeat", 1, "--warmup", 0, "--mesher", "naive"]


@pytest.fixture
def run(cullbench, binary, monkeypatch, tmp_path_factory):
    """With the truth, and unless told otherwise drawn too, if this build can draw."""
    monkeypatch.setenv("LIBGL_ALWAYS_SOFTWARE", "1")
    monkeypatch.setenv("LP_NUM_THREADS", "1")
    monkeypatch.setenv("MESA_SHADER_CACHE_DIR", str(tmp_path_factory.getbasetemp()))
    can_draw = "CB_HAVE_DRAW 1" in (binary.parent / "src" / "tool" / "build_info.h").read_text()

    def go(*words, code=0, draw=True):
        words = [*words, *SMALL, "--truth", *(["--draw"] if draw and can_draw else [])]
        return json.loads(cullbench("run", *words, "--json", "-", code=code).stdout)["runs"][0]

    return go


def write_tower(folder, eye_y, wall_top):
    """A tower of 4x16x4 blocks in chunk 0,0,2, behind a wall whose own chunks are lower."""
    boxes = [([-48, -32, 20], [48, wall_top, 22]), ([6, 0, 40], [10, 16, 44])]
    scene = {
        "distance": 3,
        "world": {
            "blocks": {"stone": "opaque"},
            "boxes": [{"block": "stone", "min": low, "max": high} for low, high in boxes],
        },
        "path": {"frames": [{"x": 8, "y": eye_y, "z": 0.5, "yaw": 0, "pitch": 0}]},
    }
    (folder / "tower.json").write_text(json.dumps(scene))


@pytest.mark.parametrize("culler", ["beam", "beam:reuse=on"])
def test_beams_floors_save_quads_and_lose_no_face(run, culler):
    words = ["flight", "--culler", culler, "--frames", "100:104", "--distance", 4]
    whole, cut = run(*words, draw=False), run(*words, "--floors")
    assert "floors" in cut["config"].split()
    for before, after in zip(whole["frames"], cut["frames"], strict=True):
        assert after["visible_hash"] == before["visible_hash"]
        assert 0 < after["drawn_quads"] < before["drawn_quads"]
        assert after["drawn_quads"] + after["culled_quads"] == before["candidate_quads"]
        assert after["false_culls"] == after.get("wrong_pixels", 0) == 0


@pytest.mark.posix
@pytest.mark.parametrize(
    ("eye_y", "wall_top", "shows"),
    [(-6.5, 0, False), (-4.5, 0, True), (30.5, -16, True)],
)
def test_a_visible_face_under_a_floor_is_a_false_cull(run, root, tmp_path, eye_y, wall_top, shows):
    """From under the wall's top, the tower shows from a height of 6.7, or of 4.6."""
    write_tower(tmp_path, eye_y, wall_top)
    source = root / "tests" / "data" / "plugins" / "holes.c"
    flags = ["-shared", "-fPIC", f"-I{root / 'src'}", "-DFAULT=5"]
    subprocess.run(["cc", *flags, source, "-o", "high.so"], cwd=tmp_path, check=True)
    words = ["tower.json", "--culler", "plugin:file=./high.so", "--fov", 100]
    assert run(*words, draw=False)["summary"]["false_culls"] == 0
    cut = run(*words, "--floors", code=None)
    assert ([0, 0, 2] in [fault["chunk"] for fault in cut["false_cull_list"]]) == shows
    assert cut["frames"][0].get("wrong_pixels", 1) > 0


def test_a_culler_without_floors_draws_whole_chunks(run, tmp_path):
    write_tower(tmp_path, 8, 8)
    (frame,) = run("tower.json", "--culler", "frustum", "--floors", draw=False)["frames"]
    assert frame["drawn_quads"] == frame["candidate_quads"]


def test_floors_and_larger_units_do_not_mix(cullbench):
    done = cullbench("run", "walk", "--floors", "--unit", "column", code=2)
    assert "--floors needs --unit 16" in done.stderr
