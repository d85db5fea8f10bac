"""Frames in which beam's work must follow what can be seen."""

import json


def frame_of(cullbench, tmp_path, boxes, eye, *words):
    """One frame that looks along +z, in a world of stone boxes."""
    x, y, z = eye
    scene = {
        "distance": 8,
        "world": {
            "blocks": {"stone": "opaque"},
            "boxes": [{"block": "stone", "min": low, "max": high} for low, high in boxes],
        },
        "path": {"frames": [{"x": x, "y": y, "z": z, "yaw": 0, "pitch": 0}]},
    }
    (tmp_path / "scene.json").write_text(json.dumps(scene))
    options = ["--culler", "beam", "--truth", "--screen", "320x180", "--repeat", 1, "--warmup", 0]
    done = cullbench("run", "scene.json", *options, *words, "--json", "-")
    (frame,) = json.loads(done.stdout)["runs"][0]["frames"]
    assert frame["false_culls"] == 0
    return frame


GROUND = ([-140, -16, -140], [140, 0, 140])


def test_deep_in_rock_it_only_tests_the_frustum(cullbench, tmp_path):
    deep = frame_of(cullbench, tmp_path, [GROUND], (0.5, -8.5, 0.5))
    assert deep["drawn"] == deep["candidates"] > 0
    assert deep["planes"] == deep["chunks_met"] == 0
    assert frame_of(cullbench, tmp_path, [GROUND], (0.5, -1.5, 0.5))["planes"] > 0


def test_a_mountain_that_rays_pass_under_still_hides_what_is_behind_it(cullbench, tmp_path):
    mountain = ([-40, 6, 40], [24, 70, 72])
    cloud = ([-16, 48, 112], [16, 52, 120])
    alone = frame_of(cullbench, tmp_path, [GROUND, mountain], (0.5, 3.5, 0.5))
    both = frame_of(cullbench, tmp_path, [GROUND, mountain, cloud], (0.5, 3.5, 0.5))
    assert both["planes"] == 0
    assert both["candidates"] > alone["candidates"]
    assert both["drawn"] == alone["drawn"]


def test_a_ray_that_just_clears_its_underside_is_not_lost(cullbench, tmp_path):
    mountain = ([-40, 17, 40], [24, 70, 72])
    block = ([0, 16, 120], [1, 17, 121])
    alone = frame_of(cullbench, tmp_path, [GROUND, mountain], (0.5, 16.9, 0.5))
    both = frame_of(cullbench, tmp_path, [GROUND, mountain, block], (0.5, 16.9, 0.5))
    assert both["planes"] == 0
    assert both["drawn"] == alone["drawn"] + 1
